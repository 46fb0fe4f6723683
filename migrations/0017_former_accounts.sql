-- Set on a row that is an earlier account of someone who has another now: the id of that present account.
ALTER TABLE users ADD COLUMN same_as TEXT;
CREATE INDEX users_by_same_as ON users (same_as) WHERE same_as IS NOT NULL;

-- Keeps `same_as` to one hop, in whichever order a restore brings the rows.
CREATE TRIGGER users_inserted AFTER INSERT ON users WHEN NEW.same_as IS NOT NULL
BEGIN
  UPDATE users SET same_as = coalesce((SELECT same_as FROM users WHERE id = NEW.same_as), NEW.same_as)
  WHERE id = NEW.id OR same_as = NEW.id;
END;
