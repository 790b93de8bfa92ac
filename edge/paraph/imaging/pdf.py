"""The pages of a PDF as pictures."""

import math

import pypdfium2

from paraph.errors import UnreadableImageError
from paraph.imaging.loader import WORKING_PIXELS, check_size, decoding
from paraph.imaging.picture import Picture

_PIXELS_PER_POINT = 300 / 72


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
            # Sizes are rounded up, and a pixel too many would resample the whole scan.
            bitmap = page.render(scale=drawn_at * (1 - 1e-6), rev_byteorder=True)
            picture = Picture(bitmap.to_pil().convert("RGB"), scale / drawn_at)
            bitmap.close()
            page.close()
            return picture
