from typing import TYPE_CHECKING

import click

from paraph.choices import RISK_LEVELS
from paraph.cli import shared
from paraph.cli.server import group_option, listed, open_server, subcommand, subgroup

if TYPE_CHECKING:
    from paraph.imaging.picture import Zone


@subcommand("add-device")
@click.argument("name")
@group_option
@click.option("--hours", type=click.FloatRange(0, 24 * 90, min_open=True), default=24, help="How long the token lasts.")
@click.option("--again", is_flag=True, help="A new token for a box that is known already, or for its replacement.")
def add_device(name: str, groups: tuple[str, ...], hours: float, again: bool) -> None:
    """Print a one-time token for `paraph pair` on a box."""
    from paraph.server import fleet

    click.echo(fleet.add_device(open_server(), name, groups, hours=hours, again=again))


@subcommand("devices")
@shared.json_option
def devices(as_json: bool) -> None:
    """List the boxes, with their health."""
    from paraph.server import fleet

    line = (
        "{name:20}  {state:7}  seen {seen_at:25}  {version:7}  {writers} writers  backlog {backlog}  {groups}  {faults}"
    )
    listed((box.to_dict() for box in fleet.list_devices(open_server())), line, as_json=as_json)


@subcommand("move-device")
@click.argument("name")
@click.argument("groups", metavar="GROUP...", nargs=-1, required=True)
def move_device(name: str, groups: tuple[str, ...]) -> None:
    """Put a box in these groups, and no others."""
    from paraph.server import fleet

    fleet.move_device(open_server(), name, groups)
    click.echo(f"Moved {name}.")


@subcommand("revoke-device")
@click.argument("name")
def revoke_device(name: str) -> None:
    """Withdraw a box's credential, and any token not yet used."""
    from paraph.server import fleet

    fleet.revoke_device(open_server(), name)
    click.echo(f"Revoked {name}.")


@subcommand("policy")
@click.argument("risk", type=click.Choice([*RISK_LEVELS, "none"]))
@click.option("--group", metavar="NAME", help="For this group only. A box in several takes the strictest.")
def policy(risk: str, group: str | None) -> None:
    """Set the risk level that boxes use. With none, they use their own setting."""
    from paraph.server import sites

    sites.set_risk(open_server(), None if risk == "none" else risk, group)
    click.echo(f"The risk policy of {group or 'the fleet'} is {risk}.")


group = subgroup("group", "Groups (branches). A box receives only the writers and clerks of its groups.")


@subcommand("add", group)
@click.argument("name")
def add_group(name: str) -> None:
    """Add a group."""
    from paraph.server import sites

    sites.add_group(open_server(), name)
    click.echo(f"Added {name}.")


@subcommand("list", group)
@shared.json_option
def list_groups(as_json: bool) -> None:
    """List the groups."""
    from paraph.server import sites

    rows = (it._asdict() for it in sites.list_groups(open_server()))
    listed(rows, "{name:20}  {writers} writers  {boxes} boxes  risk {risk}", as_json=as_json)


@subcommand("remove", group)
@click.argument("name")
def remove_group(name: str) -> None:
    """Remove an empty group."""
    from paraph.server import sites

    sites.remove_group(open_server(), name)
    click.echo(f"Removed {name}.")


form = subgroup("form", "Forms and cheques that every box should recognise.")


@subcommand("add", form)
@click.argument("name")
@click.argument("blank")
@shared.zone_option
@shared.page_option
@click.option("--replace", is_flag=True, help="Discard a form of the same name.")
def add_form(name: str, blank: str, zone: "Zone | None", page: int | None, replace: bool) -> None:
    """Register a form from a scan of it unsigned, and say where it is signed."""
    from paraph.imaging.forms import Form
    from paraph.imaging.loader import load
    from paraph.server import sites
    from paraph.writers.identity import normalised_id

    if zone is None:
        raise click.UsageError("Say where the form is signed, with --zone.")
    sites.add_form(
        open_server(), Form.register(normalised_id(name, "A form's name"), load(blank, page), zone), replace=replace
    )
    click.echo(f"Registered {name}.")


@subcommand("list", form)
@shared.json_option
def list_forms(as_json: bool) -> None:
    """List the registered forms."""
    from paraph.server import sites

    listed(({"form": name} for name in sites.form_names(open_server())), "{form}", as_json=as_json)


@subcommand("remove", form)
@click.argument("name")
def remove_form(name: str) -> None:
    """Forget a form, here and on every box."""
    from paraph.server import sites

    sites.remove_form(open_server(), name)
    click.echo(f"Removed {name}.")
