import itertools
import sys

import click

from paraph.cli import shared
from paraph.cli.server import listed, open_server, subcommand, subgroup


@subcommand("history")
@click.option("--writer", default="")
@click.option("--box", default="")
@click.option("--decision", default="")
@click.option("--clerk", default="")
@click.option("--reference", default="", help="A transaction's reference, or a record's ID.")
@click.option("--since", default="", metavar="YYYY-MM-DD")
@click.option("--until", default="", metavar="YYYY-MM-DD")
@click.option("--limit", type=click.IntRange(1), help="Show only this many.")
@click.option("--csv", "as_csv", is_flag=True, help="Print every field of every match, for a spreadsheet.")
@shared.json_option
def history(limit: int | None, as_csv: bool, as_json: bool, **given: str) -> None:
    """Search the records that boxes have uploaded, the latest first."""
    from paraph.server import history

    server, query = open_server(), history.Query(**given)
    if as_csv:
        lines = itertools.islice(history.exported(server, query), limit and limit + 1)
        sys.stdout.buffer.writelines(map(str.encode, lines))
        return
    rows = (entry.to_dict() for entry in itertools.islice(history.everything(server, query), limit))
    listed(rows, "{at:.19}  {box:12}  {id}  {kind:12}  {writer:12}  {decision:9}  {clerk}  {flaw}", as_json=as_json)


@subcommand("evidence")
@click.argument("record")
@click.argument("file")
def evidence(record: str, file: str) -> None:
    """Write a ZIP file of one record, its picture and the model that judged it."""
    from paraph.server.history import evidence_file

    shared.write_private(file, evidence_file(open_server(), record))
    click.echo(f"Wrote {file}.")


@subcommand("check")
def check() -> None:
    """Check every box's hash chain as the server holds it. Exits 1 if any has a flaw."""
    from paraph.server import intake

    flaws = 0
    for flaws, flaw in enumerate(intake.check(open_server()), 1):  # noqa: B007
        click.echo(flaw)
    if flaws:
        raise click.exceptions.Exit(1)
    click.echo("Every chain is whole.")


@subcommand("changes")
@click.argument("subject", default="")
@click.option("--limit", type=click.IntRange(1), default=100, show_default=True)
@shared.json_option
def changes(subject: str, limit: int, as_json: bool) -> None:
    """Show who changed what, or only what concerns one writer, box or user."""
    from paraph.server import history
    from paraph.server.core import written_time

    rows = (row._asdict() | {"at": written_time(row.at)} for row in history.changes(open_server(), subject, most=limit))
    listed(rows, "{at:.19}  {actor:16}  {action}  {subject}  {detail}", as_json=as_json)


@subcommand("prune")
def prune() -> None:
    """Delete what is past its retention time. A running server does so about hourly."""
    from paraph.server import retention

    counts = retention.prune(open_server())
    click.echo(f"Deleted {', '.join(f'{name}: {count}' for name, count in counts.items())}.")


hold = subgroup("hold", "Legal holds, which keep all that concerns a writer from erasure and pruning.")


@subcommand("add", hold)
@click.argument("writer")
@click.argument("reason")
def add_hold(writer: str, reason: str) -> None:
    """Place a hold."""
    from paraph.server import accounts

    accounts.hold(open_server(), writer, reason)
    click.echo(f"Holding {writer}.")


@subcommand("list", hold)
@shared.json_option
def list_holds(as_json: bool) -> None:
    """List the holds."""
    from paraph.server import accounts

    rows = ({"writer": it.account, "reason": it.reason, "by": it.actor} for it in accounts.list_holds(open_server()))
    listed(rows, "{writer:20}  {by:16}  {reason}", as_json=as_json)


@subcommand("release", hold)
@click.argument("writer")
def release(writer: str) -> None:
    """Release a hold."""
    from paraph.server import accounts

    accounts.release(open_server(), writer)
    click.echo(f"Released {writer}.")
