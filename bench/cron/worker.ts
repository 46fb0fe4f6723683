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

export const startCron = async (
  stack: AsyncDisposableStack,
  side: Side,
  { count, fenced, origin }: Load,
  timingOf = (_: number): object => ({ schedule: "* * * * *" }),
) => {
  const jobs = jobIds(count).map((id, n) => ({ id, path: `/${id}`, ...timingOf(n) }))
  const code =
    side === "pawl"
      ? await bundleCron({ apps: { web: { fenced, concurrency: 50 } }, jobs })
      : readFileSync(new URL("raw.js", import.meta.url), "utf8")
  const bindings = { ...settingsFor(origin), COUNT: count, SIDE: side }
  return stack.adopt(await startCronWorker({ code, bindings }), (cron) => cron.stop())
}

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
