/** The ledger object's tables. A released migration never changes; a change to the stored JSON is a migration too. */
import * as Effect from "effect/Effect"
import * as Migrator from "effect/sql/Migrator"
import { SqlClient } from "effect/sql/SqlClient"

const statements = (...texts: ReadonlyArray<string>) =>
  SqlClient.use((sql) => Effect.forEach(texts, (text) => sql.unsafe(text), { discard: true }))

const migrations = {
  "1_ledger": statements(
    "CREATE TABLE summary (id INTEGER PRIMARY KEY CHECK (id = 1), summary TEXT NOT NULL)",
    "CREATE TABLE jobs (job TEXT PRIMARY KEY, state TEXT NOT NULL) WITHOUT ROWID",
    "CREATE TABLE runs (job TEXT, slot INTEGER, run TEXT NOT NULL, PRIMARY KEY (job, slot)) WITHOUT ROWID",
    "CREATE TABLE alerts (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, queued TEXT NOT NULL)",
    `CREATE TABLE audit (
       id INTEGER PRIMARY KEY, at INTEGER NOT NULL, job TEXT NOT NULL,
       action TEXT NOT NULL, operator TEXT NOT NULL, detail TEXT NOT NULL)`,
    "CREATE INDEX audit_by_job ON audit (job, id)",
  ),
  // The new columns of existing rows are filled in when the shard next compares itself with the jobs file.
  "2_index_and_runtime_jobs": statements(
    ...["definition", "app", "path", "owner", "queue"].map((name) => `ALTER TABLE jobs ADD COLUMN ${name} TEXT`),
    ...["rank", "due_at", "review_at"].map((name) => `ALTER TABLE jobs ADD COLUMN ${name} INTEGER`),
    "CREATE INDEX jobs_by_queue ON jobs (queue, due_at) WHERE queue IS NOT NULL",
    "CREATE INDEX jobs_by_rank ON jobs (rank) WHERE rank IS NOT NULL",
    "CREATE TABLE payloads (job TEXT PRIMARY KEY, payload TEXT NOT NULL)",
    "CREATE TABLE outage_jobs (app TEXT, job TEXT, PRIMARY KEY (app, job)) WITHOUT ROWID",
    `UPDATE summary SET summary = json_set(json_remove(summary, '$.lastTickAt'), '$.timekeeping', json_object(
       'lastTickAt', summary ->> 'lastTickAt', 'wokenThrough', summary ->> 'lastTickAt',
       'leaseUntil', 0, 'pauses', json_array()))`,
    "UPDATE jobs SET queue = 'running', due_at = 0 WHERE state -> 'claim' IS NOT NULL",
  ),
  "3_faults": statements(
    `INSERT OR IGNORE INTO runs
     SELECT job, value ->> 'through', json_object(
       'slot', value ->> 'through', 'outcome', 'missed', 'cause', value ->> 'cause', 'trigger', 'schedule',
       'scheduler', NULL, 'attempts', 0, 'mayHaveRun', json('false'), 'startedAt', NULL, 'endedAt', NULL)
     FROM jobs, json_each(state, '$.gaps') WHERE value ->> 'outcome' = 'missed'`,
    "CREATE INDEX runs_at_fault ON runs (slot) WHERE run ->> 'outcome' IN ('missed', 'failed', 'unknown')",
    "UPDATE jobs SET rank = rank + 1 WHERE rank = 2 OR (rank = 1 AND state ->> '$.incident.kind' = 'missed')",
  ),
  "4_members": statements(
    "CREATE TABLE members (name TEXT PRIMARY KEY COLLATE NOCASE, hash TEXT UNIQUE, member TEXT NOT NULL)",
    "ALTER TABLE audit ADD COLUMN app TEXT",
  ),
  "5_receivers": statements("CREATE INDEX alerts_by_receiver ON alerts (queued ->> 'receiver')"),
}

export const migrate = Migrator.make({})({ loader: Migrator.fromRecord(migrations), table: "migrations" })
