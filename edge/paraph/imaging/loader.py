"""The one way from a path, a file's bytes or an array to upright, opaque pages."""

import io
import math
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from paraph.errors import MissingExtraError, ParaphError, UnreadableImageError
from paraph.imaging.picture import Picture

MOST_BYTES = 128 * 2**20  # an A4 colour scan at 600 dpi, uncompressed, is 100 MiB
MOST_PAGES = 500
WORKING_PIXELS = 9_000_000  # A4 at 300 dpi; larger pages are reduced
MOST_MEGAPIXELS = {"JPEG": 85, "MPO": 85, "HEIF": 65, "WEBP": 36, "PNG": 52, "TIFF": 52, "BMP": 44, "PPM": 44}
_LONGEST_SIDE = 30_000
_LARGE = 4_000_000
_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF", "WEBP")
_SUFFIXES = {
    "png",
    "jpg",
    "jpeg",
    "jfif",
    "tif",
    "tiff",
    "bmp",
    "webp",
    "heic",
    "heif",
    "pdf",
    "pnm",
    "pgm",
    "ppm",
    "pbm",
}
_HEIF_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif", b"ftypmsf")

# Large pictures take turns, to bound memory. PDFium, which is not thread-safe, always does.
decoding = threading.RLock()


@dataclass(frozen=True)
class NamedFile:
    """A file's bytes with the name that messages should use, as for an upload."""

    name: str
    data: bytes


Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | NamedFile | IO[bytes] | NDArray[Any]


class Document(Protocol):
    def __len__(self) -> int: ...
    def page_bytes(self) -> int: ...
    def page(self, index: int) -> Picture: ...
    def close(self) -> None: ...


def name_of(source: object, otherwise: str = "The picture") -> str:
    if isinstance(source, NamedFile):
        return source.name
    return os.fspath(source) if isinstance(source, str | os.PathLike) else otherwise


def pictures_in(folder: str | os.PathLike[str]) -> list[Path]:
    """By their suffixes, leaving out hidden files such as the ones that macOS adds."""
    with _blamed_on(os.fspath(folder)):
        return sorted(path for path in Path(folder).iterdir() if is_picture(path))


def is_picture(path: Path) -> bool:
    return path.suffix.lower()[1:] in _SUFFIXES and not path.name.startswith(".") and path.is_file()


def read_file(path: str | os.PathLike[str]) -> NamedFile:
    name = os.fspath(path)
    with _blamed_on(name), Path(path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        _check_length(size)
        return NamedFile(name, file.read(size or MOST_BYTES + 1))  # a pipe has no size


def load(
    source: Source, page: int | None = None, name: str | None = None, make_room: Callable[[int], object] = int
) -> Picture:
    """The only page, or the one asked for, counted from 1. `make_room` is first told about how many bytes it takes."""
    name = name or name_of(source)
    with _opened(source, name) as document:
        if page is None and len(document) > 1:
            raise UnreadableImageError(f"it has {len(document)} pages; say which to use (--page)")
        make_room(document.page_bytes())
        return _page(document, 1 if page is None else page)


def load_pages(source: Source, page: int | None, name: str) -> Iterator[tuple[str, Picture]]:
    """Every page, or the one asked for, each with a name for messages."""
    with _opened(source, name) as document:
        for number in range(1, len(document) + 1) if page is None else [page]:
            yield f"{name}, page {number}" if len(document) > 1 else name, _page(document, number)


def memory_of(image: Image.Image) -> int:
    return image.width * image.height * (1 if image.mode in ("1", "L") else 4)


def check_size(width: int, height: int, kind: str) -> None:
    if width * height > MOST_MEGAPIXELS[kind] * 1e6 or max(width, height) > _LONGEST_SIDE:
        limit = f"{MOST_MEGAPIXELS[kind]} megapixels and {_LONGEST_SIDE} pixels a side"
        raise UnreadableImageError(f"it is too large: {width} x {height} pixels, where the limit is {limit}")


def _check_length(length: int) -> None:
    if length > MOST_BYTES:
        raise UnreadableImageError(f"it is too large: the limit is {MOST_BYTES >> 20} MiB")


def _page(document: Document, number: int) -> Picture:
    if not 1 <= number <= len(document):
        raise UnreadableImageError(f"it has no page {number}, only {len(document)}")
    return document.page(number - 1)


@contextmanager
def _blamed_on(name: str) -> Iterator[None]:
    try:
        yield
    except UnreadableImageError as error:
        cause = str(error)
    except ParaphError:
        raise
    except UnidentifiedImageError:
        cause = "it is damaged, or is not a PNG, JPEG, TIFF, BMP, WebP, HEIC or PDF file"
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        cause = f"it is too large: no format may have over {max(MOST_MEGAPIXELS.values())} megapixels"
    except MemoryError:
        cause = "there is not enough memory for it"
    except Exception as error:  # decoders report damage with errors of every kind
        system_says = error.strerror if isinstance(error, OSError) else None
        cause = system_says.lower() if system_says else f"it is damaged or truncated ({error})"
    else:
        return
    raise UnreadableImageError(f"{name} cannot be read: {cause}.")


@contextmanager
def _opened(source: Source, name: str) -> Iterator[Document]:
    if isinstance(source, str | os.PathLike):
        source = read_file(source)
    with _blamed_on(name):
        document = _document(source.data if isinstance(source, NamedFile) else source)
        try:
            if not 1 <= len(document) <= MOST_PAGES:
                raise UnreadableImageError(f"it must have from 1 to {MOST_PAGES} pages")
            yield document
        finally:
            document.close()


def _document(source: object) -> Document:
    if isinstance(source, np.ndarray):
        return _Raster(_image_of(source))
    file: Any = io.BytesIO(source) if isinstance(source, bytes | bytearray | memoryview) else source
    if not isinstance(file, io.IOBase):
        raise UnreadableImageError(f"it is a {type(source).__name__}, not a path, bytes or a numpy array")
    return _document_in(cast(IO[bytes], file))


def _document_in(file: IO[bytes]) -> Document:
    """From an open file, an uncompressed scan is decoded without a second copy of it in memory."""
    _check_length(file.seek(0, os.SEEK_END))
    file.seek(0)
    head = file.read(1024)
    file.seek(0)
    if not head:
        raise UnreadableImageError("the file is empty")
    if head.lstrip().startswith(b"%PDF-"):
        from paraph.imaging.pdf import Pdf

        return Pdf(file.read())
    if head[4:11] in _HEIF_BRANDS:
        try:
            from pillow_heif import HeifImageFile
        except ImportError:
            raise MissingExtraError("Reading a HEIC picture", "heic") from None
        return _Raster(HeifImageFile(file))
    return _Raster(Image.open(file, formats=_FORMATS))


def _image_of(array: NDArray[Any]) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not array.size or array.shape[2:] not in ((), (2,), (3,), (4,)) or array.ndim < 2:
        raise UnreadableImageError(f"an array of shape {array.shape} is not grey, RGB or RGBA")
    check_size(array.shape[1], array.shape[0], "JPEG")
    return Image.fromarray(array if array.dtype == np.uint8 else _eight_bit(array))


def _eight_bit(array: NDArray[Any]) -> NDArray[np.uint8]:
    """Scaled by the depth in use: scanners put 10 or 12 bits in 16, and floats run to 1 or to 255."""
    if array.dtype.kind not in "buif" or not 0 <= array.min() <= (brightest := float(array.max())) < math.inf:
        raise UnreadableImageError("its pixels must be finite numbers, none below zero")
    white = 1 if brightest <= 1.5 else max(255, 2 ** int(brightest).bit_length() - 1)
    scaled = np.multiply(array, 255 / max(white, brightest), dtype=np.float32)
    return np.asarray(np.rint(scaled, out=scaled).astype(np.uint8))


class _Raster:
    def __init__(self, image: Image.Image) -> None:
        self.image = image
        self._frames = [0]
        # A phone's JPEG may carry a depth map, and a scanner's TIFF a thumbnail: neither is a page.
        while image.format != "MPO" and getattr(image, "is_animated", False) and len(self._frames) <= MOST_PAGES:
            frame = image.tell() + 1
            if image.format != "TIFF":
                self._frames = list(range(min(getattr(image, "n_frames", 1), MOST_PAGES + 1)))
                break
            try:
                image.seek(frame)
            except EOFError:
                break
            if not image.getexif().get(254, 0) & 1 or frame > 2 * MOST_PAGES:
                self._frames.append(frame)

    def __len__(self) -> int:
        return len(self._frames)

    def close(self) -> None:
        """Nothing to free: the file is in memory, and the last page may still be in use."""

    def page_bytes(self) -> int:
        return memory_of(self.image)

    def page(self, index: int) -> Picture:
        image = self.image
        check_size(*image.size, image.format or "JPEG")  # an animation decodes its frames as it seeks
        if image.format:
            image.seek(self._frames[index])
            check_size(*image.size, image.format)
        area = image.width * image.height
        with decoding if area > _LARGE else nullcontext():
            if area > WORKING_PIXELS:
                halvings = math.ceil(math.log(area / WORKING_PIXELS, 4))
                image.draft(None, (max(image.width >> halvings, 1), max(image.height >> halvings, 1)))
            image.load()
            flat = _opaque(image.copy() if len(self) > 1 else image)
            if (factor := math.ceil(math.sqrt(flat.width * flat.height / WORKING_PIXELS))) > 1:
                flat = flat.reduce(factor)
            reduction = math.sqrt(area / (flat.width * flat.height))
            if "exif" in flat.info or "xmp" in flat.info:  # Pillow turns a TIFF itself
                ImageOps.exif_transpose(flat, in_place=True)
            return Picture(_with_square_pixels(flat) if image.format == "TIFF" else flat, reduction)


def _with_square_pixels(image: Image.Image) -> Image.Image:
    """A fax has half as many dots to the inch down the page as across it."""
    across, down = map(float, image.info.get("dpi", (1, 1)))
    if down > 0 and 1.5 < across / down < 2.5:
        return image.resize((image.width, round(image.height * across / down)), Image.Resampling.BILINEAR)
    return image


def _opaque(image: Image.Image) -> Image.Image:
    if image.mode[0] in "IF":
        flat = Image.fromarray(_eight_bit(np.asarray(image)))
    elif image.has_transparency_data:
        layered = image if image.mode == "RGBA" else image.convert("RGBA")
        alpha = layered.getchannel("A")
        seen = layered.convert("L").histogram(alpha.point(lambda level: 255 * (level > 64)))
        white_ink = sum(seen[:192]) < 0.001 * sum(seen)
        flat = Image.new("RGB", image.size, "black" if white_ink else "white")
        flat.paste(layered, mask=alpha)
    elif image.mode in ("L", "RGB"):
        return image
    else:
        grey = image.mode == "1" or (image.mode == "P" and _all_grey(image.getpalette() or []))
        return image.convert("L" if grey else "RGB")
    flat.info = image.info
    return flat


def _all_grey(palette: list[int]) -> bool:
    return palette[0::3] == palette[1::3] == palette[2::3]
