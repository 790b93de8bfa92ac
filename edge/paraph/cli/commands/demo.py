import click


@click.command("demo")
@click.option("--seed", type=click.IntRange(0), default=4, help="Another number gives another imaginary customer.")
@click.option("--keep", metavar="FOLDER", help="Leave the pictures in this folder, to try other commands on.")
@click.option("--serve", is_flag=True, help="Start a server and a paired box, to click through in a browser.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="For --serve. Default: any that is free.")
def command(seed: int, keep: str | None, serve: bool, port: int) -> None:
    """Run the whole job on generated handwriting.

    It needs no hardware, and leaves this box's own writers alone.

    \b
    Examples:
      paraph demo
      paraph demo --serve
      paraph demo --keep samples
    """
    if serve:
        if keep:
            raise click.UsageError("Say --serve or --keep, not both.")
        from paraph.kiosk.demonstration import demonstration
        from paraph.kiosk.running import until_stopped

        with until_stopped() as wait, demonstration(seed, port) as directions:
            click.echo(directions)
            wait()
        return

    from paraph.demo import run

    for line in run(seed, keep):
        click.echo(line)
