"""Ways in which a grey picture of a specimen comes back as a copy."""

import cv2
import numpy as np

from paraph.evaluation.disturbances import tilted, with_pen
from paraph.evaluation.photographs import jpeg, on_a_slip
from paraph.imaging.ink import resized


def with_a_flourish(picture):
    height, width = picture.shape
    curve = np.linspace(0, 1, 40)
    points = np.column_stack([width * (0.5 + 0.6 * curve), height * (0.5 + 0.7 * np.sin(2.5 * curve))])
    roomy = np.pad(picture, ((0, height), (0, width)), constant_values=int(np.median(picture)))
    return cv2.polylines(roomy, [points.astype(np.int32)], False, int(picture.min()), 2, cv2.LINE_AA)


def without_its_end(picture):
    columns, paper = np.nonzero(picture < 128)[1], np.median(picture).astype(np.uint8)
    return np.where(np.arange(picture.shape[1]) < np.quantile(columns, 0.85), picture, paper)


COPIES = {
    "same": lambda picture: picture,
    "half-size JPEG": lambda picture: jpeg(resized(picture, 0.5), 50),
    "enlarged": lambda picture: resized(picture, 1.7),
    "turned": lambda picture: tilted(picture, 7),
    "turned far": lambda picture: tilted(picture, -25),
    "photocopied": lambda picture: with_pen(picture, 1),
    "photographed": lambda picture: on_a_slip(picture, np.random.default_rng(1)),
    "stretched": lambda picture: cv2.resize(picture, None, fx=1.2, fy=1),
    "with a stroke added": with_a_flourish,
    "with a stroke lost": without_its_end,
}
