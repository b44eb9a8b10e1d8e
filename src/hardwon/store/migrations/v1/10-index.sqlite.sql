CREATE TABLE documents (
    number  INTEGER PRIMARY KEY,  -- never reused
    record  TEXT NOT NULL UNIQUE,
    terms   TEXT NOT NULL,
    weights BLOB NOT NULL         -- one byte for each term
);

CREATE TABLE vocabulary (
    term      TEXT PRIMARY KEY,
    documents INTEGER NOT NULL,
    loose     BLOB NOT NULL  -- see postings.py
) WITHOUT ROWID;

CREATE TABLE bitmaps (
    term   TEXT NOT NULL,
    shard  INTEGER NOT NULL,
    plane  INTEGER NOT NULL,
    places BLOB NOT NULL,  -- see shards.py
    bits   BLOB NOT NULL,
    PRIMARY KEY (term, shard, plane)
);
