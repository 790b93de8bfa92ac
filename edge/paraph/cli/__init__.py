"""The `paraph` command. Each module in `commands` is one subcommand, and imports its libraries only when run."""

import importlib
import os
from typing import Any

import click

from paraph import __version__
from paraph.cli import commands
from paraph.cli.shared import home_option
from paraph.errors import ParaphError


class _Paraph(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        files = os.listdir(commands.__path__[0])  # noqa: PTH208 (pathlib would slow the start)
        return sorted(file[:-3] for file in files if file.endswith(".py") and not file.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = "enrol" if cmd_name == "enroll" else cmd_name
        if name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # A small board's few cores serve better one picture each than all on one.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        try:
            return super().invoke(ctx)
        except ParaphError as error:
            raise click.ClickException(str(error)) from error


@click.group("paraph", cls=_Paraph, context_settings={"help_option_names": ["-h", "--help"]})
@home_option
@click.version_option(__version__, prog_name="paraph")
def main() -> None:
    """Check handwritten signatures, offline.

    \b
    Examples:
      paraph demo
      paraph enrol 00417 sheet.jpg
      paraph verify 00417 slip.jpg
    """
