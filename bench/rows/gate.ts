import { secrets } from "../../test/support/cronClient.ts"
import { askGate } from "../cron/app.ts"
import { recover } from "../cron/recovery.ts"
import { scaled } from "../cron/stored.ts"
import { jobIds, type Side, spreadTiming, startCron, withLiveAlarms } from "../cron/worker.ts"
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

const recovering = scaled(10_000)

/** Vercel owns the jobs and has not called for 20 days. Ten of them are called over and over while that is recorded. */
const slowestCallInRecovery: Contender = async () => async () => {
  await using stack = new AsyncDisposableStack()
  const load = { count: recovering, fenced: true, origin: "http://127.0.0.1" }
  const cron = await startCron(stack, "pawl", load, {
    timingOf: (n) => (n < 10 ? { schedule: "* * * * *" } : spreadTiming(n)),
    wrapper: withLiveAlarms,
  })
  await cron.tick()
  const headers = { authorization: `Bearer ${secrets.gate}` }
  const times: Array<number> = []
  const call = async () => {
    const body = JSON.stringify({ kind: "acquire", owner: "vercel", id: crypto.randomUUID() })
    const reply = await fetch(`${cron.url}/web-crons/job-${times.length % 10}`, { method: "POST", headers, body })
    if (reply.status !== 200 && reply.status !== 409) throw new Error(await reply.text())
    await reply.text()
  }
  await cron.client.get("/jobs?limit=0")
  await recover(cron, recovering - 10, async () => times.push(await millisecondsOf(call)))
  return Math.max(...times)
}

export const rows: ReadonlyArray<Row> = [
  // Within 1.5 times the raw Worker.
  { name: "cron: gate pairs", unit: "per second", target: 0.67, ours: pairs("pawl"), peer: pairs("raw") },
  {
    name: `cron: slowest gate call as ${recovering} jobs recover from 20 days, against 100 ms`,
    unit: "ms",
    target: 1,
    once: true,
    ours: slowestCallInRecovery,
    peer: async () => async () => 100,
  },
]
