-- A revoked token keeps its row, so that what was made with it can be told from what came with a backup.
ALTER TABLE api_tokens ADD COLUMN revoked_at INTEGER;

-- A restore keeps a person whose email is taken only so that history can name them. Nobody removed them, which 0 says.
UPDATE users SET removed_at = 0
WHERE EXISTS (SELECT 1 FROM users same WHERE same.created_at = users.removed_at AND same.id <> users.id);

-- `subject` is the id of a document, or names a theme. `version` is the one of the document that the link shows.
CREATE TABLE new_preview_links (
  token TEXT PRIMARY KEY,
  id TEXT NOT NULL,
  subject TEXT NOT NULL,
  version INTEGER,
  made_by TEXT,
  api_token TEXT,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Older links name no maker, and lasted 30 days at most. One is kept, showing the draft as it is now, unless somebody
-- was removed or its document was in the trash within that time.
INSERT INTO new_preview_links (token, id, subject, version, expires_at)
SELECT token, 'link_' || lower(hex(randomblob(13))), document_id, d.version, expires_at
FROM preview_links CROSS JOIN documents d ON d.id = document_id
WHERE NOT d.trashed AND NOT EXISTS (SELECT 1 FROM users WHERE removed_at > expires_at - 2592000000)
  AND NOT EXISTS (
    SELECT 1 FROM entity_versions v CROSS JOIN commits ON no = commit_no
    WHERE type = 'document' AND v.id = d.id AND state ->> 'trashed' AND at > expires_at - 2592000000);

DROP TABLE preview_links;
ALTER TABLE new_preview_links RENAME TO preview_links;
CREATE INDEX preview_links_by_subject ON preview_links (subject, version);

-- Links end for good with a withdrawal, whether a request, a rewind, an import or a restore makes it.
CREATE TRIGGER previewed_documents_withdrawn AFTER UPDATE OF status ON documents
WHEN NEW.status <> OLD.status AND (NEW.trashed OR OLD.status = 'published')
BEGIN
  DELETE FROM preview_links WHERE subject = NEW.id;
END;

CREATE TRIGGER previewed_documents_deleted AFTER DELETE ON documents
BEGIN
  DELETE FROM preview_links WHERE subject = OLD.id;
END;
