"""The database as it is today. Every change here needs a migration. Times are seconds since 1970."""

from typing import Any, TypeAlias

import sqlalchemy
from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text

Row: TypeAlias = sqlalchemy.Row[*tuple[Any, ...]]

metadata = MetaData()
_SERIAL = BigInteger().with_variant(Integer, "sqlite")  # SQLite counts up only a column declared INTEGER


def _key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=kind is _SERIAL)


def _column(name: str, kind: Any = Text, *, nullable: bool = False, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=nullable, **options)


# One row. Writers take turns, so revisions are committed in the order of their numbers and a box can skip none.
state = Table(
    "state",
    metadata,
    _key("epoch", BigInteger),
    _column("revision", BigInteger),
    _column("risk", nullable=True),
)
revisions = Table("revisions", metadata, _key("number", BigInteger), _column("stamp", LargeBinary))
groups = Table("groups", metadata, _key("name"), _column("risk", nullable=True))
# Which group has, or has lost, which account, clerk or form. Boxes read it in order of revision.
shares = Table(
    "shares",
    metadata,
    _key("key"),  # before the kind, or SQLite would read a page by kind and not by revision
    _key("kind"),
    _key("audience"),
    _column("present", Boolean),
    _column("revision", BigInteger, index=True),
)

accounts = Table("accounts", metadata, _key("id"), _column("suspended", Boolean))
erasures = Table("erasures", metadata, _key("account"), _column("at", Double))
holds = Table("holds", metadata, _key("account"), _column("reason"), _column("actor"), _column("at", Double))
signers = Table(
    "signers",
    metadata,
    _key("account"),
    _key("name"),
    _column("method"),
    _column("options"),
    _column("specimens", Integer),
    _column("suspended", Boolean),
    _column("enrolled_at"),
    _column("source"),  # a digest of what a bulk import read, by which a second run knows it
    _column("version"),
    _column("model", LargeBinary),
)
retired_models = Table(
    "retired_models",
    metadata,
    _key("account"),
    _key("version"),
    _column("signer"),
    _column("retired_at", Double, index=True),
    _column("model", LargeBinary),
)
scans = Table(
    "scans",
    metadata,
    _key("id"),
    _column("account", index=True),
    _column("name"),
    _column("zoned", Boolean),
    _column("data", LargeBinary),
)
specimens = Table(
    "specimens",
    metadata,
    _key("id"),
    _column("account", index=True),
    _column("signer"),
    _column("kind"),
    _column("position", Integer, index=True),
    _column("name"),
    _column("scan", nullable=True),
    _column("png", LargeBinary),
)
# Specimens that wait for an officer: uploaded by one, or proposed from a counter.
drafts = Table(
    "drafts",
    metadata,
    _key("id"),
    _column("account", index=True),
    _column("signer"),
    _column("device", nullable=True),
    _column("author"),
    _column("record"),
    _column("at", Double),
    _column("waiting", Boolean, index=True),
    _column("request", LargeBinary),
    _column("batch", LargeBinary, nullable=True),
)
forms = Table("forms", metadata, _key("name"), _column("form", LargeBinary))

users = Table(
    "users",
    metadata,
    _key("name"),
    _column("role"),
    _column("password_hash", nullable=True),
    _column("must_change", Boolean),
    _column("pin_hash", nullable=True),
)
sessions = Table(
    "sessions", metadata, _key("digest"), _column("user"), _column("began", Double), _column("used", Double)
)
attempts = Table("attempts", metadata, _key("key"), _column("count", Integer), _column("latest", Double))
tokens = Table(
    "tokens", metadata, _key("name"), _column("role"), _column("digest", unique=True), _column("made_at", Double)
)
events = Table(
    "events",
    metadata,
    _key("id", _SERIAL),
    _column("at", Double, index=True),
    _column("actor", index=True),
    _column("action"),
    _column("subject", index=True),
    _column("detail"),
)

devices = Table(
    "devices",
    metadata,
    _key("id"),
    _column("name", unique=True),
    _column("credential", nullable=True, unique=True),
    _column("invitation", nullable=True, unique=True),
    _column("invited_until", Double, nullable=True),
    _column("seen_at", Double, nullable=True),
    _column("health", LargeBinary, nullable=True),
    _column("last_sequence", BigInteger, default=0),
    _column("last_hash", nullable=True),
    _column("pruned_sequence", BigInteger, default=0),
    _column("flaws", Integer, default=0),
)
device_groups = Table("device_groups", metadata, _key("device"), _key("name"))
# `body` is the record as the box hashed it. The columns before it repeat parts of it, for searching.
records = Table(
    "records",
    metadata,
    _key("number", _SERIAL),
    _column("device"),
    _column("received_at", Double, index=True),
    _column("flaw"),
    _column("hash", unique=True),
    _column("id", index=True),
    _column("chain"),
    _column("sequence", BigInteger),
    _column("at", Double, index=True),
    _column("clock_trusted", Boolean),
    _column("writer", index=True),
    _column("decision"),
    _column("clerk"),
    _column("reference", index=True),
    _column("concerns", index=True),
    _column("body", LargeBinary),
    Index("ix_records_in_order", "device", "sequence"),
)
pictures = Table(
    "pictures",
    metadata,
    _key("hash"),
    _column("writer", index=True),
    _column("signer"),
    _column("received_at", Double, index=True),
    _column("png", LargeBinary),
)
