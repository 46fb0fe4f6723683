-- What a rewind is going to write. Nothing reads these rows but their own run, which removes them.
CREATE TABLE staged_versions (
  run_id TEXT NOT NULL,
  type TEXT NOT NULL,
  id TEXT NOT NULL,
  -- The version that comes back, and its state. NULL is a tombstone.
  source INTEGER,
  state TEXT,
  -- Why the entity is left as it is, and the path, entity or commit that is in the way. A `bystander` was never to
  -- be rewound: it is here because others changed it, and what is rewound must fit with it.
  conflict TEXT,
  detail TEXT,
  PRIMARY KEY (run_id, type, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX staged_conflicts ON staged_versions (run_id) WHERE conflict IS NOT NULL;

CREATE INDEX pruned_spans_by_end ON pruned_spans (to_commit);

-- A run that keeps losing its last commit to editors takes a short turn. Their commits then fail as outdated, which
-- they answer by trying again. A turn counts only while its run holds the lock.
CREATE TABLE commit_turns (
  run_id TEXT PRIMARY KEY,
  until INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TRIGGER commits_wait_their_turn BEFORE INSERT ON commits
BEGIN
  INSERT INTO failed_guards
  SELECT 'latest', 'site' FROM commit_turns CROSS JOIN locks USING (run_id)
  WHERE until > NEW.at AND run_id IS NOT NEW.run_id;
END;
