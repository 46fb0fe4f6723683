-- The indexes that queries run on.

ALTER TABLE live_documents ADD COLUMN slug TEXT GENERATED ALWAYS AS (edition ->> 'slug') VIRTUAL;
ALTER TABLE live_documents ADD COLUMN parent TEXT GENERATED ALWAYS AS (edition ->> 'parent') VIRTUAL;
CREATE INDEX live_documents_by_slug ON live_documents (slug);
CREATE INDEX live_documents_by_parent ON live_documents (parent, date, id) WHERE parent IS NOT NULL;

-- The excerpt in the content may come from a field that is now private. Until the search indexer has made a new one,
-- this row has none, and readers work it out. These two are the only columns that are updated in place.
ALTER TABLE live_documents ADD COLUMN stale_excerpt INTEGER NOT NULL DEFAULT 0;

-- For a content whose values are in R2, as much of them as SQL needs. See ShortFields.ts.
CREATE TABLE short_fields (
  content_id TEXT PRIMARY KEY,
  fields TEXT NOT NULL
) STRICT;

CREATE TRIGGER spilled_contents_deleted AFTER DELETE ON contents WHEN OLD.fields IS NULL
BEGIN
  DELETE FROM short_fields WHERE content_id = OLD.id;
END;

-- The values of live documents that can be compared. `field` is <collection>/<field id>. See FieldIndex.ts.
CREATE TABLE field_values (
  document_id TEXT NOT NULL,
  field TEXT NOT NULL,
  value ANY NOT NULL,
  sort_key ANY NOT NULL,
  date INTEGER NOT NULL,
  PRIMARY KEY (document_id, field, value)
) STRICT, WITHOUT ROWID;
CREATE INDEX field_values_in_order ON field_values (field, sort_key, date, document_id);

INSERT OR IGNORE INTO field_values
SELECT document_id, field, value, iif(typeof(value) = 'text', lower(value), value), date FROM (
  SELECT l.id AS document_id, iif(c.fields IS NULL, '', l.collection || '/' || (f.value ->> 'id')) AS field,
    coalesce(iif(v.type = 'text', nullif(substr(v.atom, 1, 257), ''), v.atom), x'') AS value, l.date
  FROM live_documents l CROSS JOIN contents c ON c.id = l.content_id
  CROSS JOIN entities k ON k.type = 'collection' AND k.id = l.collection CROSS JOIN json_each(k.state, '$.fields') f
  LEFT JOIN json_each(c.fields, '$.' || (f.value -> 'id')) v
  WHERE f.value ->> 'type' IN ('text', 'number', 'boolean', 'dateTime', 'select', 'textList', 'url', 'reference'));

INSERT OR IGNORE INTO search_queue SELECT n, (SELECT max(no) FROM commits)
FROM field_values CROSS JOIN live_documents ON id = document_id WHERE field = '';

-- Each list is cut into blocks of under 1,000 documents, so that counting and skipping add up sizes and scan no list.
-- A block reaches from its date and id up to the next block. In a collection, none spans two months in UTC.
CREATE TABLE listing_blocks (
  list TEXT NOT NULL,
  date INTEGER NOT NULL,
  document_id TEXT NOT NULL,
  size INTEGER NOT NULL,
  PRIMARY KEY (list, date, document_id)
) STRICT, WITHOUT ROWID;

INSERT INTO listing_blocks
SELECT list, iif(position = 0, earliest, date), iif(position = 0, '', document_id), min(500, total - position) FROM (
  SELECT *, row_number() OVER (PARTITION BY list, earliest ORDER BY date, document_id) - 1 AS position,
    count(*) OVER (PARTITION BY list, earliest) AS total
  FROM (SELECT *, iif(list GLOB 'collection:*', unixepoch(date / 1000.0, 'unixepoch', 'start of month') * 1000, -9000000000000000) AS earliest
        FROM listings)
) WHERE position % 500 = 0;

CREATE TRIGGER listings_inserted AFTER INSERT ON listings
BEGIN
  INSERT INTO listing_blocks
  SELECT NEW.list, coalesce(b.date, earliest), coalesce(b.document_id, ''), 1
  FROM (SELECT iif(NEW.list GLOB 'collection:*', unixepoch(NEW.date / 1000.0, 'unixepoch', 'start of month') * 1000, -9000000000000000) AS earliest)
  LEFT JOIN (
    SELECT date, document_id FROM listing_blocks WHERE list = NEW.list AND (date, document_id) <= (NEW.date, NEW.document_id)
    ORDER BY date DESC, document_id DESC LIMIT 1
  ) b ON b.date >= earliest WHERE true
  ON CONFLICT DO UPDATE SET size = size + 1;
END;

CREATE TRIGGER listings_deleted AFTER DELETE ON listings
BEGIN
  UPDATE listing_blocks SET size = size - 1 WHERE list = OLD.list AND (date, document_id) = (
    SELECT date, document_id FROM listing_blocks WHERE list = OLD.list AND (date, document_id) <= (OLD.date, OLD.document_id)
    ORDER BY date DESC, document_id DESC LIMIT 1);
END;

CREATE TRIGGER listing_block_emptied AFTER UPDATE OF size ON listing_blocks WHEN NEW.size = 0
BEGIN
  DELETE FROM listing_blocks WHERE list = NEW.list AND date = NEW.date AND document_id = NEW.document_id;
END;

CREATE TRIGGER listing_block_filled AFTER UPDATE OF size ON listing_blocks WHEN NEW.size = 1000
BEGIN
  INSERT INTO listing_blocks SELECT list, date, document_id, 500 FROM listings
  WHERE list = NEW.list AND (date, document_id) >= (NEW.date, NEW.document_id) ORDER BY date, document_id LIMIT 1 OFFSET 500;
  UPDATE listing_blocks SET size = 500 WHERE list = NEW.list AND date = NEW.date AND document_id = NEW.document_id;
END;

-- A page with links to its neighbours goes stale when a document arrives between them. The stamp is named after the
-- older neighbour, and is not needed if that has changed in the same commit.
CREATE TRIGGER live_documents_arrived AFTER INSERT ON live_documents
BEGIN
  INSERT INTO stamps SELECT 'after:' || older, (SELECT max(no) FROM commits) FROM (
    SELECT coalesce((
      SELECT document_id FROM listings WHERE list = 'collection:' || NEW.collection AND (date, document_id) < (NEW.date, NEW.id)
      ORDER BY date DESC, document_id DESC LIMIT 1), NEW.collection) AS older LIMIT 1)
  WHERE NOT EXISTS (SELECT 1 FROM stamps WHERE key = 'document:' || older AND commit_no = (SELECT max(no) FROM commits))
  ON CONFLICT DO UPDATE SET commit_no = excluded.commit_no;
END;

CREATE TRIGGER live_documents_left AFTER DELETE ON live_documents
BEGIN
  DELETE FROM field_values WHERE document_id = OLD.id;
END;

CREATE INDEX terms_by_parent ON entities (state ->> '$.parent') WHERE type GLOB 'term' AND state ->> '$.parent' IS NOT NULL;
CREATE INDEX terms_with_media ON entities (id) WHERE type GLOB 'term' AND instr(state, 'media_');

-- The keys of the stamps that the queries of a page read, as a JSON list.
ALTER TABLE stored_pages ADD COLUMN reads TEXT;

-- The projection has this query now, since previews need it over other tables.
DROP VIEW menu_link_targets;
