import dataclasses
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraph.protocol.records import COLUMNS, DamagedRecordError, Link, Record, breaks_in

FIELDS = json.loads(Record(writer="Zoë", score=1.5, reasons=("matches",)).to_bytes())


def chain(length):
    records, link = [], Link()
    for _ in range(length):
        records.append(Record(sequence=link.sequence + 1, previous=link.hash, decision="reject"))
        link = Link(records[-1].sequence, records[-1].hash)
    return records, link


def test_a_later_releases_fields_come_through_whole():
    data = json.dumps(FIELDS | {"format": 2, "weather": "fine"}).encode()
    record = Record.from_bytes(data)
    assert (record.writer, record.reasons, record.to_bytes()) == ("Zoë", ("matches",), data)


def test_every_change_to_a_chain_shows():
    records, end = chain(4)
    assert not list(breaks_in(records, Link(), end))
    for at, record in enumerate(records):
        altered = dataclasses.replace(record, decision="accept")
        for changed in ([], [altered], [record, record]):
            assert list(breaks_in([*records[:at], *changed, *records[at + 1 :]], Link(), end))


@pytest.mark.parametrize("data", [b"", b"[]", b"null", b"{}", b"\xff", b"[" * 9000, b" " * 20_000])
def test_what_is_no_record_is_refused(data):
    with pytest.raises(DamagedRecordError):
        Record.from_bytes(data)


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.sampled_from(COLUMNS[:-1]),
    st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()), st.lists),
)
def test_a_record_with_any_value_is_refused_or_can_be_written_again(name, value):
    try:
        record = Record.from_bytes(json.dumps(FIELDS | {name: value}).encode())
    except DamagedRecordError:
        return
    assert Record.from_bytes(dataclasses.replace(record).to_bytes()) == record
