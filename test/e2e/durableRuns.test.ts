import { spawn } from "node:child_process"
import { once } from "node:events"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { afterAll, beforeAll, expect, it, vi } from "vitest"
import { temporaryFolder } from "../support/cli.ts"

const state = temporaryFolder()
const runsInBurst = Number(process.env.RUNS_IN_BURST ?? 250)
let server

const launch = async () => {
  const command = [process.execPath, join(import.meta.dirname, "fixtures/probe/serve.ts"), state]
  const child = spawn("sh", ["-c", 'ulimit -n 1024 && exec "$@"', "sh", ...command], {
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  })
  const closed = once(child, "close")
  const [url] = await once(createInterface(child.stdout), "line")
  server = { url, kill: () => (process.kill(-child.pid!, "SIGKILL"), closed) }
  await ask("setUp")
}

const ask = async (command, body = null) =>
  (await fetch(server.url + command, { method: "POST", body: JSON.stringify(body) })).json()

const eventually = (read, expected) =>
  vi.waitFor(
    async () => {
      const value = await read()
      expect(value).toMatchObject(expected)
      return value
    },
    { timeout: 120_000 + 400 * runsInBurst, interval: 100 },
  )

const runReaches = (id, expected) => eventually(() => ask("get", id), expected)

beforeAll(launch)
afterAll(async () => {
  await server.kill()
  rmSync(state, { recursive: true, force: true, maxRetries: 5 })
})

it("runs survive SIGKILL: halfway through a step, waiting for the lock, and asleep", async () => {
  const halfway = await ask("start", { scenario: "hangHalfway" })
  const before = ["once", "chunk 0", "chunk 1", "chunk 2", "halfway"]
  await runReaches(halfway, { status: "running", marks: before })
  const waiter = await ask("start", { scenario: "handOver" })
  await runReaches(waiter, { status: "waiting" })
  const sleeper = await ask("start", { scenario: "sleep", ms: 3000 })
  await runReaches(sleeper, { steps: expect.arrayContaining([expect.objectContaining({ name: "wait" })]) })

  await server.kill()
  await launch()

  await runReaches(halfway, { status: "complete", marks: [...before, "halfway", "chunk 3", "chunk 4", "chunk 5"] })
  await runReaches(waiter, { status: "complete", result: 110, marks: ["once"] })
  const woken = await runReaches(sleeper, { status: "complete", marks: ["before", "after"] })
  expect(woken.result).toBeGreaterThanOrEqual(2990)
})

it(
  "a burst of runs, and more sleepers than may be open, fit in 1,024 file descriptors",
  async () => {
    const { complete = 0 } = Object.fromEntries(await ask("count"))
    const requests = [
      ...Array(150).fill({ scenario: "sleep", ms: 3_600_000 }),
      ...Array(runsInBurst).fill({ scenario: "sevenSteps" }),
    ].values()
    const client = async () => {
      for (const request of requests) await ask("start", request)
    }
    await Promise.all(Array.from({ length: 8 }, client))
    await eventually(
      () => ask("count"),
      [
        ["complete", complete + runsInBurst],
        ["waiting", 150],
      ],
    )
  },
  240_000 + 800 * runsInBurst,
)
