import click

from paraph.cli import shared


@click.command("writers")
@shared.json_option
@shared.home_option
def command(as_json: bool) -> None:
    """List the writers that this box can check.

    \b
    Examples:
      paraph writers
      paraph writers --json
    """
    listed = False
    for writer in shared.open_box().store.writers():
        listed = True
        if as_json:
            fields = writer._asdict()
            shared.echo_json({"writer": fields.pop("id")} | fields)
            continue
        name = f"{writer.id} ({writer.signer})" if writer.signer else writer.id
        state = "  suspended" * writer.suspended + "  overridden by the central writer" * writer.overridden
        details = f"{writer.method:7}  {writer.specimens:2} specimens  {writer.enrolled_at[:10]}  {writer.origin}"
        click.echo(f"{name:20}  {details}{state}")
    if not listed and not as_json:
        click.echo("No writers are enrolled.", err=True)
