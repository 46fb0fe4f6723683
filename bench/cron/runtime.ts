/** Pawl on the real clock: jobs are put at run time, its own alarms send them, and the trigger fires at :37. */
import { once } from "node:events"
import { secrets } from "../../test/support/cronClient.ts"
import { send } from "../load.ts"
import type { Scheduler } from "./app.ts"
import { inThousands } from "./stored.ts"
import { type Cron, startCron } from "./worker.ts"

const triggerSecond = 37
/** The alarm rings a second before the slot, and must find the objects evicted. */
const settleMs = 1500

const putAll = async (cron: Cron, jobs: ReadonlyArray<{ readonly id: string }>) => {
  const json = { jobs: jobs.map((job) => ({ ...job, path: `/${job.id}` })) }
  const reply = JSON.parse(
    await send(`${cron.url}/control/jobs`, {
      method: "PUT",
      headers: { authorization: `Bearer ${secrets.operator}` },
      json,
    }),
  )
  if (reply.created + reply.updated !== jobs.length) throw new Error(`Jobs were refused: ${JSON.stringify(reply)}`)
}

export const store = (cron: Cron, count: number): Promise<void> => inThousands(count, 2, (jobs) => putAll(cron, jobs))

export const startEmpty = async (stack: AsyncDisposableStack, origin: string, inspects = false): Promise<Cron> => {
  const cron = await startCron(stack, "pawl", { count: 0, fenced: false, origin }, { inspects })
  let timer: NodeJS.Timeout
  const tickLater = () => {
    timer = setTimeout(
      () => (tickLater(), cron.tickNow().catch(() => {})),
      60_000 - ((Date.now() - triggerSecond * 1000) % 60_000),
    )
  }
  tickLater()
  stack.defer(() => clearTimeout(timer))
  await cron.tickNow()
  return cron
}

/** The jobs that fall due are spread evenly among the `stored` ones, and so among the shards. */
export const onAlarms =
  (stored = 0): Scheduler =>
  async (stack, { count, origin }) => {
    const cron = await startEmpty(stack, origin)
    await store(cron, stored)
    const ids = Array.from({ length: count }, (_, n) => `job-${n * Math.max(1, Math.floor(stored / count))}`)
    const fire = async (): Promise<number> => {
      const due = new Date(Math.ceil((Date.now() + 2 * settleMs + count) / 1000) * 1000)
      const schedule = `${due.getUTCSeconds()} ${due.getUTCMinutes()} ${due.getUTCHours()} * * *`
      await putAll(
        cron,
        ids.map((id) => ({ id, schedule })),
      )
      await cron.evict()
      if (Date.now() > due.getTime() - settleMs)
        throw new Error("The jobs were not in place well before they fell due.")
      return performance.now() + due.getTime() - Date.now()
    }
    return { fire }
  }

/** Of the one isolate that locally holds the Worker, every shard and every sender. */
export const heapBytes = async (cron: Cron): Promise<number> => {
  const socket = new WebSocket(new URL("/core:user:cron", await cron.inspectorUrl()))
  await once(socket, "open")
  let id = 0
  const ask = (method: string) =>
    new Promise<{ usedSize: number }>((resolve, reject) => {
      socket.onmessage = ({ data }) => {
        const reply = JSON.parse(data)
        if (reply.id === id) return reply.error ? reject(new Error(reply.error.message)) : resolve(reply.result)
      }
      socket.send(JSON.stringify({ id: ++id, method }))
    })
  // Taking a snapshot collects the garbage first.
  await ask("HeapProfiler.takeHeapSnapshot")
  const { usedSize } = await ask("Runtime.getHeapUsage")
  socket.close()
  return usedSize
}
