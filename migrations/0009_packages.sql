-- An installed package is an entity. What an admin has allowed is not: it belongs to this deployment, so that no
-- rewind or restore brings back a key or a grant, and no history or backup holds a secret.

CREATE TABLE trusted_keys (
  key TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  trusted_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- A row counts only for a package that `key` signed. `permissions` is NULL until an admin has decided on them.
CREATE TABLE plugin_grants (
  plugin TEXT PRIMARY KEY,
  key TEXT,
  permissions TEXT,
  settings TEXT NOT NULL DEFAULT '{}',
  memory TEXT NOT NULL DEFAULT '{}'
) STRICT;

-- `due_at` is NULL once the budget is spent.
ALTER TABLE notifications ADD COLUMN at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE notifications ADD COLUMN attempts INTEGER NOT NULL DEFAULT 0;
ALTER TABLE notifications ADD COLUMN due_at INTEGER DEFAULT 0;
ALTER TABLE notifications ADD COLUMN error TEXT;
CREATE INDEX notifications_by_due ON notifications (plugin, due_at, at);

-- Subscriptions follow the entity, however it came to change.
CREATE VIEW package_changes (id, state) AS SELECT NULL, NULL WHERE 0;

CREATE TRIGGER package_changed INSTEAD OF INSERT ON package_changes
BEGIN
  DELETE FROM subscriptions WHERE plugin = NEW.id;
  INSERT INTO subscriptions
  SELECT DISTINCT value, NEW.id FROM json_each(NEW.state, '$.manifest.events') WHERE NEW.state ->> 'enabled';
END;

CREATE TRIGGER packages_inserted AFTER INSERT ON entities WHEN NEW.type = 'package'
BEGIN
  INSERT INTO package_changes VALUES (NEW.id, NEW.state);
END;

CREATE TRIGGER packages_updated AFTER UPDATE OF state ON entities WHEN NEW.type = 'package'
BEGIN
  INSERT INTO package_changes VALUES (NEW.id, NEW.state);
END;

CREATE TRIGGER packages_deleted AFTER DELETE ON entities WHEN OLD.type = 'package'
BEGIN
  INSERT INTO package_changes VALUES (OLD.id, NULL);
END;
