import { startDev } from "../../test/support/dev.ts"
import { send } from "../load.ts"
import { millisecondsOf } from "../measure.ts"
import type { Contender, Row } from "../Row.ts"

const jobCount = 3000
const clients = 16
const gateToken = "g".repeat(32)

/** A job is admitted once a slot, so each pair takes a job of its own, and each round a new Worker. */
const pairs: Contender = async () => async () => {
  await using round = new AsyncDisposableStack()
  const jobs = Array.from({ length: jobCount }, (_, n) => ({ id: `job-${n}`, path: `/${n}`, schedule: "* * * * *" }))
  const env = { CRON_CONTROL_WEB_GATE_TOKEN: gateToken }
  const dev = round.adopt(await startDev({ jobs: { jobs }, env }), (started) => started.stop())

  const headers = { authorization: `Bearer ${gateToken}` }
  const passThrough = (batch: typeof jobs) => {
    const waiting = batch.values()
    const client = async () => {
      for (const { id } of waiting) {
        const url = `${dev.cronUrl}/web-crons/${id}`
        await send(url, { headers, json: { kind: "acquire", owner: "vercel", id } })
        await send(url, { headers, json: { kind: "complete", id } })
      }
    }
    return Promise.all(Array.from({ length: clients }, client))
  }

  const [warmUp, timed] = [jobs.slice(0, 1000), jobs.slice(1000)]
  await passThrough(warmUp)
  return timed.length / ((await millisecondsOf(() => passThrough(timed))) / 1000)
}

export const rows: ReadonlyArray<Row> = [
  // Within 1.5 times a raw Worker.
  { name: "gate: acquire and complete", unit: "per second", target: 0.67, ours: pairs },
]
