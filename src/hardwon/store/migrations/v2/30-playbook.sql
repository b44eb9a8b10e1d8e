-- Both tables are derived from runs, so each store works them out for itself.

-- What one run showed about one topic of its project's playbook.
CREATE TABLE sightings (
    run     TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    topic   TEXT NOT NULL,     -- a kind of line, and a digest of the project and the subject
    session TEXT NOT NULL,     -- a digest; a run without a session counts as one of its own
    created BIGINT NOT NULL,
    lasting INTEGER NOT NULL,  -- 1 if it is still read when many newer ones have come
    data    TEXT,
    -- These are for wishes alone, and are filled in where embeddings are installed.
    model   TEXT,              -- empty until then
    vectors BYTEA,
    alike   TEXT,              -- pairs of digests of wishes that mean the same
    PRIMARY KEY (run, topic)
);
CREATE INDEX sightings_by_topic ON sightings (topic, created, run);
CREATE INDEX sightings_lasting ON sightings (topic, created, run) WHERE lasting = 1;
CREATE INDEX sightings_by_model ON sightings (model, topic) WHERE model IS NOT NULL;

-- The notes that are lines of a playbook.
CREATE TABLE playbook_lines (
    id      TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,
    project TEXT,
    topic   TEXT NOT NULL,
    watches TEXT  -- the topic whose sightings can show that the line no longer holds
);
CREATE INDEX playbook_lines_by_project ON playbook_lines (project);
CREATE INDEX playbook_lines_by_topic ON playbook_lines (topic);
CREATE INDEX playbook_lines_by_watched ON playbook_lines (watches) WHERE watches IS NOT NULL;
