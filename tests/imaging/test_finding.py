import cv2
import numpy as np
import pytest

import paraph
from paraph.choices import METHODS
from paraph.evaluation.photographs import blank_slip, on_a_slip, photographed, shadowed, signed
from paraph.imaging.loader import load
from paraph.imaging.picture import Bounds
from paraph.imaging.reading import Search, signature_in, signatures_in
from paraph.imaging.signature import Signature
from paraph.imaging.slips import SHEET, slip_boxes, slip_origin, slip_pdf
from paraph.writers.copies import coincidence
from tests.imaging.pages import FORM_ZONE, cheque, real_cheques, with_text
from tests.support import codes, encoded, shared


@pytest.fixture
def random():
    return np.random.default_rng(0)


def assert_found(picture, original, at_least=0.9, **search):
    found = signature_in(picture, Search(**search))
    assert isinstance(found, Signature), found
    assert coincidence(found.drawing, Signature(~original).drawing) > at_least


@pytest.mark.parametrize("seed", range(6))
def test_a_photographed_slip_gives_its_signature(specimens, seed):
    assert_found(on_a_slip(specimens[seed], np.random.default_rng(seed)), specimens[seed])


@pytest.mark.parametrize("method", METHODS)
def test_a_slip_scores_as_its_clean_crop_does(specimens, customer, random, method):
    model = paraph.enrol(specimens, method)
    genuine, forged = (paraph.verify(model, on_a_slip(it, random)) for it in (customer.sign(9), customer.forged(1)))
    assert genuine.decision != "reject"
    assert forged.decision != "accept"


def test_a_slip_is_read_with_a_thumb_over_one_marker(specimens, random):
    page = signed(*blank_slip(), specimens[0], random)
    page[:260, :260] = 150
    assert_found(photographed(page, random), specimens[0])


def test_an_unsigned_or_half_seen_slip_says_so(model, specimens, random):
    slip, _ = blank_slip()
    assert codes(paraph.verify(model, photographed(slip, random)).reasons) == ["empty_box"]
    half = signed(*blank_slip(), specimens[0], random)[:, :1000]
    assert codes(paraph.verify(model, half).reasons) == ["cut_off"]


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_the_printed_sheet_enrols_the_boxes_that_were_signed(specimens, customer, random, paper):
    page = load(slip_pdf("sheet", paper)).grey
    scale, (x, y) = page.shape[1] / {"a4": 210, "letter": 215.9}[paper], slip_origin(paper, SHEET)
    for box, specimen in zip(SHEET.boxes, specimens[:7], strict=False):
        page = signed(page, box.within(Bounds(-x, -y, 0, 0)).scaled(scale), specimen, random)
    model = paraph.enrol([np.rot90(page, 2)])
    assert (len(model.drawings), model.warnings) == (7, ())
    assert paraph.verify(model, customer.sign(9)).decision == "accept"
    assert codes(paraph.verify(model, page).reasons) == ["several_signatures"]


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_a_printed_page_holds_three_slips(paper):
    assert len(slip_boxes(load(slip_pdf("slip", paper)))) == 3


def test_a_ruled_grid_gives_its_cells_in_order_without_the_heading(specimens, random):
    page = with_text(np.full((2300, 1650), 250, np.uint8), 1, top=150, words=4)
    for index, specimen in enumerate(specimens):
        left, top = 125 + 700 * (index % 2), 250 + 450 * (index // 2)
        cv2.rectangle(page, (left, top), (left + 700, top + 450), 0, 4)
        page = signed(page, Bounds(left + 10, top + 10, left + 690, top + 440), specimen, random)
    found = list(signatures_in(page, Search(), "sheet"))
    assert [name for name, _ in found] == [f"sheet, box {number}" for number in range(1, 9)]
    for (_, signature), specimen in zip(found, specimens, strict=True):
        assert_found(signature, specimen)


def test_every_real_sheet_gives_eight_specimens():
    for sheet in sorted(shared("documents/sheets").iterdir()):
        assert len(paraph.enrol([sheet]).drawings) == 8, sheet.name


@pytest.mark.parametrize("table", ["dark", "wooden", "pale"])
def test_a_lone_signature_is_found_on_a_table(specimens, random, table):
    grain = cv2.resize(random.normal(110, 30, (400, 12)), (2400, 1800))
    scene = {"dark": grain * 0 + 40, "wooden": grain, "pale": grain * 0 + 200}[table].clip(0, 255).astype(np.uint8)
    sheet = signed(np.full((900, 1400), 240, np.uint8), Bounds(200, 250, 1200, 650), specimens[0], random)
    placing = cv2.getRotationMatrix2D((700, 450), 9, 1) + np.array([[0, 0, 500], [0, 0, 450]])
    cv2.warpAffine(sheet, placing, (2400, 1800), scene, borderMode=cv2.BORDER_TRANSPARENT)
    assert_found(shadowed(scene, random), specimens[0])


@pytest.mark.parametrize("lines", [4, 30])
def test_a_page_of_writing_asks_for_a_zone(model, customer, random, lines):
    page = with_text(np.full((2300, 1650), 255, np.uint8), lines)
    top = 100 + 48 * lines
    letter = signed(page, Bounds(700, top, 1400, top + 300), customer.sign(9), random)
    assert codes(paraph.verify(model, letter).reasons) == ["zone_needed"]
    for zone in ((690, top - 10, 720, 320), f"0.4, {top / 2300}, 0.5, 0.14"):
        assert paraph.verify(model, letter, zone=zone).decision == "accept"


@pytest.mark.parametrize("zone", ["1,2,3", "a,b,c,d", "0,0,0,0", "-1,0,5,5", "nan,0,5,5", "9000,9000,50,50"])
def test_a_senseless_zone_is_refused(model, files, zone):
    with pytest.raises(paraph.InvalidValueError, match="zone"):
        paraph.verify(model, files.genuine, zone=zone)


@pytest.fixture(scope="module")
def forms():
    zone = *FORM_ZONE[:2], FORM_ZONE.width, FORM_ZONE.height
    return [paraph.Form.from_bytes(paraph.Form.register(f"form {n}", cheque(n), zone).to_bytes()) for n in (5, 0)]


@pytest.mark.parametrize("seed", range(3))
def test_a_registered_form_is_recognised_and_its_printing_dropped(forms, specimens, seed):
    random = np.random.default_rng(seed)
    photograph = photographed(signed(cheque(), FORM_ZONE, specimens[seed], random), random)
    assert_found(encoded(photograph, "JPEG", quality=90), specimens[seed], 0.85, forms=forms)


def test_an_unsigned_form_is_an_empty_box_and_other_pictures_are_left_alone(forms, model, files, random):
    assert codes(paraph.verify(model, photographed(cheque(), random), forms=forms).reasons) == ["empty_box"]
    assert paraph.verify(model, files.genuine, forms=forms) == paraph.verify(model, files.genuine)


def test_a_blank_page_cannot_be_a_form():
    with pytest.raises(paraph.InvalidValueError, match="too little printing"):
        paraph.Form.register("plain", np.full((800, 1600), 255, np.uint8), (100, 100, 500, 200))


def test_real_cheques_are_told_apart_and_dropped(specimens, random):
    designs = real_cheques()
    for _, blank, zone in designs:
        photograph = photographed(signed(blank, zone, specimens[0], random), random)
        assert_found(photograph, specimens[0], 0.7, forms=[form for form, _, _ in designs])


def test_an_unregistered_cheque_asks_for_a_zone(specimens, random):
    for _, blank, zone in real_cheques():
        assert "--zone" in signature_in(signed(blank, zone, specimens[0], random), Search()).message
