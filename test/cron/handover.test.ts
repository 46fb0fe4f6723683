import { describe, expect, it } from "@effect/vitest"
import { at, second, startCron } from "../support/cron.ts"
import { secrets } from "../support/cronClient.ts"

const every = (schedule, more = {}) => ({ jobs: [{ id: "job", schedule }], ...more })
const ran = (cron) => cron.app.runs.map(({ slot, owner }) => `${new Date(slot).toISOString().slice(11, 16)} ${owner}`)
const status = (code, headers = {}) => new Response(null, { status: code, headers })
const isRoute = (request) => new URL(request.url).pathname === "/api/job"

describe("doctor", () => {
  const cachingFirstReply = () => {
    let kept
    return async (request, fenced) => (kept ??= await fenced(request)).clone()
  }

  it.each([
    [null, {}],
    ["redirect", { front: () => status(308, { location: "/api/job/" }) }],
    ["middleware", { front: () => status(401) }],
    ["not-fenced", { front: (request) => status(isRoute(request) ? 401 : 404) }],
    ["middleware", { front: () => status(307, { location: "/login?next=x" }) }],
    ["not-fenced", { front: () => Response.json({ ok: true }) }],
    ["no-route", { front: () => status(404) }],
    ["cached", { front: cachingFirstReply() }],
    ["cached", { front: () => status(200, { "x-vercel-cache": "HIT" }) }],
    ["unreachable", { front: () => Promise.reject(new Error("refused")) }],
    ["wrong-secret", { env: { CRON_SECRET: "other" } }],
    ["gate-not-configured", { env: { WEB_CRON_GATE_ORIGIN: undefined } }],
    ["wrong-gate-token", { env: { CRON_CONTROL_WEB_GATE_TOKEN: "x".repeat(32) } }],
    ["gate-unreachable", { toGate: () => Promise.reject(new Error("refused")) }],
    ["preview", { env: { VERCEL_ENV: "preview" } }],
    ["slot-header", { options: { slotHeader: "X-Other" } }],
    ["wrong-job", { options: { job: "other" } }],
  ])("finds %s without running the job or sending the bearer", async (cause, { env, ...changes }) => {
    const cron = await startCron({ jobs: [{ id: "job" }, { id: "other" }] })
    Object.assign(Object.assign(cron.app, changes).env, env)
    const before = await cron.get("/jobs/job")
    expect(await cron.post("/jobs/job/doctor?probe=true")).toMatchObject({ ok: cause === null, cause })
    expect([cron.app.runs, await cron.get("/jobs/job")]).toEqual([[], before])
    expect(JSON.stringify(cron.app.requests.map(({ headers }) => [...headers]))).not.toContain(secrets.cron)
  })

  const checks = ["doctor", "handover?dryRun=true"]

  it.each([true, false])("calls nothing unasked where no fence is known, with fenced %s", async (fenced) => {
    const cron = await startCron({ apps: { web: { fenced } } })
    expect(await cron.post("/jobs/job/doctor")).toMatchObject({ ok: false, cause: "untried" })
    await cron.post("/jobs/job/handover?dryRun=true")
    await cron.post("/jobs/job/stop?scope=all")
    for (const check of [...checks, "handover"]) await cron.post(`/jobs/job/${check}`)
    expect(cron.app.requests).toEqual([])
  })

  it.each([
    ["a slot has passed without it", (cron) => cron.waitUntil("12:02:01")],
    ["the path has changed", (cron) => cron.restart({ jobs: [{ id: "job", path: "/api/new" }] })],
  ])("probes a fence that the gate has just heard from, until %s", async (_, change) => {
    const cron = await startCron({})
    await cron.vercel()
    expect((await cron.post("/jobs/job/doctor")).ok).toBe(true)
    expect((await cron.post("/jobs/job/handover?dryRun=true")).phase).toBe("ready")
    await change(cron)
    cron.app.requests.length = 0
    for (const check of checks) await cron.post(`/jobs/job/${check}`)
    expect([cron.app.requests, (await cron.get("/audit")).records]).toEqual([[], []])
  })

  it("takes a command's admission for no sign of a fence on the route", async () => {
    const cron = await startCron({})
    expect((await cron.gate("job", { kind: "acquire", owner: "vercel", id: "a", scheduler: "cron" })).ok).toBe(true)
    expect((await cron.post("/jobs/job/doctor")).cause).toBe("untried")
  })

  it.each([
    [401, null],
    [404, "no-route"],
    [200, "no-bearer"],
  ])("once agreed, tries an unfenced route that answers %i, and records that", async (code, cause) => {
    const cron = await startCron({ apps: { web: { fenced: false } } })
    cron.app.front = (request) => status(isRoute(request) ? code : 404)
    expect(await cron.post("/jobs/job/doctor?probe=true")).toMatchObject({ ok: cause === null, cause })
    expect((await cron.get("/audit")).records).toMatchObject([{ job: "job", action: "probe" }])
  })
})

it("warns of drift in a handover", async () => {
  const cron = await startCron({})
  await cron.vercel("job", { "x-vercel-cron-schedule": "*/15 * * * *" })
  for (const query of ["?dryRun=true", ""]) {
    expect((await cron.post(`/jobs/job/handover${query}`)).warnings).toEqual([expect.stringMatching(/drift.*\*\/15/)])
  }
})

describe("shadow", () => {
  it("gives each job a verdict", async () => {
    const names = ["match", "gaps", "drift", "silent", "never", "waiting"]
    const jobs = names.map((id) => ({ id, schedule: id === "waiting" ? "0 3 * * *" : "*/30 * * * *" }))
    const cron = await startCron({ jobs, env: { CRON_CONTROL_WEB_MODE: "shadow" } })
    for (const time of ["12:00:20", "12:30:20", "13:00:20"]) {
      await cron.runUntil(time)
      await cron.vercel("match", { "x-vercel-cron-schedule": "0,30 * * * *" })
      await cron.vercel("drift", { "x-vercel-cron-schedule": "*/15 * * * *" })
      if (time !== "12:30:20") await cron.vercel("gaps")
      if (time === "12:00:20") await cron.vercel("silent")
    }
    await cron.runUntil("13:25")
    const report = await cron.get("/shadow")
    expect(report.jobs.map(({ verdict }) => verdict)).toEqual(["match", "gaps", "drift", "silent", "silent", "waiting"])
    expect(report.jobs[0]).toMatchObject({ expected: 3, arrived: 3, maxLatenessMs: 20 * second })
    expect(report.jobs[1].missing).toEqual(["2027-01-04T12:30:00.000Z"])
    expect([report.ok, (await cron.get("/shadow?job=match")).ok]).toEqual([false, true])
  })
})

describe("handover", () => {
  const advance = (cron, query = "") => cron.post(`/jobs/job/handover${query}`)

  it("drains, switches, sees a good run, tries a duplicate, and rolls back, with every slot run once", async () => {
    const cron = await startCron({})
    cron.app.handle = () => cron.sleep(20 * second).then(() => new Response())
    const vercel = async () => void cron.vercel()
    await cron.tick().then(vercel)
    await cron.runUntil("12:01:10", vercel)
    expect((await advance(cron, "?dryRun=true")).phase).toBe("ready")
    expect((await cron.get("/jobs/job")).transferTo).toBeNull()
    expect((await advance(cron)).phase).toBe("draining")
    expect(await cron.get("/jobs/job")).toMatchObject({ owner: "vercel", transferTo: "cloudflare" })
    await cron.restart()
    await cron.runUntil("12:01:30")
    expect((await advance(cron)).phase).toBe("awaiting-first-run")
    await cron.runUntil("12:02:30", vercel)
    const done = await advance(cron)
    expect(done).toMatchObject({ phase: "done", vercelEdit: { action: "remove", path: "/api/job" } })
    expect(done.receipt).toMatchObject({ lastSlotBefore: "2027-01-04T12:01:00.000Z", firstRun: { outcome: "ok" } })
    expect([cron.app.gateCalls.at(-1), (await advance(cron)).receipt]).toEqual(["acquire", done.receipt])

    await cron.runUntil("12:03:10", vercel)
    expect((await cron.post("/jobs/job/rollback")).phase).toBe("draining")
    await cron.runUntil("12:03:30")
    expect(await cron.post("/jobs/job/rollback")).toMatchObject({
      phase: "awaiting-first-run",
      vercelEdit: { action: "restore" },
    })
    await cron.runUntil("12:04:30", vercel)
    expect((await cron.post("/jobs/job/rollback")).phase).toBe("done")

    expect(ran(cron)).toEqual(["12:00 vercel", "12:01 vercel", "12:02 cloudflare", "12:03 cloudflare", "12:04 vercel"])
    expect([(await cron.history()).map(({ outcome }) => outcome), cron.alerts]).toEqual([Array(5).fill("ok"), []])
    expect((await cron.get("/audit")).records.map(({ action }) => action)).toEqual([
      "rollback",
      "confirm-handover",
      "handover",
    ])
  })

  it.each([
    [
      /CRON_CONTROL_WEB_MODE/,
      (cron) => cron.vercel().then(() => cron.restart({ env: { CRON_CONTROL_WEB_MODE: "shadow" } })),
    ],
    [/No call from Vercel yet/, () => {}],
    [/not the app's CRON_SECRET/, (cron) => cron.vercel().then(() => (cron.app.env.CRON_SECRET = "other"))],
    [/unresolved/, (cron) => ((cron.app.handle = () => Response.json({ ok: false })), cron.vercel())],
    [/Stopped by the operator token/, (cron) => cron.vercel().then(() => cron.post("/jobs/job/stop"))],
  ])("is refused with %s, and changes nothing", async (message, arrange) => {
    const cron = await startCron({})
    await arrange(cron)
    expect(await advance(cron)).toMatchObject({
      phase: "blocked",
      message: expect.stringMatching(message),
      receipt: null,
    })
    expect((await cron.get("/jobs/job")).owner).toBe("vercel")
  })

  it("leaves a rare job awaiting its first run, and does not rerun a slot from before the fence", async () => {
    const cron = await startCron(every("0 12 1,4 * *"))
    await cron.tick()
    await cron.runUntil("12:10")
    expect((await advance(cron)).phase).toBe("awaiting-first-run")
    await cron.runUntil("12:20")
    expect([ran(cron), (await cron.get("/jobs/job")).attention.kind]).toEqual([[], "handover"])
  })

  it("by the gate's own command does not rerun a slot from before the fence either", async () => {
    const cron = await startCron(every("0 12 * * *"))
    await cron.tick()
    await cron.runUntil("12:10")
    await cron.own()
    await cron.runUntil("12:12")
    expect([ran(cron), await cron.story()]).toEqual([[], ["12:00 skipped owner"]])
  })

  it("takes a job that Vercel never calls only when told so", async () => {
    const cron = await startCron({})
    expect((await advance(cron, "?notOnVercel=true")).phase).toBe("awaiting-first-run")
  })

  it("does not send its duplicate to a route that has lost its fence", async () => {
    const cron = await startCron({})
    await advance(cron, "?notOnVercel=true")
    await cron.runUntil("12:01")
    cron.app.requests.length = 0
    cron.app.front = (request) => status(isRoute(request) ? 401 : 404)
    expect((await advance(cron)).phase).toBe("blocked")
    expect(cron.app.requests.map(({ headers }) => headers.get("authorization"))).not.toContain(`Bearer ${secrets.cron}`)
  })

  it("gives a slot to one scheduler when Vercel's Hobby call is 59 minutes late, in both directions", async () => {
    const cron = await startCron(every("0 3 * * *", { start: "2027-01-03T03:59:00Z" }))
    await cron.vercel()
    await cron.waitUntil("02:59")
    await cron.runUntil("03:20:30")
    await advance(cron)
    await cron.runUntil("03:59")
    expect(await cron.vercel()).toBe("owner")
    await cron.waitUntil("2027-01-05T02:59:00Z")
    await cron.runUntil("2027-01-05T03:20:30Z")
    await cron.post("/jobs/job/rollback")
    await cron.runUntil("2027-01-05T03:59:00Z")
    expect(await cron.vercel()).toBe("duplicate")
    expect(cron.app.runs.map(({ slot, owner }) => [(slot - at("03:00")) / 86_400_000, owner])).toEqual([
      [-1, "vercel"],
      [0, "cloudflare"],
      [1, "cloudflare"],
    ])
    expect(cron.alerts.filter(({ data }) => data.about !== "trigger")).toEqual([])
  })
})

describe("rollback", () => {
  it("works with Pawl switched off and its breaker open", async () => {
    const cron = await startCron({})
    await cron.own()
    const { front } = cron.app
    cron.app.front = () => status(403)
    await cron.runUntil("12:06:30")
    await cron.restart({ env: { CRON_CONTROL_WEB_MODE: "off" } })
    cron.app.front = front
    await cron.post("/jobs/job/rollback")
    await cron.waitUntil("12:07")
    expect(await cron.vercel()).toBe("ok")
    expect(await cron.get("/jobs/job")).toMatchObject({ owner: "vercel", attention: null })
  })

  it("has nothing to do for a job that was never handed over", async () => {
    const cron = await startCron({})
    expect(await cron.post("/jobs/job/rollback")).toMatchObject({ phase: "done", vercelEdit: null })
    expect((await cron.get("/audit")).records).toEqual([])
  })
})
