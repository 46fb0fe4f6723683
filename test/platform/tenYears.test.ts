import { assert } from "@effect/vitest"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import * as Schedule from "effect/Schedule"
import { SentAlerts } from "../../src/layers/memory/Webhooks.ts"
import { keeperRound } from "../../src/programs/platform/keeperRound.ts"
import { takeLock } from "../../src/programs/platform/lock.ts"
import { reportFailures } from "../../src/programs/platform/reportFailures.ts"
import { forgetOldRuns, tendLoops, tendRuns } from "../../src/programs/platform/tendRuns.ts"
import { CurrentRun, step } from "../../src/services/platform/Steps.ts"
import { dayMs, failing, test } from "./harness.ts"

const daily = (name, atHourUtc) => ({ name, daily: { atHourUtc, params: null } })

test("three daily loops miss no day in ten years of failing nights, outages and lost instances", function* ({
  engine,
  seam,
  db,
  host,
}) {
  const days = 3653
  const nights = []
  let badNight = false
  const night = function* () {
    yield* takeLock()
    const work = CurrentRun.use(({ id }) => (nights.push(id), badNight ? failing : Effect.void))
    yield* step("work", work, { retry: Schedule.recurs(0) })
  }
  const workflows = yield* Effect.forEach([daily("Sweep", 2), daily("Backup", 3), daily("Prune", 4)], (options) =>
    host(night, options),
  )
  const keep = Effect.suspend(() =>
    keeperRound([tendRuns, tendLoops(workflows), reportFailures, forgetOldRuns])(new Map()),
  )
  const running = () =>
    engine.instances
      .entries()
      .filter(([, { status }]) => status === "running")
      .map(([id]) => id)
      .toArray()
  const seen = { badNights: 0, outages: 0, losses: 0 }
  let mostSteps = 0
  yield* keep

  for (let day = 1; day <= days; day++) {
    const dice = yield* Random.nextIntBetween(0, 49)
    badNight = dice < 5
    if (badNight) seen.badNights++
    yield* engine.settle
    if (dice === 5) yield* engine.stop(running()[seen.losses++ % 3], "lost")
    if (dice === 6) {
      seen.outages++
      yield* seam.inject(() => "fail")
    }
    yield* engine.advance("6 hours")
    yield* seam.heal
    yield* keep
    yield* engine.advance(day * dayMs - (yield* Clock.currentTimeMillis))

    assert.lengthOf(running(), 3, `day ${day}`)
    for (const [id, { status, journal }] of engine.instances) {
      mostSteps = Math.max(mostSteps, Object.keys(journal.steps).length)
      if (status !== "running") engine.instances.delete(id)
    }
  }

  assert.deepEqual([nights.length, new Set(nights).size], [3 * days, 3 * days])
  assert.isAbove(Math.min(...Object.values(seen)), 40)
  assert.lengthOf(yield* SentAlerts, 3 * seen.badNights)
  assert.isAtMost(mostSteps, 110)
  assert.isBelow((yield* db.first(db.sql`SELECT count(*) AS kept FROM runs`)).kept, 100)
}, 300_000)
