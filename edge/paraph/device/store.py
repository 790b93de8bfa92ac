"""The writers and forms that the box holds. A central one wins over a local one of the same name."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from paraph.device.database import Database
from paraph.errors import InvalidValueError, ParaphError, UnknownWriterError, WriterExistsError
from paraph.imaging.forms import Form
from paraph.imaging.signature import Signature
from paraph.writers.model import WriterModel


class StoredWriter(NamedTuple):
    id: str
    signer: str
    origin: str  # "central" or "local"
    method: str
    specimens: int
    suspended: bool
    enrolled_at: str
    version: str
    overridden: bool  # a local writer behind a central one


_WRITERS = """
    SELECT id, signer, origin, method, specimens, suspended, enrolled_at, version,
           origin = 'local' AND EXISTS (SELECT 1 FROM writers c WHERE c.id = w.id AND c.origin = 'central')
    FROM writers w
"""


class Store:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._forms: dict[str, Form | None] = {}

    def _writers(self, clause: str, *values: object) -> Iterator[StoredWriter]:
        with self._database.reading() as connection:
            for row in connection.execute(_WRITERS + clause, values):
                writer = StoredWriter(*row)
                yield writer._replace(suspended=bool(writer.suspended), overridden=bool(writer.overridden))

    def writers(self) -> Iterator[StoredWriter]:
        return self._writers("ORDER BY id, origin, signer")

    def signers(self, writer: str) -> list[StoredWriter]:
        """Those who sign for this ID; none where it is unknown."""
        return [row for row in self._writers("WHERE id = ? ORDER BY signer", writer) if not row.overridden]

    def model(self, writer: StoredWriter) -> bytes:
        with self._database.reading() as connection:
            row = connection.execute(
                "SELECT model FROM writers WHERE id = ? AND signer = ? AND origin = ?", writer[:3]
            ).fetchone()
        if row is None:
            raise UnknownWriterError(writer.id)
        return bytes(row[0])

    def specimens(self, writer: str, kind: str) -> list[Signature]:
        with self._database.reading() as connection:
            query = "SELECT position, png FROM specimens WHERE writer = ? AND kind = ? ORDER BY position"
            rows = connection.execute(query, (writer, kind)).fetchall()
        return [Signature.from_png(png, f"Enrolled {kind} signature {position}") for position, png in rows]

    def specimens_of_others(self, writer: str, most: int) -> list[Signature]:
        """Spread over as many writers as there are."""
        with self._database.reading() as connection:
            query = """
                SELECT png FROM specimens WHERE rowid IN (
                    SELECT rowid FROM specimens WHERE writer != ? AND kind = 'genuine' ORDER BY position LIMIT ?)
            """
            return [Signature.from_png(png) for (png,) in connection.execute(query, (writer, most)).fetchall()]

    def check_vacant(self, writer: str, *, replace: bool) -> None:
        signers = self.signers(writer)
        if signers and signers[0].origin == "central":
            raise WriterExistsError(f"Writer {writer!r} is enrolled centrally: make changes on the server.")
        if signers and not replace:
            raise WriterExistsError(f"Writer {writer!r} is already enrolled: say --add or --replace.")

    def save(
        self,
        writer: str,
        model: WriterModel,
        genuine: Sequence[Signature],
        forged: Sequence[Signature],
        *,
        replace: bool,
        only_over: str | None = None,
    ) -> None:
        """With `only_over`, the version that the new model was built upon must still be the stored one."""
        pictures = [
            (writer, kind, position, signature.to_png())
            for kind, signatures in (("genuine", genuine), ("forged", forged))
            for position, signature in enumerate(signatures, 1)
        ]
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with self._database.writing() as connection:
            self.check_vacant(writer, replace=replace)
            if only_over is not None and [signer.version for signer in self.signers(writer)] != [only_over]:
                raise WriterExistsError(f"Writer {writer!r} was changed meanwhile by someone else: try again.")
            connection.execute("DELETE FROM specimens WHERE writer = ?", (writer,))
            connection.executemany("INSERT INTO specimens VALUES (?, ?, ?, ?)", pictures)
            connection.execute(
                "REPLACE INTO writers (origin, id, method, specimens, enrolled_at, version, model) "
                "VALUES ('local', ?, ?, ?, ?, ?, ?)",
                (writer, model.method, len(genuine), now, model.version, model.to_bytes()),
            )
        if replace:
            self._database.scrub()

    def remove(self, writer: str) -> None:
        with self._database.writing() as connection:
            if not connection.execute("DELETE FROM writers WHERE id = ? AND origin = 'local'", (writer,)).rowcount:
                self.check_vacant(writer, replace=True)
                raise UnknownWriterError(writer)
            connection.execute("DELETE FROM specimens WHERE writer = ?", (writer,))
        self._database.scrub()

    def forms(self) -> list[Form]:
        with self._database.reading() as connection:
            rows = connection.execute("SELECT version, min(origin) FROM forms GROUP BY name").fetchall()
        known = self._forms
        self._forms = {version: known[version] if version in known else self._form(version) for version, _ in rows}
        return [form for form in self._forms.values() if form]

    def _form(self, version: str) -> Form | None:
        """One that cannot be used, as from a later release, must not stop the checking of everything else."""
        with self._database.reading() as connection:
            row = connection.execute("SELECT name, form FROM forms WHERE version = ?", (version,)).fetchone()
        try:
            return Form.from_bytes(row["form"]) if row else None
        except ParaphError as error:
            logging.getLogger(__name__).warning("The form %r is left out. %s", row["name"], error)
            return None

    def save_form(self, form: Form, *, replace: bool) -> None:
        packed = form.to_bytes()
        with self._database.writing() as connection:
            if not replace and connection.execute("SELECT 1 FROM forms WHERE name = ?", (form.name,)).fetchone():
                raise InvalidValueError(f"A form is already registered as {form.name!r}: say --replace.")
            version = hashlib.sha256(packed).hexdigest()[:16]
            connection.execute("REPLACE INTO forms VALUES ('local', ?, ?, ?)", (form.name, version, packed))

    def remove_form(self, name: str) -> None:
        with self._database.writing() as connection:
            if not connection.execute("DELETE FROM forms WHERE name = ? AND origin = 'local'", (name,)).rowcount:
                raise InvalidValueError(f"No form is registered on this box as {name!r}.")
