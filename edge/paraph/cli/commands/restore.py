import click

from paraph.cli import shared


@click.command("restore")
@click.argument("file")
@click.option("--replace", is_flag=True, help="Move aside what this box holds now.")
@shared.home_option
def command(file: str, replace: bool) -> None:
    """Bring a box back from a backup.

    Stop the service first.

    \b
    Example:
      paraph restore /media/stick/counter.zip
    """
    from pathlib import Path

    from paraph.device.backup import restore
    from paraph.device.home import home_folder

    aside = restore(home_folder(shared.given_home()), Path(file), replace=replace)
    click.echo(f"Restored this box from {click.format_filename(file)}.")
    if aside:
        click.echo(f"What it held before is in {aside}. Delete that when you no longer need it.")
