"""From trials to figures: each is a mean over the repeated draws, with its standard deviation between them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from paraph.arrays import Floats
from paraph.choices import DECISIONS, RISK_LEVELS
from paraph.evaluation.metrics import equal_error_rate, mean_of
from paraph.evaluation.running import WriterResult
from paraph.evaluation.trials import KINDS, Protocol, Trial

MEAN = "mean of corpora"
_WORST_WRITERS = 5


class Outcome(NamedTuple):
    """One protocol on one corpus."""

    protocol: Protocol
    corpus: str
    trials: list[Trial]
    skipped: list[str]  # writers with too few signatures
    draws: dict[str, Floats]  # each figure, in each repeat

    def worst_writers(self) -> list[tuple[str, float]]:
        rates = defaultdict(list)
        for trial in self.trials:
            rates[trial.writer].append(equal_error_rate(trial.scores["genuine"], trial.scores["skilled"]))
        means = [(writer, mean_of(values)) for writer, values in rates.items()]
        return sorted((pair for pair in means if pair[1] > 0), key=lambda pair: -pair[1])[:_WORST_WRITERS]

    def figure(self, name: str) -> tuple[float, float]:
        """In per cent; not a number where it could not be measured."""
        values = 100 * self.draws[name]
        return mean_of(values), math.sqrt(mean_of((values - mean_of(values)) ** 2))

    def to_dict(self) -> dict[str, Any]:
        def listed(name: str) -> dict[str, float] | None:
            mean, deviation = self.figure(name)
            return None if math.isnan(mean) else {"mean": round(mean, 3), "sd": round(deviation, 3)}

        return {
            "protocol": self.protocol.label,
            "method": self.protocol.method.name,
            "references": self.protocol.references,
            "corpus": self.corpus,
            "writers": len({trial.writer for trial in self.trials}),
            "skipped_writers": self.skipped,
            **{name: listed(name) for name in self.draws if "." not in name},
            "decisions": {
                risk: {kind: {it: listed(f"{risk}.{kind}.{it}") for it in DECISIONS} for kind in KINDS}
                for risk in RISK_LEVELS
            },
            "worst_writers": [{"writer": name, "eer": round(100 * rate, 3)} for name, rate in self.worst_writers()],
        }


def pooled(trials: Sequence[Trial], kind: str) -> Floats:
    return np.concatenate([[], *(trial.scores[kind] for trial in trials)])


def figures_of(trials: Sequence[Trial]) -> dict[str, float]:
    """For one draw. Two-way errors are at a score of 0, which is each method's own threshold."""
    genuine, skilled, random = (pooled(trials, kind) for kind in KINDS)
    own_rates = [equal_error_rate(trial.scores["genuine"], trial.scores["skilled"]) for trial in trials]
    figures = {
        "eer": equal_error_rate(genuine, skilled),
        "eer_per_writer": mean_of(own_rates),
        "eer_random": equal_error_rate(genuine, random),
        "false_rejects": mean_of(genuine < 0),
        "skilled_false_accepts": mean_of(skilled >= 0),
        "random_false_accepts": mean_of(random >= 0),
    }
    figures["average_error"] = (figures["false_rejects"] + figures["skilled_false_accepts"]) / 2
    for risk in RISK_LEVELS:
        for kind in KINDS:
            decided = np.array([it for trial in trials for it in trial.decisions[risk][kind]], str)
            figures |= {f"{risk}.{kind}.{it}": mean_of(decided == it) for it in DECISIONS}
    return figures


def outcomes_of(results: Iterable[WriterResult], protocols: Sequence[Protocol], repeats: int) -> list[Outcome]:
    corpora = defaultdict(list)
    for result in results:
        corpora[result.writer.corpus].append(result)
    outcomes = []
    for protocol in protocols:
        own = []
        for corpus, writers in corpora.items():
            trials = [trial for writer in writers for trial in writer.trials[protocol]]
            draws = [figures_of([trial for trial in trials if trial.repeat == repeat]) for repeat in range(repeats)]
            skipped = [writer.writer.name for writer in writers if not writer.trials[protocol]]
            own.append(
                Outcome(protocol, corpus, trials, skipped, {n: np.array([d[n] for d in draws]) for n in draws[0]})
            )
        outcomes += own
        if len(own) > 1:
            means = {
                n: np.array([mean_of([it.draws[n][r] for it in own]) for r in range(repeats)]) for n in own[0].draws
            }
            outcomes.append(Outcome(protocol, MEAN, [], [], means))
    return outcomes


def table_of(outcomes: Sequence[Outcome], risk: str) -> list[list[str]]:
    """A row of headings, then one row for each outcome."""
    columns = {
        "EER": "eer",
        "per-writer EER": "eer_per_writer",
        "FRR": "false_rejects",
        "FAR skilled": "skilled_false_accepts",
        "FAR random": "random_false_accepts",
        "AER": "average_error",
        "genuine accepted": f"{risk}.genuine.accept",
        "genuine rejected": f"{risk}.genuine.reject",
        "forgeries accepted": f"{risk}.skilled.accept",
        "others accepted": f"{risk}.random.accept",
    }

    def cell(mean: float, deviation: float) -> str:
        return "-" if math.isnan(mean) else f"{mean:.2f} ±{deviation:.1f}"

    rows = [[outcome.corpus, *(cell(*outcome.figure(name)) for name in columns.values())] for outcome in outcomes]
    return [["corpus", *columns], *rows]


def legend(risk: str, repeats: int) -> str:
    return (
        f"Per cent: mean ± standard deviation over {repeats} draws. EER is against skilled forgeries at one threshold "
        "for all writers. FRR, FAR and their average AER are at a score of 0, with no review. The last four columns "
        f"are what a box decides at the {risk} level, where the rest goes to review or is sent back."
    )
