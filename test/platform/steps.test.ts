import { assert, describe } from "@effect/vitest"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import * as TestClock from "effect/testing/TestClock"
import { sleepUntil } from "../../src/programs/platform/sleepUntil.ts"
import { tendRuns } from "../../src/programs/platform/tendRuns.ts"
import { Batch } from "../../src/services/platform/Batch.ts"
import { Skipped, step, Steps } from "../../src/services/platform/Steps.ts"
import { counter, dayMs, stepsOf, test } from "./harness.ts"

class Point extends Schema.Class("Point")({ at: Schema.Date, big: Schema.BigInt }) {}
class Gone extends Schema.TaggedError()("Gone", { id: Schema.Int }) {
  get message() {
    return `${this.id} is gone`
  }
}

const twice = Schedule.exponential("10 seconds").pipe(Schedule.upTo({ times: 2 }))

describe("a step", () => {
  test("gives the same result and expected error on first run and on replay, and runs once", function* ({
    engine,
    run,
  }) {
    yield* engine.replayEveryStep
    const seen = []
    let calls = 0
    const make = Effect.sync(() => new Point({ at: new Date(5), big: BigInt(++calls) }))
    const finished = yield* run(
      function* () {
        seen.push(yield* step("make", make, { result: Point }))
        seen.push(yield* Effect.flip(step("look", new Gone({ id: 7 }), { errors: Gone })))
        yield* step("make", make)
        return calls
      },
      { result: Schema.Int },
    )
    assert.deepInclude(finished, { status: "complete", result: 2, actor: "ada" })
    assert.deepEqual(stepsOf(finished), ["make: complete", "look: complete", "make: complete"])
    assert.isAbove(seen.length, 4)
    for (const value of seen)
      assert.isTrue(value instanceof Point ? value.big === 1n : value instanceof Gone && value.id === 7)
  })

  test("is retried by the engine on its Schedule, and then fails run and instance", function* ({ engine, run }) {
    const times = []
    const flaky = Effect.flatMap(Clock.currentTimeMillis, (now) => Effect.fail(new Gone({ id: times.push(now) })))
    const failed = yield* run(function* () {
      yield* step("first", Effect.void)
      yield* step("flaky", flaky, { retry: twice })
      yield* step("never", Effect.void)
    })
    assert.deepEqual(times, [0, 10_000, 30_000])
    assert.deepInclude(failed, { status: "failed", error: 'The step "flaky" failed: 3 is gone' })
    assert.deepEqual(stepsOf(failed), ["first: complete", "flaky: failed"])
    assert.equal(failed.steps[1].failures, 3)
    assert.equal(engine.instances.get(failed.instanceId).status, "errored")
  })

  test("is not retried after a defect or an expected error", function* ({ run }) {
    let calls = 0
    const count = Effect.sync(() => calls++)
    const died = yield* run(function* () {
      yield* step("buggy", Effect.andThen(count, Effect.die(new TypeError("x is undefined"))))
    })
    const refused = yield* run(function* () {
      yield* step("look", Effect.andThen(count, new Gone({ id: 1 })), { errors: Gone })
    })
    assert.equal(calls, 2)
    assert.equal(died.error, 'The step "buggy" failed: x is undefined')
    assert.deepEqual([refused.error, ...stepsOf(refused)], ["1 is gone", "look: failed"])
  })

  test("refuses an endless Schedule and a result over 1 MiB", function* ({ run }) {
    const endless = yield* run(function* () {
      yield* step("a", Effect.void, { retry: Schedule.spaced("1 second") })
    })
    const large = yield* run(function* () {
      yield* step("a", Effect.succeed("é".repeat(600_000)), { result: Schema.String })
    })
    assert.include(endless.error, "must end")
    assert.include(large.error, "the limit is 1 MiB")
  })

  test("is interrupted at its timeout, and its Scope closes", function* ({ engine, start }) {
    let closed = 0
    const hang = Effect.andThen(
      Effect.addFinalizer(() => Effect.sync(() => closed++)),
      Effect.never,
    )
    const id = yield* start(function* () {
      yield* step("hang", hang, { timeout: "3 seconds", retry: twice })
    })
    assert.equal((yield* engine.finish(id)).error, 'The step "hang" failed: It took longer than 3s.')
    assert.equal(closed, 3)
  })

  for (const which of ["as the first step", "as a later step"]) {
    test(`cannot write behind its guard once a retry has begun, ${which}`, function* ({ engine, db, start }) {
      yield* db.all(db.sql`CREATE TABLE marks (attempt)`)
      const first = Promise.withResolvers()
      const late = Promise.withResolvers()
      let attempts = 0
      const mark = Effect.gen(function* () {
        const attempt = ++attempts
        if (attempt === 1) first.resolve()
        if (attempt === 1) yield* Effect.promise(() => late.promise)
        yield* (yield* Batch).write([db.sql`INSERT INTO marks VALUES (${attempt})`])
      })
      const id = yield* start(function* () {
        if (which === "as a later step") yield* step("first", Effect.void)
        yield* step("mark", Effect.uninterruptible(mark), { timeout: "1 minute" })
        yield* sleepUntil("linger", dayMs)
      })
      yield* Effect.promise(() => first.promise)
      yield* TestClock.adjust("70 seconds")
      yield* engine.settle
      late.resolve()
      yield* engine.settle
      assert.equal((yield* engine.finish(id)).status, "complete")
      assert.deepEqual(yield* db.all(db.sql`SELECT * FROM marks`), [{ attempt: 2 }])
    })
  }
})

describe("the record of steps", () => {
  const names = ["a", "b", "c", "d", "e", "f", "g"]
  const roundTrips = ({ calls }) => calls.filter(({ target }) => target === "database").length

  test("takes two writes for a brisk run, and one a step at most for any", function* ({ engine, seam, run }) {
    const body = function* () {
      for (const name of names) yield* step(name, Effect.void)
    }
    const brisk = yield* seam.record(run(body))
    yield* engine.replayEveryStep
    const replayed = yield* seam.record(run(body))
    // One more queues the run.
    assert.deepEqual([roundTrips(brisk), roundTrips(replayed)], [1 + 2, 1 + names.length + 1])
    for (const { value } of [brisk, replayed])
      assert.deepEqual(
        stepsOf(value),
        names.map((name) => `${name}: complete`),
      )
  })

  test("shows a step that is still running after half a second", function* ({ runs, start }) {
    const begun = Promise.withResolvers()
    const id = yield* start(function* () {
      yield* step("a", Effect.void)
      yield* step("b", Effect.void)
      yield* step("slow", Effect.andThen(Effect.sync(begun.resolve), Effect.never))
    })
    yield* Effect.promise(() => begun.promise)
    yield* TestClock.adjust(500)
    assert.deepEqual(stepsOf(yield* runs.get(id)), ["a: complete", "b: complete", "slow: running"])
  })

  test("keeps the results that a crash caught unwritten, for a later instance", function* ({
    engine,
    seam,
    db,
    start,
  }) {
    const work = counter()
    let crashes = 0
    yield* seam.inject(({ detail }) => (detail === "SELECT 'crash here'" && crashes++ === 0 ? "crash" : undefined))
    const id = yield* start(function* () {
      for (const name of names) yield* step(name, work.next)
      yield* step("crash", db.all(db.sql`SELECT 'crash here'`))
      yield* sleepUntil("wait", dayMs)
    })
    yield* engine.settle
    yield* engine.stop(`${id}-1`, "lost")
    yield* engine.advance("1 day")
    yield* tendRuns.run
    assert.lengthOf((yield* engine.finish(id)).steps, names.length + 2)
    assert.deepEqual([work.count, crashes], [names.length, 2])
  })

  test("holds more steps than one statement has parameters for", function* ({ run }) {
    const finished = yield* run(function* () {
      yield* Effect.forEach(Array(40), () => step("at once", Effect.void), { concurrency: "unbounded" })
    })
    assert.deepEqual(stepsOf(finished), Array(40).fill("at once: complete"))
  })
})

describe("a body", () => {
  test("may use neither clock nor chance", function* ({ run }) {
    for (const forbidden of [Clock.currentTimeMillis, Effect.sleep(1), Random.next]) {
      const failed = yield* run(function* () {
        yield* forbidden
      })
      assert.include(failed.error, "only inside a step")
    }
  })

  test("cannot swallow the engine's signal", function* ({ engine, run }) {
    yield* engine.replayEveryStep
    const done = []
    const finished = yield* run(function* () {
      for (const name of ["a", "b"])
        yield* Effect.ignoreCause(
          step(
            name,
            Effect.sync(() => done.push(name)),
          ),
        )
    })
    assert.deepEqual([finished.status, done], ["complete", ["a", "b"]])
    assert.equal(engine.instances.get(finished.instanceId).executions, 3)
  })

  test("may go on after a step that failed, or end as skipped", function* ({ run }) {
    const finished = yield* run(function* () {
      yield* Effect.ignore(step("optional", new Gone({ id: 1 }), { retry: twice }))
      yield* step("check", new Skipped({ reason: "A newer request took over." }))
      yield* step("never", Effect.void)
    })
    assert.deepInclude(finished, { status: "complete", skipped: "A newer request took over.", error: null })
    assert.deepEqual(stepsOf(finished), ["optional: failed", "check: complete"])
  })

  test("cleans up once, and a replay cannot revive the step that died", function* ({ engine, run }) {
    yield* engine.replayEveryStep
    const done = []
    const note = (name) =>
      step(
        name,
        Effect.sync(() => done.push(name)),
      )
    const failed = yield* run(
      function* () {
        yield* step(
          "dies once",
          Effect.suspend(() => (done.length === 0 ? Effect.die(new Error("oops")) : Effect.void)),
        )
        yield* note("commit")
      },
      { onFailure: () => Effect.andThen(note("drop staging"), note("tell")) },
    )
    assert.deepEqual(done, ["drop staging", "tell"])
    assert.deepInclude(failed, { status: "failed", error: 'The step "dies once" failed: oops' })
    assert.deepEqual(stepsOf(failed), ["dies once: failed", "drop staging: complete", "tell: complete"])
  })
})

describe("sleepUntil", () => {
  test("wakes on time after three years, and passes a time that has gone", function* ({ engine, runs, start }) {
    yield* engine.replayEveryStep
    const at = 1100 * dayMs
    const id = yield* start(
      function* () {
        yield* sleepUntil("too late", -1)
        yield* sleepUntil("wait", at)
        return yield* step("look", Clock.currentTimeMillis, { result: Schema.Finite })
      },
      { result: Schema.Finite },
    )
    yield* engine.advance("400 days")
    const waiting = yield* runs.get(id)
    assert.deepInclude(waiting, { status: "waiting", wakeAt: new Date(at).toISOString() })
    assert.deepEqual(stepsOf(waiting), ["too late: complete", "wait: waiting"])
    assert.deepInclude(yield* engine.finish(id), { result: at, wakeAt: null })
  })

  test("a saved journal goes on where it stopped", function* ({ engine, runs, start }) {
    let calls = 0
    const id = yield* start(function* () {
      yield* step(
        "before",
        Effect.sync(() => calls++),
      )
      yield* sleepUntil("wait", dayMs)
    })
    yield* engine.settle
    const { instanceId } = yield* runs.get(id)
    const saved = JSON.stringify(engine.save(instanceId))
    yield* engine.stop(instanceId, "lost")
    yield* engine.load(JSON.parse(saved))
    assert.deepInclude(yield* engine.finish(id), { status: "complete", finishedAt: new Date(dayMs).toISOString() })
    assert.equal(calls, 1)
  })
})

describe("the engine in memory", () => {
  const errorOf = Effect.fnUntraced(function* (engine, started) {
    const id = yield* started
    yield* engine.settle
    return engine.instances.get(`${id}-1`).error
  })

  test("refuses a sleep of more than 365 days", function* ({ engine, start }) {
    const body = function* () {
      yield* (yield* Steps).sleep("wait", 365 * dayMs + 1)
    }
    assert.include(yield* errorOf(engine, start(body)), "365 days")
  })

  test("refuses the 10,001st step", function* ({ engine, start }) {
    const work = counter()
    const body = function* () {
      while (true) yield* step("again", work.next)
    }
    assert.include(yield* errorOf(engine, start(body)), "10000 steps")
    assert.equal(work.count, 10_000)
  })
})
