"""One grey signature, saved in each of the ways that people's files come."""

import io

import numpy as np
import pillow_heif
from PIL import Image

from tests.support import encoded


def _turned(grey, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(np.rot90(grey).copy(), kind, exif=exif)


def _layered(grey, ink):
    return encoded(np.dstack([np.full_like(grey, ink)] * 3 + [~grey]))


def coloured(grey, ink, paper):
    return (np.array(ink) + np.subtract(paper, ink) * (grey[..., None] / 255)).astype(np.uint8)


def _two_level(grey):
    return Image.fromarray(grey > (np.median(grey) * 2 + np.quantile(grey, 0.005)) / 3)


def _heic(grey):
    file = io.BytesIO()
    pillow_heif.from_pillow(Image.fromarray(grey).convert("RGB")).save(file, quality=80)
    return file.getvalue()


FORMATS = {
    "PNG": encoded,
    "JPEG": lambda grey: encoded(grey, "JPEG", quality=85),
    "progressive JPEG": lambda grey: encoded(grey, "JPEG", quality=85, progressive=True),
    "Group 4 TIFF": lambda grey: encoded(_two_level(grey), "TIFF", compression="group4"),
    "16-bit TIFF": lambda grey: encoded(grey.astype(np.uint16) * 257, "TIFF"),
    "16-bit PNG": lambda grey: encoded(grey.astype(np.uint16) * 257),
    "12 bits in 16": lambda grey: encoded(grey.astype(np.uint16) * 16, "TIFF"),
    "BMP": lambda grey: encoded(grey, "BMP"),
    "WebP": lambda grey: encoded(grey, "WEBP"),
    "PDF": lambda grey: encoded(grey, "PDF", resolution=300),
    "HEIC": _heic,
    "turned JPEG": lambda grey: _turned(grey, "JPEG"),
    "turned PNG": lambda grey: _turned(grey, "PNG"),
    "turned WebP": lambda grey: _turned(grey, "WEBP"),
    "turned TIFF": lambda grey: _turned(grey, "TIFF"),
    "dark ink on transparent": lambda grey: _layered(grey, 0),
    "white ink on transparent": lambda grey: _layered(grey, 255),
    "light on dark": lambda grey: encoded(~grey),
    "CMYK JPEG": lambda grey: encoded(Image.fromarray(grey).convert("CMYK"), "JPEG"),
    "blue on yellow": lambda grey: encoded(coloured(grey, (30, 50, 170), (250, 240, 170)), "JPEG", quality=90),
    "red on blue, with a palette": lambda grey: encoded(
        Image.fromarray(coloured(grey, (200, 30, 40), (200, 220, 250))).quantize(32)
    ),
}
