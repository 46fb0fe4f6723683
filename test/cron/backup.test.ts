import { expect, it } from "vitest"
import { at, startCron } from "../support/cron.ts"

const iso = (time: string) => new Date(at(time)).toISOString()

const everyMinute = { path: "/api", schedule: "* * * * *" }
const jobs = [{ id: "job" }, { id: "theirs" }, { id: "held" }]

/** At 12:02:10: jobs of the file and of several shards, a stop, an unresolved run, single calls and a planned window. */
const start = async () => {
  const cron = await startCron({ jobs, env: { CRON_CONTROL_SHARD_JOBS: 2 } })
  cron.app.handle = ({ job }) => new Response(null, { status: job === "held" ? 500 : 200 })
  for (const id of ["job", "held"]) await cron.own(id)
  await cron.vercel("theirs")
  await cron.tick()
  await cron.put("a", { ...everyMinute, headers: { "x-team": "north" }, body: { to: "Zoë" } })
  for (const id of ["b", "paused", "deleted"]) await cron.put(id, everyMinute)
  for (const [id, time] of [
    ["done", "12:01"],
    ["soon", "12:03"],
    ["later", "12:07"],
  ]) {
    await cron.put(id, { path: "/api", at: iso(time) })
  }
  await cron.post("/jobs/paused/stop?scope=all&note=On+holiday")
  await cron.delete("deleted")
  await cron.post("/windows", { job: "b", from: iso("12:06"), until: iso("12:07") })
  await cron.runUntil("12:02:10", () => cron.vercel("theirs"))
  return cron
}

const slotsRun = (cron) => cron.app.runs.map(({ job, slot }) => `${job} ${iso(slot).slice(11, 16)}`)

it("a lost ledger comes back as it was backed up", async () => {
  const cron = await start()
  const read = async () => {
    const listed = await cron.get("/jobs?prefix=")
    const details = await Promise.all(listed.jobs.map(({ id }) => cron.get(`/jobs/${id}`)))
    return [listed.windows, details.map(({ revision: _, ...detail }) => detail)]
  }
  const [before, backup] = [await read(), await cron.backUp()]
  const { records: trail } = await cron.get("/audit")
  await cron.loseStorage()
  for (let times = 0; times < 2; times++) {
    expect(await cron.restore(backup)).toMatchObject({ http: 200, refused: [] })
    expect(await read()).toEqual(before)
    const { records } = await cron.get("/audit")
    expect(records.filter(({ action }) => action !== "restore")).toEqual(
      trail.map((each) => ({ ...each, id: expect.any(Number) })),
    )
  }
})

it("admits no slot that may have run since the backup, by any way, and goes on with the next", async () => {
  const cron = await start()
  const backup = await cron.backUp()
  await cron.runUntil("12:05:20", () => cron.vercel("theirs"))
  const highestToken = Math.max(...cron.app.runs.map(({ fencingToken }) => fencingToken))
  await cron.loseStorage()
  await cron.restore(backup)
  cron.app.runs.length = 0

  expect(await cron.vercel("theirs")).toBe("duplicate")
  for (const job of ["job", "b", "soon"]) {
    const acquire = { kind: "acquire", owner: "cloudflare", id: "x", slot: at("12:03") }
    expect((await cron.gate(job, acquire)).reason).toBe("duplicate")
    expect((await cron.post(`/jobs/${job}/backfill`, { from: iso("11:00") })).slots).toEqual([])
  }
  expect((await cron.post("/jobs/soon/run")).http).toBe(409)
  await cron.put("soon", { path: "/api", at: iso("12:03") })
  expect((await cron.post("/backfill", { filter: {} })).slots).toBe(0)
  await cron.runUntil("12:07:10", () => cron.vercel("theirs"))

  expect(slotsRun(cron).sort()).toEqual([
    "a 12:06",
    "a 12:07",
    "b 12:07",
    "job 12:06",
    "job 12:07",
    "later 12:07",
    "theirs 12:06",
    "theirs 12:07",
  ])
  expect(Math.min(...cron.app.runs.map(({ fencingToken }) => fencingToken))).toBeGreaterThan(highestToken)
  expect((await cron.story("a")).slice(1, 6)).toEqual([
    "12:02 ok",
    "12:03 unknown",
    "12:04 unknown",
    "12:05 unknown",
    "12:06 ok",
  ])
  expect((await cron.get("/faults?job=a")).faults).toMatchObject([
    { firstSlot: iso("12:03"), slot: iso("12:05"), canBackfill: false },
  ])
  expect((await cron.get("/jobs/held")).status).toBe("blocked")
})

it("a single call that was put after the backup is not sent again when the app puts it anew", async () => {
  const cron = await start()
  const call = (time) => ({ path: "/api", at: iso(time) })
  await cron.put("undeleted", call("12:04"))
  await cron.delete("undeleted")
  const backup = await cron.backUp()
  const ids = ["undeleted", "new-1", "new-2", "new-3"]
  for (const id of ids) await cron.put(id, call("12:04"))
  await cron.runUntil("12:05:20")
  await cron.loseStorage()
  await cron.restore(backup)

  const replies = []
  for (const id of ids) replies.push((await cron.put(id, call("12:04"))).reason)
  await cron.put("ahead", call("12:06"))
  await cron.runUntil("12:07:10")
  const sent = slotsRun(cron).filter((run) => /^(undeleted|new-|ahead)/.test(run))
  expect(sent.sort()).toEqual(["ahead 12:06", "new-1 12:04", "new-2 12:04", "new-3 12:04", "undeleted 12:04"])
  expect(replies).toEqual([undefined, "too-late", "too-late", "too-late"])
  expect(await cron.story("undeleted")).toEqual(["12:04 unknown"])
})

it("drops what was queued, and does not retry an idempotent run that was under way", async () => {
  const cron = await startCron({ jobs: [{ id: "job", idempotent: true, catchUp: "all" }] })
  await cron.own()
  cron.app.handle = () => cron.sleep(20_000).then(() => new Response())
  await cron.runUntil("12:01:05")
  await cron.post("/jobs/job/backfill", { from: iso("11:50"), to: iso("11:51") })
  const backup = await cron.backUp()
  await cron.runUntil("12:03:30")
  await cron.loseStorage()
  await cron.restore(backup)
  cron.app.runs.length = 0
  await cron.runUntil("12:18:30")
  expect(slotsRun(cron)).toEqual(["job 12:16", "job 12:17", "job 12:18"])
})

it("a new Worker that has been running takes the backup's owners, stops and unresolved runs, and keeps its own", async () => {
  const cron = await start()
  const backup = await cron.backUp()
  await cron.loseStorage()
  await cron.runUntil("12:03:10", () => cron.vercel("theirs"))
  await cron.put("a", { ...everyMinute, path: "/newer" })
  await cron.post("/jobs/theirs/stop?scope=all")
  // Cut short, and then run again.
  await cron.restore(backup.slice(0, 4))
  await cron.restore(backup)
  const summary = async (id: string) =>
    (({ owner, status, path }) => `${owner} ${status} ${path}`)(await cron.get(`/jobs/${id}`))
  expect(await Promise.all(["job", "held", "theirs", "a", "paused"].map(summary))).toEqual([
    "cloudflare idle /api/job",
    "cloudflare blocked /api/held",
    "vercel stopped /api/theirs",
    "cloudflare idle /newer",
    "cloudflare stopped /api",
  ])
  expect((await cron.story("theirs")).at(-1)).toBe("12:03 ok")
})

it("in the ledger that it came from, puts run-time jobs back as they were and takes back nothing else", async () => {
  const cron = await start()
  const backup = await cron.backUp()
  await cron.post("/jobs/held/resolve", { id: (await cron.get("/jobs/held")).operation.id, note: "Checked" })
  await cron.post("/bulk", { action: "delete", ids: ["b", "paused"] })
  await cron.put("a", { ...everyMinute, path: "/mistake" })
  await cron.put("soon", { path: "/api", at: iso("18:00") })
  cron.app.handle = () => new Response()
  await cron.runUntil("12:04:10")
  expect(await cron.restore(backup)).toMatchObject({ refused: [] })
  await cron.runUntil("12:05:10")
  expect(
    slotsRun(cron)
      .filter((run) => run.endsWith("12:05"))
      .sort(),
  ).toEqual(["a 12:05", "b 12:05", "held 12:05", "job 12:05"])
  expect(new Set(slotsRun(cron)).size).toBe(slotsRun(cron).length)
  expect(await cron.get("/jobs/a")).toMatchObject({ path: "/api", body: { to: "Zoë" } })
  expect((await cron.get("/jobs/soon")).at).toBe(iso("18:00"))
})

it("names the jobs that the new Worker cannot take, and keeps the gate of one that its file lacks", async () => {
  const cron = await start()
  const backup = await cron.backUp()
  await cron.restart({ jobs: [], apps: { shop: {} } })
  await cron.loseStorage()
  const { refused } = await cron.restore(backup)
  expect(refused.find(({ id }) => id === "a").message).toMatch(/not among the apps/)
  await cron.restart({ jobs, apps: {} })
  expect((await cron.get("/jobs/held")).status).toBe("blocked")
  expect((await cron.restore(backup)).refused).toEqual([])
  expect((await cron.get("/jobs")).counts.jobs).toBe(9)
  expect((await cron.restore(backup, [{ ledger: "x", takenAt: "2099-01-01" }])).http).toBe(400)
})

it("pages stay small with thousands of jobs and the largest bodies, and lose none", async () => {
  const cron = await startCron({ env: { CRON_CONTROL_SHARD_JOBS: 1100 } })
  for (const batch of [0, 1]) {
    const made = Array.from({ length: 700 }, (_, n) => ({
      id: `c-${batch}-${n}`,
      ...everyMinute,
      ...(n < 40 && { body: "x".repeat(60_000) }),
    }))
    await cron.send("PUT", "/control/jobs", { jobs: made })
  }
  const [ids, waiting] = [[], [undefined]]
  for (const after of waiting) {
    const { records, next } = await cron.post("/backup", { after })
    expect(JSON.stringify(records).length).toBeLessThan(1_500_000)
    ids.push(...records.flatMap(({ kind, job }) => (kind === "job" ? job : [])))
    waiting.push(...next)
  }
  expect([ids.length, new Set(ids).size]).toEqual([1401, 1401])
})
