from contextlib import suppress
from typing import TYPE_CHECKING

import click

from paraph.cli import shared
from paraph.errors import ParaphError, StoreError

if TYPE_CHECKING:
    from paraph.capture.source import Captured
    from paraph.device.counter.checks import Outcome
    from paraph.imaging.picture import Zone

EXIT_CODES = {"accept": 0, "review": 3, "reject": 4, "recapture": 5}


@click.command("verify")
@click.argument("writer")
@click.argument("files", metavar="[FILE...]", nargs=-1)
@shared.risk_option
@click.option("--explain", "picture", metavar="OUT.png", help="Draw the signature beside the nearest specimen.")
@shared.zone_option
@shared.page_option
@shared.json_option
@shared.home_option
def command(
    writer: str,
    files: tuple[str, ...],
    risk: str | None,
    picture: str | None,
    zone: "Zone | None",
    page: int | None,
    as_json: bool,
) -> None:
    """Check signatures against an enrolled writer.

    With no FILE, captures from the camera or scanner. Exits 0 for accept, 3 review, 4 reject, 5 recapture,
    1 error, 2 wrong usage; with several files, 1 if any failed, else the highest code. Each check is written to
    the audit trail before it is printed.

    \b
    Examples:
      paraph verify 00417
      paraph verify 00417 slip.jpg
      paraph verify 00417 slip.jpg --risk strict --explain why.png
      paraph verify 00417 letter.pdf --page 2 --zone 0.5,0.7,0.45,0.2
      paraph verify 00417 today/*.png --json
    """
    from paraph.capture.source import required_source
    from paraph.device.counter.checks import Checks, Request, record_of

    if picture and len(files) > 1:
        raise click.UsageError("--explain draws one signature: give one file.")
    box = shared.open_box()
    checks = Checks(box)
    request = Request(writer, "command", at_counter=not files, risk=risk, zone=zone, page=page)

    def captured() -> "Captured":
        with required_source(box.settings.capture, box.home) as source:
            return source.capture()

    codes, complaint = [], None
    for file in files or [None]:
        try:
            outcome = checks.check(request, captured if file is None else file)
        except ParaphError as error:
            codes.append(1)
            if complaint != (complaint := str(error)):  # an unknown writer is said once, not for each file
                click.echo(f"Error: {error}", err=True)
            if as_json:
                failure = {"decision": None, "score": None, "record": record_of(error), "error": complaint}
                shared.echo_json({"file": file, "writer": writer, "reasons": []} | failure)
            continue
        codes.append(EXIT_CODES[outcome.record.decision])
        _report(file, outcome, as_json=as_json)
        if picture and outcome.verdict and outcome.verdict.signature:
            from paraph.writers.explanation import explain

            shared.write_private(picture, explain(outcome.verdict))
    with suppress(StoreError):  # on a box where no service runs, nothing else would do it
        box.prune()
    raise SystemExit(1 if 1 in codes else max(codes))


def _report(file: str | None, outcome: "Outcome", *, as_json: bool) -> None:
    record = outcome.record
    if as_json:
        verdict = {"decision": record.decision, "score": record.score, "reasons": list(map(vars, outcome.reasons))}
        shared.echo_json(
            {"file": file, "writer": record.writer, **verdict, "signer": record.signer, "record": record.id}
        )
        return
    score = "" if record.score is None else f" (score {record.score:.2f})"
    signer = f" Nearest signer: {record.signer}." if record.signer else ""
    why = " ".join(map(str, outcome.reasons))
    click.echo(f"{click.format_filename(file or 'Capture')}: {record.decision.upper()}{score}. {why}{signer}")
