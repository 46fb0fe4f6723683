import { afterAll, expect, test } from "vitest"
import { makeTally, seeds } from "../../support/seeds.ts"
import { branchNames, simulate } from "./simulation.ts"

const tally = makeTally()
afterAll(tally.report)

test.each(seeds(50))("seed %i", async (seed) => {
  await simulate(seed, tally)
  tally.add("seeds")
})

test.runIf(seeds(50).length >= 50)("every kind of fault and every rare branch was reached", () => {
  const faults = ["fail", "lose-reply", "crash", "slow", "late", "lost instance", "outage"].map(
    (fault) => `fault: ${fault}`,
  )
  const checks = ["checked: a rewind and its undoing", "checked: a backup restored to the state at its commit"]
  expect([...faults, ...branchNames, ...checks].filter((name) => !tally.counts[name])).toEqual([])
})

test("a seed replays exactly", async () => {
  const [seed] = seeds(1)
  const trace = await simulate(seed, makeTally())
  expect(trace.length).toBeGreaterThan(60)
  expect(await simulate(seed, makeTally())).toEqual(trace)
})
