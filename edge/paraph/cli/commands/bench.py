import click

from paraph.choices import METHODS
from paraph.cli import shared

_ROW = "{:9}{:14}{:>9}{:>9}{:>11}{:>9}{:>9}"


@click.command("bench")
@click.option("--method", "methods", type=click.Choice(METHODS), multiple=True, help="Default: each.")
@click.option("--runs", type=click.IntRange(1, 10_000), default=20, help="Verdicts to time in each row. Default: 20.")
@shared.json_option
@shared.home_option
def command(methods: tuple[str, ...], runs: int, as_json: bool) -> None:
    """Measure this machine, on generated handwriting.

    Times enrolment from eight files, the first verdict of a new process, and then the way from a file to its
    verdict. The peak is that process's memory. It leaves this box's own writers alone.

    \b
    Examples:
      paraph bench
      paraph bench --method strokes --runs 100 --json
    """
    import os
    import platform

    from paraph.device.bench.jobs import Skipped, timings

    if not as_json:
        click.echo(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
        click.echo(_ROW.format("method", "picture", "enrol ms", "first ms", "median ms", "95% ms", "peak MB"))
    for row in timings(methods or METHODS, runs):
        if as_json:
            shared.echo_json(row._asdict())
        elif isinstance(row, Skipped):
            click.echo(f"{row.method:9}not timed: {row.skipped}")
        else:
            figures = ("" if figure is None else f"{figure:.1f}" for figure in row[2:7])
            unjudged = f"  ({row.runs - row.judged} ended early, in recapture)" * (row.judged < row.runs)
            click.echo(_ROW.format(row.method, row.picture, *figures) + unjudged)
