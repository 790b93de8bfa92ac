"""Printed lines: telling them from a writer's underline or headline, and taking them out from under the strokes.

A rule is straighter and more even than a hand can draw. A lens or a curled page can bend one, which is then known
by its company: it runs beside another, or along the edge of a box. Everything here is about lines that run
across; those that run down are the same lines of the transposed picture.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from paraph.arrays import Floats, Integers, Mask, Pixels
from paraph.imaging.ink import above
from paraph.imaging.picture import Bounds

_STEEPEST = math.radians(14)
_RUN, _COLUMN_STEP = 13, 8  # pixels: the shortest level run that counts, and how often columns are sampled
_REACH = 9  # pixels each side of a line within which it is measured, and more in a large picture
_MOST_RULES = 80
_STRAIGHT, _EVEN = 0.55, 1.2  # most pixels off a true line, and the heaviest stretch over the lightest
_MOST_BOW = 0.008  # of the length
_SMOOTH = 1.0  # pixels off a gentle curve, root mean square


class Rule(NamedTuple):
    columns: Integers
    middle: Floats  # the row of its middle, at each of those columns
    thickness: float
    machine_made: bool

    def runs_beside(self, other: "Rule") -> bool:
        gaps = abs(self.middle[[0, -1]] - other.middle[[0, -1]])
        ends = abs(self.columns[[0, -1]] - other.columns[[0, -1]])
        return bool(gaps.min() > max(24, 0.75 * gaps.max()) and ends.max() < 0.12 * len(self.columns))


def _strip(picture: Pixels, columns: Integers, middle: Floats, reach: int) -> tuple[Pixels, Integers]:
    """The rows on either side of a line, laid straight, and where each pixel came from."""
    rows = np.rint(middle).astype(np.intp) + np.arange(-reach, reach + 1)[:, None]
    inside = np.clip(rows, 0, len(picture) - 1)
    return picture[inside, columns] * (rows == inside), inside


def _guesses(ink: Mask, shortest: float) -> list[tuple[float, float]]:
    """The slope and first row of each line along which there are many level runs, best first."""
    thick = cv2.morphologyEx(cv2.dilate(ink, np.ones((3, 1), np.uint8)), cv2.MORPH_CLOSE, np.ones((1, 7), np.uint8))
    runs = np.ascontiguousarray(cv2.erode(thick, np.ones((1, _RUN), np.uint8))[:, ::_COLUMN_STEP])
    steepest, step = math.atan(_COLUMN_STEP * math.tan(_STEEPEST)), 2.5 / runs.shape[1]
    votes = int(0.8 * shortest / _COLUMN_STEP)
    found = cv2.HoughLines(runs, 1, step, votes, min_theta=math.pi / 2 - steepest, max_theta=math.pi / 2 + steepest)
    lines = [] if found is None else found.reshape(-1, 2)[: 40 * _MOST_RULES].tolist()
    return [(-1 / math.tan(angle) / _COLUMN_STEP, distance / math.sin(angle)) for distance, angle in lines]


def _unbroken(darkness: Pixels, floor: float, middle: Floats, reach: int, shortest: float) -> slice | None:
    """The longest stretch of a line that is inked, if that is long enough. Dots and dashes make one stretch."""
    marked = np.flatnonzero(_strip(darkness, np.arange(len(middle)), middle, reach)[0].max(axis=0) > floor)
    longest = max(np.split(marked, np.flatnonzero(np.diff(marked) > max(16, len(middle) // 25)) + 1), key=len)
    long_enough = len(longest) >= shortest / 3 and longest[-1] - longest[0] >= shortest
    return slice(longest[0], longest[-1] + 1) if long_enough else None


def _measured(darkness: Pixels, floor: float, guess: Floats, shortest: float) -> Rule | None:
    columns, middle = np.arange(len(guess)), guess
    reach = max(_REACH, len(guess) // 70)
    if _unbroken(darkness, floor, guess, reach // 2, shortest) is None:
        return None
    for tolerance in (reach / 2, reach / 3.5):
        strip, _ = _strip(darkness, columns, middle, reach)
        weights = strip * (strip > np.maximum(floor, strip.max(axis=0) / 3)).astype(np.float32)
        inked, total = np.count_nonzero(weights, axis=0), weights.sum(axis=0) + 1e-6
        offsets = np.arange(-reach, reach + 1, dtype=np.float32)
        centre = offsets @ weights / total
        scatter = offsets**2 @ weights / total - centre**2
        rows = np.rint(middle) + centre
        # Where no stroke crosses or touches, the column holds one short run and nothing else.
        bare = (inked > 0) & (inked < reach + 3) & (scatter < inked**2 / 11 + 0.1) & (abs(rows - middle) < tolerance)
        if np.count_nonzero(bare) < 0.3 * shortest:
            return None
        thickness = float(np.median(inked[bare]))
        bare &= inked <= thickness + 1
        powers = np.vander(np.linspace(-1, 1, len(columns)), 4)
        middle = powers @ np.linalg.solve(powers[bare].T @ powers[bare] + 1e-6 * np.eye(4), rows[bare] @ powers[bare])

    if (span := _unbroken(darkness, floor, middle, 2, shortest)) is None:
        return None
    seen = columns[span][bare[span]]
    if len(seen) < 0.25 * len(columns[span]) or np.mean((rows - middle)[seen] ** 2) > (_SMOOTH * reach / _REACH) ** 2:
        return None
    strays = rows[seen] - np.polyval(np.polyfit(seen, rows[seen], 1), seen)
    stretches = np.stack([strays, strip.sum(axis=0)[seen]])[:, : len(seen) // 10 * 10].reshape(2, 10, -1)
    off_line, heaviness = np.median(stretches, axis=2)
    if np.ptp(off_line) > max(2, _MOST_BOW * len(columns[span])):
        return None
    straight = abs(off_line).max() < max(_STRAIGHT, len(columns[span]) / 1200)
    return Rule(
        columns[span],
        middle[span],
        thickness,
        straight and heaviness.max() < (_EVEN + len(seen) / 2000) * heaviness.min(),
    )


def erase(darkness: Pixels, rule: Rule) -> None:
    """In place. What is darker than the rule stays, and strokes that cross it are joined up again."""
    half = math.ceil(rule.thickness / 2) + 1
    strip, rows = _strip(darkness, rule.columns, rule.middle, half + 1)
    band = strip[1:-1].astype(np.float32)
    printed = cv2.medianBlur(np.minimum(band.max(axis=0), 255).astype(np.uint8)[None], 101)[0].astype(np.float32)
    printed = np.maximum(printed, np.quantile(band.max(axis=0), 0.4))
    reach = np.clip((rule.thickness / 2 + 1.5 - abs(rows[1:-1] - rule.middle)), 0, 1)
    left = np.clip(band - 1.15 * printed * reach, 0, None) * 255 / np.maximum(255 - printed * reach, 100)

    over, under, places = strip[0].astype(np.float32), strip[-1].astype(np.float32), np.arange(strip.shape[1])
    depth = np.arange(1, len(strip) - 1)[:, None]
    for slant in (0, -0.5, 0.5, -1, 1, -1.7, 1.7):
        entering = over.take(places + np.rint(slant * depth).astype(np.intp), mode="clip")
        leaving = under.take(places - np.rint(slant * depth[::-1]).astype(np.intp), mode="clip")
        left = np.maximum(left, np.minimum(entering, leaving))
    darkness[rows[1:-1], rule.columns] = np.minimum(band, left)


def rules_across(darkness: Pixels, floor: float, core: tuple[int, int] | None = None) -> list[Rule]:
    """Top first. `core` is the first and last row of the inside of a box, where one is known to be."""
    ink = above(darkness, floor)
    extent = Bounds.of(ink).grown(_REACH, ink.shape)
    shortest = max(0.5 * extent.width, 80 if core else min(0.8 * extent.width, 400), 80)
    if extent.width < shortest:
        return []
    lines: list[Rule] = []
    tried = np.empty((0, 2))
    for slope, first in _guesses(extent.cut(ink), shortest):
        ends = np.array([first, first + slope * extent.width])
        if np.any(abs((tried - ends).mean(axis=1)) < max(_REACH, extent.width / 70)):
            continue
        tried = np.vstack([tried, ends])
        if line := _measured(extent.cut(darkness), floor, first + slope * np.arange(extent.width), shortest):
            lines.append(line._replace(columns=line.columns + extent.left, middle=line.middle + extent.top))
        if len(tried) > min(2 + 2 * len(lines), _MOST_RULES):
            break

    def is_printed(line: Rule) -> bool:
        edges_a_box = core is not None and not core[0] < np.median(line.middle) < core[1]
        company = sum(map(line.runs_beside, lines))
        long = len(line.columns) > min(0.85 * extent.width, 500)
        left, right = (
            np.count_nonzero(ink[:, part]) for part in (slice(line.columns[0]), slice(line.columns[-1], None))
        )
        outruns_writing = left + right < 0.01 * np.count_nonzero(ink)
        return edges_a_box or company + sum([line.machine_made, long, line.machine_made and bool(outruns_writing)]) >= 2

    return sorted(filter(is_printed, lines), key=lambda rule: rule.middle.mean())
