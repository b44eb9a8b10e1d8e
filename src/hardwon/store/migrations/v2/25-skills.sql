-- A digest of a success's project and steps; null if they could make no skill.
ALTER TABLE attempts ADD COLUMN route TEXT;
-- The intent whose skill a run counts towards: its own, or that of a like task by the same route.
ALTER TABLE attempts ADD COLUMN skill_intent TEXT;
UPDATE attempts SET skill_intent = intent;

DROP INDEX attempts_good;
CREATE INDEX attempts_good ON attempts (skill_intent, created, run) WHERE good = 1;
CREATE INDEX attempts_succeeded ON attempts (skill_intent, created, run) WHERE outcome = 'success';
CREATE INDEX attempts_by_route ON attempts (route, created, run) WHERE route IS NOT NULL;
