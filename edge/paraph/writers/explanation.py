"""The picture that a clerk compares: the questioned signature beside the nearest specimen."""

import io

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from paraph.arrays import Floats, Pixels
from paraph.errors import InvalidValueError
from paraph.imaging.drawing import Drawing
from paraph.methods.strokes import StrokesScorer
from paraph.methods.strokes.habit import Habit
from paraph.writers.verification import Verdict

_WIDTH, _HEIGHT, _MARGIN, _CAPTION = 560, 280, 20, 36
_MARKED_FROM = 0.5  # of the way from the writer's usual to wholly outside it
_INK, _MARK, _GLOW = (28, 36, 54), (178, 24, 18), (255, 214, 170)


def drawn(drawing: Drawing, marked: Floats | None = None) -> Pixels:
    """A centre line as an RGB panel. Marks have a glow as well as a colour, for those who see no red."""
    height, width = drawing.line.shape
    scale = min((_WIDTH - 2 * _MARGIN) / width, (_HEIGHT - 2 * _MARGIN) / height)
    placing = np.array([[scale, 0, (_WIDTH - scale * width) / 2], [0, scale, (_HEIGHT - scale * height) / 2]])
    marks = np.zeros_like(drawing.line)
    if marked is not None:
        x, y = drawing.points[marked].T
        marks[y, x] = 1
    panel = np.full((_HEIGHT, _WIDTH, 3), 255.0)
    for line, pen, colour in ((marks, 15, _GLOW), (drawing.line, 3, _INK), (marks, 3, _MARK)):
        inked = cv2.dilate(np.pad(line * 255, 8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (pen, pen)))
        padded = placing - [[0, 0, 8 * scale], [0, 0, 8 * scale]]
        cover = cv2.warpAffine(cv2.GaussianBlur(inked, (3, 3), 0.7), padded, (_WIDTH, _HEIGHT))[..., None] / 255
        panel += cover * (colour - panel)
    return panel.astype(np.uint8)


def explain(verdict: Verdict) -> bytes:
    """A PNG, with the places that depart from the writer's habit marked. It shows a specimen: guard it."""
    if verdict.signature is None or verdict.style is None:
        raise InvalidValueError("There is nothing to explain, since no signature was found.")
    scorer, questioned = verdict.style.scorer, verdict.signature.drawing
    habit = scorer.habit if isinstance(scorer, StrokesScorer) else Habit(verdict.style.drawings)
    departures = cv2.resize(habit.departures(questioned).astype(np.float32), (96, 48))
    x, y = (np.clip((habit.places_of(questioned) + 1) / 2, 0, 1) * (95, 47)).astype(int).T
    panels = {
        "Questioned (marked: unlike the writer's habit)": drawn(questioned, departures[y, x] >= _MARKED_FROM),
        "Nearest specimen": drawn(habit.nearest(questioned)),
    }
    page = Image.new("RGB", (2 * _WIDTH + 4, _HEIGHT + _CAPTION), (232, 235, 240))
    for index, (caption, panel) in enumerate(panels.items()):
        left = index * (_WIDTH + 4)
        page.paste(Image.fromarray(panel), (left, _CAPTION))
        ImageDraw.Draw(page).text((left + _MARGIN, 6), caption, _INK, ImageFont.load_default(20))
    file = io.BytesIO()
    page.save(file, "PNG")
    return file.getvalue()
