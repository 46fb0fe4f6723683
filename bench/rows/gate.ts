import { askGate } from "../cron/app.ts"
import { jobIds, type Side, startCron } from "../cron/worker.ts"
import { millisecondsOf } from "../measure.ts"
import type { Contender, Row } from "../Row.ts"

const count = 1000
const clients = 16
const warmUps = 3

/** Vercel owns the jobs, so a tick only opens the next slot. Each job is admitted once in it. */
const pairs =
  (side: Side): Contender =>
  async (stack) => {
    const cron = await startCron(stack, side, {
      count: side === "raw" ? 0 : count,
      fenced: true,
      origin: "http://127.0.0.1",
    })
    const round = async () => {
      await cron.tick()
      const waiting = jobIds(count).values()
      const client = async () => {
        for (const job of waiting) {
          const id = crypto.randomUUID()
          await askGate(cron.url, job, { kind: "acquire", owner: "vercel", id })
          await askGate(cron.url, job, { kind: "complete", id })
        }
      }
      return count / ((await millisecondsOf(() => Promise.all(Array.from({ length: clients }, client)))) / 1000)
    }
    for (let n = 0; n < warmUps; n++) await round()
    return round
  }

export const rows: ReadonlyArray<Row> = [
  // Within 1.5 times the raw Worker.
  { name: "cron: gate pairs", unit: "per second", target: 0.67, ours: pairs("pawl"), peer: pairs("raw") },
]
