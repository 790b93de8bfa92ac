import sys

import click

from paraph.cli import shared
from paraph.cli.commands.sync import open_database


@click.command("pair")
@click.argument("token")
@click.option("--replace", is_flag=True, help="Pair afresh a box that is paired already.")
@shared.json_option
@shared.home_option
def command(token: str, replace: bool, as_json: bool) -> None:
    """Join this box to a server.

    TOKEN comes from `paraph server add-device`. Give - to read it from standard input.

    \b
    Examples:
      paraph pair paraph1.g6N1cmy...
      paraph pair - < token.txt
    """
    from paraph.device.sync.client import pair

    if token == "-":
        token = sys.stdin.buffer.read(4096).decode(errors="replace")
    state = pair(open_database(), token, replace=replace)
    if as_json:
        shared.echo_json({"server": state.server, "name": state.name})
    else:
        click.echo(f"Paired with {state.server} as {state.name}. The service syncs by itself; `paraph sync` does now.")
