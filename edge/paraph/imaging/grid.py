"""The cells of a plain ruled grid, or of a single box."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from paraph.imaging.picture import Bounds
from paraph.imaging.rules import Rule

_MOST_CELLS = 48
_SMALLEST_CELL = 48  # pixels; smaller cells are squared paper, not boxes
_MEETING = 25  # pixels by which a rule may fall short of one that it meets


def _place(rule: Rule, along: float) -> int:
    return round(float(np.interp(along, rule.columns, rule.middle)))


def _lanes(rules: Sequence[Rule], crossing: Sequence[Rule]) -> list[tuple[Rule, Rule]]:
    """Pairs of neighbouring rules, as far apart as most are, between which at least two others run."""

    def spans(rule: Rule, first: Rule, second: Rule) -> bool:
        where = rule.middle.mean()
        return bool(
            rule.columns[0] < _place(first, where) + 2 * _MEETING
            and rule.columns[-1] > _place(second, where) - 2 * _MEETING
        )

    pairs = [pair for pair in pairwise(rules) if sum(spans(rule, *pair) for rule in crossing) >= 2]
    widths = [second.middle.mean() - first.middle.mean() for first, second in pairs]
    return [pair for pair, width in zip(pairs, widths, strict=True) if width > max(0.5 * max(widths), _SMALLEST_CELL)]


def cells_between(across: Sequence[Rule], down: Sequence[Rule]) -> list[Bounds]:
    """In reading order. Narrow rows and columns, which hold headings and numbers, are left out."""
    cells = []
    for top, bottom in _lanes(across, down):
        y = (top.middle.mean() + bottom.middle.mean()) / 2
        for left, right in _lanes(down, across):
            x = (_place(left, y) + _place(right, y)) / 2
            cells.append(Bounds(_place(left, y), _place(top, x), _place(right, y), _place(bottom, x)))
    return cells if len(cells) <= _MOST_CELLS else []
