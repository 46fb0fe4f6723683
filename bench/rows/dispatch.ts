import { setTimeout } from "node:timers/promises"
import { startPlainApp } from "../../test/support/app.ts"
import { startDev } from "../../test/support/dev.ts"
import { percentile } from "../measure.ts"
import type { Contender, Row } from "../Row.ts"

const giveUpMs = 60_000

/**
 * The p99 of arrival at the app minus the moment of the tick. Each round has a new Worker with cold objects: one
 * request, refused for want of a token, has only loaded the code and the jobs.
 */
const lateness =
  (count: number): Contender =>
  async () =>
  async () => {
    await using round = new AsyncDisposableStack()
    const app = round.adopt(await startPlainApp(), (started) => started.stop())
    const schedule = "* * * * *"
    const jobs = Array.from({ length: count }, (_, index) => ({ id: `job-${index}`, path: `/${index}`, schedule }))
    const file = { apps: { web: { fenced: false, concurrency: 50 } }, jobs }
    const dev = round.adopt(await startDev({ jobs: file, env: app.env }), (started) => started.stop())
    await (await fetch(`${dev.cronUrl}/control/jobs`)).text()

    const dueAt = performance.now()
    await dev.tick()
    while (app.calls.length < count && performance.now() - dueAt < giveUpMs) await setTimeout(20)
    const reached = new Set(app.calls.map(({ path }) => path)).size
    if (reached !== count || app.calls.length !== count) {
      throw new Error(`${count} jobs were due, and ${reached} arrived in ${app.calls.length} calls.`)
    }
    return percentile(
      app.calls.map(({ arrivedAt }) => arrivedAt - dueAt),
      99,
    )
  }

export const rows: ReadonlyArray<Row> = [100, 1000].map((count) => ({
  name: `dispatch: p99 lateness of ${count} jobs`,
  unit: "ms",
  target: 2,
  ours: lateness(count),
}))
