-- Narrower than SQLite's: a long project and a long agent would not fit in one entry.
CREATE INDEX records_by_kind ON records (kind, status, project, created);
