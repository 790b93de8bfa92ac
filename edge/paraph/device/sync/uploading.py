"""Sending the audit trail and the clerks' proposals. Each is marked as sent only once the server has said so."""

from collections.abc import Iterator
from contextlib import closing

from paraph.device.audit import AuditTrail
from paraph.device.database import Database
from paraph.device.proposals import Proposals
from paraph.device.sync.link import Link
from paraph.protocol.uploads import Entry, Proposed, Trail
from paraph.protocol.wire import packed

_BATCH_RECORDS, _BATCH_BYTES = 200, 2 * 2**20
# The bytes as stored: the server notes a damaged record, and the ones after it still arrive.
_WAITING = """
    SELECT sequence, CAST(body AS BLOB), CAST(png AS BLOB) FROM records LEFT JOIN pictures USING (sequence)
    WHERE sequence > (SELECT uploaded FROM chain) ORDER BY sequence LIMIT ?
"""


def _batch(database: Database) -> list[Entry]:
    entries, size = [], 0
    with database.reading() as connection, closing(connection.execute(_WAITING, (_BATCH_RECORDS,))) as rows:
        for sequence, record, picture in rows:
            entries.append(Entry(sequence, record, picture))
            if (size := size + len(record) + len(picture or b"")) >= _BATCH_BYTES:
                break
    return entries


def send_records(database: Database, link: Link) -> Iterator[int]:
    """Yields the size of each batch."""
    while entries := _batch(database):
        link.post("records", packed(Trail(entries)))
        AuditTrail(database).mark_uploaded(entries[-1].sequence)
        yield len(entries)


def send_proposals(database: Database, link: Link) -> Iterator[int]:
    outbox = Proposals(database)
    while waiting := outbox.waiting(1):
        link.post("proposal", packed(Proposed(**waiting[0]._asdict())))
        outbox.mark_sent([waiting[0].id])
        yield 1
