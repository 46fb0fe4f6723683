import { assert, describe } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as TestClock from "effect/testing/TestClock"
import { examine, healthReport } from "../../src/programs/platform/health.ts"
import { keeperRound } from "../../src/programs/platform/keeperRound.ts"
import { sleepUntil } from "../../src/programs/platform/sleepUntil.ts"
import { tendLoops } from "../../src/programs/platform/tendRuns.ts"
import { step } from "../../src/services/platform/Steps.ts"
import { counter, dayMs, failing, nothing, test } from "./harness.ts"

const daily = (name, atHourUtc) => ({ name, daily: { atHourUtc, params: null } })
const failingChecks = (workflows, checks = []) => Effect.map(examine(workflows, checks), (found) => found.failing)

describe("a daily loop", () => {
  test("starts by itself, once, and owes no night from before it began", function* ({ engine, runs, host }) {
    const workflows = [yield* host(nothing, daily("Backup", 3))]
    yield* engine.advance("4 hours")
    yield* Effect.all([tendLoops(workflows).run, tendLoops(workflows).run, healthReport(workflows, [])], {
      concurrency: 3,
    })
    yield* engine.advance("1 day")
    assert.deepEqual([...engine.instances.keys()], ["Backup-loop-1", "Backup-1970-01-02-1"])
    assert.equal((yield* runs.get("Backup-1970-01-02")).createdAt, "1970-01-02T03:00:00.000Z")
    assert.deepEqual((yield* healthReport(workflows, [])).loops, [
      {
        workflow: "Backup",
        instanceId: "Backup-loop-1",
        alive: true,
        nextWakeAt: "1970-01-03T03:00:00.000Z",
        lastSuccessAt: "1970-01-02T03:00:00.000Z",
      },
    ])
  })

  for (const how of ["lost", "terminated"]) {
    test(`shows as dead when ${how}, is revived, and makes up for its night`, function* ({ engine, runs, host }) {
      const workflows = [yield* host(nothing, daily("Backup", 3))]
      const tend = Effect.andThen(tendLoops(workflows).run, engine.settle)
      const alive = Effect.map(healthReport(workflows, []), ({ loops }) => loops[0].alive)
      yield* tend
      yield* engine.stop("Backup-loop-1", how)
      yield* engine.advance("5 hours")
      assert.isFalse(yield* alive)
      assert.deepEqual(yield* failingChecks(workflows), ["keeper", "overdue runs"])

      yield* Effect.replicateEffect(tend, 2)
      assert.isTrue(yield* alive)
      assert.equal((yield* runs.get("Backup-1970-01-01")).status, "complete")
      assert.deepEqual(yield* failingChecks(workflows), [])
    })
  }
})

describe("health", () => {
  test("warns of one failed night, and fails once a success is overdue", function* ({ engine, host }) {
    let work = Effect.void
    const night = function* () {
      yield* step(
        "work",
        Effect.suspend(() => work),
        { retry: Schedule.recurs(0) },
      )
    }
    const workflows = [yield* host(night, daily("Backup", 3))]
    yield* tendLoops(workflows).run
    yield* engine.advance("1 day")
    work = failing
    yield* engine.advance("4 hours")
    const report = yield* healthReport(workflows, [])
    assert.deepEqual([report.ok, report.failedRuns.map(({ id }) => id)], [true, ["Backup-1970-01-02"]])
    yield* engine.advance("6 hours")
    assert.deepEqual(yield* failingChecks(workflows), ["nightly Backup"])
  })

  test("finds a run that never started and one that went silent, but no sleeper", function* ({ engine, seam, start }) {
    const sleeper = function* () {
      yield* sleepUntil("wait", 9 * dayMs)
    }
    yield* start(sleeper)
    const begun = Promise.withResolvers()
    const silent = yield* start(function* () {
      yield* step("hang", Effect.andThen(Effect.sync(begun.resolve), Effect.never))
    })
    yield* Effect.promise(() => begun.promise)
    yield* engine.stop(`${silent}-1`, "lost")
    yield* seam.inject(({ operation }) => (operation === "create" ? "fail" : undefined))
    const unstarted = yield* start(sleeper)

    const stuck = Effect.map(healthReport([], []), ({ stuckRuns }) => stuckRuns.map(({ id }) => id))
    assert.deepEqual(yield* stuck, [])
    yield* engine.advance("11 minutes")
    assert.deepEqual(yield* stuck, [unstarted])
    yield* engine.advance("35 minutes")
    assert.sameMembers(yield* stuck, [unstarted, silent])
  })

  test("counts a feature's check that cannot be made as failing", function* () {
    const checks = [
      { name: "copy", run: Effect.succeed({ status: "warning", detail: "Old." }) },
      { name: "plugins", run: failing },
    ]
    assert.deepEqual(yield* failingChecks([], checks), ["plugins"])
  })
})

describe("the keeper's round", () => {
  test("runs each task when due, asked for or woken, whatever the others do", function* ({ engine }) {
    const dueTimes = new Map([["retired", 0]])
    const [slow, eager] = [counter(), counter()]
    const round = keeperRound([
      { name: "broken", every: "1 hour", run: Effect.die("broken") },
      { name: "slow", every: "1 hour", run: Effect.asVoid(slow.next) },
      { name: "eager", every: "1 hour", run: Effect.as(eager.next, 1000) },
      { name: "woken", every: "1 hour", run: Effect.sync(() => void dueTimes.set("woken", 7)) },
    ])(dueTimes)
    yield* round
    assert.deepEqual(Object.fromEntries(dueTimes), { broken: 5000, slow: 3_600_000, eager: 1000, woken: 7 })
    yield* engine.advance("1 second")
    yield* round
    assert.deepEqual([slow.count, eager.count], [1, 2])
  })

  test("goes on running tasks while one is slow, but never that one twice", function* () {
    const [slow, quick] = [counter(), counter()]
    const round = keeperRound([
      { name: "slow", every: "1 second", run: Effect.andThen(slow.next, Effect.sleep(3500)) },
      { name: "quick", every: "1 second", run: Effect.asVoid(quick.next) },
    ])
    yield* Effect.forkChild(round(new Map()))
    yield* Effect.replicateEffect(TestClock.adjust(250), 13)
    assert.deepEqual([slow.count, quick.count], [1, 4])
  })
})
