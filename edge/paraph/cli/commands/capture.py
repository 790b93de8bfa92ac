import click

from paraph.cli import shared


@click.command("capture")
@click.argument("out", metavar="OUT.png")
@shared.page_option
@shared.home_option
def command(out: str, page: int | None) -> None:
    """Take one picture with the camera or scanner, and save it.

    Use it to aim the camera, or to picture an enrolment sheet or a blank form.

    \b
    Examples:
      paraph capture view.png
      paraph capture sheet.png && paraph enrol 00417 sheet.png
    """
    import io
    import os

    from paraph.capture.source import picture_of, required_source
    from paraph.device.home import home_folder
    from paraph.device.settings import load_settings

    kind = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}.get(os.path.splitext(out)[1].lower())  # noqa: PTH122
    if not kind:
        raise click.UsageError(f"{out} must end in .png or .jpg.")
    home = home_folder(shared.given_home())
    with required_source(load_settings(home).capture, home) as source:
        image = picture_of(source.capture(), page).image
    file = io.BytesIO()
    image.save(file, kind, quality=95, compress_level=2)
    shared.write_private(out, file.getvalue())
    click.echo(f"Saved {image.width} x {image.height} pixels from the {source.name} as {out}.")
