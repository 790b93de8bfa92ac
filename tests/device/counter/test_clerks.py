import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from paraph.device.box import Box
from paraph.device.clerks import Clerks, SignInError, hash_pin
from tests.counter import PIN


@pytest.fixture
def clerks(box, run):
    assert run("clerk", "add", "clerk1", input=f"{PIN}\r\n").exit_code == 0
    return Clerks(box.database)


def answer(clerks, pin):
    try:
        return clerks.sign_in("clerk1", pin).origin
    except SignInError as error:
        return "locked" if "Too many" in str(error) else "wrong"


def test_guesses_made_at_once_all_count_and_the_lock_outlasts_a_restart(clerks, box, monkeypatch):
    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(lambda _: answer(clerks, "0000"), range(8))) == ["locked"] * 3 + ["wrong"] * 5
    with Box(box.home) as restarted:
        assert answer(Clerks(restarted.database), PIN) == "locked"
    now = time.time()
    for minutes, pin, expected in [(6, "0000", "wrong"), (12, PIN, "locked"), (17, PIN, "local")]:
        monkeypatch.setattr(time, "time", lambda minutes=minutes: now + 60 * minutes)
        assert answer(clerks, pin) == expected


def test_a_central_clerk_stands_in_front_and_is_changed_only_centrally(clerks, run):
    clerks.put("clerk1", hash_pin("7777"))
    assert (answer(clerks, PIN), answer(clerks, "\uff17" * 4)) == ("wrong", "central")
    assert "server" in run("clerk", "add", "clerk1", input="1234\n").stderr
    clerks.drop(None)
    assert run("clerk", "list").stdout.split() == ["clerk1", "local"]
    assert [run("clerk", "remove", "clerk1").exit_code for _ in range(2)] == [0, 1]


@pytest.mark.parametrize("pin", ["", "123", "abcd", "12 34", "1" * 13])
def test_a_pin_is_digits(run, pin):
    assert "4 to 12 digits" in run("clerk", "add", "clerk1", input=pin).stderr


def test_neither_pins_nor_tokens_are_stored(clerks, box, run):
    token = run("token", "add", "till").stdout.strip()
    stored = b"".join(path.read_bytes() for path in box.home.iterdir())
    assert (PIN.encode() in stored, token.encode() in stored, run("token", "list").stdout) == (False, False, "till\n")
