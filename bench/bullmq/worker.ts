/** A BullMQ worker, in a process of its own as workerd is. Sent a count, it answers with when so many jobs fall due. */
import { Queue, Worker } from "bullmq"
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

process.on("message", async (count: number) => process.send?.(await schedule(count, 2 * settleMs + count / 2)))
process.on("disconnect", () => process.exit())
await worker.waitUntilReady()
process.send?.("ready")
