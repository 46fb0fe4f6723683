-- `id` is the credential id, and like `public_key` is in base64url. A passkey works only at its `host`.
CREATE TABLE passkeys (
  id TEXT PRIMARY KEY,
  user_id TEXT NOT NULL,
  name TEXT NOT NULL,
  host TEXT NOT NULL,
  algorithm TEXT NOT NULL,
  public_key TEXT NOT NULL,
  counter INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  used_at INTEGER
) STRICT, WITHOUT ROWID;
CREATE INDEX passkeys_by_user ON passkeys (user_id);

-- Each is answered once. One for signing in has no person.
CREATE TABLE passkey_challenges (
  challenge TEXT PRIMARY KEY,
  user_id TEXT,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX passkey_challenges_by_expiry ON passkey_challenges (expires_at);

-- It has no row until an admin has chosen, so that a restore into a new site brings the choice along.
CREATE TABLE sign_in_policy (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  passkeys_required INTEGER NOT NULL
) STRICT;

ALTER TABLE sign_ins ADD COLUMN method TEXT NOT NULL DEFAULT 'password';
ALTER TABLE sign_ins ADD COLUMN passkey_id TEXT;
ALTER TABLE sign_ins ADD COLUMN user_agent TEXT NOT NULL DEFAULT '';
ALTER TABLE sign_ins ADD COLUMN address TEXT NOT NULL DEFAULT '';
ALTER TABLE sign_ins ADD COLUMN created_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sign_ins ADD COLUMN used_at INTEGER NOT NULL DEFAULT 0;
UPDATE sign_ins SET created_at = expires_at - 2592000000, used_at = expires_at - 2592000000;

-- Set on people whom a restore brought. They may have been removed since the backup, so an admin must let them in.
ALTER TABLE users ADD COLUMN suspended INTEGER NOT NULL DEFAULT 0;
