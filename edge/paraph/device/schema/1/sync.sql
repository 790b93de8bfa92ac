-- The server that this box is paired with, and how far the two have got. No row: not paired.
CREATE TABLE pairing (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    server TEXT NOT NULL,
    name TEXT NOT NULL,
    paired_at REAL NOT NULL,
    synced_at REAL,
    server_time REAL,
    risk TEXT,
    fault TEXT,
    device TEXT NOT NULL,
    credential TEXT NOT NULL,
    trust BLOB NOT NULL,
    position BLOB,
    scrub_due INTEGER NOT NULL DEFAULT 0
);

-- The credential offered for a token, kept so that a pairing whose answer was lost can be tried again.
CREATE TABLE pairing_attempts (token_digest BLOB PRIMARY KEY, credential TEXT NOT NULL);

-- While the server sends everything afresh: what the box held before, and has not been sent yet.
CREATE TABLE unconfirmed (kind TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
