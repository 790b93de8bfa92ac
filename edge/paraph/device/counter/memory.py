"""What the counter remembers of each writer: the signatures that it accepted, and a run of failures."""

import numpy as np

from paraph.device.box import Box
from paraph.imaging.drawing import Drawing
from paraph.protocol.records import Record
from paraph.writers.copies import copied_from, outline_of

_CANDIDATES = 2


def _rough(drawing: Drawing) -> bytes:
    return outline_of(drawing).astype("<f2").tobytes()


class Memory:
    def __init__(self, box: Box) -> None:
        self._box = box

    def was_accepted(self, writer: str, drawing: Drawing) -> bool:
        """Outlines pick the likeliest, so that only those drawings are unpacked, however many there are."""
        outline = outline_of(drawing)
        with self._box.database.reading() as connection:

            def stored(sequence: int) -> Drawing:
                query = "SELECT drawing FROM accepted WHERE sequence = ?"
                return Drawing.from_bytes(connection.execute(query, (sequence,)).fetchone()[0])

            likeness = {}
            for sequence, rough in connection.execute(
                "SELECT sequence, outline FROM accepted WHERE writer = ?", (writer,)
            ):
                other = np.frombuffer(rough, "<f2")
                likeness[sequence] = outline @ (other if other.shape == outline.shape else outline_of(stored(sequence)))
            likeliest = sorted(likeness, key=likeness.__getitem__, reverse=True)[:_CANDIDATES]
            return copied_from(drawing, [stored(sequence) for sequence in likeliest]) is not None

    def accept(self, record: Record, drawing: Drawing | None) -> None:
        with self._box.database.writing() as connection:
            connection.execute("DELETE FROM failures WHERE writer = ?", (record.writer,))
            if drawing is not None:
                row = (record.sequence, record.writer, _rough(drawing), drawing.to_bytes())
                connection.execute("REPLACE INTO accepted VALUES (?, ?, ?, ?)", row)

    def _failures(self, writer: str) -> int:
        with self._box.database.reading() as connection:
            row = connection.execute("SELECT count, time FROM failures WHERE writer = ?", (writer,)).fetchone()
        recent = row and self._box.clock.age(row["time"]) < 60 * self._box.settings.counter.failure_minutes
        return int(row["count"]) if recent else 0

    def is_failing(self, writer: str) -> bool:
        return self._failures(writer) >= self._box.settings.counter.most_failures

    def fail(self, writer: str) -> None:
        with self._box.database.writing() as connection:
            row = (writer, self._failures(writer) + 1, self._box.clock.keep())
            connection.execute("REPLACE INTO failures VALUES (?, ?, ?)", row)
