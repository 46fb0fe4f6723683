import { chunksOf } from "effect/Array"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { SqlClient } from "effect/sql/SqlClient"
import type { Statement } from "effect/sql/Statement"
import { ranks, reviewQueue, runningQueue } from "../../../lib/cron/rules/JobIndex.ts"
import type { AuditRecord } from "../../../services/cron/api/Views.ts"
import type { Payload } from "../../../services/cron/JobsFile.ts"
import {
  type Changes,
  type JobFilter,
  type JobIndex,
  LedgerStore,
  type QueuedAlert,
  type StoredJob,
  type Summary,
} from "../../../services/cron/LedgerStore.ts"
import type { StoredMember } from "../../../services/cron/Member.ts"
import type { Outcome, Run } from "../../../services/cron/Run.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"
import { jsonChunks } from "../JsonRows.ts"
import { countFaults, findFaults, inReach, ofApps } from "./faults.ts"
import { migrate } from "./migrations.ts"

const maxAuditRecords = 50_000
const maxParameters = 100

const columnsOf = ({ id, state, definition, index: { app, path, owner, rank, queue, dueAt, reviewAt } }: StoredJob) => [
  id,
  app,
  path,
  owner,
  rank,
  queue,
  dueAt,
  reviewAt,
  definition ? JSON.stringify(definition) : null,
  JSON.stringify(state),
]

/** For the writes of every run. Bound values cost SQLite a third of what it takes to pick them out of JSON. */
function* replaceRows<A>(sql: SqlClient, into: string, items: ReadonlyArray<A>, valuesOf: (item: A) => Array<unknown>) {
  const columns = into.split(",").length
  const row = `(${Array(columns).fill("?").join()})`
  for (const some of chunksOf(items, Math.floor(maxParameters / columns))) {
    yield sql.unsafe(`REPLACE INTO ${into} VALUES ${Array(some.length).fill(row).join()}`, some.flatMap(valuesOf))
  }
}

/** One at a time, since the text of all that an outage leaves to record would not fit in an object's memory. */
function* statementsFor(sql: SqlClient, changes: Changes): Generator<Statement<unknown>> {
  if (changes.summary) yield sql`REPLACE INTO summary VALUES (1, ${JSON.stringify(changes.summary)})`
  for (const [from, to] of changes.renames) {
    yield sql`UPDATE OR IGNORE runs SET job = ${to} WHERE job = ${from}`
    yield sql`UPDATE audit SET job = ${to} WHERE job = ${from}`
    yield sql`UPDATE OR REPLACE outage_jobs SET job = ${to} WHERE job = ${from}`
  }
  for (const app of changes.staleApps) {
    yield sql`UPDATE jobs SET queue = ${reviewQueue}, due_at = 0
      WHERE app = ${app} AND definition IS NOT NULL AND queue IS NOT ${runningQueue}`
  }
  for (const queue of changes.staleQueues) yield sql`UPDATE jobs SET due_at = 0 WHERE queue = ${queue}`
  const [stored, cleared] = [[], []] as [Array<StoredJob>, Array<string>]
  for (const [id, job] of changes.jobs) {
    if (job) stored.push(job)
    else cleared.push(id)
  }
  yield* replaceRows(
    sql,
    "jobs (job, app, path, owner, rank, queue, due_at, review_at, definition, state)",
    stored,
    columnsOf,
  )
  for (const ids of jsonChunks(cleared)) {
    for (const table of ["jobs", "runs", "payloads"]) {
      yield sql`DELETE FROM ${sql(table)} WHERE job IN (SELECT value FROM json_each(${ids}))`
    }
  }
  // As text, since SQLite refuses deeply nested JSON.
  for (const rows of jsonChunks(Array.from(changes.payloads, ([job, payload]) => [job, JSON.stringify(payload)]))) {
    yield sql`DELETE FROM payloads WHERE job IN (SELECT value ->> 0 FROM json_each(${rows}) WHERE value ->> 1 IS NULL)`
    yield sql`
      INSERT INTO payloads SELECT value ->> 0, value ->> 1 FROM json_each(${rows}) WHERE value ->> 1 IS NOT NULL
      ON CONFLICT (job) DO UPDATE SET payload = excluded.payload WHERE payload != excluded.payload`
  }
  for (const rows of jsonChunks(changes.outageJobs)) {
    yield sql`REPLACE INTO outage_jobs SELECT value ->> 0, value ->> 1 FROM json_each(${rows}) WHERE value ->> 2`
    yield sql`
      DELETE FROM outage_jobs
      WHERE (app, job) IN (SELECT value ->> 0, value ->> 1 FROM json_each(${rows}) WHERE NOT value ->> 2)`
  }
  yield* replaceRows(sql, "runs (job, slot, run)", changes.runs, ([job, run]) => [job, run.slot, JSON.stringify(run)])
  for (const rows of jsonChunks(changes.gapEnds)) {
    yield sql`INSERT OR IGNORE INTO runs SELECT value ->> 0, value ->> '$[1].slot', value -> 1 FROM json_each(${rows})`
  }
  for (const rows of jsonChunks(changes.restoredRuns)) {
    yield sql`
      INSERT INTO runs SELECT value ->> 0, value ->> '$[1].slot', value -> 1 FROM json_each(${rows}) WHERE true
      ON CONFLICT (job, slot) DO UPDATE SET run = excluded.run
      WHERE run ->> 'startedAt' IS NULL AND excluded.run ->> 'startedAt' IS NOT NULL`
  }
  for (const rows of jsonChunks(changes.restoredAudit)) {
    yield sql`
      INSERT INTO audit (at, job, app, action, operator, detail)
      SELECT value ->> 'at', value ->> 'job', value ->> 'app', value ->> 'action', value ->> 'operator', value ->> 'detail'
      FROM json_each(${rows})
      WHERE (value ->> 'at', value ->> 'job', value ->> 'action', value ->> 'detail')
        NOT IN (SELECT at, job, action, detail FROM audit)`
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
  for (const [job, kept] of changes.textTrims) {
    for (const path of ["$.output", "$.report"]) {
      yield sql`
        UPDATE runs SET run = json_remove(run, ${path}) WHERE job = ${job} AND slot IN (
          SELECT slot FROM runs WHERE job = ${job} AND run ->> ${path} IS NOT NULL
          ORDER BY slot DESC LIMIT -1 OFFSET ${kept})`
    }
  }
  for (const member of changes.members) {
    yield sql`REPLACE INTO members VALUES (${member.name}, ${member.hash ?? null}, ${JSON.stringify(member)})`
  }
  for (const { app = null, ...record } of changes.audit) yield sql`INSERT INTO audit ${sql.insert({ ...record, app })}`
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

type JobRow = JobIndex & { readonly id: string; readonly state: string; readonly definition: string | null }

const storedJobs = (sql: SqlClient, where: Statement<unknown>) =>
  Effect.map(
    stored(sql<JobRow>`
      SELECT job AS id, state, definition, app, path, owner, rank, queue, due_at AS dueAt, review_at AS reviewAt
      FROM jobs WHERE ${where}`),
    (rows) =>
      rows.map(({ id, state, definition, ...index }): StoredJob => ({
        id,
        index,
        state: JSON.parse(state),
        definition: definition === null ? undefined : JSON.parse(definition),
      })),
  )

const among = (sql: SqlClient, values: ReadonlyArray<string>) =>
  sql`(SELECT value FROM json_each(${JSON.stringify(values)}))`

/** CROSS JOIN fixes the order of the loops, so rows come queue by queue in the order of the index, with no sort. */
const dueIn = (sql: SqlClient, queues: ReadonlyArray<string>, through: number) => sql`
  json_each(${JSON.stringify(queues)}) AS wanted CROSS JOIN jobs INDEXED BY jobs_by_queue
  WHERE queue = wanted.value AND due_at <= ${through}`

/** Ids are ASCII, so U+007F sorts after every id with the prefix. */
const matching = (sql: SqlClient, { prefix = "", q, source, apps }: JobFilter, after = "") => sql`
  app IS NOT NULL ${ofApps(sql, apps)} AND ${after < prefix ? sql`job >= ${prefix}` : sql`job > ${after}`} AND job < ${`${prefix}\x7f`}
  ${source === undefined ? sql`` : sql`AND (definition IS NULL) = ${Number(source === "file")}`} AND (${q} = '' OR instr(lower(job || ' ' || path), ${q}))`

const countOf = (statement: Statement<{ count: number }>) => Effect.map(stored(statement), ([row]) => row?.count ?? 0)

const mapOf = <A>(statement: Statement<{ key: string; value: A | null }>) =>
  Effect.map(
    stored(statement),
    (rows) => new Map(rows.flatMap(({ key, value }) => (value === null ? [] : [[key, value]]))),
  )

const idsOf = (statement: Statement<{ job: string }>) =>
  Effect.map(stored(statement), (rows) => rows.map(({ job }) => job))

export const layer: Layer.Layer<LedgerStore, never, SqlClient> = Layer.effect(
  LedgerStore,
  Effect.map(SqlClient, (sql) =>
    LedgerStore.of({
      load: Effect.gen(function* () {
        yield* stored(Effect.provideService(migrate, SqlClient, sql))
        const [summary] = yield* parsed<Summary>(sql`SELECT summary AS json FROM summary`)
        return {
          summary,
          running: yield* storedJobs(sql, sql`queue = ${runningQueue}`),
          hasAlerts: (yield* stored(sql`SELECT 1 FROM alerts LIMIT 1`)).length > 0,
          lastAuditId: yield* countOf(sql`SELECT max(id) AS count FROM audit`),
        }
      }),

      commit: (changes) => stored(sql.withTransaction(write(sql, changes))),

      jobs: (ids) => storedJobs(sql, sql`job IN ${among(sql, ids)}`),

      payloads: (ids) =>
        stored(sql<{ job: string; payload: string }>`SELECT * FROM payloads WHERE job IN ${among(sql, ids)}`).pipe(
          Effect.map((rows) => new Map(rows.map(({ job, payload }) => [job, JSON.parse(payload) as Payload]))),
        ),

      idsAfter: (job, limit, maxPayloadBytes) =>
        stored(sql<{ job: string; bytes: number | null }>`
          SELECT job, length(payload) AS bytes FROM jobs LEFT JOIN payloads USING (job)
          WHERE job > ${job} ORDER BY job LIMIT ${limit}`).pipe(
          Effect.map((rows) => {
            let total = 0
            return rows.flatMap(({ job, bytes }) => ((total += bytes ?? 0) <= maxPayloadBytes ? job : []))
          }),
        ),

      runsAfter: (job, slot, limit) =>
        stored(sql<{ job: string; run: string }>`
          SELECT job, run FROM runs WHERE (job, slot) > (${job}, ${slot}) ORDER BY job, slot LIMIT ${limit}`).pipe(
          Effect.map((rows) => rows.map(({ job, run }) => ({ job, run: JSON.parse(run) as Run }))),
        ),

      due: (queues, through, limit, except) =>
        idsOf(sql`SELECT job FROM ${dueIn(sql, queues, through)} AND job NOT IN ${among(sql, except)} LIMIT ${limit}`),

      nextDue: (queues, except) =>
        stored(sql<{ time: number | null }>`
          SELECT min((
            SELECT due_at FROM jobs INDEXED BY jobs_by_queue
            WHERE queue = wanted.value AND job NOT IN ${among(sql, except)} ORDER BY due_at LIMIT 1)) AS time
          FROM json_each(${JSON.stringify(queues)}) AS wanted`).pipe(Effect.map(([row]) => row?.time ?? Infinity)),

      backlog: (queues, now, limit) =>
        stored(sql<{ job: string; reviewAt: number }>`
          SELECT job, review_at AS reviewAt FROM ${dueIn(sql, queues, now)} AND review_at IS NOT NULL
          ORDER BY review_at LIMIT ${limit}`),

      // A row from before the index has no app until it is first reviewed.
      fileJobs: stored(sql<{ id: string; app: string | null; path: string | null }>`
        SELECT job AS id, app, path FROM jobs WHERE definition IS NULL AND (app IS NOT NULL OR state ->> 'watched')`),

      vercelFirstSeen: mapOf<number>(sql`
        SELECT app AS key, min(state ->> 'vercelFirstSeenAt') AS value FROM jobs WHERE definition IS NULL GROUP BY app`),

      find: Effect.fnUntraced(function* (filter, [afterRank, afterJob] = [0, ""], limit) {
        const isById = filter.prefix !== undefined
        const troubled =
          isById || afterRank === ranks.none
            ? []
            : yield* stored(sql<{ rank: number; job: string }>`
                SELECT rank, job FROM jobs INDEXED BY jobs_by_rank
                WHERE rank IS NOT NULL AND (rank, job) > (${afterRank}, ${afterJob}) AND ${matching(sql, filter)}
                ORDER BY rank, job LIMIT ${limit}`)
        const rest = yield* idsOf(sql`
          SELECT job FROM jobs
          WHERE (${Number(isById)} OR rank IS NULL) AND ${matching(sql, filter, afterRank === ranks.none ? afterJob : "")}
          ORDER BY job LIMIT ${limit - troubled.length}`)
        return [
          ...troubled.map(({ rank, job }) => [rank, job] as const),
          ...rest.map((job) => [ranks.none, job] as const),
        ]
      }),

      countMatching: (filter) => countOf(sql`SELECT count(*) AS count FROM jobs WHERE ${matching(sql, filter)}`),

      activity: (reach) =>
        Effect.all({
          attention: countOf(sql`SELECT count(*) AS count FROM jobs WHERE rank IS NOT NULL ${inReach(sql, reach)}`),
          running: countOf(
            sql`SELECT count(*) AS count FROM jobs WHERE queue = ${runningQueue} ${inReach(sql, reach)}`,
          ),
        }),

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

      faults: (filter, page) => stored(findFaults(sql, filter, page)),

      countFaults: (range, reach) => stored(countFaults(sql, range, reach)),

      slotAtRank: (job, rank) =>
        stored(
          sql<{ slot: number }>`SELECT slot FROM runs WHERE job = ${job} ORDER BY slot DESC LIMIT 1 OFFSET ${rank - 1}`,
        ).pipe(Effect.map(([row]) => row?.slot)),

      members: (query) =>
        parsed<StoredMember>(
          query === undefined
            ? sql`SELECT member AS json FROM members ORDER BY name`
            : "hash" in query
              ? sql`SELECT member AS json FROM members WHERE hash = ${query.hash}`
              : sql`
                  SELECT member AS json FROM json_each(${JSON.stringify(query.names)}) AS wanted
                  CROSS JOIN members WHERE name = wanted.value ORDER BY wanted.key`,
        ),

      // A record that 0.1.0 wrote names no app.
      audit: ({ job, apps, before, limit }) =>
        stored(sql<AuditRecord>`
          SELECT * FROM audit WHERE id < ${before} ${job === undefined ? sql`` : sql`AND job = ${job}`}
          ${ofApps(sql, apps, sql`coalesce(app, (SELECT app FROM jobs WHERE jobs.job = audit.job))`)}
          ORDER BY id DESC LIMIT ${limit}`),

      alertsFor: (receiver, limit) =>
        parsed<QueuedAlert>(sql`
          SELECT queued AS json FROM alerts WHERE queued ->> 'receiver' = ${receiver} ORDER BY position LIMIT ${limit}`),

      alerts: (limit, receivers = []) =>
        parsed<QueuedAlert>(sql`
          SELECT queued AS json FROM alerts WHERE coalesce(queued ->> 'receiver', '') NOT IN ${among(sql, receivers)}
          ORDER BY position LIMIT ${limit}`),

      undeliveredAlerts: countOf(sql`SELECT count(*) AS count FROM alerts`),

      auditAfter: (id, limit) =>
        stored(sql<AuditRecord>`SELECT * FROM audit WHERE id > ${id} ORDER BY id LIMIT ${limit}`),

      outageJobs: (app, jobs) =>
        idsOf(sql`SELECT job FROM outage_jobs WHERE app = ${app} AND job IN ${among(sql, jobs)}`),
    }),
  ),
)
