import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Fragment } from "effect/sql/Statement"
import { hourMs } from "../../lib/platform/Durations.ts"
import { RunHealth } from "../../services/platform/Health.ts"
import { Database } from "./Database.ts"
import * as Rows from "./RunRows.ts"

const maxListed = 20

export const layer: Layer.Layer<RunHealth, never, Database> = Layer.effect(
  RunHealth,
  Effect.map(Database, (db) => {
    const { sql } = db
    const columns = sql.literal(Rows.summaryColumns)
    const runsWhere = (condition: Fragment) =>
      sql<Rows.SummaryRow>`SELECT ${columns} FROM runs INDEXED BY runs_by_status WHERE ${condition} LIMIT ${maxListed}`

    return RunHealth.of({
      read: Effect.fnUntraced(function* (loopIds, { queuedBefore, silentSince, dueBefore, failedAfter }) {
        const [loops, stuck, overdue, failed, unchecked] = yield* db.read([
          sql<Rows.SummaryRow & { last_success_at: number | null }>`
            SELECT ${columns}, (SELECT changed_at ${Rows.lastSuccess(sql, sql`loops.workflow`)}) AS last_success_at
            FROM runs AS loops WHERE id IN (SELECT value FROM json_each(${JSON.stringify(loopIds)})) ORDER BY wake_at`,
          runsWhere(sql`status IN ('queued', 'running') AND changed_at < iif(status = 'queued', ${queuedBefore}, ${silentSince})
            AND (status = 'queued' OR NOT EXISTS (
              SELECT 1 FROM run_steps WHERE run_number = number AND run_steps.changed_at >= ${silentSince}))`),
          // The keeper puts an overdue run's next check off by minutes at most, so the index skips runs that are rightly asleep.
          runsWhere(sql`status = 'waiting' AND due_at < ${dueBefore + hourMs} AND wake_at < ${dueBefore}`),
          runsWhere(sql`status = 'failed' AND NOT dismissed AND changed_at > ${failedAfter} ORDER BY number DESC`),
          sql`SELECT 1 FROM runs WHERE ${sql.literal(Rows.unfinished)} AND due_at < ${dueBefore} LIMIT 1`,
        ])
        return {
          loops: loops.map((row) => ({ run: Rows.toSummary(row), lastSuccessAt: row.last_success_at ?? undefined })),
          stuckRuns: stuck.map(Rows.toSummary),
          overdueRuns: overdue.map(Rows.toSummary),
          failedRuns: failed.map(Rows.toSummary),
          keeperIsLate: unchecked.length > 0,
        }
      }),
    })
  }),
)
