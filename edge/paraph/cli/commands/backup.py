import click

from paraph.cli import shared


@click.command("backup")
@click.argument("file")
@click.option("--replace", is_flag=True, help="Write over an older backup of the same name.")
@shared.home_option
def command(file: str, replace: bool) -> None:
    """Save this box to one file, even while it serves.

    The file holds specimens, the audit trail and the box's credentials, unencrypted: guard it.

    \b
    Example:
      paraph backup /media/stick/counter.zip
    """
    from pathlib import Path

    from paraph.device.backup import back_up
    from paraph.device.home import home_folder

    back_up(home_folder(shared.given_home()), Path(file), replace=replace)
    click.echo(f"Saved this box to {click.format_filename(file)}.")
