-- `pins` lists [release, version, edition] for each release that holds the document. `review` is its review status.
-- `changed` says that it is outside the trash and its draft is not what is live.
ALTER TABLE documents ADD COLUMN pins TEXT NOT NULL DEFAULT '[]';
ALTER TABLE documents ADD COLUMN review TEXT;
ALTER TABLE documents ADD COLUMN changed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE documents ADD COLUMN takedown_at INTEGER;
CREATE INDEX documents_by_review ON documents (review, version) WHERE review IS NOT NULL;
CREATE INDEX documents_with_changes ON documents (version) WHERE changed;
CREATE INDEX documents_by_takedown ON documents (takedown_at) WHERE takedown_at IS NOT NULL;

UPDATE documents SET changed = 1 FROM entities e
WHERE e.type = 'document' AND e.id = documents.id AND NOT documents.trashed
  AND json_extract(e.state, '$.draft.content', '$.draft.slug', '$.draft.path', '$.draft.date', '$.draft.parent', '$.draft.terms')
    <> json_extract(e.state, '$.live.content', '$.live.slug', '$.live.path', '$.live.date', '$.live.parent', '$.live.terms');

-- `revision` is the last commit that changed the release or one of its documents. `run_id` made it live.
CREATE TABLE releases (
  id TEXT PRIMARY KEY,
  revision INTEGER NOT NULL,
  scheduled_at INTEGER,
  published_at INTEGER,
  run_id TEXT
) STRICT, WITHOUT ROWID;
CREATE INDEX releases_by_schedule ON releases (scheduled_at) WHERE scheduled_at IS NOT NULL;
CREATE INDEX releases_by_publication ON releases (published_at, id);

-- The rows that a release would put in `live_documents`. One without an edition takes its document out.
CREATE TABLE release_documents (
  release TEXT NOT NULL,
  id TEXT NOT NULL,
  n INTEGER NOT NULL,
  version INTEGER NOT NULL,
  path TEXT,
  collection TEXT NOT NULL,
  date INTEGER,
  content_id TEXT,
  title TEXT,
  excerpt TEXT,
  edition TEXT,
  PRIMARY KEY (release, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX release_documents_by_path ON release_documents (release, path);
CREATE INDEX release_documents_by_document ON release_documents (id);

CREATE VIEW pin_changes (n, id, collection, pins) AS SELECT NULL, NULL, NULL, NULL WHERE 0;

CREATE TRIGGER pins_changed INSTEAD OF INSERT ON pin_changes
BEGIN
  DELETE FROM release_documents WHERE id = NEW.id AND NOT EXISTS (
    SELECT 1 FROM json_each(NEW.pins) p
    WHERE p.value ->> 0 = release AND p.value ->> 1 = version AND p.value ->> 2 IS edition);
  INSERT INTO release_documents
  SELECT p.value ->> 0, NEW.id, NEW.n, p.value ->> 1, p.value ->> '$[2].path', NEW.collection, p.value ->> '$[2].date',
    p.value ->> '$[2].content', c.title, c.excerpt, p.value ->> 2
  FROM json_each(NEW.pins) p LEFT JOIN contents c ON c.id = p.value ->> '$[2].content'
  WHERE NOT EXISTS (SELECT 1 FROM release_documents r WHERE r.release = p.value ->> 0 AND r.id = NEW.id);
END;

CREATE TRIGGER pinned_documents_inserted AFTER INSERT ON documents WHEN NEW.pins <> '[]'
BEGIN
  INSERT INTO pin_changes VALUES (NEW.n, NEW.id, NEW.collection, NEW.pins);
END;

CREATE TRIGGER pinned_documents_updated AFTER UPDATE OF pins ON documents WHEN NEW.pins <> OLD.pins
BEGIN
  INSERT INTO pin_changes VALUES (NEW.n, NEW.id, NEW.collection, NEW.pins);
END;

CREATE TRIGGER pinned_documents_deleted AFTER DELETE ON documents WHEN OLD.pins <> '[]'
BEGIN
  DELETE FROM release_documents WHERE id = OLD.id;
END;

CREATE TRIGGER release_documents_inserted AFTER INSERT ON release_documents
BEGIN
  UPDATE releases SET revision = (SELECT max(no) FROM commits) WHERE id = NEW.release;
END;

CREATE TRIGGER release_documents_deleted AFTER DELETE ON release_documents
BEGIN
  UPDATE releases SET revision = (SELECT max(no) FROM commits) WHERE id = OLD.release;
END;

-- Inserting a new time here cancels the runs of that Workflow and subject that sleep until another. They are kept 30 days.
CREATE VIEW sleep_changes (workflow, subject, at) AS SELECT NULL, NULL, NULL WHERE 0;

CREATE TRIGGER sleep_changed INSTEAD OF INSERT ON sleep_changes
BEGIN
  UPDATE runs SET status = 'complete', skipped = 'The schedule was changed or cancelled.', wake_at = NULL,
    changed_at = max(changed_at, coalesce((SELECT max(at) FROM commits), 0)),
    due_at = max(changed_at, coalesce((SELECT max(at) FROM commits), 0)) + 2592000000
  WHERE subject = NEW.subject AND +workflow = NEW.workflow AND +status IN ('queued', 'waiting')
    AND params ->> 'at' IS NOT NULL AND params ->> 'at' IS NOT NEW.at;
END;

DROP TRIGGER schedule_changed;
CREATE TRIGGER schedule_changed INSTEAD OF INSERT ON schedule_changes
BEGIN
  INSERT INTO sleep_changes VALUES ('ScheduledPublish', NEW.document_id, NEW.at);
END;

CREATE TRIGGER takedowns_updated AFTER UPDATE OF takedown_at ON documents
WHEN OLD.takedown_at IS NOT NULL AND OLD.takedown_at IS NOT NEW.takedown_at
BEGIN
  INSERT INTO sleep_changes VALUES ('UnpublishDocument', NEW.id, NEW.takedown_at);
END;

CREATE TRIGGER takedowns_deleted AFTER DELETE ON documents WHEN OLD.takedown_at IS NOT NULL
BEGIN
  INSERT INTO sleep_changes VALUES ('UnpublishDocument', OLD.id, NULL);
END;

CREATE TRIGGER scheduled_releases_updated AFTER UPDATE OF scheduled_at ON releases
WHEN OLD.scheduled_at IS NOT NULL AND OLD.scheduled_at IS NOT NEW.scheduled_at
BEGIN
  INSERT INTO sleep_changes VALUES ('ScheduledPublish', NEW.id, NEW.scheduled_at);
END;

-- A preview link of a release ends for good when the release goes live or is deleted.
CREATE TRIGGER releases_published AFTER UPDATE OF published_at ON releases WHEN NEW.published_at IS NOT NULL
BEGIN
  DELETE FROM preview_links WHERE subject = NEW.id;
END;

CREATE TRIGGER releases_deleted AFTER DELETE ON releases
BEGIN
  INSERT INTO sleep_changes VALUES ('ScheduledPublish', OLD.id, NULL);
  DELETE FROM preview_links WHERE subject = OLD.id;
END;

-- The menus, redirects, terms and settings as a release would leave them, with the redirects that its moves add.
-- One without a state would be deleted.
CREATE VIEW release_entities (release, type, id, version, state) AS
SELECT state ->> 'release', state ->> 'type', state ->> 'id', version, state ->> 'state' FROM entities
WHERE type GLOB 'pending'
UNION ALL SELECT p.release, 'redirect', d.state ->> 'publishedPath', d.version, json_object('document', p.id)
FROM release_documents p CROSS JOIN entities d ON d.type = 'document' AND d.id = p.id
WHERE d.state ->> 'publishedPath' <> p.path
  AND NOT EXISTS (SELECT 1 FROM entities WHERE type = 'redirect' AND id = d.state ->> 'publishedPath')
  AND NOT EXISTS (SELECT 1 FROM entities WHERE type = 'pending' AND id = p.release || '/redirect/' || (d.state ->> 'publishedPath'));
CREATE INDEX pending_by_release ON entities (state ->> 'release', state ->> 'type', state ->> 'id') WHERE type GLOB 'pending';
CREATE INDEX pending_by_target ON entities (state ->> 'type', state ->> 'id') WHERE type GLOB 'pending';
