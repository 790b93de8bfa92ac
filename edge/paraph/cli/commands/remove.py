import click

from paraph.cli import shared


@click.command("remove")
@click.argument("writer")
@shared.json_option
@shared.home_option
def command(writer: str, as_json: bool) -> None:
    """Erase a writer enrolled on this box, specimens and all.

    \b
    Example:
      paraph remove 00417
    """
    shared.open_box().remove(writer)
    if as_json:
        shared.echo_json({"writer": writer, "removed": True})
    else:
        click.echo(f"Removed {writer}.")
