-- A JSON list of the only collections that the token may reach, or NULL for all.
ALTER TABLE api_tokens ADD COLUMN collections TEXT;

-- The SHA-256 of SITE_ADMIN_TOKEN as it was last seen, by which a change of it is noticed.
ALTER TABLE site_state ADD COLUMN admin_token_hash TEXT;
