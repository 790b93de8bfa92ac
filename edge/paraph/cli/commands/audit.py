import itertools
import os
import sys
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from paraph.choices import DECISIONS
from paraph.cli import shared

if TYPE_CHECKING:
    from paraph.protocol.records import Record

_DAY = click.DateTime(["%Y-%m-%d"])


def _filters(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        shared.home_option,
        shared.json_option,
        click.option("--until", type=_DAY, help="The last day, in local time."),
        click.option("--since", type=_DAY, help="The first day, in local time."),
        click.option("--decision", type=click.Choice([*DECISIONS, "error", "approved", "declined"])),
        click.option("--reference", help="Only this transaction."),
        click.option("--writer", help="Only this writer."),
    ):
        function = option(function)
    return function


def _selected(
    writer: str | None,
    reference: str | None,
    decision: str | None,
    since: datetime | None,
    until: datetime | None,
    newest_first: bool = False,
) -> "Iterator[Record]":
    from paraph.writers.identity import normalised_id

    first, last = (since or datetime.min).date(), (until or datetime.max).date()
    for record in shared.open_box().audit.records(writer=writer and normalised_id(writer), newest_first=newest_first):
        wanted = reference in (None, record.reference) and decision in (None, record.decision)
        if wanted and first <= datetime.fromisoformat(record.at).astimezone().date() <= last:
            yield record


def _list(last: int, as_json: bool, **filters: Any) -> None:
    if last:
        records = iter(list(itertools.islice(_selected(**filters, newest_first=True), last))[::-1])
    else:
        records = _selected(**filters)
    record = None
    for record in records:
        if as_json:
            shared.echo_json(record.to_dict())
            continue
        when = (
            f"{datetime.fromisoformat(record.at).astimezone():%Y-%m-%d %H:%M:%S}{' ' if record.clock_trusted else '?'}"
        )
        score = "" if record.score is None else f"{record.score:.2f}"
        about = record.kind * (record.kind != "verification") + (record.concerns and f" of {record.concerns}")
        rest = "  ".join(
            filter(None, [about, ", ".join(record.reasons), record.clerk, record.note and repr(record.note)])
        )
        click.echo(f"{record.id}  {when}  {record.writer:12}  {record.decision:9}  {score:>6}  {rest}")
    if record is None and not as_json:
        click.echo("No records.", err=True)


_last_option = click.option("--last", type=click.IntRange(0), default=0, metavar="N", help="Only the latest N.")


@click.group("audit", invoke_without_command=True)
@_last_option
@_filters
@click.pass_context
def command(context: click.Context, /, **options: Any) -> None:
    """List, export and check the audit trail.

    With no subcommand, lists. A ? after a time means that the clock was not known to be right.

    \b
    Examples:
      paraph audit --last 20
      paraph audit list --writer 00417 --since 2027-01-01 --json
      paraph audit export trail.csv
      paraph audit check
    """
    if context.invoked_subcommand is None:
        _list(**options)
    elif any(options.values()):
        raise click.UsageError(f"Put the options after {context.invoked_subcommand!r}.")


@command.command("list")
@_last_option
@_filters
def list_records(**options: Any) -> None:
    """List records, oldest first."""
    _list(**options)


@command.command("export")
@click.argument("file", default="-")
@_filters
def export(file: str, as_json: bool, **filters: Any) -> None:
    """Write records as CSV to FILE, or to standard output.

    With --json, each line is the very text that its hash covers.
    """
    from paraph.protocol.records import COLUMNS
    from paraph.web.spreadsheet import csv_lines

    records = _selected(**filters)
    if as_json:
        lines = (record.to_bytes() + b"\n" for record in records)
    else:
        lines = (line.encode() for line in csv_lines(COLUMNS, (record.to_row() for record in records)))
    if file == "-":
        sys.stdout.buffer.writelines(lines)
        return
    try:
        with open(file, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as out:
            out.writelines(lines)
    except OSError as error:
        raise click.ClickException(f"{file} cannot be written: {error.strerror}.") from error


@command.command("check")
@shared.json_option
@shared.home_option
def check(as_json: bool) -> None:
    """Check the hash chain and the pictures. Exits 1 if anything was altered or removed."""
    end, faults = shared.open_box().audit.check()
    if as_json:
        shared.echo_json({"intact": not faults, "last_record": end.sequence, "hash": end.hash, "faults": faults})
    else:
        click.echo("\n".join(faults) or f"The trail is intact. It ends at record {end.sequence}, with hash {end.hash}.")
    raise SystemExit(bool(faults) * 1)


@command.command("picture")
@click.argument("record")
@click.argument("file", metavar="OUT.png")
@shared.home_option
def picture(record: str, file: str) -> None:
    """Save the signature that RECORD is about, as clean ink."""
    trail = shared.open_box().audit
    png = trail.picture(trail.record(record))
    if png is None:
        raise click.ClickException("No picture is kept for that record.")
    shared.write_private(file, png)
