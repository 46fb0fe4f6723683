import { afterAll, describe, expect, it } from "@effect/vitest"
import { at, minute, second, startCron } from "../support/cron.ts"
import { secrets } from "../support/cronClient.ts"
import { dispatchContract, dispatchFile, dispatchSettings } from "./dispatchContract.ts"

const unfenced = { web: { fenced: false } }
const count = (calls, name) => calls.filter((call) => call === name).length
const many = (length, job = {}, prefix = "job") =>
  Array.from({ length }, (_, index) => ({ id: `${prefix}-${index}`, ...job }))

describe("dispatch in memory", () => {
  let cron
  afterAll(() => cron?.stop())
  dispatchContract(async () => {
    cron = await startCron({ ...dispatchFile, env: dispatchSettings("https://app.test"), stopsItself: true })
    const tick = () => cron.tick().then(() => cron.wait(2 * second))
    return { cron, app: cron.app, tick, soon: (check) => cron.wait(5 * second).then(check) }
  })
})

describe("the dispatcher", () => {
  it.each([
    ["by default", { CRON_CONTROL_WEB_MODE: undefined }],
    ["with a mistyped mode", { CRON_CONTROL_WEB_MODE: "actve" }],
    ["in shadow", { CRON_CONTROL_WEB_MODE: "shadow" }],
  ])("does no ledger, gate or processor work %s", async (name, env) => {
    const cron = await startCron({ env })
    expect(await cron.callsDuring(() => cron.runUntil("12:01"))).toEqual([])
    const skipped = { jobs: ["job"], slot: "2027-01-04T12:00:00.000Z", reason: "shadow" }
    expect(cron.logs.map(({ annotations }) => annotations)).toEqual(name === "in shadow" ? [skipped] : [])
  })

  it("sends and records nothing of the file without an allowlist", async () => {
    const cron = await startCron({ apps: unfenced, env: { CRON_CONTROL_ENABLED_JOBS: undefined } })
    const calls = await cron.callsDuring(() => cron.runUntil("12:03"))
    expect([calls.filter((call) => /^(senders|peers)/.test(call)), await cron.story()]).toEqual([[], []])
  })

  it("sends only the jobs on the allowlist, with the app's headers", async () => {
    const cron = await startCron({
      apps: {
        web: { fenced: false, slotHeader: "X-Slot", userAgent: "ours/2", secretHeaders: { "x-bypass": "BYPASS" } },
      },
      jobs: [{ id: "a", method: "POST", path: "/a?b=c" }, { id: "b" }],
      env: { CRON_CONTROL_ENABLED_JOBS: " a ,", BYPASS: "let-me-in" },
    })
    await cron.tick()
    expect(cron.app.requests.map(({ method, url }) => `${method} ${url}`)).toEqual(["POST https://app.test/a?b=c"])
    expect(Object.fromEntries(cron.app.requests[0].headers)).toMatchObject({
      authorization: `Bearer ${secrets.cron}`,
      "x-slot": String(at("12:00")),
      "user-agent": "ours/2",
      "x-bypass": "let-me-in",
    })
  })

  it("makes one claim, two gate calls and one completion for a dispatch, and nothing for a repeated tick", async () => {
    const cron = await startCron({})
    await cron.own()
    await cron.get("/jobs")
    const calls = await cron.callsDuring(() => cron.tick())
    expect(cron.app.gateCalls).toEqual(["acquire", "complete"])
    // The tick's own write, the claim and the gate's two. The sender's report has nothing to add.
    expect([count(calls, "storage.commit"), count(calls, "ledger.exchange")]).toEqual([4, 2])

    await cron.tick()
    expect(await cron.vercel()).toBe("owner")
    expect([cron.app.gateCalls.slice(2), cron.app.runs.length]).toEqual([["acquire"], 1])
    expect(await cron.history()).toMatchObject([{ outcome: "ok", scheduler: "cloudflare", latenessMs: 0 }])
  })

  it("skips a job that Vercel owns, without a call or a failure", async () => {
    const cron = await startCron({})
    await cron.tick()
    expect([await cron.story(), cron.app.requests]).toEqual([["12:00 skipped owner"], []])
    await cron.vercel()
    await cron.runUntil("12:07:30", () => cron.vercel())
    expect((await cron.history()).map(({ outcome, scheduler }) => `${outcome} ${scheduler}`)).toEqual(
      Array(8).fill("ok vercel"),
    )
  })

  it("waits for its slot when the trigger is a moment early", async () => {
    const cron = await startCron({
      start: "12:00:59.700",
      apps: unfenced,
      jobs: [{ id: "job", schedule: "1 * * * *" }],
    })
    cron.app.front = () => new Response()
    await cron.tick(at("12:01"))
    await cron.wait(second)
    expect(await cron.story()).toEqual(["12:01 ok"])
  })

  it("shares a request among six runs, though their replies come some milliseconds apart", async () => {
    const cron = await startCron({ apps: { web: { fenced: false, concurrency: 48 } }, jobs: many(480) })
    let replies = 0
    cron.app.front = () => cron.sleep(1 + (replies++ % 6) * 4).then(() => new Response())
    const calls = await cron.callsDuring(() => cron.tick().then(() => cron.wait(second)))
    expect([replies, count(calls, "senders.wake"), count(calls, "ledger.exchange")]).toEqual([480, 8, 8 + 480 / 6])
  })

  it("lets no long call slow the lanes beside it", async () => {
    const cron = await startCron({ apps: unfenced, jobs: many(301) })
    cron.app.front = ({ url }) => cron.sleep(url.endsWith("/job-0") ? minute : 10).then(() => new Response())
    await cron.tick()
    await cron.wait(100 * 10 + 25)
    expect(cron.app.requests).toHaveLength(301)
  })

  it("makes one storage write for a tick with nothing due, among 10,000 jobs", async () => {
    const cron = await startCron({ apps: unfenced, jobs: many(10_000, { schedule: "0 3 * * *" }) })
    await cron.tick()
    await cron.evictLedger()
    const calls = await cron.callsDuring(() => cron.runUntil("12:01"))
    const reads = ["storage.due", "storage.backlog", "storage.nextDue", "storage.nextDue"]
    expect(calls).toEqual(["ledger.tick", "storage.load", "storage.commit", ...reads])
  })
})

describe("what a reply proves", () => {
  const reply =
    (status, body = null, headers = {}) =>
    () =>
      new Response(body, { status, headers })

  it.each([
    [reply(204), "ok", undefined],
    [reply(200, '{"ok":true,"mail":{"ok":false}}'), "ok", undefined],
    [reply(200, '{"ok":false}'), "failed", /"ok": false/],
    [reply(500), "failed", /500/],
    [reply(302, null, { location: `/login?key=${secrets.cron}` }), "failed", /redirect to \/login\?key=\[secret\]/],
    [reply(504), "unknown", /proxy answered 504/],
    [reply(524), "unknown", /524/],
    [reply(521), "failed", /could not connect/],
    [() => Promise.reject(new Error("reset")), "unknown", /connection/],
    [() => new Promise(() => {}), "unknown", /No reply within 120 s/],
  ])("from an unfenced app, case %#", async (front, outcome, cause) => {
    const cron = await startCron({ apps: unfenced, jobs: [{ id: "job", schedule: "0 * * * *" }] })
    cron.app.front = front
    await cron.tick()
    await cron.runUntil("12:10")
    const [run] = await cron.history()
    expect([run.outcome, run.cause, cron.app.requests.length]).toEqual([
      outcome,
      cause && expect.stringMatching(cause),
      1,
    ])
  })

  it("alerts at once, and only once, when an unfenced app cannot be reached", async () => {
    const cron = await startCron({ apps: unfenced })
    cron.app.front = () => Promise.reject(new Error("refused"))
    await cron.tick()
    await cron.wait(second)
    expect(cron.alerts).toMatchObject([
      { type: "cron.unknown", data: { cause: expect.stringContaining("until 2027-01-04T12:02:30") } },
    ])
    await cron.runUntil("12:02:50")
    expect(cron.alertTypes()).toEqual(["unknown"])
  })

  it("goes on after an unknown slot once its lease has passed, without repeating it", async () => {
    const cron = await startCron({ apps: unfenced })
    cron.app.front = () => new Response(null, { status: cron.now() < at("12:01") ? 502 : 200 })
    await cron.tick()
    await cron.runUntil("12:03:01")
    expect(await cron.story()).toEqual(["12:00 unknown", "12:01 skipped overlap", "12:02 skipped overlap", "12:03 ok"])
    expect(cron.alertTypes()).toEqual(["unknown", "recovered"])
  })

  it("keeps a failed handler's operation, and skips later slots without a call", async () => {
    const cron = await startCron({})
    await cron.own()
    cron.app.handle = () => new Response(null, { status: 500 })
    await cron.tick()
    await cron.runUntil("12:02")
    expect(await cron.story()).toEqual(["12:00 failed", "12:01 skipped unresolved-run", "12:02 skipped unresolved-run"])
    expect([cron.app.requests.length, (await cron.get("/jobs/job")).failures]).toEqual([1, 1])
  })

  it("does not call it ok when the gate never heard of the completion", async () => {
    const cron = await startCron({})
    await cron.own()
    cron.timeTheFence()
    await cron.inject(({ detail }) => (detail.includes('"complete"') ? "fail" : undefined))
    await cron.tick()
    await cron.runUntil("12:03")
    expect(await cron.get("/jobs/job")).toMatchObject({ status: "blocked", operation: { run: { outcome: "unknown" } } })
    expect(cron.alerts[0].data.cause).toMatch(/handler succeeded, but the gate did not confirm/)
  })

  it.each([
    ["CRON_CONTROL_WEB_GATE_TOKEN", "x".repeat(32), /wrong-gate-token/],
    ["WEB_CRON_GATE_ORIGIN", undefined, /gate-not-configured/],
    ["CRON_SECRET", "other", /wrong-secret/],
  ])("names a wrong %s on the app, and leaves the slot free to backfill", async (name, value, cause) => {
    const cron = await startCron({})
    await cron.own()
    cron.app.env[name] = value
    await cron.tick()
    expect(await cron.history()).toMatchObject([
      { outcome: "failed", mayHaveRun: false, cause: expect.stringMatching(cause) },
    ])
  })

  it("ends an 800 s job as ok behind a proxy that cuts at 125 s, with no alert and no failure", async () => {
    const cron = await startCron({ jobs: [{ id: "job", schedule: "0 * * * *", timeoutSeconds: 800 }] })
    await cron.own()
    cron.app.handle = () => cron.sleep(800 * second).then(() => new Response())
    cron.app.front = (request, fenced) =>
      Promise.race([fenced(request), cron.sleep(125 * second).then(() => new Response(null, { status: 524 }))])
    await cron.tick()
    await cron.runUntil("12:10")
    expect(await cron.get("/jobs/job")).toMatchObject({ status: "running", failures: 0, attention: null })
    await cron.runUntil("12:30")
    expect(await cron.history()).toMatchObject([{ outcome: "ok", durationMs: 800 * second }])
    expect([cron.alerts, (await cron.get("/jobs/job")).failures]).toEqual([[], 0])
  })

  it("lets the gate settle a 30-minute job, while the tick ends within 15 minutes", async () => {
    const cron = await startCron({ jobs: [{ id: "job", schedule: "0 * * * *", timeoutSeconds: 1800 }] })
    await cron.own()
    cron.app.handle = () => cron.sleep(29 * minute).then(() => new Response())
    await cron.tick()
    await cron.runUntil("12:40")
    expect(await cron.ticks[0]).toBeLessThan(at("12:15"))
    expect([await cron.story(), cron.alerts]).toEqual([["12:00 ok"], []])
  })
})

describe("the breaker", () => {
  it("stops a job after five failed slots, across restarts, until it is resumed", async () => {
    const cron = await startCron({ apps: unfenced })
    cron.app.front = () => new Response(null, { status: cron.now() === at("12:03") ? 200 : 500 })
    await cron.runUntil("12:10", () => cron.restart())
    await cron.wait(second)
    expect((await cron.story()).slice(3)).toEqual([
      "12:03 ok",
      ...["04", "05", "06", "07", "08"].map((minute) => `12:${minute} failed`),
      "12:09 skipped stopped",
      "12:10 skipped stopped",
    ])
    expect(cron.alertTypes()).toEqual(["failed", "recovered", "failed", "breaker"])
    expect((await cron.post("/jobs/job/resume")).job).toMatchObject({ stopped: false, failures: 0 })
    await cron.runUntil("12:11")
    expect((await cron.story()).at(-1)).toBe("12:11 failed")
  })
})

describe("a restart during a call", () => {
  it("leaves the slot unknown and never sends it again", async () => {
    const cron = await startCron({ apps: unfenced })
    cron.app.front = () => new Promise(() => {})
    await cron.tick()
    await cron.restart()
    await cron.tick()
    expect([await cron.story(), cron.app.requests.length]).toEqual([["12:00 unknown"], 1])
  })

  it("of the ledger alone loses nothing", async () => {
    const cron = await startCron({ apps: unfenced, jobs: [{ id: "job", schedule: "0 * * * *" }] })
    cron.app.front = () => cron.sleep(90 * second).then(() => new Response())
    await cron.tick()
    await cron.evictLedger()
    await cron.runUntil("12:01:10")
    expect(await cron.story()).toEqual(["12:00 running"])
    await cron.runUntil("12:02")
    expect(await cron.story()).toEqual(["12:00 ok"])
  })

  it.each(["fail", "lose-reply"])("or any one fault (%s) never sends a slot twice", async (fault) => {
    for (let index = 0, reached = true; reached; index++) {
      const cron = await startCron({ jobs: [{ id: "job", schedule: "0 * * * *" }] })
      await cron.own()
      reached = false
      await cron.inject((_, call) => (call === index ? ((reached = true), fault) : undefined))
      await cron.tick()
      await cron.runUntil("12:06")
      await cron.heal()
      const runs = await cron.history()
      expect(cron.app.runs.length, `call ${index}`).toBeLessThanOrEqual(1)
      expect(
        runs.map(({ outcome }) => outcome),
        `call ${index}`,
      ).toEqual([expect.stringMatching(/ok|unknown|failed/)])
      if (runs[0].outcome === "ok") expect(cron.app.runs.length).toBe(1)
    }
  })
})

describe("concurrency", () => {
  const slowApp = (cron, millisFor) => {
    const seen = { now: 0, most: 0, starts: [] }
    const handler = async (request) => {
      seen.most = Math.max(seen.most, ++seen.now)
      seen.starts.push({ job: request.headers.get("x-pawl-job"), at: cron.now() })
      await cron.sleep(millisFor(request.headers.get("x-pawl-job")))
      seen.now--
      return new Response()
    }
    return Object.assign(seen, { handler })
  }

  it("is four for an app, across overlapping ticks, and a job is claimed only as it is sent", async () => {
    const cron = await startCron({ apps: unfenced, jobs: many(12, { schedule: "0 * * * *" }) })
    const app = slowApp(cron, () => 50 * second)
    cron.app.front = app.handler
    await cron.tick()
    expect((await cron.get("/jobs")).counts.running).toBe(4)
    await cron.runUntil("12:04")
    expect([app.most, app.starts.length]).toEqual([4, 12])
  })

  it("sends a thousand slow jobs within six connections and 15 minutes an invocation", async () => {
    const cron = await startCron({
      apps: { web: { fenced: false, concurrency: 50 } },
      jobs: many(1000, { schedule: "0 * * * *" }),
    })
    const app = slowApp(cron, () => 55 * second)
    cron.app.front = app.handler
    await cron.tick()
    await cron.runUntil("12:25")
    const { jobs } = await cron.get("/jobs")
    expect([app.most, app.starts.length]).toEqual([50, 1000])
    expect(jobs.filter(({ recent }) => recent.length !== 1 || recent[0].outcome !== "ok")).toEqual([])
    const ends = await Promise.all(cron.ticks)
    expect(Math.max(...ends.map((end, index) => end - at("12:00") - index * minute))).toBeLessThan(15 * minute)
  })

  it("does not let a slow app delay another", async () => {
    const cron = await startCron({
      apps: { web: { fenced: false, concurrency: 12 }, shop: { fenced: false } },
      jobs: [...many(30), { id: "quick", app: "shop" }],
      env: { CRON_CONTROL_SHOP_MODE: "active", SHOP_ORIGIN: "https://shop.test", CRON_SECRET_SHOP: "shop-secret" },
    })
    cron.app.front = () => new Promise(() => {})
    cron.hosts.set("https://shop.test", () => new Response())
    await cron.tick()
    await cron.runUntil("12:02:30")
    expect((await cron.history("quick")).map(({ outcome, latenessMs }) => `${outcome} ${latenessMs}`)).toEqual(
      Array(3).fill("ok 0"),
    )
  })

  it("keeps a lane from long calls for the app's frequent jobs", async () => {
    const long = many(8, { schedule: "0 * * * *", timeoutSeconds: 800 }, "long")
    const cron = await startCron({ apps: unfenced, jobs: [...long, { id: "job" }] })
    cron.app.front = slowApp(cron, (job) => (job === "job" ? second : 700 * second)).handler
    await cron.tick()
    await cron.runUntil("12:40:30")
    expect((await cron.history()).map(({ outcome }) => outcome)).toEqual(Array(41).fill("ok"))
    for (const { id } of long) expect(await cron.story(id)).toEqual(["12:00 ok"])
  })

  it("shares too few lanes fairly, and records the slots that lose out", async () => {
    const cron = await startCron({ apps: { web: { fenced: false, concurrency: 1 } }, jobs: many(4) })
    const app = slowApp(cron, () => 29 * second)
    cron.app.front = app.handler
    await cron.tick()
    await cron.runUntil("12:08:59")
    const turns = Object.values(Object.groupBy(app.starts, ({ job }) => job)).map(({ length }) => length)
    expect(Math.max(...turns) - Math.min(...turns)).toBeLessThanOrEqual(2)
    const history = await cron.history("job-3")
    expect(history.length).toBeGreaterThanOrEqual(8)
    expect(history.at(-1)).toMatchObject({ outcome: "missed", cause: expect.stringMatching(/No lane was free/) })
  })
})
