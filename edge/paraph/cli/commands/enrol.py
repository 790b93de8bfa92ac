from typing import TYPE_CHECKING

import click

from paraph.cli import shared

if TYPE_CHECKING:
    from paraph.imaging.picture import Zone


@click.command("enrol")
@click.argument("writer")
@click.argument("files", metavar="FILE...", nargs=-1)
@shared.method_option
@shared.forgeries_option
@shared.collection_option
@click.option("--add", is_flag=True, help="Add to the specimens of a writer already enrolled.")
@click.option("--replace", is_flag=True, help="Discard the specimens of a writer already enrolled.")
@shared.zone_option
@shared.page_option
@shared.json_option
@shared.home_option
def command(
    writer: str,
    files: tuple[str, ...],
    method: str | None,
    forgeries: tuple[str, ...],
    collection: int | None,
    add: bool,
    replace: bool,
    zone: "Zone | None",
    page: int | None,
    as_json: bool,
) -> None:
    """Enrol a writer on this box.

    Each FILE is a genuine signature, a sheet of them, or a folder. Six or more specimens work best.

    \b
    Examples:
      paraph enrol 00417 scans/*.png
      paraph enrol 00417 sheet.jpg --replace
      paraph enrol 00417 today.jpg --add
      paraph enrol 00417 genuine/ --method fcb2 --forgeries forged/
    """
    from paraph.writers.identity import normalised_id

    if add and replace:
        raise click.UsageError("Say --add or --replace, not both.")
    if not files and not add:
        raise click.UsageError("Missing argument 'FILE...'.")
    box = shared.open_box()
    model = box.enrol(
        writer,
        shared.files_in(files),
        method=method,
        options={"collection": collection} if collection else None,
        forgeries=shared.files_in(forgeries),
        search=box.search(zone, page),
        replace=replace,
        add=add,
    )
    shared.report_enrolment(normalised_id(writer), model, as_json=as_json)
