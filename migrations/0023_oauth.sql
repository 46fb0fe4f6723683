-- What the OAuth library keeps: clients, grants and tokens. It stores secrets only hashed or encrypted.
CREATE TABLE oauth_records (
  key TEXT PRIMARY KEY,
  value TEXT NOT NULL,
  expires_at INTEGER
) STRICT;
CREATE INDEX oauth_records_by_expiry ON oauth_records (expires_at);
