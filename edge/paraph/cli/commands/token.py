from typing import TYPE_CHECKING

import click

from paraph.cli import shared

if TYPE_CHECKING:
    from paraph.device.tokens import Tokens


def _tokens() -> "Tokens":
    from paraph.device.tokens import Tokens

    return Tokens(shared.open_box().database)


@click.group("token")
@shared.home_option
def command() -> None:
    """Manage tokens for this box's HTTP interface.

    A token sees scores and specimens, and decides reviews.

    \b
    Examples:
      paraph token add till
      paraph token remove till
    """


@command.command("add")
@click.argument("name")
@shared.home_option
def add(name: str) -> None:
    """Print a new token. It cannot be shown again."""
    click.echo(_tokens().add(name))


@command.command("remove")
@click.argument("name")
@shared.home_option
def remove(name: str) -> None:
    """Revoke a token, at once."""
    _tokens().remove(name)
    click.echo(f"Removed {name}.")


@command.command("list")
@shared.home_option
def list_tokens() -> None:
    """List the tokens' names."""
    for name in _tokens().names():
        click.echo(name)
