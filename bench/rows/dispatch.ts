import { setTimeout } from "node:timers/promises"
import { bullMq, bullMqStoreMs } from "../bullmq/scheduler.ts"
import { type Scheduler, startApp } from "../cron/app.ts"
import { heapBytes, onAlarms, startEmpty, store } from "../cron/runtime.ts"
import { scaled } from "../cron/stored.ts"
import { onWorkerd } from "../cron/worker.ts"
import { millisecondsOf, percentile } from "../measure.ts"
import type { Contender, Row } from "../Row.ts"

const giveUpMs = 60_000
/** Lets a scheduler finish its records before the other side's turn. */
const restMs = 100

/** The p99 of the start of a job's handler minus its due time, after `warmUps` slots that are not timed. */
const lateness =
  (scheduler: Scheduler, count: number, { fenced = false, warmUps = 3 } = {}): Contender =>
  async (stack) => {
    const app = await startApp(stack)
    const { fire, gateUrl = "" } = await scheduler(stack, { count, fenced, origin: app.origin })
    app.gateUrl = gateUrl
    const round = async () => {
      app.hangUp()
      const dueAt = await fire()
      do await setTimeout(restMs)
      while (app.runs.length < count && performance.now() - dueAt < giveUpMs)
      const runs = app.runs.splice(0)
      const reached = new Set(runs.map(({ path }) => path)).size
      if (reached !== count || runs.length !== count) {
        throw new Error(`${count} jobs were due, and ${reached} ran in ${runs.length} calls.`)
      }
      return percentile(
        runs.map(({ startedAt }) => startedAt - dueAt),
        99,
      )
    }
    for (let n = 0; n < warmUps; n++) await round()
    return round
  }

/** The very first slot, with new code and empty storage. */
const firstSlot =
  (scheduler: Scheduler, count: number): Contender =>
  async () =>
  async () => {
    await using stack = new AsyncDisposableStack()
    return await (
      await lateness(scheduler, count, { warmUps: 0 })(stack)
    )()
  }

const [many, most] = [scaled(100_000), scaled(1_000_000)]

/** Each round starts with empty storage. */
const putRate =
  (millisecondsFor: (stack: AsyncDisposableStack) => Promise<number>): Contender =>
  async () =>
  async () => {
    await using stack = new AsyncDisposableStack()
    return many / ((await millisecondsFor(stack)) / 1000)
  }

const [pawl, raw] = [onWorkerd("pawl"), onWorkerd("raw")]

export const rows: ReadonlyArray<Row> = [
  ...[100, 1000].map((count): Row => ({
    name: `cron: p99 lateness of ${count} unfenced jobs`,
    unit: "ms",
    target: 2,
    ours: lateness(onAlarms(), count),
    peer: lateness(bullMq, count),
    beside: {
      "first slot": firstSlot(onAlarms(), count),
      raw: lateness(raw, count),
      "calls alone": lateness(onWorkerd("calls alone"), count),
    },
  })),
  {
    name: "cron: p99 lateness of 1000 fenced jobs",
    unit: "ms",
    // Within 1.5 times the raw Worker.
    target: 0.67,
    ours: lateness(pawl, 1000, { fenced: true }),
    peer: lateness(raw, 1000, { fenced: true }),
  },
  {
    name: `cron: p99 lateness of 100 jobs among ${most} stored, against among 1000`,
    unit: "ms",
    target: 0.5,
    ours: lateness(onAlarms(most), 100),
    peer: lateness(onAlarms(1000), 100),
  },
  {
    name: `cron: putting ${many} jobs`,
    unit: "per second",
    target: 2,
    once: true,
    ours: putRate(async (stack) => {
      const cron = await startEmpty(stack, "http://127.0.0.1")
      return millisecondsOf(() => store(cron, many))
    }),
    peer: putRate((stack) => bullMqStoreMs(stack, many)),
  },
  {
    name: `cron: heap with ${most} jobs, against 64 MB`,
    unit: "KiB",
    target: 1,
    once: true,
    ours: async (stack) => {
      const cron = await startEmpty(stack, "http://127.0.0.1", true)
      await store(cron, most)
      return async () => (await cron.client.get("/jobs?limit=50"), (await heapBytes(cron)) / 1024)
    },
    peer: async () => async () => 64_000_000 / 1024,
  },
]
