import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment, Statement } from "effect/sql/Statement"
import type { Background } from "../../services/platform/Background.ts"
import type { Instances } from "../../services/platform/Instances.ts"
import {
  type Ending,
  RunLog,
  type StartedStep,
  type StepEnd,
  type StepKey,
  type StepStart,
} from "../../services/platform/RunLog.ts"
import { checkIntervalMs, retentionMs } from "../../services/platform/Runs.ts"
import type { Payload } from "../../services/platform/Workflow.ts"
import { Database } from "./Database.ts"
import * as Rows from "./RunRows.ts"

interface StartedRow {
  readonly fence: number
  readonly cursor: string | null
  readonly outcome: string | null
  readonly run_error: string | null
}

const ownRun = (sql: SqlClient, { runId, attempt }: Payload): Fragment =>
  sql`id = ${runId} AND attempt = ${attempt} AND ${sql.literal(Rows.unfinished)}`

const ownStep = (sql: SqlClient, instance: Payload, { name, occurrence }: StepKey): Fragment =>
  sql`run_number = (SELECT number FROM runs WHERE ${ownRun(sql, instance)})
    AND name = ${name} AND occurrence = ${occurrence}`

const endStep = (sql: SqlClient, instance: Payload, step: StepEnd, now: number): Statement<unknown> => sql`
  UPDATE run_steps
  SET status = ${step.status}, error = ${step.error ?? null}, outcome = ${step.outcome ?? null}, changed_at = ${now}
  WHERE ${ownStep(sql, instance, step)} AND outcome IS NULL`

const setStatus = (sql: SqlClient, instance: Payload, run: NonNullable<StepStart["run"]>, now: number) => {
  const state =
    run.wakeAt !== undefined && run.wakeAt > now
      ? sql`status = 'waiting', wake_at = ${run.wakeAt}, due_at = ${run.wakeAt}, revivals = 0`
      : sql`status = 'running', wake_at = NULL, due_at = ${now + checkIntervalMs}`
  return sql`
    UPDATE runs SET ${state}, changed_at = ${now}, error = coalesce(error, ${run.error ?? null})
    WHERE ${ownRun(sql, instance)}`
}

const openStep = (sql: SqlClient, instance: Payload, start: StepStart, now: number): Statement<StartedRow> => sql`
  INSERT INTO run_steps (run_number, name, occurrence, position, started_at, changed_at)
  SELECT number, ${start.name}, ${start.occurrence}, ${start.position}, ${now}, ${now}
  FROM runs WHERE ${ownRun(sql, instance)}
  ON CONFLICT DO UPDATE SET fence = fence + 1,
    status = iif(outcome IS NULL, 'running', status),
    changed_at = iif(outcome IS NULL, excluded.changed_at, changed_at)
  RETURNING fence, cursor, outcome, (SELECT runs.error FROM runs WHERE number = run_number) AS run_error`

const afterEnding = (sql: SqlClient, ending: Ending, now: number): Fragment => {
  const complete = sql`status = 'complete', error = NULL, wake_at = NULL, changed_at = ${now}, due_at = ${now + retentionMs}`
  switch (ending._tag) {
    case "Complete":
      return sql`${complete}, result = ${ending.result}`
    case "Skipped":
      return sql`${complete}, skipped = ${ending.reason}`
    case "Failed":
      return Rows.failed(sql, ending.error, now)
    case "HandedOver":
      return sql`${Rows.nextAttempt(sql, now)}, revivals = 0`
  }
}

const toStarted = (db: Database["Service"], instance: Payload, key: StepKey, row: StartedRow): StartedStep => {
  const { sql } = db
  const ownAttempt = () => sql`${ownStep(sql, instance, key)} AND fence = ${row.fence} AND status = 'running'`
  return {
    outcome: row.outcome ?? undefined,
    runError: row.run_error ?? undefined,
    noteFailure: (error) =>
      db.all(sql`UPDATE run_steps SET failures = failures + 1, error = ${error} WHERE ${ownAttempt()}`),
    run: {
      id: instance.runId,
      actor: instance.actor,
      cursor: row.cursor ?? undefined,
      get guard() {
        const lost = sql`NOT EXISTS (SELECT 1 FROM run_steps WHERE ${ownAttempt()})`
        return [db.guard("attempt", sql`SELECT 'a newer attempt has taken over, or the run has ended' WHERE ${lost}`)]
      },
      saveCursor: (cursor) => [sql`UPDATE run_steps SET cursor = ${cursor} WHERE ${ownAttempt()}`],
      progress: (progress) => [sql`UPDATE run_steps SET progress = ${JSON.stringify(progress)} WHERE ${ownAttempt()}`],
    },
  }
}

const make = Effect.gen(function* () {
  const db = yield* Database
  const launch = yield* Rows.makeLauncher
  const { sql } = db

  const lastResult = <Row>(first: ReadonlyArray<Statement<unknown>>, last: Statement<Row>) =>
    db.write([...first, last]).pipe(
      Effect.catchTag("GuardFailed", Effect.die),
      Effect.map((results) => results.at(-1) as ReadonlyArray<Row>),
    )

  return RunLog.of({
    startStep: Effect.fnUntraced(function* (instance, start) {
      const now = yield* Clock.currentTimeMillis
      const before = start.ended.map((step) => endStep(sql, instance, step, now))
      if (start.run) before.push(setStatus(sql, instance, start.run, now))
      const [row] = yield* lastResult(before, openStep(sql, instance, start, now))
      return row && toStarted(db, instance, start, row)
    }),
    end: Effect.fnUntraced(function* (instance, ended, ending) {
      const now = yield* Clock.currentTimeMillis
      const successor = sql.literal(ending._tag === "HandedOver" ? `RETURNING ${Rows.payloadColumns}` : "")
      yield* launch(
        yield* lastResult(
          ended.map((step) => endStep(sql, instance, step, now)),
          sql<Rows.PayloadRow>`UPDATE runs SET ${afterEnding(sql, ending, now)} WHERE ${ownRun(sql, instance)} ${successor}`,
        ),
      )
    }),
  })
})

export const layer: Layer.Layer<RunLog, never, Database | Background | Instances> = Layer.effect(RunLog, make)
