"""Telling ink from paper. "Darkness" is a picture in which paper is 0, whatever its shade or light."""

import cv2
import numpy as np

from paraph.arrays import Floats, Mask, Pixels

FAINTEST_INK = 14  # in levels of darkness; fainter marks are the paper's own
_SHADOW = 30  # levels between the lightest paper and the dimmest
_EVEN_PAPER = 3  # levels over which paper may vary and count as one shade


def square(side: int) -> Mask:
    return np.ones((side, side), np.uint8)


def above(picture: Pixels, level: float) -> Mask:
    return cv2.threshold(picture, level, 1, cv2.THRESH_BINARY)[1]


def _halved(picture: Pixels) -> Pixels:
    rows, columns = picture.shape[0] // 2, picture.shape[1] // 2
    return cv2.resize(picture[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)


def resized(picture: Pixels, scale: float) -> Pixels:
    size = max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale))
    # Linear sampling skips no pixel down to a half, and is several times quicker than averaging.
    while picture.shape[1] > 2 * size[0] and min(picture.shape[:2]) > 1:
        picture = _halved(picture)
    return cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_LINEAR_EXACT)


def sparse(picture: Pixels, step: int = 4) -> Pixels:
    """One pixel in each square of `step`: enough for statistics."""
    size = max(picture.shape[1] // step, 1), max(picture.shape[0] // step, 1)
    return cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST)


def widest_stroke(shape: tuple[int, ...]) -> int:
    return min(max(21, max(shape) // 16), 61) | 1


def histogram(picture: Pixels, mask: Mask | None = None) -> Floats:
    return cv2.calcHist([picture], [0], mask, [256], [0, 256]).ravel()


def quantile(counts: Floats, share: float) -> int:
    running = np.cumsum(counts, dtype=np.float64)
    return int(np.searchsorted(running, share * running[-1]))


def paper_of(grey: Pixels) -> Pixels:
    """The page without its strokes or its grain, at a quarter of the size."""
    small = _halved(_halved(grey)) if min(grey.shape) >= 4 else sparse(grey)
    side = widest_stroke(grey.shape) // 4 | 1
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, square(side))
    if np.ptp(paper) > _SHADOW:  # the corner of a shadow at the frame is no stroke
        framed = cv2.copyMakeBorder(small, side, side, side, side, cv2.BORDER_REPLICATE)
        paper = cv2.morphologyEx(framed, cv2.MORPH_CLOSE, square(side))[side:-side, side:-side]
    return paper


def darkness_of(grey: Pixels, paper: Pixels | None = None) -> Pixels:
    """How much darker each pixel is than the paper around it. `paper` saves computing `paper_of` again."""
    paper = paper_of(grey) if paper is None else paper
    dimmest, brightest, _, _ = cv2.minMaxLoc(paper)
    if brightest - dimmest <= _EVEN_PAPER:
        darkness = cv2.bitwise_not(
            grey if brightest == 255 else cv2.convertScaleAbs(grey, alpha=255 / max(brightest, 1))
        )
    else:
        # Erring toward the darker side of an edge keeps the edge from showing as a line.
        ground = cv2.resize(cv2.erode(paper, square(3)), grey.shape[::-1], interpolation=cv2.INTER_LINEAR)
        darkness = cv2.divide(cv2.subtract(ground, grey), ground, scale=255)
    paper_level = quantile(histogram(sparse(darkness)), 0.4)
    return cv2.subtract(darkness, np.array([float(paper_level)])) if paper_level else darkness


def ink_floor(darkness: Pixels) -> float:
    """The darkness below which nothing is ink: clear of the grain, and a fair share of the pen."""
    counts = histogram(sparse(darkness, 3))
    floor = max(FAINTEST_INK, 7 * quantile(counts, 0.6))
    counts[: floor + 1] = 0
    return max(floor, 0.2 * quantile(counts, 0.8))


def pen_darkness(darkness: Pixels) -> int:
    counts = histogram(darkness)
    counts[: FAINTEST_INK + 1] = 0
    return quantile(counts, 0.8)


def strokes_of(darkness: Pixels) -> Mask:
    """Each stroke down to half its own darkness, so that faint ones stay and heavy ones stay apart."""
    smooth = cv2.GaussianBlur(darkness, (5, 5), 0.9)
    ridge = cv2.dilate(smooth, square(5))
    floor = max(FAINTEST_INK / 2, 0.14 * pen_darkness(sparse(smooth, 2)))
    return cv2.bitwise_and(cv2.compare(smooth, np.right_shift(ridge, 1), cv2.CMP_GT), above(smooth, floor))


def trimmed(mask: Mask) -> Mask:
    x, y, width, height = cv2.boundingRect(mask)
    return mask[y : y + max(height, 1), x : x + max(width, 1)]
