import { assert, describe } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { inChunks } from "../../src/programs/platform/inChunks.ts"
import { releaseLock, takeLock } from "../../src/programs/platform/lock.ts"
import { sleepUntil } from "../../src/programs/platform/sleepUntil.ts"
import { tendRuns } from "../../src/programs/platform/tendRuns.ts"
import { Batch } from "../../src/services/platform/Batch.ts"
import { Locks } from "../../src/services/platform/Locks.ts"
import { CurrentRun, step } from "../../src/services/platform/Steps.ts"
import { counter, dayMs, failing, stepsOf, test } from "./harness.ts"

const hourMs = dayMs / 24

/** Inserts the numbers below `total`, one to a chunk, into a table that would take them twice. */
const insertNumbers = (db, total, options) =>
  inChunks("insert", { cursor: Schema.Int, from: 0, ...options }, (number) =>
    Effect.succeed({
      cursor: number + 1,
      done: number + 1 === total,
      writes: [[db.sql`INSERT INTO numbers VALUES (${number})`]],
      progress: { done: number + 1, total },
    }),
  )

const makeTable = (db) => db.write([db.sql`DROP TABLE IF EXISTS numbers`, db.sql`CREATE TABLE numbers (value)`])

const assertEachOnce = Effect.fnUntraced(function* (db, total, message) {
  const counts = yield* db.first(db.sql`SELECT count(*) AS total, count(DISTINCT value) AS different FROM numbers`)
  assert.deepEqual(counts, { total, different: total }, message)
})

describe("inChunks", () => {
  test("goes on in successors, which keep the lock and earlier results", function* ({ db, engine, run }) {
    yield* makeTable(db)
    const snapshot = counter()
    const finished = yield* run(
      function* () {
        yield* takeLock()
        const taken = yield* step("snapshot", snapshot.next, { result: Schema.Int })
        return [taken, yield* insertNumbers(db, 500, { chunksPerStep: 2 })]
      },
      { result: Schema.Array(Schema.Int) },
    )
    assert.deepEqual([finished.result, engine.instances.size], [[1, 500], 3])
    assert.deepEqual(stepsOf(finished), ["take the lock: complete", "snapshot: complete", "insert: complete"])
    assert.deepEqual(finished.steps[2].progress, { done: 500, total: 500 })
    yield* assertEachOnce(db, 500)
  })

  for (const fault of ["fail", "lose-reply", "crash"]) {
    test(`commits each chunk once with the fault ${fault} at any call`, function* ({ db, engine, seam, runs, start }) {
      const body = function* () {
        yield* takeLock()
        yield* insertNumbers(db, 5, { chunksPerStep: 2 })
      }
      let failingCall = 0
      for (let reached = true; reached; failingCall++) {
        reached = false
        yield* makeTable(db)
        const id = yield* start(body)
        yield* seam.inject((_, index) => (index === failingCall ? ((reached = true), fault) : undefined))
        yield* engine.settle
        yield* seam.heal
        assert.equal((yield* runs.get(id)).status, "complete", `call ${failingCall}`)
        assert.isUndefined(yield* (yield* Locks).holder)
        yield* assertEachOnce(db, 5, `call ${failingCall}`)
      }
      assert.isAbove(failingCall, 10)
    })
  }

  test("refuses a chunk that arrives after its attempt timed out", function* ({ db, engine, seam, start }) {
    yield* makeTable(db)
    const held = Promise.withResolvers()
    let chunks = 0
    yield* seam.inject(({ detail }) => (detail.includes("INTO numbers") && ++chunks === 2 ? held.promise : undefined))
    const id = yield* start(function* () {
      yield* insertNumbers(db, 3, { timeout: "2 seconds" })
      yield* sleepUntil("linger", dayMs)
    })
    yield* engine.settle
    held.resolve()
    const finished = yield* engine.finish(id)
    assert.deepEqual([finished.steps[0].failures, chunks], [1, 4])
    yield* assertEachOnce(db, 3)
  })

  test("goes on from its cursor when a failed run is resumed", function* ({ db, engine, seam, runs, run }) {
    yield* makeTable(db)
    let chunks = 0
    yield* seam.inject(({ detail }) => (detail.includes("INTO numbers") && ++chunks === 3 ? "fail" : undefined))
    const body = function* () {
      yield* insertNumbers(db, 5, { retry: Schedule.recurs(0) })
    }
    const { id, status } = yield* run(body, { onRetry: "resume" })
    yield* runs.retry(id)
    assert.deepEqual([status, (yield* engine.finish(id)).status], ["failed", "complete"])
    yield* assertEachOnce(db, 5)
  })
})

test("a clean-up in chunks starts afresh each time that a resumed run fails", function* ({ db, engine, runs, run }) {
  yield* makeTable(db)
  const body = function* () {
    yield* step("work", failing, { errors: Schema.String })
  }
  const { id } = yield* run(body, { onRetry: "resume", onFailure: () => insertNumbers(db, 3) })
  yield* makeTable(db)
  yield* runs.retry(id)
  yield* engine.finish(id)
  yield* assertEachOnce(db, 3)
})

describe("the lock", () => {
  const holdUntil = (time) =>
    function* () {
      yield* takeLock()
      yield* sleepUntil("hold", time)
    }

  test("admits one of twenty at a time, and all in the end", function* ({ engine, db, start }) {
    const events = []
    const note = (event) =>
      step(
        event,
        Effect.sync(() => events.push(event)),
      )
    const body = function* () {
      yield* takeLock()
      yield* note("in")
      yield* note("out")
    }
    const ids = yield* Effect.replicateEffect(start(body), 20)
    for (const id of ids) assert.equal((yield* engine.finish(id)).status, "complete")
    assert.equal(events.join(" "), Array(20).fill("in out").join(" "))
    assert.deepEqual(yield* db.all(db.sql`SELECT * FROM locks`), [])
  })

  test("is awaited for hours, or yielded to a named Workflow", function* ({ engine, runs, start, run }) {
    yield* start(holdUntil(3 * hourMs), { name: "Import" })
    yield* engine.settle
    const taker = (yieldTo) =>
      function* () {
        yield* takeLock({ yieldTo })
      }
    assert.deepInclude(yield* run(taker(["Import"])), { status: "complete", skipped: "Other bulk work was running." })

    const id = yield* start(taker(["Other"]))
    yield* engine.advance("1 minute")
    assert.deepEqual(stepsOf(yield* runs.get(id)), ["take the lock: waiting"])
    const finished = yield* engine.finish(id)
    assert.isNull(finished.skipped)
    assert.closeTo(Date.parse(finished.finishedAt), 3 * hourMs + 15_000, 15_000)
  })

  test("outlives its holder's instance, and goes when the revived run ends", function* ({ engine, runs, start }) {
    const holder = yield* start(holdUntil(60_000))
    yield* engine.settle
    yield* engine.stop(`${holder}-1`, "lost")
    const waiter = yield* start(holdUntil(0))
    yield* engine.advance("10 minutes")
    assert.equal((yield* runs.get(waiter)).status, "waiting")
    yield* tendRuns.run
    assert.equal((yield* engine.finish(waiter)).status, "complete")
  })

  test("is held through the clean-up, and fences a holder that has ended", function* ({ run }) {
    const locks = yield* Locks
    let [guard, holderDuringCleanUp] = []
    const { id } = yield* run(
      function* () {
        yield* takeLock()
        yield* step(
          "keep the guard",
          CurrentRun.useSync((current) => (guard = current.guard)),
        )
        yield* failing
      },
      {
        onFailure: () =>
          step(
            "look",
            Effect.map(locks.holder, (holder) => (holderDuringCleanUp = holder.runId)),
          ),
      },
    )
    assert.deepEqual([holderDuringCleanUp, yield* locks.holder], [id, undefined])
    assert.equal((yield* Effect.flip((yield* Batch).write(guard))).guard, "attempt")
  })

  test("keeps out writes that ask to be kept out, until it is released", function* ({ engine, start }) {
    const write = (name) =>
      Effect.flatMap(Locks, (locks) => Batch.use((batch) => batch.write(locks.notHeldBy({ name }))))
    const body = function* () {
      yield* holdUntil(1000)()
      yield* releaseLock
      yield* sleepUntil("go on", dayMs)
    }
    yield* start(body, { name: "Import" })
    yield* engine.settle
    assert.deepInclude(yield* Effect.flip(write("Import")), { guard: "lock", detail: "Import" })
    yield* write("Backup")
    yield* engine.advance("1 second")
    yield* write("Import")
  })
})
