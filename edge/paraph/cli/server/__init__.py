"""The subcommands of `paraph server`. Each module adds its own to the group."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from paraph.cli import shared
from paraph.cli.commands.server import command as server_group

if TYPE_CHECKING:
    from paraph.server.core import Server

group_option = click.option(
    "--group", "groups", metavar="NAME", multiple=True, help="A group (branch). May be repeated."
)


def subcommand(name: str, parent: click.Group = server_group) -> Callable[[Callable[..., None]], click.Command]:
    return lambda function: parent.command(name)(shared.home_option(function))


def subgroup(name: str, about: str) -> click.Group:
    server_group.add_command(group := shared.home_option(click.Group(name, help=about)))
    return group


def open_server() -> "Server":
    """Closed again when the command ends. Changes are logged under the name of whoever is logged in."""
    import os

    from paraph.server.core import Server, plain

    user = os.environ.get("SUDO_USER") or os.environ.get("USER") or str(os.getuid())
    return click.get_current_context().with_resource(Server(shared.given_home(), f"command:{plain(user, 64)}"))


def listed(rows: Iterable[dict[str, Any]], line: str, *, as_json: bool) -> None:
    """`line` is a format for each row's fields, in which a list is joined by commas and nothing is a dash."""
    for row in rows:
        if as_json:
            shared.echo_json(row)
            continue
        shown = {
            name: ", ".join(map(str, it)) if isinstance(it, list | tuple) else "-" if it is None else it
            for name, it in row.items()
        }
        click.echo("".join(filter(str.isprintable, line.format_map(shown))).rstrip())
