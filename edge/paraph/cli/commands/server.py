import importlib

import click

from paraph.cli import shared

_MODULES = ("upkeep", "writers", "boxes", "people", "records")


class _Server(click.Group):
    """Its many subcommands are loaded only when it is used, so that `paraph --help` stays quick."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        for module in _MODULES:
            importlib.import_module(f"paraph.cli.server.{module}")
        return super().list_commands(ctx)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        self.list_commands(ctx)
        return super().get_command(ctx, "enrol" if cmd_name == "enroll" else cmd_name)


@click.group("server", cls=_Server)
@shared.home_option
def command() -> None:
    """Set up and run the central enrolment server.

    \b
    Examples:
      paraph server init --url https://paraph.example.org:8443
      paraph server run
      paraph server enrol 00417 sheet.jpg
      paraph server add-device counter-1
    """
