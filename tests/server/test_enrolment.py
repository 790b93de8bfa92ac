import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sqlalchemy import select

import paraph
from paraph.device.counter.checks import AwaitingApprovalError
from paraph.device.counter.enrolling import Enrolling
from paraph.device.proposals import Proposal, Proposals
from paraph.device.sync.client import sync
from paraph.errors import EnrolmentError, UnknownWriterError, WriterExistsError
from paraph.handwriting import Writer
from paraph.imaging.loader import read_file
from paraph.server import accounts, approvals, enrolment, history, sites, tables
from paraph.server.batches import Upload
from paraph.server.enrolment import ADD, REPLACE, Request
from paraph.server.errors import ConflictError, NotFoundError
from paraph.writers.enrolment import examine, usable
from tests.server.support import checked, signings


def signers(server, writer="00417"):
    return {signer.name: signer for signer in accounts.account(server, writer).signers}


def column(server, column):
    with server.reading() as db:
        return db.scalars(select(column)).all()


def test_the_server_makes_the_same_model_as_the_library_and_keeps_the_files(on_both, server, files):
    assert enrolment.enrol(server, " 00417 ", files.specimens) == paraph.enrol(files.specimens)
    assert sorted(column(server, tables.scans.c.data)) == sorted(Path(file).read_bytes() for file in files.specimens)


def test_the_command_enrols_adds_replaces_and_removes(on_both, command, files):
    def listed():
        return [json.loads(line) for line in command("writers", "--json").stdout.splitlines()]

    assert "from 4 specimens" in command("enrol", "00417", *files.specimens[:4]).stdout
    assert "already enrolled" in command("enrol", "00417", files.genuine).stderr
    command("enrol", "00417", files.genuine, "--add", "--forgeries", files.stranger, "--method", "fuzzy")
    assert [(it["specimens"], it["method"], it["groups"]) for it in listed()] == [(5, "fuzzy", ["default"])]
    assert "duplicate" in command("enrol", "00417", files.specimens[0], "--add").stderr
    command("suspend", "00417")
    command("enrol", "00417", *files.specimens[4:], "--replace")
    assert [(it["specimens"], it["method"], it["suspended"]) for it in listed()] == [(4, "fuzzy", True)]
    assert command("remove", "00417").exit_code == 0 and listed() == []
    assert "No writer" in command("remove", "00417").stderr


def test_a_bad_specimen_or_group_enrols_nothing(server, files):
    with pytest.raises(EnrolmentError, match=r"blank\.png"):
        enrolment.enrol(server, "00417", [*files.specimens, files.blank])
    with pytest.raises(NotFoundError, match="no group 'nort'"):
        enrolment.enrol(server, "00417", files.specimens, groups=["nort"])
    assert column(server, tables.accounts.c.id) == column(server, tables.scans.c.id) == []


def test_a_change_made_while_a_model_was_fitted_is_not_overwritten(server, files):
    enrolment.enrol(server, "00417", files.specimens[:3])
    slow = enrolment.examined(server, Request("00417", mode=ADD), [Upload(read_file(files.specimens[3]))])
    enrolment.enrol(server, "00417", files.specimens[4:6], mode=ADD)
    with pytest.raises(WriterExistsError, match="meanwhile"):
        enrolment.commit(server, *slow)
    accounts.erase(server, "00417")
    with pytest.raises(UnknownWriterError):
        enrolment.commit(server, *slow)


def test_one_signer_is_erased_and_the_other_stays(on_both, server, files):
    enrolment.enrol(server, "00417", files.specimens[:3], signer="first")
    with pytest.raises(WriterExistsError, match="give a name"):
        enrolment.enrol(server, "00417", signings(5, [1, 2]))
    with pytest.raises(WriterExistsError, match="spell it so"):
        enrolment.enrol(server, "00417", signings(5, [1, 2]), signer="First")
    enrolment.enrol(server, "00417", signings(5, [1, 2]), signer="second")
    accounts.erase(server, "00417", "second")
    assert list(signers(server)) == ["first"]
    assert len(column(server, tables.specimens.c.id)) == len(column(server, tables.scans.c.id)) == 3


def test_a_specimen_is_removed_with_its_scan(server, files):
    enrolment.enrol(server, "00417", files.specimens[:2])
    first, second = column(server, tables.specimens.c.id)
    enrolment.remove_specimen(server, first)
    assert signers(server)[""].specimens == len(column(server, tables.scans.c.id)) == 1
    with pytest.raises(EnrolmentError, match="at least one"):
        enrolment.remove_specimen(server, second)


def test_a_legal_hold_stops_every_kind_of_erasure(server, files):
    enrolment.enrol(server, "00417", files.specimens[:2])
    accounts.hold(server, "00417", "case 12")
    for erase in (
        lambda: accounts.erase(server, "00417"),
        lambda: enrolment.enrol(server, "00417", [files.genuine], mode=REPLACE),
        lambda: enrolment.remove_specimen(server, column(server, tables.specimens.c.id)[0]),
    ):
        with pytest.raises(ConflictError, match="case 12"):
            erase()
    assert signers(server)[""].specimens == 2
    accounts.release(server, "00417")
    accounts.erase(server, "00417")


def test_rebuild_remakes_models_and_sends_only_those_that_changed(on_both, server, counter, command, files):
    enrolment.enrol(server, "00417", files.specimens[:4])
    enrolment.enrol(server, "few", signings(5, [1]))
    sync(counter.database)
    assert "Rebuilt: 2, of which changed: 0" in command("rebuild", "--reread").stdout
    result = command("rebuild", "--method", "fcb2")
    assert result.exit_code == 1 and "Kept the old model of 'few'" in result.stdout
    assert sync(counter.database).updated == 1
    assert [writer.method for writer in counter.store.writers()] == ["fcb2", "strokes"]


def test_rereading_takes_the_ink_from_the_original_scan_again(server, command, files):
    version = enrolment.enrol(server, "00417", files.specimens[:1]).version
    (found,) = usable(examine(np.asarray(Image.open(files.specimens[0]).reduce(2))))
    with server.changing() as change:  # as an earlier release might have cleaned it
        change.db.execute(tables.specimens.update().values(png=found.to_png()))
    command("rebuild")
    assert signers(server)[""].version != version
    command("rebuild", "--reread")
    assert signers(server)[""].version == version


def test_a_counter_enrolment_yields_nothing_until_an_officer_approves(on_both, server, new_box, specimens, files):
    sites.add_group(server, "north")
    box = new_box("counter-1", ["north"])
    Enrolling(box).enrol("00417", usable(examine(specimens)), "clerk1")
    (proposal,) = Proposals(box.database).waiting()
    assert sync(box.database).proposed == 1
    with pytest.raises(AwaitingApprovalError):
        checked(box, files.genuine)
    Proposals(box.database).settle([proposal.id])
    Proposals(box.database).add(proposal)  # as if the answer had been lost
    sync(box.database)

    (draft,) = approvals.proposals(server)
    assert (draft.author, draft.box, len(draft.batch.found)) == ("clerk1", "counter-1", 8)
    approvals.approve(server.acting_as("officer1"), draft.id)
    sync(box.database)
    assert checked(box, files.genuine).decision == "accept"
    assert accounts.account(server, "00417").groups == ["north"]
    assert not Proposals(box.database).is_enrolling("00417")
    assert {change.actor for change in history.changes(server, "00417")} == {"officer1", "box:counter-1"}
    with pytest.raises(NotFoundError, match="no longer waiting"):
        approvals.approve(server, draft.id)


def test_a_declined_enrolment_is_forgotten_at_both_ends(server, counter, command, specimens):
    Enrolling(counter).enrol("00417", usable(examine(specimens[:2])), "clerk1")
    sync(counter.database)
    draft = json.loads(command("proposal", "list", "--json").stdout)["id"]
    assert command("proposal", "decide", "decline", draft).exit_code == 0
    sync(counter.database)
    assert not Proposals(counter.database).is_enrolling("00417")
    assert column(server, tables.drafts.c.batch) == [None] and column(server, tables.accounts.c.id) == []


def test_offered_specimens_change_no_model_until_approved_in_a_batch(on_both, server, counter, files):
    version = enrolment.enrol(server, "00417", files.specimens).version
    sync(counter.database)
    for _ in range(2):
        Enrolling(counter).offer(checked(counter, files.genuine), "clerk1")
    sync(counter.database)
    assert signers(server)[""].version == version

    first, second = approvals.decide_all(server, [it.id for it in approvals.proposals(server)], approved=True).values()
    assert first is None and "duplicate" in second and approvals.count_proposals(server) == 1
    sync(counter.database)
    assert counter.signers("00417")[0].specimens == 9


def test_a_strangers_signature_is_not_approved_in_a_batch(server, counter, files):
    version = enrolment.enrol(server, "00417", files.specimens).version
    (stranger,) = usable(examine(files.stranger))
    Proposals(counter.database).add(Proposal("1", "specimen", "00417", "", "clerk1", "", "", [stranger.to_png()]))
    sync(counter.database)
    assert "somebody else's" in approvals.decide_all(server, ["1"], approved=True)["1"]
    assert signers(server)[""].version == version and approvals.count_proposals(server) == 1


def test_a_counter_cannot_take_over_an_account_of_another_branch(server, counter, files):
    sites.add_group(server, "north")
    version = enrolment.enrol(server, "00417", files.specimens[:3], groups=["north"]).version
    Enrolling(counter).enrol("00417", usable(examine(Writer(5).sign(1))), "clerk1")
    sync(counter.database)
    (draft,) = approvals.proposals(server)
    assert "already enrolled" in approvals.preview(server, draft.id).obstacle
    with pytest.raises(WriterExistsError):
        approvals.approve(server, draft.id)
    assert (signers(server)[""].version, accounts.account(server, "00417").groups) == (version, ["north"])


def test_erasure_takes_waiting_proposals_with_it(server, counter, files):
    enrolment.enrol(server, "00417", files.specimens)
    sync(counter.database)
    Enrolling(counter).offer(checked(counter, files.genuine), "clerk1")
    sync(counter.database)
    accounts.erase(server, "00417")
    assert column(server, tables.drafts.c.batch) == [None]
