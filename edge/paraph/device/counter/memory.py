"""What the counter remembers of each writer: the signatures that it accepted, and a run of failures."""

from functools import cache

import cv2
import numpy as np

from paraph.device.box import Box
from paraph.imaging.drawing import Drawing
from paraph.protocol.records import Record
from paraph.writers.copies import clues_of, copied_among


def _outline(drawing: Drawing) -> bytes:
    return clues_of(drawing).astype("<f2").tobytes()


def _packed(drawing: Drawing) -> bytes:
    """For `Drawing.from_bytes`. A customer is waiting, and `to_bytes` takes twenty times as long to save a fifth."""
    options = [cv2.IMWRITE_PNG_BILEVEL, 1, cv2.IMWRITE_PNG_COMPRESSION, 1]
    return cv2.imencode(".png", (drawing.line == 0).astype(np.uint8), options)[1].tobytes()


class Memory:
    def __init__(self, box: Box) -> None:
        self._box = box

    def was_accepted(self, writer: str, drawing: Drawing) -> bool:
        """Outlines pick the likeliest, so that few drawings are unpacked, however many there are."""
        with self._box.database.reading() as connection:
            rows = connection.execute("SELECT sequence, outline FROM accepted WHERE writer = ?", (writer,)).fetchall()

            @cache
            def stored(index: int) -> Drawing:
                query = "SELECT drawing FROM accepted WHERE sequence = ?"
                return Drawing.from_bytes(connection.execute(query, (rows[index]["sequence"],)).fetchone()[0])

            # An outline of another length is an earlier release's.
            length = len(_outline(drawing))
            outlines = b"".join(it if len(it) == length else _outline(stored(n)) for n, (_, it) in enumerate(rows))
            return copied_among(drawing, np.frombuffer(outlines, "<f2").astype(np.float32), stored) is not None

    def accept(self, record: Record, drawing: Drawing | None) -> None:
        with self._box.database.writing() as connection:
            connection.execute("DELETE FROM failures WHERE writer = ?", (record.writer,))
            if drawing is not None:
                row = (record.sequence, record.writer, _outline(drawing), _packed(drawing))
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
