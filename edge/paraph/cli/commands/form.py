from typing import TYPE_CHECKING

import click

from paraph.cli import shared

if TYPE_CHECKING:
    from paraph.imaging.picture import Zone


@click.group("form")
@shared.home_option
def command() -> None:
    """Register your own forms and cheques.

    A picture of a registered form is recognised at any turn, and its printing is dropped.
    """


@command.command()
@click.argument("name")
@click.argument("blank")
@shared.zone_option
@shared.page_option
@click.option("--replace", is_flag=True, help="Discard a form of the same name.")
@shared.home_option
def add(name: str, blank: str, zone: "Zone | None", page: int | None, replace: bool) -> None:
    """Register a form from a scan of it unsigned, and say where it is signed.

    \b
    Example:
      paraph form add cheque blank.png --zone 1120,560,430,180
    """
    from paraph.imaging.forms import Form
    from paraph.imaging.loader import load
    from paraph.writers.identity import normalised_id

    if zone is None:
        raise click.UsageError("Say where the form is signed, with --zone.")
    form = Form.register(normalised_id(name, "A form's name"), load(blank, page), zone)
    shared.open_box().store.save_form(form, replace=replace)
    click.echo(f"Registered {form.name}.")


@command.command("list")
@shared.json_option
@shared.home_option
def list_forms(as_json: bool) -> None:
    """List the registered forms."""
    for form in shared.open_box().store.forms():
        if as_json:
            shared.echo_json({"form": form.name})
        else:
            click.echo(form.name)


@command.command()
@click.argument("name")
@shared.home_option
def remove(name: str) -> None:
    """Forget a form registered on this box."""
    from paraph.writers.identity import normalised_id

    shared.open_box().store.remove_form(normalised_id(name, "A form's name"))
    click.echo(f"Removed {name}.")
