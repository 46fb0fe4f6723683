-- What prune and sweep have removed. The state of the entity at commits from `from_commit` up to but not including
-- `to_commit` is no longer known. Spans that touch are merged.
CREATE TABLE pruned_spans (
  type TEXT NOT NULL,
  id TEXT NOT NULL,
  from_commit INTEGER NOT NULL,
  to_commit INTEGER NOT NULL,
  PRIMARY KEY (type, id, from_commit)
) STRICT, WITHOUT ROWID;

-- One row for each archive at backups/<id>/backup.tar.gz. It counts only once `verified_at` is set.
CREATE TABLE backups (
  id TEXT PRIMARY KEY,
  created_at INTEGER NOT NULL UNIQUE,
  run_id TEXT NOT NULL,
  -- Commit numbers can be compared only within one epoch.
  epoch TEXT NOT NULL,
  commit_no INTEGER NOT NULL,
  documents INTEGER NOT NULL,
  files INTEGER NOT NULL DEFAULT 0,
  file_bytes INTEGER NOT NULL DEFAULT 0,
  -- A JSON list of keys that the content names and the bucket lacked.
  missing_files TEXT NOT NULL DEFAULT '[]',
  size INTEGER NOT NULL DEFAULT 0,
  verified_at INTEGER,
  -- When it was last downloaded whole.
  copied_at INTEGER
) STRICT;

-- The entries of an archive in order, from the manifest at position 0. Each is compressed alone, into `packed_size` bytes.
CREATE TABLE backup_pieces (
  backup_id TEXT NOT NULL REFERENCES backups (id) ON DELETE CASCADE,
  position INTEGER NOT NULL,
  path TEXT NOT NULL,
  row_count INTEGER NOT NULL,
  size INTEGER NOT NULL,
  sha256 TEXT NOT NULL,
  packed_size INTEGER NOT NULL,
  PRIMARY KEY (backup_id, position)
) STRICT, WITHOUT ROWID;

-- Each blob that a backup has named: its hash, worked out once, and when the newest such backup was made.
CREATE TABLE backup_files (
  key TEXT PRIMARY KEY,
  uploaded_at INTEGER NOT NULL,
  sha256 TEXT NOT NULL,
  named_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- What a restore has found in its archive, and whether the manifest accounts for it.
CREATE TABLE archive_entries (
  run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  path TEXT NOT NULL,
  sha256 TEXT NOT NULL,
  listed INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (run_id, path)
) STRICT, WITHOUT ROWID;

-- Not null from the first row that a restore or a clear removes until the site is whole again. It holds, as JSON, the
-- settings that belong to this deployment and outlast its content.
ALTER TABLE site_state ADD COLUMN rebuilding TEXT;

-- When the newest backup that was downloaded had been made. It outlasts the row of that backup.
ALTER TABLE site_state ADD COLUMN last_copy_made_at INTEGER;

-- What a cleared site begins with.
CREATE TABLE starter_versions (type TEXT NOT NULL, id TEXT NOT NULL, state TEXT NOT NULL) STRICT;
INSERT INTO starter_versions SELECT type, id, state FROM entity_versions WHERE commit_no = 1;
