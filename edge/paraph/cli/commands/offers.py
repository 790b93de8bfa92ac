import click

from paraph.cli import shared


@click.command("offers")
@click.option("--approve", metavar="ID", multiple=True, help="Add this offer to its writer's specimens.")
@click.option("--decline", metavar="ID", multiple=True, help="Discard this offer.")
@shared.json_option
@shared.home_option
def command(approve: tuple[str, ...], decline: tuple[str, ...], as_json: bool) -> None:
    """List or decide the specimens that clerks offered.

    On a paired box, an officer decides them on the server instead.

    \b
    Examples:
      paraph offers
      paraph offers --approve 000052-9f3c01aa7e --decline 000057-41d2e0b6c3
    """
    from paraph.device.counter.enrolling import Enrolling
    from paraph.device.proposals import Proposals

    box = shared.open_box()
    for offer_id in (*decline, *approve):
        approved = offer_id not in decline
        offer = Enrolling(box).decide(offer_id, approve=approved)
        click.echo(f"{'Approved' if approved else 'Declined'} {offer.id}, for {offer.writer}.", err=as_json)
    for offer in Proposals(box.database).waiting():
        if as_json:
            shared.echo_json({name: value for name, value in offer._asdict().items() if name != "pictures"})
        else:
            origin = f"from record {offer.record}" if offer.record else "a new customer"
            click.echo(f"{offer.id}  {offer.at[:10]}  {offer.writer:12}  by {offer.clerk}, {origin}")
