/** A BullMQ worker, in a process of its own as workerd is. It answers each message from the benchmark with a number. */
import { Queue, Worker } from "bullmq"
import { inThousands } from "../cron/stored.ts"
import { send } from "../load.ts"

const [path, origin] = process.argv.slice(2)
const connection = { path }
const queue = new Queue("jobs", { connection })
const worker = new Worker("jobs", (job) => send(`${origin}/${job.name}`), { connection, concurrency: 50 })

const settleMs = 300

/** Starts again with more time if the schedulers were not all in place well before they fell due. */
const schedule = async (count: number, leadMs: number): Promise<number> => {
  await worker.pause()
  await queue.obliterate({ force: true })
  const dueAt = Math.ceil((Date.now() + leadMs) / 1000) * 1000
  const pattern = `${new Date(dueAt).getUTCSeconds()} * * * * *`
  await Promise.all(Array.from({ length: count }, (_, n) => queue.upsertJobScheduler(`job-${n}`, { pattern })))
  if (Date.now() > dueAt - settleMs) return schedule(count, leadMs * 2)
  await worker.resume()
  return dueAt
}

/** BullMQ has no call for many schedulers, so thousands are kept in flight, with no worker to compete. */
const store = async (count: number): Promise<number> => {
  await worker.pause()
  const started = performance.now()
  await inThousands(count, 2, (jobs) =>
    Promise.all(
      jobs.map(({ id, schedule, timezone }) => queue.upsertJobScheduler(id, { pattern: schedule, tz: timezone })),
    ),
  )
  return performance.now() - started
}

process.on("message", async ({ due, stored }: { due?: number; stored: number }) =>
  process.send?.(await (due ? schedule(due, 2 * settleMs + due / 2) : store(stored))),
)
process.on("disconnect", () => process.exit())
await worker.waitUntilReady()
process.send?.("ready")
