"""The first format. A released migration is never edited: a change is a new file."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0001", None


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("id", sa.Text, autoincrement=False, nullable=False),
        sa.Column("suspended", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "attempts",
        sa.Column("key", sa.Text, autoincrement=False, nullable=False),
        sa.Column("count", sa.Integer, nullable=False),
        sa.Column("latest", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "device_groups",
        sa.Column("device", sa.Text, autoincrement=False, nullable=False),
        sa.Column("name", sa.Text, autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("device", "name"),
    )
    op.create_table(
        "devices",
        sa.Column("id", sa.Text, autoincrement=False, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("credential", sa.Text, nullable=True),
        sa.Column("invitation", sa.Text, nullable=True),
        sa.Column("invited_until", sa.Double, nullable=True),
        sa.Column("seen_at", sa.Double, nullable=True),
        sa.Column("health", sa.LargeBinary, nullable=True),
        sa.Column("last_sequence", sa.BigInteger, nullable=False),
        sa.Column("last_hash", sa.Text, nullable=True),
        sa.Column("pruned_sequence", sa.BigInteger, nullable=False),
        sa.Column("flaws", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("credential"),
        sa.UniqueConstraint("invitation"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "drafts",
        sa.Column("id", sa.Text, autoincrement=False, nullable=False),
        sa.Column("account", sa.Text, nullable=False),
        sa.Column("signer", sa.Text, nullable=False),
        sa.Column("device", sa.Text, nullable=True),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("record", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("waiting", sa.Boolean, nullable=False),
        sa.Column("request", sa.LargeBinary, nullable=False),
        sa.Column("batch", sa.LargeBinary, nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_drafts_account", "drafts", ["account"])
    op.create_index("ix_drafts_waiting", "drafts", ["waiting"])
    op.create_table(
        "erasures",
        sa.Column("account", sa.Text, autoincrement=False, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("account"),
    )
    op.create_table(
        "events",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), autoincrement=True, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_events_actor", "events", ["actor"])
    op.create_index("ix_events_at", "events", ["at"])
    op.create_index("ix_events_subject", "events", ["subject"])
    op.create_table(
        "forms",
        sa.Column("name", sa.Text, autoincrement=False, nullable=False),
        sa.Column("form", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "groups",
        sa.Column("name", sa.Text, autoincrement=False, nullable=False),
        sa.Column("risk", sa.Text, nullable=True),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "holds",
        sa.Column("account", sa.Text, autoincrement=False, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("account"),
    )
    op.create_table(
        "pictures",
        sa.Column("hash", sa.Text, autoincrement=False, nullable=False),
        sa.Column("writer", sa.Text, nullable=False),
        sa.Column("signer", sa.Text, nullable=False),
        sa.Column("received_at", sa.Double, nullable=False),
        sa.Column("png", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("hash"),
    )
    op.create_index("ix_pictures_received_at", "pictures", ["received_at"])
    op.create_index("ix_pictures_writer", "pictures", ["writer"])
    op.create_table(
        "records",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), autoincrement=True, nullable=False),
        sa.Column("device", sa.Text, nullable=False),
        sa.Column("received_at", sa.Double, nullable=False),
        sa.Column("flaw", sa.Text, nullable=False),
        sa.Column("hash", sa.Text, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("chain", sa.Text, nullable=False),
        sa.Column("sequence", sa.BigInteger, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("clock_trusted", sa.Boolean, nullable=False),
        sa.Column("writer", sa.Text, nullable=False),
        sa.Column("decision", sa.Text, nullable=False),
        sa.Column("clerk", sa.Text, nullable=False),
        sa.Column("reference", sa.Text, nullable=False),
        sa.Column("concerns", sa.Text, nullable=False),
        sa.Column("body", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("hash"),
    )
    op.create_index("ix_records_at", "records", ["at"])
    op.create_index("ix_records_concerns", "records", ["concerns"])
    op.create_index("ix_records_id", "records", ["id"])
    op.create_index("ix_records_in_order", "records", ["device", "sequence"])
    op.create_index("ix_records_received_at", "records", ["received_at"])
    op.create_index("ix_records_reference", "records", ["reference"])
    op.create_index("ix_records_writer", "records", ["writer"])
    op.create_table(
        "retired_models",
        sa.Column("account", sa.Text, autoincrement=False, nullable=False),
        sa.Column("version", sa.Text, autoincrement=False, nullable=False),
        sa.Column("signer", sa.Text, nullable=False),
        sa.Column("retired_at", sa.Double, nullable=False),
        sa.Column("model", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("account", "version"),
    )
    op.create_index("ix_retired_models_retired_at", "retired_models", ["retired_at"])
    op.create_table(
        "revisions",
        sa.Column("number", sa.BigInteger, autoincrement=False, nullable=False),
        sa.Column("stamp", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_table(
        "scans",
        sa.Column("id", sa.Text, autoincrement=False, nullable=False),
        sa.Column("account", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("zoned", sa.Boolean, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_scans_account", "scans", ["account"])
    op.create_table(
        "sessions",
        sa.Column("digest", sa.Text, autoincrement=False, nullable=False),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("began", sa.Double, nullable=False),
        sa.Column("used", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "shares",
        sa.Column("key", sa.Text, autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text, autoincrement=False, nullable=False),
        sa.Column("audience", sa.Text, autoincrement=False, nullable=False),
        sa.Column("present", sa.Boolean, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("key", "kind", "audience"),
    )
    op.create_index("ix_shares_revision", "shares", ["revision"])
    op.create_table(
        "signers",
        sa.Column("account", sa.Text, autoincrement=False, nullable=False),
        sa.Column("name", sa.Text, autoincrement=False, nullable=False),
        sa.Column("method", sa.Text, nullable=False),
        sa.Column("options", sa.Text, nullable=False),
        sa.Column("specimens", sa.Integer, nullable=False),
        sa.Column("suspended", sa.Boolean, nullable=False),
        sa.Column("enrolled_at", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("model", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("account", "name"),
    )
    op.create_table(
        "specimens",
        sa.Column("id", sa.Text, autoincrement=False, nullable=False),
        sa.Column("account", sa.Text, nullable=False),
        sa.Column("signer", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("scan", sa.Text, nullable=True),
        sa.Column("png", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_specimens_account", "specimens", ["account"])
    op.create_index("ix_specimens_position", "specimens", ["position"])
    op.create_table(
        "state",
        sa.Column("epoch", sa.BigInteger, autoincrement=False, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("risk", sa.Text, nullable=True),
        sa.PrimaryKeyConstraint("epoch"),
    )
    op.create_table(
        "tokens",
        sa.Column("name", sa.Text, autoincrement=False, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("made_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("name"),
        sa.UniqueConstraint("digest"),
    )
    op.create_table(
        "users",
        sa.Column("name", sa.Text, autoincrement=False, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("password_hash", sa.Text, nullable=True),
        sa.Column("must_change", sa.Boolean, nullable=False),
        sa.Column("pin_hash", sa.Text, nullable=True),
        sa.PrimaryKeyConstraint("name"),
    )
