import sys

import click

from paraph.cli import shared
from paraph.cli.server import group_option, listed, open_server, subcommand, subgroup

_ROLES = ["administrator", "officer", "auditor", "clerk"]
pin_option = click.option(
    "--pin", "with_pin", is_flag=True, help="Ask for a counter PIN, or read it from standard input."
)


def _pin() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("PIN", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline(100) or " "  # nothing at all is a bad PIN, not the removal of one


user = subgroup("user", "The people who sign in here, or with a PIN at the counters.")


@subcommand("add", user)
@click.argument("name")
@click.option("--role", type=click.Choice(_ROLES), required=True)
@group_option
@pin_option
def add_user(name: str, role: str, groups: tuple[str, ...], with_pin: bool) -> None:
    """Add a user, and print their one-time password.

    \b
    Examples:
      paraph server user add officer1 --role officer
      paraph server user add clerk1 --role clerk --group north --pin
    """
    from paraph.server import staff

    click.echo(staff.add_user(open_server(), name, role, pin=_pin() if with_pin else None, groups=groups))


@subcommand("change", user)
@click.argument("name")
@click.option("--role", type=click.Choice(_ROLES))
@group_option
@pin_option
@click.option("--no-pin", is_flag=True, help="Take the user off the counters.")
def change_user(name: str, role: str | None, groups: tuple[str, ...], with_pin: bool, no_pin: bool) -> None:
    """Change a user's role, groups or PIN."""
    from paraph.server import staff

    staff.change_user(open_server(), name, role=role, pin="" if no_pin else _pin() if with_pin else None, groups=groups)
    click.echo(f"Changed {name}.")


@subcommand("reset", user)
@click.argument("name")
def reset(name: str) -> None:
    """Sign a user out, lift any lock, and print a new one-time password."""
    from paraph.server import staff

    click.echo(staff.set_password(open_server(), name))


@subcommand("list", user)
@shared.json_option
def list_users(as_json: bool) -> None:
    """List the users."""
    from paraph.server import staff

    for it in staff.list_users(open_server()):
        listed([it._asdict()], "{name:20}  {role:13}" + "  PIN for {groups}" * it.has_pin, as_json=as_json)


@subcommand("remove", user)
@click.argument("name")
def remove_user(name: str) -> None:
    """Remove a user, here and from the counters."""
    from paraph.server import staff

    staff.remove_user(open_server(), name)
    click.echo(f"Removed {name}.")


token = subgroup("token", "Tokens with which programs call the HTTP interface.")


@subcommand("add", token)
@click.argument("name")
@click.option("--role", type=click.Choice(_ROLES[:-1]), required=True)
def add_token(name: str, role: str) -> None:
    """Print a new token. It cannot be shown again."""
    from paraph.server import staff

    click.echo(staff.add_token(open_server(), name, role))


@subcommand("list", token)
@shared.json_option
def list_tokens(as_json: bool) -> None:
    """List the tokens by name."""
    from paraph.server import staff

    listed(
        ({"name": it.name, "role": it.role} for it in staff.list_tokens(open_server())),
        "{name:20}  {role}",
        as_json=as_json,
    )


@subcommand("revoke", token)
@click.argument("name")
def revoke_token(name: str) -> None:
    """Make a token useless from now on."""
    from paraph.server import staff

    staff.revoke_token(open_server(), name)
    click.echo(f"Revoked {name}.")
