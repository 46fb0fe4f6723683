-- What prune and sweep have removed. The entity's state at commits from `from_commit` up to but not including
-- `to_commit` is no longer known. Spans that touch are merged.
CREATE TABLE pruned_spans (
  type TEXT NOT NULL,
  id TEXT NOT NULL,
  from_commit INTEGER NOT NULL,
  to_commit INTEGER NOT NULL,
  PRIMARY KEY (type, id, from_commit)
) STRICT, WITHOUT ROWID;
