/** A Workflow that exercises the bridge, on the engine in memory and on workerd alike. Its steps leave marks in D1. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { Database } from "../../src/layers/sql/Database.ts"
import { inChunks } from "../../src/programs/platform/inChunks.ts"
import { takeLock } from "../../src/programs/platform/lock.ts"
import { sleepUntil } from "../../src/programs/platform/sleepUntil.ts"
import { implementWorkflow } from "../../src/programs/platform/workflow.ts"
import { CurrentRun, step } from "../../src/services/platform/Steps.ts"
import { defineWorkflow } from "../../src/services/platform/Workflow.ts"

export const Probe = defineWorkflow({
  name: "Probe",
  binding: "PROBE",
  params: Schema.Struct({ scenario: Schema.String, ms: Schema.optionalKey(Schema.Int) }),
  result: Schema.Json,
})

class Gone extends Schema.TaggedError()("Gone", { since: Schema.Date }) {}

export const createMarks = Database.use((db) => db.all(db.sql`CREATE TABLE IF NOT EXISTS marks (run, name)`))

export const marksOf = (id) =>
  Database.use((db) => db.all(db.sql`SELECT name FROM marks WHERE run = ${id} ORDER BY rowid`)).pipe(
    Effect.map((rows) => rows.map(({ name }) => name)),
  )

const marking = (name) =>
  Effect.map(Effect.all([Database, CurrentRun]), ([{ sql }, { id }]) => [
    sql`INSERT INTO marks VALUES (${id}, ${name})`,
  ])

/** Gives how often this run has now left this mark. */
const mark = Effect.fnUntraced(function* (name) {
  yield* (yield* Database).write(yield* marking(name))
  return (yield* marksOf((yield* CurrentRun).id)).filter((other) => other === name).length
})

const sleepFor = Effect.fnUntraced(function* (ms) {
  const from = yield* step("look at the clock", Effect.andThen(mark("before"), Clock.currentTimeMillis), {
    result: Schema.Int,
  })
  yield* sleepUntil("wait", from + ms)
  return (yield* step("wake", Effect.andThen(mark("after"), Clock.currentTimeMillis), { result: Schema.Int })) - from
})

const scenarios = {
  *outcomes() {
    const date = yield* step("result", Effect.succeed(new Date(5)), { result: Schema.Date })
    const gone = yield* Effect.flip(
      step("error", Effect.andThen(mark("error"), new Gone({ since: date })), { errors: Gone }),
    )
    yield* sleepUntil("the past", 0)
    return gone instanceof Gone && gone.since.getTime()
  },
  *doubling() {
    const retry = Schedule.exponential(5).pipe(Schedule.upTo({ times: 2 }))
    yield* step(
      "flaky",
      Effect.flatMap(mark("try"), (count) => Effect.fail(new Error(`try ${count}`))),
      { retry },
    )
  },
  *spaced() {
    const retry = Schedule.spaced(5).pipe(Schedule.upTo({ times: 3 }))
    return yield* step(
      "flaky",
      Effect.filterOrFail(mark("try"), (count) => count === 4),
      { retry, result: Schema.Int },
    )
  },
  *defect() {
    yield* step("buggy", Effect.andThen(mark("try"), Effect.die(new TypeError("x is undefined"))))
  },
  *timeout() {
    yield* step("slow", Effect.sleep("1 hour"), { timeout: 20, retry: Schedule.recurs(0) })
  },
  *sleep(ms) {
    return yield* sleepFor(ms)
  },
  *handOver() {
    yield* takeLock()
    yield* step("once", mark("once"))
    const chunk = (at) => Effect.succeed({ cursor: at + 1, done: at === 109 })
    return yield* inChunks("count", { cursor: Schema.Int, from: 0, chunksPerStep: 1 }, chunk)
  },
  /** Hangs the first time that it reaches its fourth chunk, for a test to kill it there. */
  *hangHalfway() {
    yield* takeLock()
    yield* step("once", mark("once"))
    return yield* inChunks(
      "count",
      { cursor: Schema.Int, from: 0, chunksPerStep: 2 },
      Effect.fnUntraced(function* (at) {
        if (at === 3 && (yield* mark("halfway")) === 1) yield* Effect.sleep("1 hour")
        return { cursor: at + 1, done: at === 5, writes: [yield* marking(`chunk ${at}`)] }
      }),
    )
  },
  *sevenSteps() {
    for (let n = 1; n <= 7; n++) yield* step(`step ${n}`, Effect.void)
    return null
  },
}

export const probe = implementWorkflow(Probe, ({ scenario, ms }) => Effect.gen(() => scenarios[scenario](ms)), {
  onFailure: () => step("clean up", mark("clean up")),
})
