-- How many "wrong" marks stand. Each store works it out from the rewards, as it does `q`.
ALTER TABLE records ADD COLUMN wrong INTEGER NOT NULL DEFAULT 0;

-- A "helpful" cancels one earlier "wrong", so the count is the highest sum going back in time.
UPDATE records SET wrong = coalesce((
    SELECT max(total) FROM (
        SELECT sum(CASE WHEN rewards.reward < 0 THEN 1 ELSE -1 END)
            OVER (ORDER BY rewards.created DESC, rewards.id DESC) AS total
        FROM rewards
        WHERE rewards.record = records.id AND rewards.run IS NULL AND abs(rewards.reward) >= 0.5
    ) AS sums WHERE total > 0
), 0) WHERE id IN (SELECT record FROM rewards WHERE run IS NULL);

UPDATE records SET status = 'retired'
WHERE kind = 'fix' AND status = 'verified' AND (wrong >= 2 OR q <= 0);
