-- `body` is the record. The columns before it repeat parts of it, for searching.
CREATE TABLE records (
    sequence INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    time REAL NOT NULL,
    writer TEXT NOT NULL,
    decision TEXT NOT NULL,
    milliseconds REAL,
    concerns TEXT,
    body BLOB NOT NULL
);

CREATE INDEX records_by_time ON records (time);

CREATE UNIQUE INDEX records_by_concern ON records (concerns) WHERE concerns IS NOT NULL;

-- One row: both ends of the hash chain, and how far the server has it.
CREATE TABLE chain (
    id TEXT NOT NULL,
    last_sequence INTEGER NOT NULL,
    last_hash TEXT NOT NULL,
    pruned_sequence INTEGER NOT NULL,
    pruned_hash TEXT NOT NULL,
    uploaded INTEGER NOT NULL
);

INSERT INTO chain VALUES (lower(hex(randomblob(8))), 0, hex(zeroblob(32)), 0, hex(zeroblob(32)), 0);

-- The clean ink of each signature that was checked.
CREATE TABLE pictures (
    sequence INTEGER PRIMARY KEY,
    writer TEXT NOT NULL,
    time REAL NOT NULL,
    png BLOB NOT NULL
);

CREATE INDEX pictures_by_time ON pictures (time);

CREATE INDEX pictures_by_writer ON pictures (writer);

-- Signatures accepted at the counter, to know them if they come again. They go when their pictures do.
CREATE TABLE accepted (
    sequence INTEGER PRIMARY KEY,
    writer TEXT NOT NULL,
    outline BLOB NOT NULL, -- the drawing in brief, by which its copies are picked out
    drawing BLOB NOT NULL
);

CREATE INDEX accepted_by_writer ON accepted (writer);

CREATE TABLE failures (
    writer TEXT PRIMARY KEY,
    count INTEGER NOT NULL,
    time REAL NOT NULL
) WITHOUT ROWID;

-- What was answered to a request with a retry key.
CREATE TABLE retries (
    key TEXT PRIMARY KEY,
    request TEXT NOT NULL,
    record TEXT NOT NULL,
    time REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE clerks (
    origin TEXT NOT NULL CHECK (origin IN ('central', 'local')),
    name TEXT NOT NULL,
    pin_hash TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    attempted REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (name, origin)
);

CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE
);

-- `pictures` is a msgpack list of PNGs, and NULL once the server has them.
CREATE TABLE proposals (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('enrolment', 'specimen')),
    writer TEXT NOT NULL,
    signer TEXT NOT NULL,
    clerk TEXT NOT NULL,
    at TEXT NOT NULL,
    record TEXT NOT NULL,
    pictures BLOB
);

-- One row: the latest time known, and the boot and uptime at which it was.
CREATE TABLE clock (
    time REAL NOT NULL,
    boot TEXT NOT NULL,
    uptime REAL NOT NULL,
    confirmed_boot TEXT NOT NULL,
    confirmed_start REAL NOT NULL
);

INSERT INTO clock VALUES (0, '', 0, '', 0);
