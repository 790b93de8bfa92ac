import zipfile

import pytest

from paraph.device.box import Box
from paraph.device.home import sole_use


@pytest.fixture
def backup(enrolled, files, run, tmp_path):
    (enrolled.home / "settings.toml").write_text("[counter]\nclear_seconds = 7\n")
    run("verify", "00417", files.genuine)
    assert run("backup", tmp_path / "box.zip").exit_code == 0
    return tmp_path / "box.zip"


def test_a_new_box_carries_on_from_a_backup_in_a_new_chain(backup, files, run, tmp_path):
    new = "--home", tmp_path / "new"
    assert backup.stat().st_mode & 0o077 == 0
    run("writers", *new)  # a store that holds nothing is no obstacle
    for command in (["restore", backup], ["verify", "00417", files.genuine], ["audit", "check"]):
        assert run(*command, *new).exit_code == 0
    with Box(new[1]) as box:
        before, restored, after = box.audit.records()
        assert box.settings.counter.clear_seconds == 7
    assert restored.kind == "restore"
    assert before.chain != restored.chain == after.chain


def test_a_restore_loses_nothing_and_waits_for_the_service_to_stop(backup, enrolled, files, run, home):
    run("verify", "00417", files.stranger)
    enrolled.database.close()
    assert "--replace" in run("restore", backup).stderr
    with sole_use(home):
        assert "stop it first" in run("restore", backup, "--replace").stderr
    assert run("restore", backup, "--replace").exit_code == 0
    assert "reject" not in run("audit").stdout
    assert "reject" in run("audit", "--home", *home.glob("replaced-*")).stdout


def test_a_ruined_store_can_be_replaced(backup, enrolled, run, home):
    enrolled.database.close()
    (home / "store.sqlite3").write_bytes(b"ruined" * 999)
    assert run("restore", backup, "--replace").exit_code == 0
    assert "00417" in run("writers").stdout


def test_a_damaged_or_newer_backup_changes_nothing(backup, run, tmp_path):
    whole, bad = backup.read_bytes(), tmp_path / "bad.zip"
    for data in (b"", whole[:-100], whole[:5000] + b"x" * 50 + whole[5050:]):
        bad.write_bytes(data)
        assert "damaged" in run("restore", bad, "--replace").stderr
    for version, store, cause in [("2", b"", "newer"), ("1", b"", "damaged"), ("1", b"junk" * 999, "damaged")]:
        with zipfile.ZipFile(bad, "w") as archive:
            archive.writestr("paraph-box-backup", version)
            archive.writestr("store.sqlite3", store)
        assert cause in run("restore", bad, "--replace").stderr
    assert "00417" in run("writers").stdout


def test_a_backup_overwrites_only_a_backup_and_only_when_told(backup, run, home):
    assert run("backup", backup).exit_code == run("backup", home / "store.sqlite3", "--replace").exit_code == 1
    assert run("backup", backup, "--replace").exit_code == 0
