/** BullMQ's job schedulers on Redis, which syncs every write and looks at its timers 500 times a second. */
import { type ChildProcess, execSync, fork, spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import type { Scheduler } from "../cron/app.ts"
import { scratchFolder } from "../sites.ts"

const folder = import.meta.dirname

const adopt = (stack: AsyncDisposableStack, child: ChildProcess): ChildProcess => {
  const [closed, end] = [new Promise((resolve) => child.once("close", resolve)), () => child.kill("SIGKILL")]
  process.once("exit", end)
  stack.defer(async () => {
    process.off("exit", end)
    end()
    await closed
  })
  return child
}

const startRedis = async (stack: AsyncDisposableStack): Promise<string> => {
  const dir = scratchFolder(stack)
  const unixsocket = join(dir, "redis.sock")
  const settings = { dir, unixsocket, port: "0", save: "", appendonly: "yes", appendfsync: "always", hz: "500" }
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value])
  const redis = adopt(stack, spawn("redis-server", flags, { stdio: "ignore" }))
  await once(redis, "spawn")
  while (!existsSync(unixsocket)) {
    if (redis.exitCode !== null) throw new Error(`redis-server ${flags.join(" ")} did not start.`)
    await setTimeout(10)
  }
  return unixsocket
}

const startWorker = async (stack: AsyncDisposableStack, origin: string) => {
  if (!existsSync(join(folder, "node_modules/.package-lock.json"))) {
    execSync("npm install --no-audit --no-fund --no-package-lock", { cwd: folder, stdio: ["ignore", 2, 2] })
  }
  const worker = adopt(stack, fork(join(folder, "worker.ts"), [await startRedis(stack), origin]))
  const ended = once(worker, "exit").then(() => Promise.reject(new Error("BullMQ's worker ended.")))
  const answer = async () => (await Promise.race([once(worker, "message"), ended]))[0]
  await answer()
  return (message: object): Promise<number> => (worker.send(message), answer())
}

export const bullMq: Scheduler = async (stack, { count, origin }) => {
  const ask = await startWorker(stack, origin)
  return { fire: async () => (await ask({ due: count })) - Date.now() + performance.now() }
}

/** How long it takes to store so many job schedulers in an empty Redis. */
export const bullMqStoreMs = async (stack: AsyncDisposableStack, stored: number): Promise<number> =>
  (await startWorker(stack, "http://127.0.0.1"))({ stored })
