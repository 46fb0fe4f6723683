/** Queries over the runs that were missed, failed or stayed unknown. Only those rows are in their index. */
import * as Effect from "effect/Effect"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Statement } from "effect/sql/Statement"
import type { SlotRange } from "../../../lib/cron/rules/Backfill.ts"
import type { FaultCount, FaultKey, FaultQuery, LedgerStore, Reach } from "../../../services/cron/LedgerStore.ts"
import { Run } from "../../../services/cron/Run.ts"

/** A filter that finds little must not read a whole shard while gate calls wait. */
const maxScanned = 10_000
const maxCounted = 1000

/** SQLite uses a partial index only for a query that repeats its condition. */
const atFault = "run ->> 'outcome' IN ('missed', 'failed', 'unknown')"

export const ofApps = (sql: SqlClient, apps: FaultQuery["apps"], app: Statement<unknown> = sql`app`) =>
  apps === undefined ? sql`` : sql`AND ${app} IN (SELECT value FROM json_each(${JSON.stringify(apps)}))`

export const inReach = (sql: SqlClient, { apps, runtimeOnly }: Reach) =>
  sql`${ofApps(sql, apps)} ${runtimeOnly ? sql`AND definition IS NOT NULL` : sql``}`

export const findFaults = Effect.fnUntraced(function* (
  sql: SqlClient,
  { outcome, app, apps, job, prefix = "", from = 0, to = Number.MAX_SAFE_INTEGER }: FaultQuery,
  { order, after, limit }: Parameters<LedgerStore["Service"]["faults"]>[1],
) {
  // Ids are ASCII, so U+007F sorts after each.
  const [oldest, newest]: [FaultKey, FaultKey] = [
    [from, ""],
    [to, "\x7f"],
  ]
  const [first, final, past, upTo] = order === "asc" ? [oldest, newest, ">", "<="] : [newest, oldest, "<", ">="]
  const start = after ?? first
  const runs = job === undefined ? sql`runs INDEXED BY runs_at_fault` : sql`runs`
  const between = (bound: FaultKey) => sql`
    ${sql.literal(atFault)} ${job === undefined ? sql`` : sql`AND runs.job = ${job}`}
    AND (slot, runs.job) ${sql.literal(past)} (${start[0]}, ${start[1]})
    AND (slot, runs.job) ${sql.literal(upTo)} (${bound[0]}, ${bound[1]})`
  const inOrder = sql.literal(`ORDER BY slot ${order}, runs.job ${order}`)
  const isNarrowed = job === undefined && Boolean(outcome ?? app ?? apps ?? prefix)
  const [edge] = isNarrowed
    ? yield* sql<{ slot: number; job: string }>`
        SELECT slot, job FROM ${runs} WHERE ${between(final)} ${inOrder} LIMIT 1 OFFSET ${maxScanned}`
    : []
  // The edge becomes a cursor, and its job may be another app's. So a limited caller's scan goes to the end of the slot.
  const end: FaultKey | undefined = edge && [edge.slot, apps === undefined ? edge.job : final[1]]
  const rows = yield* sql<{ slot: number; job: string; run: string }>`
    SELECT slot, runs.job, run FROM ${runs} CROSS JOIN jobs ON jobs.job = runs.job
    WHERE ${between(end ?? final)} AND substr(runs.job, 1, ${prefix.length}) = ${prefix}
      AND ${app === undefined ? sql`app IS NOT NULL` : sql`app = ${app}`}
      ${ofApps(sql, apps)}
      ${outcome === undefined ? sql`` : sql`AND run ->> 'outcome' = ${outcome}`}
    ${inOrder} LIMIT ${limit + 1}`
  const last = rows.length > limit ? rows[limit - 1] : undefined
  return {
    runs: rows.slice(0, limit).map(({ job, run }) => ({ job, run: JSON.parse(run) as Run })),
    last: last ? ([last.slot, last.job] as const) : end,
  }
})

export const countFaults = (sql: SqlClient, { from, to }: SlotRange, reach: Reach) =>
  sql<{ runs: number; jobs: number }>`
    SELECT count(*) AS runs, count(DISTINCT job) FILTER (WHERE app IS NOT NULL ${inReach(sql, reach)}) AS jobs
    FROM (
      SELECT job FROM runs INDEXED BY runs_at_fault
      WHERE ${sql.literal(atFault)} AND slot BETWEEN ${from} AND ${to} ORDER BY slot DESC LIMIT ${maxCounted + 1})
    CROSS JOIN jobs USING (job)`.pipe(
    Effect.map(([row]): FaultCount => ({ jobs: row?.jobs ?? 0, more: (row?.runs ?? 0) > maxCounted })),
  )
