import gzip
import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from paraph.device.clerks import Clerks
from paraph.device.sync.client import sync
from paraph.protocol.errors import SyncError
from paraph.protocol.records import Record
from paraph.server import accounts, approvals, backup, fleet, history, intake, rebuilding, setup, signin, staff, tables
from paraph.server.core import Server
from paraph.server.errors import DatabaseError, SetupError
from tests.fleet import add_copies, writers_on_box, writers_on_server
from tests.server.support import PASSWORD

FIRST_FORMAT = Path(__file__).with_name("format-1.backup.gz")


def names(server):
    return [account.writer for account in accounts.list_accounts(server, most=1000)]


def test_the_migrations_lead_to_the_tables_that_the_code_expects(on_both, server):
    with server.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), tables.metadata) == []


def test_a_database_of_the_first_format_opens_whole(on_both, server, tmp_path, model):
    """A backup is the server's SQLite database with one more table. This one holds generated handwriting."""
    (tmp_path / "old").write_bytes(gzip.decompress(FIRST_FORMAT.read_bytes()))
    if server.database.is_sqlite:
        server.database.close()
        shutil.copyfile(tmp_path / "old", server.folder / "server.sqlite3")
    else:
        backup.restore(server.home, tmp_path / "old", replace=True)
    with Server(server.home) as old:
        (account,) = accounts.list_accounts(old)
        assert (account.writer, account.groups, account.hold) == ("00417", ["north"], "case 12")
        assert [(it.name, it.specimens) for it in account.signers] == [("first", 3)]
        (entry,) = history.search(old, history.Query(decision="accept"))
        assert all(history.evidence(old, entry.hash)[2:]) and not list(intake.check(old))
        assert [box.name for box in fleet.list_devices(old)] == ["counter-1"] and approvals.count_proposals(old) == 1
        assert signin.sign_in(old, "officer1", PASSWORD, "test")
        assert [it.problem for it in rebuilding.rebuild(old, rebuilding.signers_to_rebuild(old), reread=True)] == [None]
        add_copies(old, model, ["00418"])


def test_a_database_from_a_later_release_is_left_alone(server):
    with server.changing() as change:
        change.db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(DatabaseError, match="newer release"):
        Server(server.home)


def test_init_makes_private_files_and_never_overwrites(run, home):
    first = run("server", "init", "--url", "https://paraph.example.org:8443/")
    assert first.exit_code == 0 and "One-time password" in first.stdout
    assert {stat.S_IMODE(path.stat().st_mode) for path in (home / "server").iterdir()} == {0o600}
    assert "already" in run("server", "init", "--url", "https://paraph.example.org").stderr
    assert "https://HOST:PORT" in run("server", "init", "--url", "http://paraph.example.org").stderr


def test_init_refuses_a_database_that_holds_another_server(new_postgresql, tmp_path):
    setup.initialise(tmp_path / "one", "https://localhost", url := new_postgresql())
    with pytest.raises(SetupError, match="holds a server already"):
        setup.initialise(tmp_path / "two", "https://localhost", url)


def test_a_backup_made_while_writers_change_is_consistent(on_both, server, model, tmp_path):
    add_copies(server, model, map(str, range(300)))
    with ThreadPoolExecutor(1) as pool:
        making = pool.submit(backup.back_up, server, tmp_path / "backup")
        for number in range(300):
            if not making.done():
                accounts.erase(server, str(number))
        making.result()
    assert stat.S_IMODE((tmp_path / "backup").stat().st_mode) == 0o600
    backup.restore(tmp_path / "elsewhere", tmp_path / "backup")
    with Server(tmp_path / "elsewhere") as copy, copy.reading() as db:
        kept, erased = (set(db.scalars(select(it.c.account))) for it in (tables.signers, tables.erasures))
        assert kept == set(names(copy)) == set(map(str, range(300))) - erased
        assert copy.keys == server.keys


def test_a_restore_while_running_brings_boxes_along_and_lets_nobody_back_in(
    on_both, server, new_box, command, model, tmp_path
):
    add_copies(server, model, ["kept", "erased", "suspended"])
    staff.add_user(server, "clerk1", "clerk", pin="482915")
    box, stolen = new_box("counter-1"), new_box("stolen")
    assert command("backup", tmp_path / "backup").exit_code == 0

    add_copies(server, model, ["later"])
    accounts.erase(server, "erased")
    accounts.suspend(server, "suspended")
    staff.remove_user(server, "clerk1")
    fleet.revoke_device(server, "stolen")
    setup.rotate(server, keep_certificate=True)
    later = new_box("later")
    box.audit.append(Record(writer="kept"))
    sync(box.database)

    assert "--replace" in command("restore", tmp_path / "backup").stderr
    assert command("restore", tmp_path / "backup", "--replace").exit_code == 0
    assert sync(box.database).uploaded == len(history.search(server, history.Query())) == 1
    sync(later.database)
    for each in (box, later):
        assert [(it.id, it.suspended) for it in each.store.writers()] == [("kept", False), ("suspended", True)]
        assert Clerks(each.database).all() == []
    with pytest.raises(SyncError, match="revoked"):
        sync(stolen.database)


@pytest.mark.parametrize("changes_since", [0, 5])
def test_a_database_put_back_by_hand_is_refused_until_an_administrator_says_so(
    server, counter, command, model, changes_since
):
    """Even once it has more revisions than the box has seen."""
    add_copies(server, model, ["00417"])
    with (
        closing(sqlite3.connect(server.folder / "server.sqlite3")) as live,
        closing(sqlite3.connect(":memory:")) as copy,
    ):
        live.backup(copy)
        accounts.suspend(server, "00417")
        sync(counter.database)
        copy.backup(live)
    for number in range(changes_since):
        add_copies(server, model, [str(number)])
    with pytest.raises(SyncError, match="paraph server resync"):
        sync(counter.database)
    assert [writer.suspended for writer in counter.store.writers()] == [True]
    command("resync")
    sync(counter.database)
    assert writers_on_box(counter.database) == writers_on_server(server)


def test_a_server_moves_from_sqlite_to_postgresql_by_backup(server, new_postgresql, model, tmp_path):
    add_copies(server, model, ["00417"])
    backup.back_up(server, tmp_path / "backup")
    backup.restore(tmp_path / "large", tmp_path / "backup", new_postgresql())
    with Server(tmp_path / "large") as large:
        assert not large.database.is_sqlite and writers_on_server(large) == writers_on_server(server)
        accounts.suspend(large, "00417")
        assert [change.action for change in history.changes(large, most=2)] == ["suspended", "restored a backup"]


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: b"text", lambda data: data[: len(data) // 2]])
def test_a_damaged_backup_changes_nothing(server, command, model, tmp_path, spoil):
    command("backup", path := tmp_path / "backup")
    assert "exists already" in command("backup", path).stderr
    add_copies(server, model, ["00417"])
    path.write_bytes(spoil(path.read_bytes()))
    assert "not a backup" in command("restore", path, "--replace").stderr
    assert names(server) == ["00417"]
