-- What publishing keeps beside the content. None of it belongs in a backup: it is derived or operational.

-- The id of a row is the `n` of its document. Marks count as letters, or words in Indic scripts would fall apart.
CREATE VIRTUAL TABLE search_index USING fts5 (
  title,
  content_id UNINDEXED,
  body,
  tokenize = "unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);

-- The words of a field that is gone must not be found.
CREATE TRIGGER collections_lost_field AFTER UPDATE OF state ON entities
WHEN NEW.type = 'collection' AND EXISTS (
  SELECT value ->> 'id' FROM json_each(OLD.state, '$.fields')
  EXCEPT SELECT value ->> 'id' FROM json_each(NEW.state, '$.fields')
)
BEGIN
  INSERT INTO search_queue
  SELECT n, (SELECT max(no) FROM commits) FROM live_documents WHERE collection = NEW.id
  ON CONFLICT DO UPDATE SET commit_no = excluded.commit_no;
END;

-- Inserting a new schedule here cancels the runs of its document that sleep until another time. They are kept 30 days.
CREATE VIEW schedule_changes (document_id, at) AS SELECT NULL, NULL WHERE 0;

CREATE TRIGGER schedule_changed INSTEAD OF INSERT ON schedule_changes
BEGIN
  UPDATE runs SET status = 'complete', skipped = 'The schedule was changed or cancelled.', wake_at = NULL,
    changed_at = max(changed_at, coalesce((SELECT max(at) FROM commits), 0)),
    due_at = max(changed_at, coalesce((SELECT max(at) FROM commits), 0)) + 2592000000
  WHERE subject = NEW.document_id AND +workflow = 'ScheduledPublish' AND +status IN ('queued', 'waiting')
    AND params ->> 'at' IS NOT NEW.at;
END;

CREATE TRIGGER scheduled_documents_updated AFTER UPDATE OF scheduled_at ON documents
WHEN OLD.scheduled_at IS NOT NULL AND OLD.scheduled_at IS NOT NEW.scheduled_at
BEGIN
  INSERT INTO schedule_changes VALUES (NEW.id, NEW.scheduled_at);
END;

CREATE TRIGGER scheduled_documents_deleted AFTER DELETE ON documents WHEN OLD.scheduled_at IS NOT NULL
BEGIN
  INSERT INTO schedule_changes VALUES (OLD.id, NULL);
END;

-- How far each task of the keeper has followed the stamps, as JSON.
CREATE TABLE stamp_cursors (
  duty TEXT PRIMARY KEY,
  position TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE preview_links (
  token TEXT PRIMARY KEY,
  document_id TEXT NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE subscriptions (
  event TEXT NOT NULL,
  plugin TEXT NOT NULL,
  PRIMARY KEY (event, plugin)
) STRICT, WITHOUT ROWID;

-- Events that a plugin has yet to receive. An event has the id of the run which raised it.
CREATE TABLE notifications (
  event_id TEXT NOT NULL,
  plugin TEXT NOT NULL,
  event TEXT NOT NULL,
  payload TEXT NOT NULL,
  PRIMARY KEY (event_id, plugin)
) STRICT, WITHOUT ROWID;
