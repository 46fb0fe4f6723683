import { assert, describe } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { SentAlerts } from "../../src/layers/memory/Webhooks.ts"
import { reportFailures } from "../../src/programs/platform/reportFailures.ts"
import { sleepUntil } from "../../src/programs/platform/sleepUntil.ts"
import { forgetOldRuns, tendRuns } from "../../src/programs/platform/tendRuns.ts"
import { Batch } from "../../src/services/platform/Batch.ts"
import { loopId } from "../../src/services/platform/Outbox.ts"
import { Skipped, step } from "../../src/services/platform/Steps.ts"
import { counter, dayMs, failing, nothing, stepsOf, test } from "./harness.ts"

const ada = { actor: "ada" }

describe("asking for a run", () => {
  test("commits with its change, or not at all", function* ({ db, runs, host, engine }) {
    const { definition } = yield* host(nothing)
    yield* Effect.flip(runs.start(definition, null, ada, [db.guard("never", db.sql`SELECT 1`)]))
    yield* engine.settle
    assert.deepEqual([yield* runs.list({ limit: 9 }), engine.instances.size], [[], 0])
  })

  test("twice with one id does the work once, even after the engine forgot it", function* ({ runs, host, engine }) {
    const work = counter()
    const { definition } = yield* host(function* () {
      yield* step("work", work.next)
    })
    const ask = runs.start(definition, null, { ...ada, id: "once" })
    yield* Effect.all([ask, ask])
    yield* engine.finish("once")
    engine.instances.clear()
    yield* ask
    yield* engine.settle
    assert.equal(work.count, 1)
  })

  test("can be refused while another is unfinished, and called off", function* ({ runs, host, engine }) {
    const work = counter()
    const { definition } = yield* host(function* () {
      yield* sleepUntil("wait", dayMs)
      yield* step("work", work.next)
    })
    const ask = (subject) => runs.start(definition, null, { ...ada, subject }, runs.noneUnfinished(definition, subject))
    const first = yield* ask("a")
    yield* engine.settle
    assert.deepInclude(yield* Effect.flip(ask("a")), { guard: "unfinished-run", detail: first })
    yield* ask("b")

    yield* (yield* Batch).write(yield* runs.skip(first, "Rescheduled."))
    yield* engine.advance("2 days")
    assert.deepInclude(yield* runs.get(first), { status: "complete", skipped: "Rescheduled." })
    assert.equal(work.count, 1)
  })
})

describe("the keeper", () => {
  for (const fault of ["fail", "lose-reply"]) {
    test(`starts a run once when its creation meets the fault ${fault}`, function* ({ seam, engine, start }) {
      const work = counter()
      yield* seam.inject(({ operation }) => (operation === "create" ? fault : undefined))
      const id = yield* start(function* () {
        yield* step("work", work.next)
      })
      yield* engine.advance("5 seconds")
      yield* seam.heal
      yield* tendRuns.run
      assert.deepEqual([(yield* engine.finish(id)).status, work.count], ["complete", 1])
    })
  }

  test("revives a lost instance, which takes over the results so far", function* ({ engine, start }) {
    const work = counter()
    const id = yield* start(
      function* () {
        const first = yield* step("count", work.next, { result: Schema.Int })
        yield* sleepUntil("wait", dayMs)
        return first
      },
      { result: Schema.Int },
    )
    yield* engine.settle
    yield* engine.stop(`${id}-1`, "lost")
    yield* engine.advance("1 day")
    yield* tendRuns.run
    const finished = yield* engine.finish(id)
    assert.deepInclude(finished, { status: "complete", result: 1, instanceId: `${id}-2` })
    assert.deepEqual([work.count, stepsOf(finished)], [1, ["count: complete", "wait: complete"]])
  })

  test("asks nothing of the engine about a sleeper", function* ({ engine, seam, start }) {
    yield* start(function* () {
      yield* sleepUntil("wait", 2 * dayMs)
    })
    yield* engine.advance("1 day")
    const { calls } = yield* seam.record(tendRuns.run)
    assert.deepEqual(
      calls.map(({ target }) => target),
      ["database"],
    )
  })

  test("cleans up after a run that an operator terminated", function* ({ engine, start }) {
    const [work, cleanUp] = [counter(), counter()]
    const id = yield* start(
      function* () {
        yield* sleepUntil("wait", dayMs)
        yield* step("work", work.next)
      },
      { onFailure: () => step("clean up", cleanUp.next) },
    )
    yield* engine.settle
    yield* engine.stop(`${id}-1`, "terminated")
    yield* engine.advance("1 day")
    yield* tendRuns.run
    assert.deepInclude(yield* engine.finish(id), {
      status: "failed",
      error: "Its instance was terminated from outside Pawl.",
    })
    assert.deepEqual([work.count, cleanUp.count], [0, 1])
  })

  test("gives up on a run whose instances keep dying", function* ({ engine, runs, start }) {
    const id = yield* start(function* () {
      yield* step("x".repeat(257), Effect.void)
    })
    for (let round = 0; round < 9; round++) yield* Effect.andThen(engine.advance("1 minute"), tendRuns.run)
    assert.deepInclude(yield* runs.get(id), {
      status: "failed",
      error: "Its instance died 7 times in a row. A step's name is too long.",
    })
  })

  test("sees a run to its end after an outage longer than every budget", function* ({ engine, seam, start }) {
    const work = counter()
    const id = yield* start(function* () {
      yield* step("work", work.next)
    })
    yield* seam.inject(({ target }) => (target === "database" ? "fail" : undefined))
    yield* engine.settle
    yield* seam.heal
    yield* tendRuns.run
    assert.deepEqual([(yield* engine.finish(id)).status, work.count], ["complete", 1])
  })

  test("forgets runs after 30 days, but for a daily Workflow's last success", function* ({ engine, runs, db, host }) {
    let outcome = Effect.void
    const { definition } = yield* host(function* () {
      yield* step("work", outcome, { retry: Schedule.recurs(0) })
    })
    for (const [id, next] of Object.entries({
      old: outcome,
      last: outcome,
      skipped: new Skipped({ reason: "" }),
      failed: failing,
    })) {
      outcome = next
      yield* engine.finish(yield* runs.start(definition, null, { ...ada, id }))
    }
    yield* db.all(db.sql`
      INSERT INTO runs (id, workflow, params, actor, is_loop, created_at, changed_at, due_at)
      VALUES (${loopId(definition.name)}, ${definition.name}, '0', 'system', 1, 0, 0, 0)`)
    const kept = Effect.andThen(
      forgetOldRuns.run,
      Effect.map(runs.list({ actor: "ada", limit: 9 }), (all) => all.map(({ id }) => id)),
    )
    yield* reportFailures.run
    yield* engine.advance("29 days")
    assert.lengthOf(yield* kept, 4)
    yield* engine.advance("1 day")
    assert.deepEqual(yield* kept, ["last"])
    assert.lengthOf(yield* db.all(db.sql`SELECT 1 FROM run_steps`), 1)
  })

  test("reports a failure until the webhook takes it, without its cause", function* ({ engine, seam, run }) {
    const { id } = yield* run(function* () {
      yield* step("download", Effect.fail(new Error("https://example.test/?key=hunter2")), {
        retry: Schedule.recurs(0),
      })
    })
    const rounds = Effect.replicateEffect(Effect.andThen(reportFailures.run, engine.advance("1 minute")), 8)
    yield* seam.inject(({ target }) => (target === "webhook" ? "fail" : undefined))
    const { calls } = yield* seam.record(rounds)
    assert.lengthOf(
      calls.filter(({ target }) => target === "webhook"),
      4,
    )
    yield* seam.heal
    yield* Effect.replicateEffect(rounds, 3)

    const [alert, ...more] = yield* SentAlerts
    assert.deepEqual([alert.run.id, alert.run.step, more], [id, "download", []])
    assert.notInclude(JSON.stringify(alert), "hunter2")
  })
})

describe("retrying a failed run", () => {
  for (const [onRetry, firstStepRuns] of [
    [undefined, 2],
    ["resume", 1],
  ]) {
    test(onRetry ? "may resume it" : "starts it over", function* ({ engine, runs, run }) {
      const first = counter()
      let second = failing
      const { id } = yield* run(
        function* () {
          yield* step("first", first.next)
          yield* step(
            "second",
            Effect.suspend(() => second),
            { errors: Schema.String },
          )
        },
        { onRetry },
      )
      second = Effect.void
      assert.deepEqual([yield* runs.retry(id), yield* runs.retry(id)], [true, false])
      const finished = yield* engine.finish(id)
      assert.deepInclude(finished, { status: "complete", error: null })
      assert.deepEqual([first.count, stepsOf(finished)], [firstStepRuns, ["first: complete", "second: complete"]])
    })
  }
})
