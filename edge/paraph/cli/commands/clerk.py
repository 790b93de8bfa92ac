import sys
from typing import TYPE_CHECKING

import click

from paraph.cli import shared

if TYPE_CHECKING:
    from paraph.device.clerks import Clerks


def _local(name: str) -> tuple["Clerks", str]:
    from paraph.device.clerks import Clerks
    from paraph.writers.identity import normalised_id

    clerks, name = Clerks(shared.open_box().database), normalised_id(name, "A clerk's name")
    if (known := clerks.named(name)) and known.origin == "central":
        raise click.ClickException(f"Clerk {name!r} comes from the server: make changes there.")
    return clerks, name


@click.group("clerk")
@shared.home_option
def command() -> None:
    """Set the PINs of clerks, who decide reviews.

    \b
    Examples:
      paraph clerk add clerk1
      paraph clerk add clerk1 < pin.txt
      paraph clerk list
    """


@command.command("add")
@click.argument("name")
@shared.home_option
def add(name: str) -> None:
    """Add a clerk, or give one a new PIN, which lifts a lock.

    Asks for the PIN, of 4 to 12 digits, or reads it from standard input.
    """
    from paraph.device.clerks import hash_pin

    clerks, name = _local(name)
    if sys.stdin.isatty():
        pin = click.prompt("PIN", hide_input=True, confirmation_prompt=True)
    else:
        pin = sys.stdin.readline(100).lstrip("\ufeff")
    clerks.put(name, hash_pin(pin), "local")
    click.echo(f"Set the PIN of {name}.")


@command.command("remove")
@click.argument("name")
@shared.home_option
def remove(name: str) -> None:
    """Remove a clerk, who is signed out at once."""
    clerks, name = _local(name)
    if not clerks.drop(name, "local"):
        raise click.ClickException(f"There is no clerk named {name!r}.")
    click.echo(f"Removed {name}.")


@command.command("list")
@shared.json_option
@shared.home_option
def list_clerks(as_json: bool) -> None:
    """List those who can sign in here."""
    from paraph.device.clerks import Clerks

    for clerk in Clerks(shared.open_box().database).all():
        if as_json:
            shared.echo_json({"name": clerk.name, "origin": clerk.origin})
        else:
            click.echo(f"{clerk.name:20}  {clerk.origin}")
