-- It holds all that records are counted by, so that a count reads no record and sorts nothing.
CREATE INDEX records_by_kind ON records (kind, status, project, type, agent, superseded, created);
