import { existsSync } from "node:fs"
import { resolve } from "node:path"
import * as Result from "effect/Result"
import { expect, it, onTestFinished, vi } from "vitest"
import { parseCadence, startOfMinute } from "../../src/lib/cron/Cadence.ts"
import { pawl } from "../support/cli.ts"
import { cronClient } from "../support/cronClient.ts"
import { startDev } from "../support/dev.ts"
import { startFencedApp } from "../support/fencedApp.ts"

const start = async (jobs, env = {}) => {
  const app = await startFencedApp()
  const dev = await startDev({ jobs, env: { ...app.env, ...env } })
  onTestFinished(() => dev.stop().then(app.stop))
  const connect = () => ((app.gateOrigin = dev.cronUrl), cronClient(dev.cronUrl, dev.cronToken, fetch))
  return { app, dev, connect, cron: connect() }
}

const [real, own] = ["../shared/data/cron/vercel.json", "test/e2e/fixtures/cron/vercel.json"]

it.for([
  [real, 24],
  [own, 5],
])("runs the due jobs of %s once per slot while Vercel calls the same routes", async ([file, count], { skip }) => {
  skip(!existsSync(file), `${file} is missing`)
  const imported = (await pawl(["cron", "import", resolve(file), "--json"])).json()
  const { jobs } = imported
  expect(jobs).toHaveLength(count)
  const { app, dev, cron } = await start(imported)
  for (const { id } of jobs.filter((_, index) => index % 2 === 0)) await cron.own(id)

  // A round that the next minute interrupts is played again.
  let [slot, due] = [0, []]
  while (slot !== startOfMinute(Date.now() + 3000)) {
    slot = startOfMinute(Date.now())
    due = jobs.filter(({ schedule }) => Result.getOrThrow(parseCadence(schedule)).latest(slot) === slot)
    await Promise.all([dev.tick(slot), dev.tick(slot), ...[...due, ...due].map(app.vercel)])
  }

  const keys = app.runs.map((run) => `${run.job} ${run.slot}`)
  expect(new Set(keys).size).toBe(keys.length)
  const expected = due.map((job) => `${job.id} ${jobs.indexOf(job) % 2 === 0 ? "cloudflare" : "vercel"}`)
  const ran = app.runs.filter((run) => run.slot === slot).map(({ job, owner }) => `${job} ${owner}`)
  expect(ran.sort()).toEqual(expected.sort())
  expect(new Set(app.runs.map(({ owner }) => owner)).size).toBe(2)
  // Two gate calls for each request that was admitted, and one for each that was refused.
  expect(app.gateCalls.length).toBe(app.requests.length + app.runs.length)
  for (const { id } of due) {
    expect(await cron.history(id)).toContainEqual(
      expect.objectContaining({ slot: new Date(slot).toISOString(), outcome: "ok" }),
    )
  }
})

it("after SIGKILL during a call does not call again, reads unknown, and keeps stop, owner and last slot", async () => {
  const jobs = ["killed", "stopped"].map((id) => ({ id, path: `/${id}`, schedule: "* * * * *" }))
  const { app, dev, cron, connect } = await start({ jobs })
  await app.vercel(jobs[1])
  await cron.control("stopped", { kind: "stop" })
  await cron.own("killed")
  const { promise: called, resolve: onCall } = Promise.withResolvers()
  app.handle = (run) => (onCall(run), new Promise(() => {}))
  const ticked = dev.tick().catch(() => {})
  const { slot } = await called
  const states = (client) =>
    Promise.all(jobs.map(async ({ id }) => (await client.control(id, { kind: "status" })).state))
  const before = await states(cron)

  await dev.restart()
  await ticked
  const after = connect()
  await dev.tick()
  expect(app.requests).toEqual(["/stopped", "/killed"])
  expect(await states(after)).toEqual(before)
  expect(before).toMatchObject([
    { owner: "cloudflare", lastSlot: slot },
    { owner: "vercel", stopped: true },
  ])
  const { runs } = (await dev.pawl("cron", "history", "killed", "--json")).json()
  expect(runs).toContainEqual(expect.objectContaining({ slot: new Date(slot).toISOString(), outcome: "unknown" }))

  for (const mode of ["shadow", "off"]) {
    await dev.restart({
      jobs: { jobs: [{ ...jobs[0], id: "idle" }] },
      env: { ...app.env, CRON_CONTROL_WEB_MODE: mode },
    })
    await connect().own("idle")
    await dev.tick()
  }
  expect([app.requests.length, app.gateCalls.length]).toEqual([2, 3])
})

it("after SIGKILL, alarms go on in every shard with no tick, and send no slot of a run-time job twice", async () => {
  const { app, dev, cron, connect } = await start({ apps: { web: {} }, jobs: [] }, { CRON_CONTROL_SHARD_JOBS: "1" })
  await dev.tick()
  const ids = ["held", "a", "b", "c"]
  const { promise: called, resolve: onCall } = Promise.withResolvers()
  app.handle = async (run) => (run.job === "held" ? (onCall(run), new Promise(() => {})) : new Response())
  for (const id of ids.toReversed())
    await cron.put(id, {
      path: `/${id}`,
      schedule: "*/5 * * * * *",
      idempotent: id !== "held",
      timeoutSeconds: 5,
      drainSeconds: 5,
    })
  const { slot } = await called
  const time = Date.now() + 3000
  await cron.put("once", { path: "/once", at: new Date(time).toISOString(), retries: 5, retryDelaySeconds: 1 })

  await dev.restart()
  const [after, restartedAt] = [connect(), Date.now()]
  const hasRun = (id) => app.runs.some((run) => run.job === id && (id === "once" || run.slot > restartedAt))
  await vi.waitUntil(() => ["a", "b", "c", "once"].every(hasRun), { timeout: 90_000, interval: 200 })
  const slotsOf = (id) => app.runs.filter(({ job }) => job === id).map((run) => run.slot)
  expect([slotsOf("held"), slotsOf("once")]).toEqual([[slot], [time]])
  expect((await after.control("held", { kind: "status" })).state.active).toMatchObject({ slot })
  expect((await after.get("/jobs")).counts.shards).toBeGreaterThan(2)
})

it("SIGKILL, twice, in a burst across shards runs no slot twice, and leaves no more in doubt than there are lanes", async () => {
  const [count, concurrency, killsAt] = [300, 12, [60, 170]]
  const { app, dev, cron, connect } = await start(
    { apps: { web: { concurrency } }, jobs: [] },
    { CRON_CONTROL_SHARD_JOBS: "40" },
  )
  await dev.tick()
  const due = new Date(Math.ceil(Date.now() / 1000 + 5) * 1000)
  const daily = `${due.getUTCSeconds()} ${due.getUTCMinutes()} ${due.getUTCHours()} * * *`
  const jobs = Array.from({ length: count }, (_, n) => ({
    id: `burst-${n}`,
    path: "/burst",
    ...(n % 2 === 0 ? { at: due.toISOString() } : { schedule: daily, latenessSeconds: 600 }),
    timeoutSeconds: 10,
    retries: 5,
    retryDelaySeconds: 1,
  }))
  let restarts = Promise.resolve()
  app.handle = async () => {
    if (killsAt.includes(app.runs.length)) restarts = restarts.then(() => dev.restart()).then(connect)
    await restarts
    return new Response()
  }
  expect(await cron.send("PUT", "/control/jobs", { jobs })).toMatchObject({ created: count })

  await vi.waitUntil(() => app.runs.length >= killsAt[1], { timeout: 120_000 })
  await restarts
  const after = connect()
  const isOver = ({ status, recent }) => !["running", "waiting"].includes(status) && recent.length > 0
  await vi.waitUntil(async () => (await after.get("/jobs")).jobs.every(isOver), { timeout: 120_000, interval: 1000 })

  const { jobs: listed, counts } = await after.get("/jobs")
  const ran = app.runs.map(({ job }) => job)
  expect([counts.shards, new Set(ran).size]).toEqual([17, ran.length])
  expect(new Set(app.runs.map(({ slot }) => slot))).toEqual(new Set([due.getTime()]))
  const [ok, doubtful] = [true, false].map((isOk) =>
    listed.filter(({ recent }) => (recent[0].outcome === "ok") === isOk),
  )
  expect(ok.filter(({ id }) => !ran.includes(id))).toEqual([])
  expect(doubtful.filter(({ status }) => status !== "blocked")).toEqual([])
  expect(doubtful.length).toBeLessThanOrEqual(killsAt.length * concurrency)
}, 300_000)
