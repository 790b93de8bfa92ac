import hashlib
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest

import paraph
from paraph.device.audit import ConflictError
from paraph.device.box import Box
from paraph.device.counter.checks import Checks, KeyReusedError, Request, record_of
from paraph.device.counter.enrolling import Enrolling
from paraph.device.counter.reviews import Reviews
from paraph.device.counter.rules import for_anyone
from paraph.errors import InvalidValueError, StoreError, SuspendedWriterError, UnknownWriterError
from paraph.imaging.loader import NamedFile
from paraph.imaging.signature import Signature
from tests.counter import break_the_trail, execute, pretend_paired
from tests.support import codes, encoded


def check(box, image, writer="00417", **request):
    return Checks(box).check(
        Request(writer, "api", **request), NamedFile("slip", image) if isinstance(image, bytes) else image
    )


def decision(box, image, **request):
    return check(box, image, **request).record.decision


def resolve(box, record, approve=True, note="Photo ID seen"):
    return Reviews(box).resolve(record, approve=approve, clerk="clerk1", note=note, via="page")


def test_the_record_holds_what_was_judged_and_how(enrolled, files, model):
    record = check(enrolled, files.genuine, clerk="clerk1", reference="T-1").record
    verdict = paraph.verify(model, files.genuine)
    with Box(enrolled.home) as reopened:
        assert list(reopened.audit.records()) == [record]
        kept = Signature.from_png(reopened.audit.picture(record))
    assert (record.writer, record.decision, record.clerk, record.reference) == ("00417", "accept", "clerk1", "T-1")
    assert (record.score, record.reject_below, record.accept_from) == (verdict.score, *verdict.bands)
    assert record.model_version == model.version
    assert record.picture_hash == hashlib.sha256(Path(files.genuine).read_bytes()).hexdigest()
    assert paraph.verify(model, kept).score == record.score


def test_no_record_means_no_accept_and_no_trace(enrolled, files):
    break_the_trail(enrolled)
    with pytest.raises(StoreError, match="disk is full"):
        check(enrolled, files.genuine)
    execute(enrolled, "DROP TRIGGER full")
    assert decision(enrolled, files.genuine) == "accept"


def test_refusals_are_recorded_and_capture_nothing(enrolled):
    execute(enrolled, "UPDATE writers SET suspended = 1")
    for writer, error in [("00417", SuspendedWriterError), ("9", UnknownWriterError), ("a\nb", InvalidValueError)]:
        with pytest.raises(error) as raised:
            check(enrolled, lambda: pytest.fail("captured"), writer)
        assert enrolled.audit.record(record_of(raised.value)).decision == "error"
    recorded = [(record.writer, *record.reasons) for record in enrolled.audit.records()]
    assert recorded == [("00417", "suspended"), ("9", "unknown_writer"), ("", "invalid")]


def test_a_suspension_that_arrives_during_the_check_counts(enrolled, files, monkeypatch):
    verify = enrolled.verify

    def slowly(*arguments, **options):
        checked = verify(*arguments, **options)
        execute(enrolled, "UPDATE writers SET suspended = 1")
        return checked

    monkeypatch.setattr(enrolled, "verify", slowly)
    with pytest.raises(SuspendedWriterError):
        check(enrolled, files.genuine)


def test_an_accepted_signature_goes_to_review_when_it_comes_again_as_a_photocopy(enrolled, signatures):
    assert [decision(enrolled, signature) for signature in signatures] == ["accept"] * 4
    paper = np.pad(cv2.imdecode(np.frombuffer(signatures[1], np.uint8), 0), 60, constant_values=255)
    turned = cv2.warpAffine(paper, cv2.getRotationMatrix2D((300, 150), 2, 0.95), paper.shape[::-1], borderValue=255)
    with Box(enrolled.home) as restarted:
        for again in (signatures[0], encoded(turned, "JPEG", quality=80)):
            record, reasons, _ = check(restarted, again)
            assert (record.decision, codes(for_anyone(reasons))) == ("review", ["presented_again"])


def test_of_one_signature_sent_at_once_from_several_places_one_is_accepted(enrolled, files):
    with ThreadPoolExecutor(4) as pool:
        decisions = sorted(pool.map(lambda _: decision(enrolled, files.genuine), range(4)))
    assert decisions == ["accept", "review", "review", "review"]


def test_repeated_failures_force_review_across_a_restart_and_for_a_while(enrolled, files, monkeypatch):
    assert [decision(enrolled, files.stranger) for _ in range(4)] == ["reject"] * 4
    with Box(enrolled.home) as restarted:
        held, doubtful = check(restarted, files.genuine), check(restarted, files.copy)
        assert (held.record.decision, codes(for_anyone(held.reasons))) == ("review", ["repeated_failures"])
        assert doubtful.record.decision == "review"
        now = time.time()
        monkeypatch.setattr(time, "time", lambda: now - 5 * 365 * 86400)
        assert decision(restarted, files.genuine) == "review"
        monkeypatch.setattr(time, "time", lambda: now + 3700)
        assert decision(restarted, files.genuine) == "accept"


def test_recaptures_are_no_failures_and_an_accept_ends_a_run(enrolled, files, signatures):
    for signature in signatures[:2]:
        for image in (files.stranger, files.blank, files.blank, files.stranger):
            check(enrolled, image)
        assert decision(enrolled, signature) == "accept"


def test_a_batch_of_files_is_neither_held_back_nor_remembered(enrolled, files):
    batch = [files.stranger] * 4 + [files.genuine] * 2
    assert [decision(enrolled, file, at_counter=False) for file in batch] == ["reject"] * 4 + ["accept"] * 2
    assert decision(enrolled, files.genuine) == "accept"


@pytest.mark.parametrize("at_counter", [True, False])
def test_a_stale_box_sends_everything_to_review_even_with_its_clock_set_back(enrolled, files, monkeypatch, at_counter):
    pretend_paired(enrolled, hours_ago=73)
    enrolled.clock.keep()
    synced = time.time() - 73 * 3600
    monkeypatch.setattr(time, "time", lambda: synced)
    for file in (files.genuine, files.stranger):
        record = check(enrolled, file, at_counter=at_counter).record
        assert (record.decision, record.reasons[0]) == ("review", "box_stale")
    pretend_paired(enrolled, hours_ago=71)
    assert decision(enrolled, files.genuine, at_counter=at_counter) == "accept"


def test_the_servers_policy_sets_the_risk(enrolled, files):
    pretend_paired(enrolled, risk="strict")
    assert check(enrolled, files.genuine).record.risk == "strict"


def test_a_retry_gets_the_first_answer_and_no_second_record(enrolled, files):
    first = check(enrolled, files.genuine, key="k")
    with Box(enrolled.home) as restarted:
        assert check(restarted, files.genuine, key="k")[:2] == first[:2]
    assert len(list(enrolled.audit.records())) == 1
    with pytest.raises(KeyReusedError):
        check(enrolled, files.stranger, key="k")


def test_an_approval_ends_the_hold_and_the_signature_is_remembered(enrolled, files, signatures):
    for _ in range(3):
        check(enrolled, files.stranger)
    held = check(enrolled, files.genuine).record
    assert Reviews(enrolled).open() == [held]
    resolution = resolve(enrolled, held)
    assert (resolution.concerns, resolution.decision, resolution.clerk) == (held.id, "approved", "clerk1")
    assert (enrolled.audit.record(held.id), Reviews(enrolled).open()) == (held, [])
    assert decision(enrolled, signatures[0]) == "accept"
    assert check(enrolled, files.genuine).record.reasons[0] == "presented_again"


def test_a_review_is_decided_once_with_a_note_and_not_for_a_suspended_writer(enrolled, files):
    review, reject = (check(enrolled, file).record for file in (files.copy, files.stranger))
    with pytest.raises(ConflictError):
        resolve(enrolled, reject)
    with pytest.raises(InvalidValueError, match="note"):
        resolve(enrolled, review, note=" ")
    execute(enrolled, "UPDATE writers SET suspended = 1")
    with pytest.raises(SuspendedWriterError):
        resolve(enrolled, review)
    assert resolve(enrolled, review, approve=False) == resolve(enrolled, review, approve=False)
    with pytest.raises(ConflictError, match="already been declined"):
        resolve(enrolled, review)


def test_an_offer_changes_no_model_until_it_is_approved(enrolled, files, run):
    before = enrolled.signers("00417")
    accepted, copy, rejected = (check(enrolled, file).record for file in (files.genuine, files.copy, files.stranger))
    resolve(enrolled, copy)
    offer = Enrolling(enrolled).offer(accepted, "clerk1")
    for record in (accepted, copy, rejected):
        with pytest.raises(ConflictError):
            Enrolling(enrolled).offer(record, "clerk1")
    assert offer.id in run("offers").stdout
    assert enrolled.signers("00417") == before
    assert run("offers", "--approve", offer.id).exit_code == 0
    assert len(enrolled.store.specimens("00417", "genuine")) == 4
    assert run("offers").stdout == ""


def test_removing_a_writer_takes_their_pictures_out_of_the_file_and_leaves_the_records(enrolled, files):
    record = check(enrolled, files.genuine).record
    ink = enrolled.audit.picture(record)
    enrolled.remove("00417")
    assert not any(ink[200:300] in path.read_bytes() for path in enrolled.home.iterdir())
    assert execute(enrolled, "SELECT * FROM accepted") == []
    assert (list(enrolled.audit.records()), enrolled.audit.check()[1]) == ([record], [])
