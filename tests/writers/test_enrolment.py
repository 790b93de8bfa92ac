import cv2
import numpy as np
import pytest

import paraph
from paraph.choices import METHODS
from paraph.evaluation.disturbances import tilted
from paraph.evaluation.photographs import jpeg
from paraph.handwriting import Writer
from paraph.imaging.ink import resized
from paraph.methods import assets
from paraph.writers.identity import normalised_id
from tests.support import codes, encoded


def test_good_specimens_give_no_warning(model):
    assert model.warnings == ()
    assert model.method == "strokes"


def test_one_specimen_enrols_and_asks_for_more(files):
    assert codes(paraph.enrol(files.specimens[0]).warnings) == ["few_specimens"]


@pytest.mark.parametrize(("method", "count"), [("strokes", 0), ("fuzzy", 2), ("fcb2", 2)])
def test_too_few_specimens_are_refused(specimens, method, count):
    with pytest.raises(paraph.EnrolmentError, match="needs at least"):
        paraph.enrol(specimens[:count], method)


def test_every_bad_specimen_is_refused_by_name(files, tmp_path):
    (tmp_path / "notes.png").write_text("not a picture")
    with pytest.raises(paraph.EnrolmentError) as refusal:
        paraph.enrol([*files.specimens, files.blank, tmp_path / "notes.png", files.copy])
    assert "blank.png cannot be enrolled: no signature" in str(refusal.value)
    assert "notes.png cannot be read" in str(refusal.value)
    assert f"copy.png is a duplicate of {files.specimens[0]}" in str(refusal.value)


def test_another_picture_of_the_same_signing_is_left_out_by_name(model, specimens):
    rescan = encoded(resized(tilted(specimens[2], 3), 0.7), "JPEG", quality=50)
    doubled = paraph.enrol([*specimens, rescan])
    assert [str(it) for it in doubled.warnings] == ["Specimen 9 is a duplicate of Specimen 3, and was left out."]
    assert len(doubled.drawings) == 8
    with pytest.raises(paraph.EnrolmentError, match=r"has 2\. Specimen 3 is a duplicate"):
        paraph.enrol([*specimens[1:3], rescan], "fuzzy")


def test_too_many_specimens_are_refused_without_reading_them_all(specimens):
    def endless():
        while True:
            yield specimens[0]

    with pytest.raises(paraph.EnrolmentError, match="too many"):
        paraph.enrol(endless())


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("strays", [1, 2])
def test_a_strangers_specimens_are_set_aside_and_loosen_nothing(customer, specimens, method, strays):
    stranger = Writer(5)
    clean = paraph.enrol(specimens, method)
    tainted = paraph.enrol([*(stranger.sign(n) for n in range(strays)), *specimens], method)
    assert codes(tainted.warnings) == ["unlike_the_rest"] * strays
    assert "Specimen 1 looks like somebody else's" in tainted.warnings[0].message
    for questioned in (stranger.sign(7), customer.forged(1)):
        assert paraph.verify(tainted, questioned) == paraph.verify(clean, questioned)
    assert codes(paraph.verify(tainted, jpeg(stranger.sign(0), 70)).reasons) == ["copy_of_specimen"]


def test_two_styles_are_each_accepted_at_a_higher_score(model, customer, specimens):
    initials = Writer(3)
    both = paraph.enrol([*specimens, *(initials.sign(n) for n in range(6))])
    assert codes(both.warnings) == ["several_styles"]
    assert [paraph.verify(both, it.sign(9)).decision for it in (customer, initials)] == ["accept", "accept"]
    assert (
        paraph.verify(both, customer.sign(9)).bands.accept_from
        > paraph.verify(model, customer.sign(9)).bands.accept_from
    )


def test_a_simple_signature_is_warned_of_and_held_to_more(model, customer):
    def tick(seed):
        corners = np.array([[40, 90], [110, 170], [400, 40]]) + np.random.default_rng(seed).normal(0, 6, (3, 2))
        wobble = np.array([[(corners[1] + corners[2]) / 2 + (0, 14 * seed - 20)]])[0]
        line = np.vstack([corners[:2], wobble, corners[2:]]).astype(np.int32)
        return cv2.polylines(np.full((220, 450), 255, np.uint8), [line], False, 0, 3, cv2.LINE_AA)

    simple = paraph.enrol([tick(0)])
    assert "too_simple" in codes(simple.warnings)
    assert (
        paraph.verify(simple, tick(3)).bands.accept_from > assets.calibration()["bands"]["strokes"]["1"]["standard"][1]
    )


def test_unsteadiness_is_warned_of_and_earns_no_allowance(model, customer, specimens, monkeypatch):
    usual = paraph.verify(model, customer.forged(1))
    monkeypatch.setitem(assets.calibration()["enrolment"], "unsteady", model.styles[0].scorer.habit.spread - 0.5)
    unsteady = paraph.enrol(specimens)
    verdict = paraph.verify(unsteady, customer.forged(1))
    assert codes(unsteady.warnings) == ["unsteady"]
    assert verdict.score < usual.score
    assert verdict.bands.accept_from > usual.bands.accept_from


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("00417", "00417"),
        (" 417\r\n", "417"),
        ("Zoe\u0308", "Zo\u00eb"),
        ("\u200f۴۲۳", "۴۲۳"),
        ("../a'; --", "../a'; --"),
    ],
)
def test_an_id_has_one_spelling(typed, kept):
    assert normalised_id(typed) == kept


@pytest.mark.parametrize("typed", ["", "  ", "a\nb", "a\x00", "\x1b[2J", "x" * 129, "\udcff"], ids=range(7))
def test_an_unreasonable_id_is_refused(typed):
    with pytest.raises(paraph.InvalidValueError):
        normalised_id(typed)
