"""Options and output that several commands have in common."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

import click

from paraph.choices import METHODS, RISK_LEVELS
from paraph.errors import InvalidValueError

if TYPE_CHECKING:
    from paraph.device.box import Box
    from paraph.imaging.picture import Zone
    from paraph.writers.model import WriterModel

Item = TypeVar("Item")


def _keep_home(context: click.Context, _: click.Parameter, home: str | None) -> None:
    if home:
        context.meta["home"] = home


def _zone(_: click.Context, __: click.Parameter, given: str | None) -> "Zone | None":
    if given is None:
        return None
    from paraph.imaging.picture import Zone

    try:
        return Zone.of(given)
    except InvalidValueError as error:
        raise click.BadParameter(str(error)) from error


home_option = click.option(
    "--home",
    metavar="FOLDER",
    expose_value=False,
    callback=_keep_home,
    help="The folder of state and settings. Default: PARAPH_HOME, else the platform's usual place.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each result.")
method_option = click.option("--method", type=click.Choice(METHODS), help="Default: strokes.")
collection_option = click.option(
    "--collection", type=click.IntRange(1, 87), help="For fcb2, the collection of tetrads. Default: 44."
)
risk_option = click.option("--risk", type=click.Choice(RISK_LEVELS), help="How sure to be before accepting.")
page_option = click.option("--page", type=click.IntRange(1), help="The page to use, in a PDF or TIFF of several.")
zone_option = click.option(
    "--zone",
    metavar="X,Y,W,H",
    callback=_zone,
    help="Where the signature is, from the top left: in pixels, or in shares of the page from 0 to 1.",
)
forgeries_option = click.option(
    "--forgeries",
    metavar="PATH",
    multiple=True,
    help="A known forgery, or a folder of them, for fcb2 to learn from. May be repeated.",
)


def given_home() -> str | None:
    """What --home said, before or after the subcommand."""
    home: str | None = click.get_current_context().meta.get("home")
    return home


def open_box() -> "Box":
    """The box, closed again when the command ends."""
    from paraph.device.box import Box

    return click.get_current_context().with_resource(Box(given_home()))


def use_the_boxs_models() -> None:
    """For commands that run the network but need no store."""
    from paraph.device.home import home_folder
    from paraph.device.settings import load_settings
    from paraph.methods.assets import use_models

    home = home_folder(given_home())
    if folder := load_settings(home).models:
        use_models(home / folder)


def with_progress(items: Iterable[Item], count: int, label: str) -> Iterator[Item]:
    with click.progressbar(items, count, label, show_pos=True, file=sys.stderr) as bar:
        yield from bar


def echo_json(record: object) -> None:
    import json

    click.echo(json.dumps(record, allow_nan=False))


def files_in(paths: tuple[str, ...]) -> list[str]:
    """The paths, with each folder replaced by the pictures in it."""
    from paraph.imaging.loader import pictures_in

    files: list[str] = []
    for path in paths:
        inside = pictures_in(path) if os.path.isdir(path) else [path]  # noqa: PTH112
        if not inside:
            raise InvalidValueError(f"The folder {path} holds no pictures.")
        files += map(str, inside)
    return files


def report_enrolment(writer: str, model: "WriterModel", *, as_json: bool) -> None:
    count = len(model.drawings)
    if as_json:
        warnings = [vars(warning) for warning in model.warnings]
        echo_json({"writer": writer, "method": model.method, "specimens": count, "warnings": warnings})
        return
    click.echo(f"Enrolled {writer} from {count} specimen{'s' * (count > 1)}, with {model.method}.")
    for warning in model.warnings:
        click.echo(f"Warning: {warning}", err=True)


def write_private(path: str, data: bytes) -> None:
    """Writes a file that only its owner can read, as befits one that shows a signature."""
    try:
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
    except OSError as error:
        raise click.ClickException(f"{path} cannot be written: {error.strerror}.") from error
