-- Where a document was last live, while its draft has another path.
ALTER TABLE documents ADD COLUMN former_path TEXT;
CREATE INDEX documents_by_former_path ON documents (former_path) WHERE former_path IS NOT NULL;
UPDATE documents SET former_path = e.state ->> 'publishedPath' FROM entities e
WHERE e.type = 'document' AND e.id = documents.id AND e.state ->> 'publishedPath' <> documents.path;

-- By the path of the target, without its query, fragment or final slash.
CREATE INDEX redirects_by_target ON entities (
  rtrim(substr(state ->> 'url', 1, instr(replace(state ->> 'url', '#', '?') || '?', '?') - 1), '/')
) WHERE type GLOB 'redirect';

-- Files that a document has ever used. Rows outlast the contents, or prune would make a withdrawn picture public again.
CREATE TABLE used_media (
  id TEXT PRIMARY KEY,
  commit_no INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TRIGGER contents_use_media AFTER INSERT ON contents
BEGIN
  INSERT OR IGNORE INTO used_media SELECT value, NEW.commit_no FROM json_each(NEW.uses) WHERE value GLOB 'media_*';
END;

INSERT INTO used_media SELECT target, min(commit_no) FROM content_uses CROSS JOIN contents ON id = content_id
WHERE target GLOB 'media_*' GROUP BY target;

-- The links of all menus, each with the stored form of its path. Pages leave out those that are withdrawn.
CREATE TABLE menu_links (
  url TEXT PRIMARY KEY,
  path TEXT NOT NULL,
  withdrawn INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

-- Inserting a link here works out its path: it drops the host, query, fragment and final slash, and decodes the rest.
CREATE VIEW new_menu_links (url) AS SELECT NULL WHERE 0;

CREATE TRIGGER menu_link_added INSTEAD OF INSERT ON new_menu_links WHEN NEW.url GLOB '/*' OR NEW.url LIKE 'http%'
BEGIN
  INSERT OR IGNORE INTO menu_links (url, path)
  SELECT NEW.url, group_concat(iif(key = 0, value, CAST(unhex(substr(value, 1, 2)) AS TEXT) || substr(value, 3)), '')
  FROM (SELECT iif(NEW.url GLOB '/*', NEW.url, substr(NEW.url, instr(substr(NEW.url, 9) || '/', '/') + 8)) AS link),
    json_each('[' || replace(
      json_quote(rtrim(substr(link, 1, instr(replace(link, '#', '?') || '?', '?') - 1), '/')), '%', '","') || ']');
END;

-- Whether each link leads to something of the site that visitors cannot see now. The order is that of a visit.
CREATE VIEW menu_link_targets (url, withdrawn) AS SELECT url, coalesce(
  (SELECT 0 FROM live_documents WHERE path = m.path),
  (SELECT 0 FROM entities WHERE type = 'collection' AND state ->> 'listingPath' = m.path),
  (SELECT 0 FROM listings WHERE list = 'term:' || m.term),
  (SELECT state ->> 'url' IS NULL AND NOT EXISTS (SELECT 1 FROM live_documents WHERE id = state ->> 'document')
   FROM entities WHERE type = 'redirect' AND id IN (m.url, m.path)),
  (SELECT 1 FROM documents WHERE path = m.path),
  (SELECT 1 FROM documents WHERE former_path = m.path),
  (SELECT 1 FROM entities WHERE type = 'term' AND id = m.term),
  0) FROM (SELECT *, replace(substr(path, 2), '/feed.xml', '') AS term FROM menu_links) m;

CREATE TRIGGER menu_link_changed AFTER UPDATE OF withdrawn ON menu_links
BEGIN
  INSERT INTO stamps VALUES ('shell', (SELECT max(no) FROM commits)) ON CONFLICT DO UPDATE SET commit_no = excluded.commit_no;
END;

INSERT INTO new_menu_links SELECT value ->> 'url' FROM entities, json_each(state, '$.items') WHERE entities.type = 'menu';
UPDATE menu_links SET withdrawn = 1 WHERE url IN (SELECT url FROM menu_link_targets WHERE withdrawn);
