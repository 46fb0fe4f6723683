/** Pawl's cron Worker, or the raw one in its place. */
import { readFileSync } from "node:fs"
import { setTimeout } from "node:timers/promises"
import { settingsFor } from "../../test/support/cronClient.ts"
import { bundleCron, startCronWorker } from "../../test/support/cronWorker.ts"
import type { Load, Scheduler } from "./app.ts"

/** With "calls alone" the raw Worker has no ledger. */
export type Side = "pawl" | "raw" | "calls alone"

/** For the evicted objects' files to close before the clock starts. */
const idleMs = 100

export const jobIds = (count: number): Array<string> => Array.from({ length: count }, (_, n) => `job-${n}`)

const zones = ["UTC", "Europe/Berlin", "America/New_York", "Asia/Tokyo"]

/** Hourly and daily jobs, spread over the day and four zones: 1,500 schedules among 10,000 jobs. */
export const spreadTiming = (n: number) => ({
  schedule: `${n % 60} ${n % 7 === 0 ? "*" : Math.floor(n / 60) % 24} * * *`,
  timezone: zones[n % zones.length],
})

/** Ticks move the Worker's clock ahead. With this, its alarms follow. */
export const withLiveAlarms = `
  import * as shipped from "./worker.js"
  export { default, CronSender } from "./worker.js"
  const aheadMs = () => Date.now() - new Date().getTime()
  export class CronLedger extends shipped.CronLedger {
    constructor(ctx, env) {
      const { storage } = ctx
      const [get, set] = [storage.getAlarm.bind(storage), storage.setAlarm.bind(storage)]
      storage.getAlarm = () => get().then((time) => time && time + aheadMs())
      storage.setAlarm = (time) => set(Math.max(1, time - aheadMs()))
      super(ctx, env)
    }
  }`

export const startCron = async (
  stack: AsyncDisposableStack,
  side: Side,
  { count, fenced, origin }: Load,
  {
    timingOf = (_: number): object => ({ schedule: "* * * * *" }),
    ...options
  }: { timingOf?: (n: number) => object; wrapper?: string; inspects?: boolean } = {},
) => {
  const jobs = jobIds(count).map((id, n) => ({ id, path: `/${id}`, ...timingOf(n) }))
  const code =
    side === "pawl"
      ? await bundleCron({ apps: { web: { fenced, concurrency: 50 } }, jobs })
      : readFileSync(new URL("raw.js", import.meta.url), "utf8")
  const bindings = { ...settingsFor(origin), COUNT: count, SIDE: side }
  return stack.adopt(await startCronWorker({ code, bindings, ...options }), (cron) => cron.stop())
}

export type Cron = Awaited<ReturnType<typeof startCron>>

/** Jobs are due as a tick comes, so the wait for an alarm or a trigger is left out. */
export const onWorkerd =
  (side: Side): Scheduler =>
  async (stack, load) => {
    const cron = await startCron(stack, side, load)
    if (side === "pawl" && load.fenced) for (const job of jobIds(load.count)) await cron.client.own(job)
    return {
      gateUrl: load.fenced ? cron.url : undefined,
      fire: async () => {
        await cron.evict()
        await setTimeout(idleMs)
        const dueAt = performance.now()
        await cron.tick()
        return dueAt
      },
    }
  }
