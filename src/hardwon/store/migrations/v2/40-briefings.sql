-- Each prompt reads a project's latest runs, which must not take a sort of all of them.
CREATE INDEX records_latest_runs ON records (project, created) WHERE kind = 'run';
ALTER TABLE hooked_sessions ADD COLUMN files_named TEXT NOT NULL DEFAULT '';
