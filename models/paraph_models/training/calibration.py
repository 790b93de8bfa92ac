"""Fitting what turns a network's distances into scores, and scores into decisions, on writers it never saw."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from sklearn.linear_model import LogisticRegression

from paraph.arrays import Floats
from paraph.errors import InvalidValueError
from paraph.evaluation.corpus import WriterFolder
from paraph.evaluation.disturbances import MIXED_PENS
from paraph.evaluation.running import evaluated, in_parallel, strangers_in
from paraph.evaluation.summary import pooled
from paraph.evaluation.trials import KINDS, UNSCORED, Protocol, Reader, Trial, drawn, seeded
from paraph.imaging.signature import Signature
from paraph.methods import assets
from paraph.methods.fcb2 import Fcb2
from paraph.methods.fuzzy import Fuzzy, texture_of
from paraph.methods.interval import Interval
from paraph.methods.strokes import Strokes, known_answer
from paraph.methods.strokes.habit import Habit

Progress: TypeAlias = Callable[[Iterable[Any], int, str], Iterable[Any]]

COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16)
_DRAWS = 5
# Forgeries weigh more, so that the fit is best among the high scores, where the accept threshold lies.
_CLASS_WEIGHTS = {"genuine": 1, "skilled": 3, "random": 0.4}


class Aim(NamedTuple):
    """Shares on the calibration writers. They leave room below the documented limits, for writers to come."""

    skilled_accepted: float  # mean of corpora; in no one corpus more than _WORST_CORPUS times that
    genuine_rejected: float


AIMS = {"strict": Aim(0.005, 0.02), "standard": Aim(0.02, 0.007), "lenient": Aim(0.05, 0.002)}
_WORST_CORPUS, _RANDOM_SHARE = 3.2, 0.055


class Sample(NamedTuple):
    """One draw of one writer's references."""

    corpus: str
    references: int
    measures: dict[str, Floats]  # of `strokes`, by kind
    deviations: dict[str, Floats]  # of `fuzzy`'s similarity below the references' own, by kind
    spread: float
    distinctness: float
    writing: float
    stranger_distances: list[float]


def _sampled(job: tuple[WriterFolder, list[list[Path]]], seed: int) -> list[Sample]:
    (writer, strangers), reader, samples = job, Reader(), []
    for count in COUNTS:
        for repeat in range(_DRAWS):
            random = seeded(seed, writer.corpus, writer.name, count, repeat)
            draw = drawn(Protocol(Strokes(), count), writer, strangers, reader, random)
            if draw is None:
                break
            drawings = [signature.drawing for signature in draw.references]
            found = {kind: [it for it in group if isinstance(it, Signature)] for kind, group in draw.questioned.items()}
            habit = Habit(drawings)
            measures = {kind: np.array([habit.measures(it.drawing, math.inf) for it in found[kind]]) for kind in KINDS}
            deviations = {kind: _fuzzy_deviations(draw.references, found[kind]) for kind in KINDS}
            nearest = [Habit([it.drawing, *drawings]).between[0, 1:].min() for it in found["random"] if count == 6]
            traits = habit.spread, habit.distinctness, habit.writing
            samples.append(Sample(writer.corpus, count, measures, deviations, *traits, nearest))
    return samples


def _fuzzy_deviations(references: Sequence[Signature], questioned: Sequence[Signature]) -> Floats:
    textures = np.stack([texture_of(signature, Fuzzy.block) for signature in (*references, *questioned)])
    own, others = np.split(
        Interval.of(textures[: len(references)]).membership(textures).mean(axis=1), [len(references)]
    )
    return np.asarray((own.mean() - others) / max(own.std(), 1e-6))


def _weighted(groups: Sequence[Floats]) -> tuple[Floats, Floats]:
    """All the rows, and weights that sum to 1 and give each group an equal voice."""
    groups = [group for group in groups if len(group)]
    if not groups:
        return np.empty(0), np.empty(0)
    return np.concatenate(groups), np.concatenate([np.full(len(it), 1 / len(it) / len(groups)) for it in groups])


def _by_corpus(samples: Sequence[Sample], rows_of: Callable[[Sample], Floats]) -> tuple[Floats, Floats]:
    corpora: dict[str, list[Floats]] = defaultdict(list)
    for sample in samples:
        corpora[sample.corpus].extend(rows_of(sample))
    return _weighted([np.array(rows) for rows in corpora.values()])


def _head(samples: Sequence[Sample]) -> list[float]:
    """Logistic regression, with the intercept folded into the last measure, which is always 1."""
    classes = {kind: _by_corpus(samples, lambda it, kind=kind: it.measures[kind]) for kind in KINDS}  # type: ignore[misc]
    classes = {kind: rows for kind, rows in classes.items() if len(rows[0])}
    measures = np.concatenate([rows for rows, _ in classes.values()])
    labels = np.concatenate([np.full(len(rows), kind == "genuine") for kind, (rows, _) in classes.items()])
    weights = np.concatenate([weights * _CLASS_WEIGHTS[kind] for kind, (_, weights) in classes.items()])
    mean, scale = measures.mean(axis=0), measures.std(axis=0) + 1e-6
    fitted = LogisticRegression(C=80, max_iter=500).fit((measures - mean) / scale, labels, weights)
    head = fitted.coef_[0] / scale
    head[-1] += fitted.intercept_[0] - head @ mean + math.log(_CLASS_WEIGHTS["skilled"])  # back to even odds
    return list(head.round(5).tolist())


def _alpha(samples: Sequence[Sample]) -> float:
    """As in the paper: where false rejects equal false accepts."""
    genuine, skilled = (_by_corpus(samples, lambda it, kind=kind: it.deviations[kind]) for kind in KINDS[:2])  # type: ignore[misc]
    alphas = np.arange(0, 30, 0.02)[:, None]
    gaps: Floats = (genuine[0] > alphas) @ genuine[1] - (skilled[0] <= alphas) @ skilled[1]
    return round(float(alphas[abs(gaps).argmin(), 0]), 2)


def _exceeded_by(scores: Floats, weights: Floats, share: float) -> float:
    """The score that this share of them are above."""
    order = np.argsort(-scores)
    return float(np.interp(share, np.cumsum(weights[order]), scores[order]))


def _caution(protocol: Protocol) -> float:
    """The share of each aim that is used. Weaker scores depend more on the kind of writing, and carry over worse."""
    return min(1.0, math.cbrt(protocol.references / 8)) if isinstance(protocol.method, Strokes) else 0.5


def bands_of(trials: dict[str, list[Trial]], caution: float = 1) -> dict[str, Any]:
    """`trials` is by corpus."""
    scores = {kind: [it[it > UNSCORED] for it in (pooled(own, kind) for own in trials.values())] for kind in KINDS}
    genuine, skilled, random = (_weighted(scores[kind]) for kind in KINDS)

    def accept_from(share: float) -> float:
        limits = [(skilled, share), (random, share * _RANDOM_SHARE)]
        limits += [(_weighted([corpus]), share * _WORST_CORPUS) for corpus in scores["skilled"]]
        return max(_exceeded_by(*group, limit) for group, limit in limits if len(group[0]))

    bands: dict[str, Any] = {}
    for risk, aim in AIMS.items():
        accept = accept_from(caution * aim.skilled_accepted)
        bands[risk] = [round(min(_exceeded_by(*genuine, 1 - aim.genuine_rejected), accept), 4), round(accept, 4)]
    # How much higher a score must be for half as many forgeries to reach it.
    return bands | {"halving": round((_exceeded_by(*skilled, 0.005) - _exceeded_by(*skilled, 0.04)) / 3, 4)}


def _stricter(one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """Bands that accept, and reject, only what both would."""
    widest = {risk: [min(one[risk][0], other[risk][0]), max(one[risk][1], other[risk][1])] for risk in AIMS}
    return widest | {"halving": max(one["halving"], other["halving"])}


def _tables() -> dict[Protocol, str]:
    tables = {Protocol(Strokes(), count): "strokes" for count in COUNTS}
    # `fuzzy` sees the pen, so specimens in several pens widen its intervals, and it then lets far more in.
    for pens in (None, MIXED_PENS):
        counts = [count for count in COUNTS if count >= Fuzzy.fewest_specimens]
        tables |= {Protocol(Fuzzy(), count, disturbance=pens): "fuzzy" for count in counts}
    for count in (3, 5, 8, 12):
        tables[Protocol(Fcb2(), count, count)] = "fcb2-forgeries"
        tables[Protocol(Fcb2(), count, 1, others=False)] = "fcb2-few-forgeries"
        tables[Protocol(Fcb2(), count)] = "fcb2-others"
        tables[Protocol(Fcb2(), count, others=False)] = "fcb2-generated"
    return tables


def _write(calibration: dict[str, Any], folder: Path) -> None:
    (folder / assets.CALIBRATION).write_text(
        json.dumps(calibration, separators=(",", ":")).replace('},"', '},\n"') + "\n"
    )
    assets.use_models(folder)


def calibrate(
    corpora: dict[str, list[WriterFolder]], folder: Path, seed: int, workers: int | None, progress: Progress
) -> None:
    """Writes the calibration for the network in `folder`, and leaves this process using both."""
    assets.use_models(folder)
    jobs = [
        (writer, [paths for name, paths in strangers_in(writers).items() if name != writer.name])
        for writers in corpora.values()
        for writer in writers
    ]
    sampled = progress(in_parallel(partial(_sampled, seed=seed), jobs, workers), len(jobs), "Fitting scores")
    samples = [sample for own in sampled for sample in own]
    by_count = {count: [it for it in samples if it.references == count] for count in COUNTS}
    by_count = {count: own for count, own in by_count.items() if any(len(it.measures["skilled"]) for it in own)}
    strangers = [distance for sample in samples for distance in sample.stranger_distances]
    if 6 not in by_count or not strangers:
        raise InvalidValueError(
            "Calibration needs several writers with forgeries and seven genuine signatures or more."
        )

    tables = _tables()
    undecided = {"1": dict.fromkeys(AIMS, (0, 0)) | {"halving": 0}}
    calibration: dict[str, Any] = {
        "network": assets.network_digest(),
        "known_answer": known_answer.answer(),
        "enrolment": {
            "same_style": round(float(np.quantile(strangers, 0.01)), 4),
            "plain": round(float(np.quantile([it.distinctness for it in by_count[6]], 0.04)), 4),
            "slight": round(float(np.quantile([it.writing for it in by_count[6]], 0.02)), 4),
            "unsteady": round(float(np.quantile([it.spread for it in by_count[6]], 0.97)), 4),
        },
        "head": {count: _head(own) for count, own in by_count.items()},
        "alpha": {count: _alpha(own) for count, own in by_count.items() if count >= Fuzzy.fewest_specimens},
        "bands": dict.fromkeys(tables.values(), undecided),
    }
    _write(calibration, folder)

    results = list(progress(evaluated(corpora, list(tables), _DRAWS, seed, workers), len(jobs), "Fitting bands"))
    calibration["bands"] = defaultdict(dict)
    for protocol, table in tables.items():
        trials: dict[str, list[Trial]] = defaultdict(list)
        for result in results:
            trials[result.writer.corpus] += result.trials[protocol]
        if any(len(pooled(own, "skilled")) for own in trials.values()):
            own, bands = calibration["bands"][table], bands_of(trials, _caution(protocol))
            own[protocol.references] = _stricter(own.get(protocol.references, bands), bands)
    _write(calibration, folder)
