from typing import TYPE_CHECKING

import click

from paraph.choices import DEFAULT_METHOD, DEFAULT_RISK
from paraph.cli import shared

if TYPE_CHECKING:
    from paraph.evaluation.summary import Outcome

_PROTOCOLS = ("alaei", "alaei-blocks", "alaei-noise", "barkoula", "robustness", "slips")


@click.command("evaluate")
@click.argument("folder", metavar="DIR")
@shared.method_option
@shared.collection_option
@click.option("--references", type=click.IntRange(1, 48), multiple=True, help="Default: 8. May be repeated.")
@click.option("--forgeries", type=click.IntRange(0, 48), default=0, help="Known forgeries that fcb2 learns from.")
@click.option("--no-others", is_flag=True, help="Have fcb2 learn from generated handwriting, not other writers.")
@click.option("--protocol", type=click.Choice(_PROTOCOLS), help="A paper's experiments, or changed pictures.")
@click.option("--repeats", type=click.IntRange(1, 1000), default=10, show_default=True, help="Draws of references.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--jobs", type=click.IntRange(1), help="Default: one for each core.")
@click.option("--html", metavar="FILE", help="Also write a report with DET curves and histograms.")
@shared.risk_option
@shared.json_option
@shared.home_option
def command(
    folder: str,
    method: str | None,
    collection: int | None,
    references: tuple[int, ...],
    forgeries: int,
    no_others: bool,
    protocol: str | None,
    repeats: int,
    seed: int,
    jobs: int | None,
    html: str | None,
    risk: str | None,
    as_json: bool,
) -> None:
    """Measure error rates on your own signatures.

    DIR holds WRITER/genuine/ and WRITER/forged/, or several folders like that.

    \b
    Examples:
      paraph evaluate signatures --html report.html
      paraph evaluate signatures --references 1 --references 5 --json
      paraph evaluate signatures --method fcb2 --forgeries 8
      paraph evaluate signatures --protocol alaei
    """
    from paraph.evaluation.corpus import corpora_in
    from paraph.evaluation.protocols import protocols_named
    from paraph.evaluation.report import html_report
    from paraph.evaluation.running import evaluated
    from paraph.evaluation.summary import outcomes_of
    from paraph.evaluation.trials import Protocol
    from paraph.methods import method_named

    chosen = method_named(method or DEFAULT_METHOD, {"collection": collection} if collection else None)
    counts, risk = list(dict.fromkeys(references or [8])), risk or DEFAULT_RISK
    if min(counts) < chosen.fewest_specimens:
        raise click.UsageError(f"{chosen.name} needs at least {chosen.fewest_specimens} references.")
    if forgeries and not chosen.learns_from_negatives:
        raise click.UsageError(f"{chosen.name} does not learn from forgeries; fcb2 does.")
    protocols = [Protocol(chosen, count, forgeries, not no_others) for count in counts]
    if protocol:
        protocols = list(dict.fromkeys(it for count in counts for it in protocols_named(protocol, chosen, count)))

    shared.use_the_boxs_models()
    corpora = corpora_in(folder)
    running = evaluated(corpora, protocols, repeats, seed, jobs)
    results = list(shared.with_progress(running, sum(map(len, corpora.values())), "Writers"))
    for problem in sorted({problem for result in results for problem in result.unreadable}):
        click.echo(f"Left out: {problem}", err=True)
    outcomes = outcomes_of(results, protocols, repeats)
    if not any(outcome.trials for outcome in outcomes):
        raise click.ClickException(f"No writer in {folder} has enough usable signatures: try fewer --references.")
    if as_json:
        shared.echo_json({"repeats": repeats, "seed": seed, "results": [outcome.to_dict() for outcome in outcomes]})
    else:
        _print(outcomes, risk, repeats)
    if html:
        shared.write_private(html, html_report(outcomes, risk, repeats).encode(errors="replace"))


def _print(outcomes: "list[Outcome]", risk: str, repeats: int) -> None:
    from itertools import groupby

    from paraph.evaluation.summary import legend, table_of

    for protocol, grouped in groupby(outcomes, lambda outcome: outcome.protocol):
        own = list(grouped)
        headings, *rows = table_of(own, risk)
        split = [heading.rpartition(" ") for heading in headings]
        rows = [[first for first, _, _ in split], [last for _, _, last in split], *rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        click.echo(protocol.label)
        for name, *cells in rows:
            click.echo("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
        if skipped := sum(len(outcome.skipped) for outcome in own):
            click.echo(f"Writers left out, with too few signatures: {skipped}.")
        click.echo()
    click.echo(click.wrap_text(legend(risk, repeats), 110))
