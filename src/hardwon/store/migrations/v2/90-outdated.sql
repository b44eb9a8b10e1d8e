-- What `upkeep/upgrade.py` needs to bring an older store's records under the present rules.

-- The runs that older rules read. A row goes when the run's transcript is read again.
CREATE TABLE outdated_runs (
    run      TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,
    rejudged INTEGER NOT NULL  -- 1 once its stored steps have been judged again
);
CREATE INDEX outdated_runs_waiting ON outdated_runs (run) WHERE rejudged = 0;
INSERT INTO outdated_runs SELECT id, 0 FROM records WHERE kind = 'run';

-- What those rules learned, kept until marks and forgettings have passed to the new fixes.
CREATE TABLE outdated_errors (
    run       TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    signature TEXT NOT NULL,
    error     TEXT NOT NULL
);
CREATE INDEX outdated_errors_by_run ON outdated_errors (run);
INSERT INTO outdated_errors SELECT run, signature, error FROM run_errors;

CREATE TABLE outdated_attempts (
    run    TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    fix    TEXT NOT NULL,
    result TEXT NOT NULL,
    data   TEXT NOT NULL
);
CREATE INDEX outdated_attempts_by_run ON outdated_attempts (run);
INSERT INTO outdated_attempts SELECT run, fix, result, data FROM fix_attempts;

-- The transcripts that hold a forgotten run, as those rules last read them.
CREATE TABLE sealed_sources (
    source    TEXT PRIMARY KEY,
    signature TEXT NOT NULL,
    bookmark  TEXT NOT NULL,
    forgotten BIGINT NOT NULL  -- when a run of it last was
);
INSERT INTO sealed_sources
SELECT sources.id, signature, bookmark, max(tombstones.updated)
FROM tombstones JOIN source_runs ON run = tombstones.id JOIN sources ON sources.id = source
GROUP BY sources.id, signature, bookmark;

-- Every transcript is to be read again from its start.
UPDATE sources SET signature = '';
