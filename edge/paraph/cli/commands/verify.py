from typing import TYPE_CHECKING

import click

from paraph.cli import shared
from paraph.errors import ParaphError

if TYPE_CHECKING:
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
    1 error, 2 wrong usage; with several files, 1 if any failed, else the highest code.

    \b
    Examples:
      paraph verify 00417 slip.jpg
      paraph verify 00417 slip.jpg --risk strict --explain why.png
      paraph verify 00417 letter.pdf --page 2 --zone 0.5,0.7,0.45,0.2
      paraph verify 00417 today/*.png --json
    """
    from paraph.writers.explanation import explain

    if picture and len(files) > 1:
        raise click.UsageError("--explain draws one signature: give one file.")
    box = shared.open_box()
    writer = box.signers(writer)[0].id
    search, codes = box.search(zone, page), []
    for file in files:
        try:
            verdict, _ = box.verify(writer, file, risk=risk, search=search)
        except ParaphError as error:
            codes.append(1)
            click.echo(f"Error: {error}", err=True)
            if as_json:
                failure: dict[str, object] = {"decision": None, "score": None, "reasons": [], "error": str(error)}
                shared.echo_json({"file": file, "writer": writer} | failure)
            continue
        codes.append(EXIT_CODES[verdict.decision])
        if as_json:
            shared.echo_json({"file": file, "writer": writer} | verdict.to_dict())
        else:
            score = "" if verdict.score is None else f" (score {verdict.score:.2f})"
            why = " ".join(map(str, verdict.reasons))
            click.echo(f"{click.format_filename(file)}: {verdict.decision.upper()}{score}. {why}")
        if picture and verdict.signature:
            shared.write_private(picture, explain(verdict))
    raise SystemExit(1 if 1 in codes else max(codes, default=1))
