import click

from paraph.cli import shared


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8417, or as in the settings. 0 is any free one.")
@shared.home_option
def command(port: int | None) -> None:
    """Run the counter: its pages and its HTTP interface.

    It answers this computer only, unless [service] in the settings says otherwise. A paired box syncs meanwhile.

    \b
    Examples:
      paraph serve
      curl -F writer=00417 -F image=@slip.jpg http://127.0.0.1:8417/api/v1/verify
    """
    import logging
    from contextlib import nullcontext

    from paraph.capture.source import open_source
    from paraph.device.heap import return_large_blocks
    from paraph.kiosk.running import running, until_stopped
    from paraph.kiosk.service import Service

    logging.basicConfig(format="%(levelname)s: %(message)s", level=logging.INFO)
    return_large_blocks()
    box = shared.open_box()
    source = open_source(box.settings.capture, box.home)
    port = box.settings.service.port if port is None else port
    with until_stopped() as wait, source or nullcontext(), running(Service(box, source), port) as address:
        click.echo(f"The counter is at {address}")
        wait()
