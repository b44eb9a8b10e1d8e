-- One row. A writer reads it when it takes the lock, and writes it back when it commits.
CREATE TABLE state (
    origin    TEXT   NOT NULL,  -- this store's name among those it syncs with
    settings  TEXT   NOT NULL,
    changes   BIGINT NOT NULL,  -- the last `seq` given out
    documents BIGINT NOT NULL,  -- the last document number given out
    counted   BIGINT NOT NULL   -- `vocabulary` covers the documents up to this number
);

CREATE TABLE records (
    id         TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    key        TEXT,
    type       TEXT,
    status     TEXT NOT NULL,
    project    TEXT,
    agent      TEXT,
    session    TEXT,
    pinned     INTEGER NOT NULL,
    reward     DOUBLE PRECISION,
    origin     TEXT NOT NULL,
    created    BIGINT NOT NULL,
    lineage    TEXT,
    updated    BIGINT NOT NULL,
    writer     TEXT NOT NULL,
    seq        BIGINT NOT NULL,
    -- These three are worked out by each store, and never exchanged.
    superseded INTEGER NOT NULL DEFAULT 0,
    q          DOUBLE PRECISION,  -- null until there is feedback
    arrival    BIGINT NOT NULL DEFAULT 0,  -- orders the records of one millisecond
    text       TEXT NOT NULL,
    data       TEXT NOT NULL      -- the kind's own fields, as JSON
);
CREATE INDEX records_by_time ON records (created, arrival);
CREATE INDEX records_by_seq ON records (seq);
CREATE INDEX records_by_key ON records (key) WHERE key IS NOT NULL;
CREATE INDEX records_by_lineage ON records (lineage) WHERE lineage IS NOT NULL;
CREATE INDEX records_by_session ON records (session) WHERE session IS NOT NULL;
CREATE INDEX records_pinned ON records (pinned) WHERE pinned = 1;

CREATE TABLE steps (
    run      TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    action   TEXT NOT NULL,
    output   TEXT NOT NULL,
    failed   INTEGER NOT NULL,
    tool     TEXT,
    role     TEXT,
    files    TEXT,
    change   TEXT NOT NULL,
    PRIMARY KEY (run, position)
);

-- A reward can arrive by sync before its record does, so there is no foreign key.
CREATE TABLE rewards (
    id      TEXT PRIMARY KEY,
    record  TEXT NOT NULL,
    run     TEXT,  -- the run whose outcome gave it; null for feedback
    reward  DOUBLE PRECISION,  -- null once withdrawn: a deletion would not travel
    project TEXT,
    created BIGINT NOT NULL,
    updated BIGINT NOT NULL,
    writer  TEXT NOT NULL,
    seq     BIGINT NOT NULL
);
CREATE INDEX rewards_by_record ON rewards (record);
CREATE INDEX rewards_by_seq ON rewards (seq);

-- What was forgotten, so that no transcript, archive or other store brings it back.
CREATE TABLE tombstones (
    id      TEXT PRIMARY KEY,
    project TEXT,
    updated BIGINT NOT NULL,
    writer  TEXT NOT NULL,
    seq     BIGINT NOT NULL
);
CREATE INDEX tombstones_by_seq ON tombstones (seq);
