export interface Part {
  readonly name: string
  /** A test file that takes its seeds from `test/support/seeds.ts`. */
  readonly file: string
  /** The soak runs the seeds from 1 to this. */
  readonly seeds: number
  /** How many seeds one process takes, which is also the most that an interruption loses. */
  readonly slice: number
  readonly env?: Record<string, string>
}

export const parts: ReadonlyArray<Part> = [
  // One line for each part.
  {
    name: "cron-gate",
    file: "test/faults/cron/gateStates.test.ts",
    seeds: 1,
    slice: 1,
    env: { GATE_STATES: "with-ledger" },
  },
  { name: "cron-routes", file: "test/faults/cron/routesFuzz.test.ts", seeds: 100, slice: 50 },
  { name: "cron-parsers", file: "test/faults/cron/parsersFuzz.test.ts", seeds: 50, slice: 25 },
  { name: "cron-simulation", file: "test/faults/cron/simulation.test.ts", seeds: 100_000, slice: 2500 },
  { name: "site-failure-points", file: "test/faults/site/failurePoints.test.ts", seeds: 128, slice: 32 },
  { name: "site-simulation", file: "test/faults/site/simulation.test.ts", seeds: 2000, slice: 100 },
  { name: "site-bad-requests", file: "test/faults/site/badRequests.test.ts", seeds: 40, slice: 20 },
  { name: "site-bad-files", file: "test/faults/site/badFiles.test.ts", seeds: 40, slice: 20 },
  { name: "crashes", file: "test/e2e/crashes.test.ts", seeds: 100, slice: 10 },
  { name: "release-crashes", file: "test/e2e/releaseCrashes.test.ts", seeds: 50, slice: 10 },
  { name: "publishes", file: "test/e2e/manyPublishes.test.ts", seeds: 10_000, slice: 10_000 },
]
