-- The content of the site is three append-only tables. Every other table here is derived from them.

-- One row for each write batch. `at` never decreases, so a time maps to one commit.
CREATE TABLE commits (
  no INTEGER PRIMARY KEY,
  at INTEGER NOT NULL,
  actor TEXT NOT NULL,
  action TEXT NOT NULL,
  run_id TEXT
) STRICT;
CREATE INDEX commits_by_time ON commits (at);
CREATE INDEX commits_by_run ON commits (run_id) WHERE run_id IS NOT NULL;

-- The whole state of an entity from that commit on, as JSON. NULL is a tombstone.
CREATE TABLE entity_versions (
  type TEXT NOT NULL,
  id TEXT NOT NULL,
  commit_no INTEGER NOT NULL REFERENCES commits (no),
  state TEXT,
  PRIMARY KEY (type, id, commit_no)
) STRICT, WITHOUT ROWID;
CREATE INDEX entity_versions_by_commit ON entity_versions (commit_no);

-- The field values of a document, which versions name by id. `fields` is NULL when they are in R2, at contents/<id>.
-- It comes last so that reading a title does not page through the body.
CREATE TABLE contents (
  id TEXT PRIMARY KEY,
  document_id TEXT NOT NULL,
  commit_no INTEGER NOT NULL REFERENCES commits (no),
  schema_revision INTEGER NOT NULL,
  title TEXT NOT NULL,
  excerpt TEXT NOT NULL,
  uses TEXT NOT NULL,
  size INTEGER NOT NULL,
  fields TEXT
) STRICT;
CREATE INDEX contents_by_document ON contents (document_id);
CREATE INDEX contents_by_commit ON contents (commit_no);

-- Which contents name a media file or another document.
CREATE TABLE content_uses (
  target TEXT NOT NULL,
  content_id TEXT NOT NULL,
  PRIMARY KEY (target, content_id)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER contents_inserted AFTER INSERT ON contents
BEGIN
  INSERT INTO content_uses SELECT value, NEW.id FROM json_each(NEW.uses);
END;

CREATE TRIGGER contents_deleted AFTER DELETE ON contents
BEGIN
  DELETE FROM content_uses WHERE content_id = OLD.id AND target IN (SELECT value FROM json_each(OLD.uses));
END;

-- The latest version of each entity that exists.
CREATE TABLE entities (
  type TEXT NOT NULL,
  id TEXT NOT NULL,
  version INTEGER NOT NULL,
  state TEXT NOT NULL,
  PRIMARY KEY (type, id)
) STRICT, WITHOUT ROWID;
-- With `=` in the condition of an index, SQLite plans every statement on this table again for each value bound to it.
CREATE INDEX terms_by_name ON entities (lower(state ->> 'name')) WHERE type GLOB 'term';

-- What editors list. `n` is never reused: it is the row id in the search index and picks the sitemap file.
CREATE TABLE documents (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  version INTEGER NOT NULL,
  collection TEXT NOT NULL,
  trashed INTEGER NOT NULL,
  status TEXT NOT NULL,
  owner TEXT NOT NULL,
  path TEXT NOT NULL,
  title TEXT NOT NULL,
  content_id TEXT NOT NULL,
  scheduled_at INTEGER
) STRICT;
CREATE INDEX documents_by_change ON documents (trashed, version);
CREATE INDEX documents_by_collection ON documents (collection, trashed, version);
CREATE INDEX documents_by_status ON documents (status, version);
CREATE INDEX documents_by_path ON documents (path);
CREATE INDEX documents_by_schedule ON documents (scheduled_at) WHERE scheduled_at IS NOT NULL;

-- What visitors may see. A row is replaced, never updated, so that the two triggers below see every change.
CREATE TABLE live_documents (
  n INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  path TEXT NOT NULL UNIQUE,
  collection TEXT NOT NULL,
  date INTEGER NOT NULL,
  content_id TEXT NOT NULL,
  title TEXT NOT NULL,
  excerpt TEXT NOT NULL,
  edition TEXT NOT NULL
) STRICT;

-- `list` is collection:<id> or term:<id>.
CREATE TABLE listings (
  list TEXT NOT NULL,
  date INTEGER NOT NULL,
  document_id TEXT NOT NULL,
  PRIMARY KEY (list, date, document_id)
) STRICT, WITHOUT ROWID;

-- The last commit that changed something which pages are made from. See docs/site-architecture.md for the keys.
CREATE TABLE stamps (
  key TEXT PRIMARY KEY,
  commit_no INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX stamps_by_commit ON stamps (commit_no);

-- Documents whose entry in the search index is missing, out of date or to be removed.
CREATE TABLE search_queue (
  n INTEGER PRIMARY KEY,
  commit_no INTEGER NOT NULL
) STRICT;

-- Inserting a live row here, as it arrives or leaves, marks all that shows it as changed.
CREATE VIEW live_changes (n, id, collection, edition) AS SELECT NULL, NULL, NULL, NULL WHERE 0;

CREATE TRIGGER live_changed INSTEAD OF INSERT ON live_changes
BEGIN
  INSERT INTO stamps
  SELECT key, (SELECT max(no) FROM commits) FROM (
    SELECT 'document:' || NEW.id AS key
    UNION ALL SELECT 'sitemap:' || (NEW.n / 2000)
    UNION ALL SELECT 'list:collection:' || NEW.collection
    UNION ALL SELECT 'list:term:' || value FROM json_each(NEW.edition, '$.terms')
  ) WHERE true
  ON CONFLICT DO UPDATE SET commit_no = excluded.commit_no WHERE commit_no <> excluded.commit_no;
  INSERT INTO search_queue VALUES (NEW.n, (SELECT max(no) FROM commits))
  ON CONFLICT DO UPDATE SET commit_no = excluded.commit_no;
END;

CREATE TRIGGER live_documents_inserted AFTER INSERT ON live_documents
BEGIN
  INSERT INTO listings
  SELECT 'collection:' || NEW.collection, NEW.date, NEW.id
  UNION SELECT 'term:' || value, NEW.date, NEW.id FROM json_each(NEW.edition, '$.terms');
  INSERT INTO live_changes VALUES (NEW.n, NEW.id, NEW.collection, NEW.edition);
END;

CREATE TRIGGER live_documents_deleted AFTER DELETE ON live_documents
BEGIN
  DELETE FROM listings WHERE date = OLD.date AND document_id = OLD.id AND list IN (
    SELECT 'collection:' || OLD.collection
    UNION SELECT 'term:' || value FROM json_each(OLD.edition, '$.terms')
  );
  INSERT INTO live_changes VALUES (OLD.n, OLD.id, OLD.collection, OLD.edition);
END;

-- A restore brings other commit numbers, so it changes `epoch`, which is part of the stamp of every stored page.
-- While `closed` holds a reason, visitors are turned away and only the run in `closed_by` may commit.
CREATE TABLE site_state (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  epoch TEXT NOT NULL,
  closed TEXT,
  closed_by TEXT
) STRICT;
INSERT INTO site_state (id, epoch) VALUES (1, lower(hex(randomblob(8))));

INSERT INTO commits (no, at, actor, action) VALUES (1, 0, 'system', 'install');
INSERT INTO entity_versions VALUES
  ('collection', 'posts', 1, json('{
    "label": "Posts", "urlPattern": "/posts/{slug}", "listingPath": null, "fields": [
      {"id": "title", "name": "title", "label": "Title", "type": "text", "required": true},
      {"id": "body", "name": "body", "label": "Body", "type": "markdown", "required": false},
      {"id": "summary", "name": "summary", "label": "Summary", "type": "longText", "required": false},
      {"id": "image", "name": "image", "label": "Cover image", "type": "media", "required": false}
    ]}')),
  ('collection', 'pages', 1, json('{
    "label": "Pages", "urlPattern": "/{slug}", "listingPath": null, "fields": [
      {"id": "title", "name": "title", "label": "Title", "type": "text", "required": true},
      {"id": "body", "name": "body", "label": "Body", "type": "markdown", "required": false},
      {"id": "summary", "name": "summary", "label": "Summary", "type": "longText", "required": false},
      {"id": "image", "name": "image", "label": "Cover image", "type": "media", "required": false}
    ]}'));
INSERT INTO entities SELECT type, id, commit_no, state FROM entity_versions;
