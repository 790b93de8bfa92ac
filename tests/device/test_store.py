import os
import sqlite3
import stat
import subprocess
import sys
import time

import pytest

import paraph
from paraph.device.box import Box
from paraph.errors import StoreError, UnknownWriterError, WriterExistsError
from paraph.methods.fuzzy import Fuzzy


def test_the_folder_and_its_database_are_private(box, files):
    box.enrol("1", files.specimens)
    assert stat.S_IMODE(box.home.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in box.home.glob("store.*")} == {0o600}


def test_ids_keep_their_zeros_and_their_script(box, files):
    for writer in ("007", "7", "ग्राहक ७"):
        box.enrol(writer, files.specimens[:1])
    assert [writer.id for writer in box.store.writers()] == ["007", "7", "ग्राहक ७"]
    with pytest.raises(UnknownWriterError, match="'07'"):
        box.verify("07", files.genuine)


def test_enrolling_over_a_writer_needs_saying_so(box, files):
    box.enrol("1", files.specimens)
    with pytest.raises(WriterExistsError, match="--replace"):
        box.enrol("1", [files.stranger])
    with pytest.raises(paraph.EnrolmentError):
        box.enrol("1", [files.blank], replace=True)
    assert box.verify("1", files.genuine).verdict.decision == "accept"
    box.enrol("1", [files.stranger], replace=True)
    assert box.verify("1", files.genuine).verdict.decision != "accept"


def test_specimens_added_later_give_the_model_of_them_all(box, files):
    box.enrol("1", files.specimens[:4], method="fuzzy")
    assert box.enrol("1", files.specimens[4:], add=True) == paraph.enrol(files.specimens, "fuzzy")
    with pytest.raises(paraph.EnrolmentError, match="duplicate of Enrolled genuine signature 1"):
        box.enrol("1", [files.copy], add=True)


def test_a_model_is_remade_when_its_features_change(box, files, monkeypatch):
    old = box.enrol("1", files.specimens, method="fuzzy")
    expected = paraph.verify(old, files.genuine)
    monkeypatch.setattr(Fuzzy, "features_version", 2)
    with pytest.raises(paraph.OutdatedModelError):
        paraph.WriterModel.from_bytes(old.to_bytes())
    assert box.verify("1", files.genuine).verdict == expected
    assert box.signers("1")[0].version != old.version


def test_removal_leaves_nothing_in_the_files(box, files):
    drawing = box.enrol("1", files.specimens).drawings[0].to_bytes()[100:160]
    ink = box.store.specimens("1", "genuine")[0].to_png()[100:160]

    def stored():
        return b"".join(path.read_bytes() for path in box.home.glob("store.*"))

    assert drawing in stored()
    box.remove("1")
    assert drawing not in stored()
    assert ink not in stored()


def test_a_full_disk_loses_nothing(box, files):
    box.enrol("1", files.specimens[:6])
    with box.database.reading() as connection:
        connection.execute(f"PRAGMA max_page_count = {connection.execute('PRAGMA page_count').fetchone()[0]}")
    with pytest.raises(StoreError, match="full"):
        box.enrol("1", files.specimens, replace=True)
    assert len(box.store.specimens("1", "genuine")) == 6
    assert box.verify("1", files.genuine).verdict.decision == "accept"


ENROLLING = """
import itertools, sys
from paraph.device.box import Box
box = Box()
model = box.enrol("first", sys.argv[1:], replace=True)
specimens = box.store.specimens("first", "genuine")
for number in itertools.count():
    box.store.save(str(number), model, specimens, [], replace=True)
    print(number, flush=True)
"""


def test_a_kill_loses_nothing_that_was_confirmed(files):
    for delay in (0.01, 0.037, 0.11):
        with subprocess.Popen([sys.executable, "-c", ENROLLING, *files.specimens[:2]], stdout=subprocess.PIPE) as child:
            confirmed = [child.stdout.readline()]
            time.sleep(delay)
            child.kill()
            confirmed += child.stdout.readlines()
        with Box() as box:
            stored = [writer.id for writer in box.store.writers()]
            assert {line.decode().strip() for line in confirmed} <= set(stored)
            assert {len(box.store.specimens(writer, "genuine")) for writer in stored} == {2}


def test_a_newer_or_broken_store_is_refused_and_left_alone(home):
    with Box() as box:
        path = box.database.path
    connection = sqlite3.connect(path)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    with pytest.raises(StoreError, match="newer release"):
        Box()
    path.write_bytes(junk := os.urandom(8192))
    with pytest.raises(StoreError, match="not a database"):
        Box()
    assert path.read_bytes() == junk


def test_a_damaged_model_names_its_writer(box, files):
    box.enrol("00417", files.specimens[:1])
    with box.database.writing() as connection:
        connection.execute("UPDATE writers SET model = substr(model, 1, 200)")
    with pytest.raises(paraph.DamagedModelError, match="00417"):
        box.verify("00417", files.genuine)
