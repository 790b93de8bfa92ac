-- One row for each signer of an account. Most accounts have one, whose name is ''.
CREATE TABLE writers (
    origin TEXT NOT NULL CHECK (origin IN ('central', 'local')),
    id TEXT NOT NULL,
    signer TEXT NOT NULL DEFAULT '',
    method TEXT NOT NULL,
    specimens INTEGER NOT NULL,
    suspended INTEGER NOT NULL DEFAULT 0,
    enrolled_at TEXT NOT NULL,
    version TEXT NOT NULL,
    model BLOB NOT NULL,
    PRIMARY KEY (id, origin, signer)
);

-- The clean ink that each local model was made from, so that it can be made again.
CREATE TABLE specimens (
    writer TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('genuine', 'forged')),
    position INTEGER NOT NULL,
    png BLOB NOT NULL,
    PRIMARY KEY (writer, kind, position)
);

CREATE TABLE forms (
    origin TEXT NOT NULL CHECK (origin IN ('central', 'local')),
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    form BLOB NOT NULL,
    PRIMARY KEY (name, origin)
);
