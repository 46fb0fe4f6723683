-- One row for each request for a Workflow, committed with the change that needs it.
CREATE TABLE runs (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  workflow TEXT NOT NULL,
  params TEXT NOT NULL,
  actor TEXT NOT NULL,
  subject TEXT,
  is_loop INTEGER NOT NULL DEFAULT 0,
  resumes_on_retry INTEGER NOT NULL DEFAULT 0,
  status TEXT NOT NULL DEFAULT 'queued' CHECK (status IN ('queued', 'running', 'waiting', 'complete', 'failed')),
  -- Only the instance with this number may write.
  attempt INTEGER NOT NULL DEFAULT 1,
  -- Instances in a row that died.
  revivals INTEGER NOT NULL DEFAULT 0,
  result TEXT,
  skipped TEXT,
  -- On an unfinished run: it has failed, and its clean-up is running.
  error TEXT,
  -- Not null while a failure has yet to reach the webhook.
  alert_attempts INTEGER,
  created_at INTEGER NOT NULL,
  -- When it last changed status.
  changed_at INTEGER NOT NULL,
  wake_at INTEGER,
  -- When the keeper next looks at it: to start it, check on it, report it or forget it, as its status says.
  due_at INTEGER NOT NULL
);

CREATE INDEX runs_by_status ON runs (status, due_at);
CREATE INDEX runs_by_workflow ON runs (workflow);
CREATE INDEX runs_by_actor ON runs (actor);
CREATE INDEX runs_by_subject ON runs (subject) WHERE subject IS NOT NULL;

CREATE TABLE run_steps (
  run_number INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  name TEXT NOT NULL,
  occurrence INTEGER NOT NULL,
  position INTEGER NOT NULL,
  status TEXT NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'complete', 'failed')),
  -- Rises with every attempt. A guarded write carries the value that its attempt saw.
  fence INTEGER NOT NULL DEFAULT 1,
  cleans_up INTEGER NOT NULL DEFAULT 0,
  failures INTEGER NOT NULL DEFAULT 0,
  error TEXT,
  progress TEXT,
  started_at INTEGER NOT NULL,
  -- The start of its latest attempt, or its end.
  changed_at INTEGER NOT NULL,
  cursor TEXT,
  outcome TEXT,
  PRIMARY KEY (run_number, name, occurrence)
) WITHOUT ROWID;

-- Has a row only while the lock is held.
CREATE TABLE locks (
  name TEXT PRIMARY KEY,
  run_id TEXT NOT NULL
) WITHOUT ROWID;

-- However a run ends, its lock goes in the same statement.
CREATE TRIGGER runs_free_locks AFTER UPDATE OF status ON runs WHEN NEW.status IN ('complete', 'failed')
BEGIN
  DELETE FROM locks WHERE run_id = NEW.id;
END;
