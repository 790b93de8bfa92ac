from collections import Counter
from pathlib import Path
from typing import Any

import click

from paraph.choices import METHODS
from paraph.cli import shared
from paraph.cli.server import group_option, listed, open_server, subcommand, subgroup

signer_option = click.option("--signer", metavar="NAME", help="One of the several who sign for this account.")
replace_option = click.option("--replace", is_flag=True, help="Discard the specimens of a signer already enrolled.")


@subcommand("enrol")
@click.argument("writer")
@click.argument("files", metavar="FILE...", nargs=-1)
@signer_option
@group_option
@shared.method_option
@shared.forgeries_option
@shared.collection_option
@click.option("--add", is_flag=True, help="Add to the specimens of a signer already enrolled.")
@replace_option
@shared.zone_option
@shared.page_option
@shared.json_option
def enrol(
    writer: str,
    files: tuple[str, ...],
    signer: str | None,
    forgeries: tuple[str, ...],
    add: bool,
    replace: bool,
    as_json: bool,
    **rest: Any,
) -> None:
    """Enrol a writer for the fleet.

    Each FILE is a genuine signature, a sheet of them, or a folder.

    \b
    Examples:
      paraph server enrol 00417 sheet.jpg --group north
      paraph server enrol 00417 partner/ --signer second
      paraph server enrol 00417 --add --forgeries forged/ --method fcb2
    """
    from paraph.server import enrolment
    from paraph.writers.identity import normalised_id

    if add and replace:
        raise click.UsageError("Say --add or --replace, not both.")
    if not files and not add:
        raise click.UsageError("Missing argument 'FILE...'.")
    mode = enrolment.ADD if add else enrolment.REPLACE if replace else enrolment.NEW
    genuine, forged = shared.files_in(files), shared.files_in(forgeries)
    model = enrolment.enrol(open_server(), writer, genuine, forgeries=forged, signer=signer or "", mode=mode, **rest)
    shared.report_enrolment(normalised_id(writer), model, as_json=as_json)


@subcommand("import")
@click.argument("source", type=click.Path(path_type=Path))
@group_option
@shared.method_option
@replace_option
@click.option("--dry-run", is_flag=True, help="Check everything, and enrol nobody.")
@click.option("--encoding", default="utf-8-sig", help="The manifest's, if it is not UTF-8.")
@shared.json_option
def import_cards(
    source: Path,
    groups: tuple[str, ...],
    method: str | None,
    replace: bool,
    dry_run: bool,
    encoding: str,
    as_json: bool,
) -> None:
    """Enrol old signature cards in bulk. Run it again to go on where it stopped.

    SOURCE is a folder with a folder for each account, or a CSV file with the columns account and file, and
    perhaps signer, page, zone and group. Exits 1 if any was refused.
    """
    from paraph.server import enrolment, importing, manifests

    server, entries = open_server(), manifests.entries_in(source, encoding)
    if not entries:
        raise click.ClickException(f"{source} lists no writers.")
    template = enrolment.Request("", mode=enrolment.REPLACE if replace else enrolment.NEW, method=method, groups=groups)
    results = importing.import_cards(server, entries, template, dry_run=dry_run)
    counts, warnings, refusals = Counter[str](), [], []
    for result in shared.with_progress(results, len(entries), "Importing"):
        counts[result.outcome] += 1
        name = f"{result.writer!r} ({result.signer})" if result.signer else repr(result.writer)
        if as_json:
            shared.echo_json(result._asdict() | {"warnings": list(map(vars, result.warnings))})
        warnings += [f"Warning for {name}: {it}" for it in result.warnings if it.code != "few_specimens"]
        refusals += [f"Refused {name}: {result.problem}"] if result.problem else []
    if not as_json:
        summary = ", ".join(f"{outcome}: {count}" for outcome, count in counts.items()).capitalize()
        click.echo("\n".join([*warnings, f"{summary}.", *refusals]))
    if refusals:
        raise click.exceptions.Exit(1)


@subcommand("rebuild")
@click.argument("writers", metavar="[WRITER]...", nargs=-1)
@click.option("--method", type=click.Choice(METHODS), help="Change to this method. Default: each keeps its own.")
@click.option("--reread", is_flag=True, help="Clean the original scans again, too.")
@click.option("--start", default="", metavar="WRITER", help="Begin at this ID, after an interruption.")
def rebuild(writers: tuple[str, ...], method: str | None, reread: bool, start: str) -> None:
    """Remake models from their specimens: every one, or those named."""
    from paraph.server import rebuilding

    server, changed, refusals, reached = open_server(), 0, [], start
    which = rebuilding.signers_to_rebuild(server, writers, start)
    try:
        for result in shared.with_progress(
            rebuilding.rebuild(server, which, method, reread=reread), len(which), "Rebuilding"
        ):
            changed, reached = changed + result.changed, result.writer
            refusals += [f"Kept the old model of {result.writer!r}: {result.problem}"] if result.problem else []
    except KeyboardInterrupt:
        raise click.ClickException(f"Interrupted. To go on, say --start {reached!r}.") from None
    click.echo("\n".join([f"Rebuilt: {len(which) - len(refusals)}, of which changed: {changed}.", *refusals]))
    if refusals:
        raise click.exceptions.Exit(1)


@subcommand("writers")
@click.argument("containing", default="")
@shared.json_option
def list_writers(containing: str, as_json: bool) -> None:
    """List the writers, or those whose ID or signer contains some text."""
    from paraph.server.accounts import list_accounts

    server, after = open_server(), ""
    while found := list_accounts(server, containing, after, 500):
        after = found[-1].writer
        for account in found:
            for signer in account.signers:
                suspended, fields = account.suspended or signer.suspended, signer._asdict()
                row = {"writer": account.writer, "signer": fields.pop("name")} | fields
                row |= {"suspended": suspended, "groups": account.groups, "hold": account.hold}
                line = "{writer:20}  {signer:10}  {method:7}  {specimens:2} specimens  {enrolled_at:.10}  {groups}"
                listed([row], line + "  suspended" * suspended + "  held" * bool(account.hold), as_json=as_json)


@subcommand("remove")
@click.argument("writer")
@signer_option
@shared.json_option
def remove(writer: str, signer: str | None, as_json: bool) -> None:
    """Erase a writer for good, here and on every box."""
    from paraph.server import accounts

    accounts.erase(open_server(), writer, signer)
    listed([{"writer": writer, "removed": True}], "Removed {writer}.", as_json=as_json)


@subcommand("suspend")
@click.argument("writer")
@signer_option
@click.option("--reason", default="", help="For the change log.")
def suspend(writer: str, signer: str | None, reason: str) -> None:
    """Have every box refuse to check a writer."""
    from paraph.server import accounts

    accounts.suspend(open_server(), writer, True, signer, reason)
    click.echo(f"Suspended {writer}.")


@subcommand("reinstate")
@click.argument("writer")
@signer_option
def reinstate(writer: str, signer: str | None) -> None:
    """Lift a suspension."""
    from paraph.server import accounts

    accounts.suspend(open_server(), writer, False, signer)
    click.echo(f"Reinstated {writer}.")


@subcommand("move")
@click.argument("writer")
@click.argument("groups", metavar="GROUP...", nargs=-1, required=True)
def move(writer: str, groups: tuple[str, ...]) -> None:
    """Put a writer in these groups, and no others."""
    from paraph.server import accounts

    accounts.move(open_server(), writer, groups)
    click.echo(f"Moved {writer}.")


proposal = subgroup("proposal", "Decide on enrolments and specimens that counters have proposed.")


@subcommand("list", proposal)
@shared.json_option
def list_proposals(as_json: bool) -> None:
    """List those that wait. To see the signatures, use the server's pages."""
    from paraph.server.approvals import proposals

    rows = (draft.to_dict() for draft in proposals(open_server(), 1000))
    listed(rows, "{id}  {at}  {mode:3}  {writer:20}  from {author} at {box}", as_json=as_json)


@subcommand("decide", proposal)
@click.argument("decision", type=click.Choice(["approve", "decline"]))
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def decide(decision: str, ids: tuple[str, ...]) -> None:
    """Approve or decline one or many."""
    from paraph.server.approvals import decide_all

    outcomes = decide_all(open_server(), ids, approved=decision == "approve")
    for draft, refusal in outcomes.items():
        click.echo(f"{draft}: {refusal or f'{decision}d'}")
    if any(outcomes.values()):
        raise click.exceptions.Exit(1)
