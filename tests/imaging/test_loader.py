import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

import paraph
from paraph.imaging import loader
from paraph.imaging.loader import load
from tests.imaging.formats import FORMATS
from tests.support import encoded


@pytest.mark.parametrize("form", FORMATS)
def test_every_form_of_file_gives_the_clean_verdict(model, customer, form):
    saved = FORMATS[form]
    assert paraph.verify(model, saved(customer.sign(9))).decision == "accept"
    assert paraph.verify(model, saved(customer.forged(1))).decision in ("review", "reject")


@pytest.mark.parametrize("form", ["PNG", "JPEG", "Group 4 TIFF", "16-bit TIFF", "BMP", "WebP", "PDF", "HEIC"])
@pytest.mark.parametrize("share", [0.1, 0.6, 0.9])
def test_a_truncated_file_is_refused(specimens, form, share):
    whole = FORMATS[form](specimens[0])
    with pytest.raises(paraph.UnreadableImageError, match=r"damaged|truncated"):
        load(whole[: int(share * len(whole))])


@pytest.mark.parametrize(
    "convert",
    [lambda it: it / 255, lambda it: it.astype(np.float32), lambda it: it.astype(int), lambda it: it[..., None]],
)
def test_arrays_of_any_usual_type_are_read_alike(specimens, convert):
    assert np.array_equal(load(convert(specimens[0])).grey, specimens[0])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"<html>", "is not a PNG"),
        ("missing.png", r"missing\.png cannot be read: no such file"),
        (".", "is a directory"),
        (None, "NoneType"),
        (np.zeros((0, 0)), "shape"),
        (np.zeros(9), "shape"),
        (np.zeros((9, 9, 9)), "shape"),
        (np.full((9, 9), np.nan), "finite"),
        (np.array([["a"]]), "finite"),
    ],
)
def test_what_cannot_be_read_says_why(source, cause):
    with pytest.raises(paraph.UnreadableImageError, match=cause):
        load(source)


@pytest.mark.parametrize("kind", ["TIFF", "PDF", "WEBP"])
def test_several_pages_are_never_cut_to_the_first(model, customer, specimens, kind):
    pages = [
        Image.fromarray(np.pad(it, [(0, 400 - it.shape[0]), (0, 900 - it.shape[1])], "maximum")) for it in specimens[:3]
    ]
    document = encoded(pages[0], kind, save_all=True, append_images=pages[1:])
    with pytest.raises(paraph.UnreadableImageError, match="3 pages"):
        load(document)
    with pytest.raises(paraph.UnreadableImageError, match="no page 4"):
        load(document, 4)
    assert abs(load(document, 2).grey - np.asarray(pages[1], int)).mean() < 1
    assert len(paraph.enrol([document]).drawings) == 3


def test_a_phones_second_picture_is_not_a_page(specimens):
    first, second = Image.fromarray(specimens[0]), Image.new("L", (64, 64))
    assert load(encoded(first, "MPO", save_all=True, append_images=[second])).shape == specimens[0].shape


def test_a_fax_gets_square_pixels(specimens):
    height, width = specimens[0][::2].shape
    assert load(encoded(specimens[0][::2], "TIFF", dpi=(200, 100))).shape == (2 * height, width)


def test_heic_names_its_extra(specimens, monkeypatch):
    data = FORMATS["HEIC"](specimens[0])
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(paraph.MissingExtraError, match="heic"):
        load(data)


def test_an_endless_file_is_refused(monkeypatch):
    monkeypatch.setattr(loader, "MOST_BYTES", 2**20)
    with pytest.raises(paraph.UnreadableImageError, match="too large"):
        load("/dev/zero")


def png_claiming(width, height):
    small = encoded(np.zeros((8, 8), np.uint8))
    header = b"IHDR" + struct.pack(">II", width, height) + small[24:29]
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


CAPPED = """
import resource, sys
from paraph.errors import UnreadableImageError
from paraph.imaging import loader, pdf
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 120 * 2**20,) * 2)
for path in sys.argv[1:]:
    try:
        print(loader.load(path).shape)
    except UnreadableImageError as error:
        print(str(error).split(": ")[1])
"""


def test_real_sizes_are_read_and_bombs_refused_under_a_memory_cap(tmp_path):
    pictures = {
        "phone.jpg": encoded(Image.new("RGB", (8192, 6144), "white"), "JPEG"),
        "a4-600-dpi.png": encoded(Image.new("L", (4960, 7016), 255), compress_level=1),
        "poster.pdf": encoded(Image.new("L", (100, 100), 255), "PDF", resolution=0.5),
        "bomb.png": png_claiming(15_000, 15_000),
        "large.png": png_claiming(8_000, 8_000),
        "ribbon.png": png_claiming(1_000_000, 2),
    }
    for name, data in pictures.items():
        (tmp_path / name).write_bytes(data)
    result = subprocess.run([sys.executable, "-c", CAPPED, *pictures], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout.splitlines() == ["(1536, 2048)", "(3508, 2480)", "(100, 100)", *["it is too large"] * 3]
