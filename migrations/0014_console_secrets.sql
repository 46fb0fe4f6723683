-- The secret from which the console keys of one person are derived. It opens nothing without a sign-in cookie.
-- It belongs to one deployment, and is never backed up or restored.
CREATE TABLE console_secrets (
  user_id TEXT PRIMARY KEY,
  secret TEXT NOT NULL
) STRICT, WITHOUT ROWID;

INSERT INTO console_secrets (user_id, secret) SELECT id, lower(hex(randomblob(32))) FROM users;
