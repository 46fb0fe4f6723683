import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { SqlClient } from "effect/sql/SqlClient"
import type { Statement } from "effect/sql/Statement"
import type { AuditRecord } from "../../../services/cron/api/Views.ts"
import type { JobState } from "../../../services/cron/JobState.ts"
import { type Changes, LedgerStore, type QueuedAlert, type Summary } from "../../../services/cron/LedgerStore.ts"
import type { Outcome, Run } from "../../../services/cron/Run.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"
import { jsonChunks } from "../JsonRows.ts"
import { migrate } from "./migrations.ts"

const maxAuditRecords = 50_000

/** One at a time, since the text of all that an outage leaves to record would not fit in an object's memory. */
function* statementsFor(sql: SqlClient, changes: Changes): Generator<Statement<unknown>> {
  if (changes.summary) yield sql`REPLACE INTO summary VALUES (1, ${JSON.stringify(changes.summary)})`
  for (const rows of jsonChunks(changes.states)) {
    yield sql`REPLACE INTO jobs SELECT value ->> 0, value -> 1 FROM json_each(${rows})`
  }
  for (const rows of jsonChunks(changes.runs)) {
    yield sql`REPLACE INTO runs SELECT value ->> 0, value ->> '$[1].slot', value -> 1 FROM json_each(${rows})`
  }
  for (const rows of jsonChunks(changes.alerts)) {
    yield sql`
      INSERT INTO alerts (id, queued) SELECT value ->> 'id', value FROM json_each(${rows}) WHERE true
      ON CONFLICT (id) DO UPDATE SET queued = excluded.queued`
  }
  for (const ids of jsonChunks(changes.deliveredAlerts)) {
    yield sql`DELETE FROM alerts WHERE id IN (SELECT value FROM json_each(${ids}))`
  }
  for (const [job, floor] of changes.trims) yield sql`DELETE FROM runs WHERE job = ${job} AND slot < ${floor}`
  for (const record of changes.audit) yield sql`INSERT INTO audit ${sql.insert(record)}`
  if (changes.audit.length > 0) {
    yield sql`DELETE FROM audit WHERE id <= (SELECT max(id) FROM audit) - ${maxAuditRecords}`
  }
}

const write = Effect.fnUntraced(function* (sql: SqlClient, changes: Changes) {
  for (const statement of statementsFor(sql, changes)) yield* statement
})

const stored = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
  Effect.mapError(effect, (cause) => new StorageError({ store: "object", cause }))

/** What was written by this code, under the current migration, is read back without a check. */
const parsed = <A>(statement: Statement<{ json: string }>) =>
  Effect.map(stored(statement), (rows) => rows.map(({ json }) => JSON.parse(json) as A))

export const layer: Layer.Layer<LedgerStore, never, SqlClient> = Layer.effect(
  LedgerStore,
  Effect.map(SqlClient, (sql) =>
    LedgerStore.of({
      load: Effect.gen(function* () {
        yield* stored(Effect.provideService(migrate, SqlClient, sql))
        const [summary = { lastTickAt: 0 }] = yield* parsed<Summary>(sql`SELECT summary AS json FROM summary`)
        const rows = yield* stored(sql<{ job: string; state: string }>`SELECT job, state FROM jobs`)
        const states = new Map(rows.map(({ job, state }) => [job, JSON.parse(state) as JobState]))
        return { summary, states, hasAlerts: (yield* stored(sql`SELECT 1 FROM alerts LIMIT 1`)).length > 0 }
      }),

      commit: (changes) => stored(sql.withTransaction(write(sql, changes))),

      runs: (job, { after, through, limit }) =>
        parsed<Run>(sql`
          SELECT run AS json FROM runs WHERE job = ${job} AND slot > ${after} AND slot <= ${through}
          ORDER BY slot DESC LIMIT ${limit}`),

      recent: (jobs, limit) =>
        stored(sql<{ job: string; slot: number; outcome: Outcome }>`
          SELECT job, slot, run ->> 'outcome' AS outcome
          FROM json_each(${JSON.stringify(jobs)}) AS wanted CROSS JOIN runs
          WHERE job = wanted.value
            AND slot IN (SELECT slot FROM runs WHERE job = wanted.value ORDER BY slot DESC LIMIT ${limit})
          ORDER BY slot DESC`),

      slotAtRank: (job, rank) =>
        stored(
          sql<{ slot: number }>`SELECT slot FROM runs WHERE job = ${job} ORDER BY slot DESC LIMIT 1 OFFSET ${rank - 1}`,
        ).pipe(Effect.map(([row]) => row?.slot)),

      audit: ({ job, before, limit }) =>
        stored(sql<AuditRecord>`
          SELECT * FROM audit WHERE id < ${before} ${job === undefined ? sql`` : sql`AND job = ${job}`}
          ORDER BY id DESC LIMIT ${limit}`),

      alerts: (limit) => parsed<QueuedAlert>(sql`SELECT queued AS json FROM alerts ORDER BY position LIMIT ${limit}`),

      undeliveredAlerts: Effect.map(
        stored(sql<{ count: number }>`SELECT count(*) AS count FROM alerts`),
        ([row]) => row?.count ?? 0,
      ),
    }),
  ),
)
