-- The API token through which the actor acted, if any.
ALTER TABLE commits ADD COLUMN token TEXT;
ALTER TABLE runs ADD COLUMN token TEXT;

-- What history needs to name a token. A backup holds this table, and never the tokens themselves.
CREATE TABLE token_names (
  id TEXT PRIMARY KEY,
  user_id TEXT NOT NULL,
  name TEXT NOT NULL
) STRICT, WITHOUT ROWID;

INSERT INTO token_names (id, user_id, name) SELECT id, user_id, name FROM api_tokens;

CREATE TRIGGER api_tokens_inserted AFTER INSERT ON api_tokens
BEGIN
  INSERT INTO token_names (id, user_id, name) VALUES (NEW.id, NEW.user_id, NEW.name);
END;
