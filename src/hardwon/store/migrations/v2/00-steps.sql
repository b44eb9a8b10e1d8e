-- A step that did not fail has passed only if `unknown` is 0.
ALTER TABLE steps ADD COLUMN unknown INTEGER NOT NULL DEFAULT 0;
-- Who kept the call from running: 'user' or 'rule'.
ALTER TABLE steps ADD COLUMN refused TEXT;
