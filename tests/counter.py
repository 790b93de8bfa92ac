"""What the tests of the counter share, whether they go through its library, its commands or its service."""

import dataclasses
import itertools
import sqlite3
from contextlib import closing

import pytest

import paraph
from paraph.writers.enrolment import examine, usable
from tests.support import encoded

PIN = "482915"


@pytest.fixture
def enrolled(box, model, specimens):
    """A box that knows the customer as 00417."""
    box.store.save("00417", model, usable(examine(specimens[:3])), [], replace=False)
    return box


@pytest.fixture(scope="session")
def signatures(customer, model):
    """PNGs of different signings, each of which the library accepts."""
    accepted = (
        picture for picture in map(customer.sign, range(10, 60)) if paraph.verify(model, picture).decision == "accept"
    )
    return [encoded(picture) for picture in itertools.islice(accepted, 4)]


def execute(box, statement, *values):
    """Behind the box's back, as another program would."""
    with closing(sqlite3.connect(box.database.path)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def change_settings(box, section, **values):
    changed = dataclasses.replace(getattr(box.settings, section), **values)
    box.settings = dataclasses.replace(box.settings, **{section: changed})


def pretend_paired(box, hours_ago=0, risk=None):
    then = box.clock.now() - 3600 * hours_ago
    execute(
        box,
        "REPLACE INTO pairing (only, server, name, paired_at, synced_at, risk, device, credential, trust) "
        "VALUES (1, 'https://127.0.0.1:1', 'counter-1', ?1, ?1, ?2, '', '', x'')",
        then,
        risk,
    )


def break_the_trail(box):
    execute(box, "CREATE TRIGGER full BEFORE INSERT ON records BEGIN SELECT raise(ABORT, 'disk is full'); END")
