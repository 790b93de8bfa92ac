"""An evaluation as one HTML file that loads nothing from outside and shows no signature."""

from collections.abc import Sequence
from itertools import groupby
from statistics import NormalDist
from typing import Any

import jinja2
import numpy as np

from paraph.arrays import Floats
from paraph.evaluation.metrics import error_curve
from paraph.evaluation.summary import Outcome, legend, pooled, table_of
from paraph.evaluation.trials import KINDS, UNSCORED

_SIDE, _BINS = 240, 40
_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5)


def _on_det_axis(rates: Floats) -> Floats:
    """A DET plot spaces its rates as deviates of the normal distribution."""
    deviates = np.array([NormalDist().inv_cdf(rate) for rate in np.clip(rates, _TICKS[0] / 2, 0.7)])
    low, high = NormalDist().inv_cdf(_TICKS[0] / 2), NormalDist().inv_cdf(0.7)
    return np.asarray(_SIDE * (deviates - low) / (high - low))


def _line(across: Floats, up: Floats) -> str:
    points = dict.fromkeys(f"{x:.0f},{_SIDE - y:.0f}" for x, y in zip(across, up, strict=True))
    return " ".join(points)


def _charts(outcome: Outcome) -> dict[str, Any]:
    scores = {kind: found for kind in KINDS if len(found := pooled(outcome.trials, kind))}
    curves = {kind: error_curve(scores["genuine"], scores[kind]) for kind in scores if kind != "genuine"}
    scored = np.concatenate([[0], *(found[found > UNSCORED] for found in scores.values())])
    low, high = np.quantile(scored, [0.002, 0.998]) + np.array([-1e-3, 1e-3])
    shares = {
        kind: np.histogram(np.clip(it, low, high), _BINS, (low, high))[0] / len(it) for kind, it in scores.items()
    }
    tallest, edges = max(share.max() for share in shares.values()), np.repeat(np.linspace(0, _SIDE, _BINS + 1), 2)
    return {
        "outcome": outcome,
        "curves": {kind: _line(_on_det_axis(far), _on_det_axis(frr)) for kind, (frr, far) in curves.items()},
        "histograms": {
            kind: _line(edges, np.pad(np.repeat(it, 2), 1) * _SIDE / tallest) for kind, it in shares.items()
        },
        "score_ticks": [(_SIDE * at, low + at * (high - low)) for at in (0, 0.25, 0.5, 0.75, 1)],
    }


def html_report(outcomes: Sequence[Outcome], risk: str, repeats: int) -> str:
    sections = []
    for protocol, grouped in groupby(outcomes, lambda outcome: outcome.protocol):
        own = list(grouped)
        charts = [_charts(outcome) for outcome in own if len(pooled(outcome.trials, "genuine"))]
        sections.append({"title": protocol.label, "table": table_of(own, risk), "charts": charts})
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    ticks = list(zip(_on_det_axis(np.array(_TICKS)), _TICKS, strict=True))
    return templates.get_template("report.html").render(
        sections=sections, legend=legend(risk, repeats), side=_SIDE, ticks=ticks
    )
