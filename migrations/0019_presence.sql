-- Who has a document open in the editor. It holds only the last minutes, so it needs no index and is not backed up.
CREATE TABLE presence (
  document_id TEXT NOT NULL,
  actor TEXT NOT NULL,
  seen_at INTEGER NOT NULL,
  PRIMARY KEY (document_id, actor)
) STRICT, WITHOUT ROWID;
