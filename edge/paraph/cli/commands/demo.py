import click


@click.command("demo")
@click.option("--seed", type=click.IntRange(0), default=4, help="Another number gives another imaginary customer.")
@click.option("--keep", metavar="FOLDER", help="Leave the pictures in this folder, to try other commands on.")
def command(seed: int, keep: str | None) -> None:
    """Run the whole job on generated handwriting.

    It needs no hardware, and leaves this box's own writers alone.

    \b
    Examples:
      paraph demo
      paraph demo --keep samples
    """
    from paraph.demo import run

    for line in run(seed, keep):
        click.echo(line)
