/** An Express app and the Python example, each through a whole move against a real Worker, with signed calls. */
import { spawn } from "node:child_process"
import { once } from "node:events"
import { createInterface } from "node:readline"
import express from "express"
import { afterAll, expect, it, onTestFinished } from "vitest"
import { fenceNode } from "../../fence/src/node.ts"
import { cronClient, secrets, settingsFor } from "../support/cronClient.ts"
import { startDev } from "../support/dev.ts"
import { listen } from "../support/listen.ts"

const python = `
from wsgiref.simple_server import make_server
from pawl_fence import fence
server = make_server("127.0.0.1", 0, fence(lambda environ, run: (200, {"slot": run["slot"]})))
print(server.server_port, flush=True)
server.serve_forever()`

const apps = {
  express: (env) => {
    const job = fenceNode((req, res, run) => res.json({ ok: req.body?.full ?? true, slot: run.slot }), { env })
    return listen(express().use(express.json()).post("/express", job))
  },
  python: async (env) => {
    const child = spawn("python3", ["-B", "-c", python], {
      env: { PATH: process.env.PATH, PYTHONPATH: "examples/python", ...env },
      stdio: ["ignore", "pipe", "ignore"],
    })
    const [port] = await once(createInterface(child.stdout), "line")
    return { origin: `http://127.0.0.1:${port}`, stop: () => child.kill() }
  },
}

const key = "k".repeat(32)
const jobs = Object.keys(apps).map((id) => ({
  id,
  path: `/${id}?to=a%20b`,
  schedule: "0 0 1 1 *",
  body: { full: true },
}))
const dev = await startDev({ jobs: { jobs } })
afterAll(dev.stop)

it.each(Object.keys(apps))("takes %s through doctor, handover and rollback", async (job) => {
  const app = await apps[job]({
    CRON_SECRET: secrets.cron,
    CRON_SIGNING_KEY: key,
    WEB_CRON_GATE_ORIGIN: dev.cronUrl,
    CRON_CONTROL_WEB_GATE_TOKEN: secrets.gate,
  })
  onTestFinished(() => void app.stop())
  await dev.restart({ env: { ...settingsFor(app.origin), CRON_SECRET_WEB: "unused", CRON_SIGNING_KEY_WEB: key } })
  const cron = cronClient(dev.cronUrl, dev.cronToken, fetch)
  const command = async (name, ...flags) => (await dev.pawl("cron", name, job, "--json", ...flags)).json()
  const move = async (name) => (await command(name, "--wait", "0")).jobs[0].phase

  expect((await command("doctor", "--yes")).ok).toBe(true)
  expect(await move("handover")).toBe("awaiting-first-run")
  await cron.post(`/jobs/${job}/backfill`, { from: "2020-01-01", to: "2020-01-02" })
  await expect.poll(() => cron.story(job), { timeout: 60_000 }).toEqual(["00:00 ok"])
  expect(await move("handover")).toBe("done")

  expect(await move("rollback")).toBe("awaiting-first-run")
  const headers = { authorization: `Bearer ${secrets.cron}`, "user-agent": "vercel-cron/1.0" }
  const vercel = async () => (await fetch(`${app.origin}/${job}?to=a%20b`, { method: "POST", headers })).status
  expect([await vercel(), await vercel(), await move("rollback")]).toEqual([200, 409, "done"])
})
