CREATE TABLE documents (
    number  BIGINT PRIMARY KEY,  -- never reused
    record  TEXT NOT NULL UNIQUE,
    terms   TEXT NOT NULL,
    weights BYTEA NOT NULL       -- one byte for each term
);

CREATE TABLE vocabulary (
    term      TEXT PRIMARY KEY,
    documents INTEGER NOT NULL,
    loose     BYTEA NOT NULL  -- see postings.py
) WITH (fillfactor = 70);

CREATE TABLE bitmaps (
    term   TEXT NOT NULL,
    shard  INTEGER NOT NULL,
    plane  INTEGER NOT NULL,
    places BYTEA NOT NULL,  -- see shards.py
    bits   BYTEA NOT NULL,
    PRIMARY KEY (term, shard, plane)
);
-- Uncompressing would take longer than the rest of a search.
ALTER TABLE bitmaps ALTER places SET STORAGE EXTERNAL, ALTER bits SET STORAGE EXTERNAL;
