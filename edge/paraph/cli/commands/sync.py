from contextlib import closing
from typing import TYPE_CHECKING

import click

from paraph.cli import shared

if TYPE_CHECKING:
    from paraph.device.database import Database


def open_database() -> "Database":
    """The store alone, since sync has no use for the half second that the imaging libraries take to load."""
    from paraph.device.database import FILE_NAME, Database
    from paraph.device.home import home_folder

    return click.get_current_context().with_resource(closing(Database(home_folder(shared.given_home()) / FILE_NAME)))


@click.command("sync")
@shared.json_option
@shared.home_option
def command(as_json: bool) -> None:
    """Fetch changes from the server, and upload the audit trail.

    \b
    Example:
      paraph sync
    """
    from paraph.device.sync.client import sync

    outcome = sync(open_database())
    if as_json:
        shared.echo_json(outcome._asdict())
        return
    click.echo(
        f"Synced. Writers updated: {outcome.updated}, dropped: {outcome.dropped}. "
        f"Records uploaded: {outcome.uploaded}, proposals: {outcome.proposed}."
    )
    for writer in outcome.overridden:
        click.echo(f"Warning: the local writer {writer} is overridden by the central one.", err=True)
