-- Who may sign in. A backup holds this table, so nothing in it depends on deployment secrets. A removed person
-- keeps a row, without an email or a password, so that history can still name them.
CREATE TABLE users (
  id TEXT PRIMARY KEY,
  email TEXT UNIQUE,
  name TEXT NOT NULL,
  role TEXT NOT NULL,
  password_hash TEXT,
  created_at INTEGER NOT NULL,
  removed_at INTEGER
) STRICT;

-- The tables below belong to one deployment, and are never backed up or restored. Secrets are stored as SHA-256.
-- `user_id` has no foreign key, so that a restore can replace people: a row whose person is gone opens nothing.

CREATE TABLE sign_ins (
  secret_hash TEXT PRIMARY KEY,
  user_id TEXT NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX sign_ins_by_user ON sign_ins (user_id);

-- Single-use links. One for first-run setup has no person yet.
CREATE TABLE links (
  secret_hash TEXT PRIMARY KEY,
  purpose TEXT NOT NULL,
  user_id TEXT,
  issued_by TEXT NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- `permissions` is a JSON list.
CREATE TABLE api_tokens (
  id TEXT PRIMARY KEY,
  secret_hash TEXT NOT NULL UNIQUE,
  user_id TEXT NOT NULL,
  name TEXT NOT NULL,
  permissions TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  expires_at INTEGER,
  used_at INTEGER
) STRICT;

-- How many passwords were tried under one key since its window began.
CREATE TABLE sign_in_attempts (
  key TEXT PRIMARY KEY,
  count INTEGER NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX sign_in_attempts_by_expiry ON sign_in_attempts (expires_at);
