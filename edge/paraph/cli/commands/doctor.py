import click

from paraph.cli import shared

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command("doctor")
@click.option("--software", is_flag=True, help="Check only that this release works here: no camera and no server.")
@shared.json_option
@shared.home_option
def command(software: bool, as_json: bool) -> None:
    """Check the box, and say how to mend it.

    First lay a printed slip under the camera or in the scanner, for the checks of focus and light. With a scan
    folder, scan it once the line on the board has appeared. Exits 1 if any check failed.

    \b
    Examples:
      paraph doctor
      paraph doctor --json
    """
    from paraph.device.doctor import examine

    failures = 0
    for finding in examine(shared.given_home(), only_software=software):
        failures += finding.state == "failed"
        if as_json:
            shared.echo_json(finding._asdict())
            continue
        click.echo(
            f"{click.style(f'{finding.state:8}', fg=_COLOURS[finding.state])}{finding.check:10}{finding.message}"
        )
        if finding.remedy:
            click.echo(f"{'':18}{finding.remedy}")
    raise SystemExit(1 if failures else 0)
