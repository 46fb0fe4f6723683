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
}

export const migrate = Migrator.make({})({ loader: Migrator.fromRecord(migrations), table: "migrations" })
