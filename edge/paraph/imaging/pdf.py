"""The pages of a PDF as pictures."""

import math
from contextlib import closing

import pypdfium2
from PIL import Image

from paraph.errors import UnreadableImageError
from paraph.imaging.loader import WORKING_PIXELS, check_size, decoding
from paraph.imaging.picture import Picture

_PIXELS_PER_POINT = 300 / 72
_BAND_PIXELS = 750_000


class Pdf:
    def __init__(self, data: bytes) -> None:
        # PDFium would draw what it can of half a file.
        if b"%%EOF" not in data.rstrip(b"\0")[-2048:]:
            raise UnreadableImageError("it is truncated")
        with decoding:
            try:
                self._document = pypdfium2.PdfDocument(data)
            except pypdfium2.PdfiumError as error:
                if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                    raise UnreadableImageError("it is locked with a password") from None
                raise
            self._pages = len(self._document)

    def __len__(self) -> int:
        return self._pages

    def close(self) -> None:
        with decoding:
            self._document.close()

    def page_bytes(self) -> int:
        return 4 * WORKING_PIXELS

    def page(self, index: int) -> Picture:
        with decoding:
            page = self._document[index]
            area = math.prod(page.get_size())
            scale = _PIXELS_PER_POINT
            for scan in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
                width, height = scan.get_px_size()
                check_size(width, height, "PNG")
                left, bottom, right, top = scan.get_bounds()
                if (covered := (right - left) * (top - bottom)) > 0.98 * area:  # a scan keeps its own pixels
                    scale = math.sqrt(width * height / covered)
            drawn_at = min(scale, math.sqrt(WORKING_PIXELS / area))
            check_size(math.ceil(page.get_width() * drawn_at), math.ceil(page.get_height() * drawn_at), "PNG")
            return Picture(_drawn(page, drawn_at), scale / drawn_at)


def _drawn(page: pypdfium2.PdfPage, scale: float) -> Image.Image:
    """In bands, joined once PDFium has let go of its own copy of a scan: that halves the memory."""
    # Sizes are rounded up, and a pixel too many would resample the whole scan.
    width, height = (math.ceil(side * scale * (1 - 1e-6)) for side in page.get_size())
    rows, bands = max(_BAND_PIXELS // width, 1), []
    for top in range(0, height, rows):
        band = pypdfium2.PdfBitmap.new_native(width, rows, pypdfium2.raw.FPDFBitmap_BGR)
        band.fill_rect((255, 255, 255, 255), 0, 0, width, rows)
        pypdfium2.raw.FPDF_RenderPageBitmap(band, page, 0, -top, width, height, 0, pypdfium2.raw.FPDF_ANNOT)
        bands.append(band)
    page.close()
    image = Image.new("RGB", (width, height), None)
    while bands:
        with closing(bands.pop()) as band:
            image.paste(band.to_pil(), (0, rows * len(bands)))
    return image
