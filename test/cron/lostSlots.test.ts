/** Ways in which a slot could be lost or misreported with no crash at all. */
import { describe, expect, it } from "@effect/vitest"
import { at, minute, second, startCron } from "../support/cron.ts"

const ran = (cron) =>
  cron.app.runs.map(({ job, slot, owner }) => `${job} ${new Date(slot).toISOString().slice(11, 16)} ${owner}`)
const ours = { web: { defaultOwner: "cloudflare" } }

describe("a change of owner", () => {
  it("to Pawl, after the slot and before Vercel's call, sends the slot at once", async () => {
    const cron = await startCron({ triggerSecond: 0 })
    await cron.tick().then(() => cron.vercel())
    await cron.runUntil("12:01:07")
    await cron.post("/jobs/job/handover")
    await cron.runUntil("12:01:30")
    expect([await cron.vercel(), ran(cron)]).toEqual(["owner", ["job 12:00 vercel", "job 12:01 cloudflare"]])
  })

  it("to Vercel waits for a slot that is queued for a lane, and says what else it drops", async () => {
    const jobs = ["first", "job"].map((id) => ({ id, schedule: "0 * * * *" }))
    const cron = await startCron({ apps: { web: { ...ours.web, concurrency: 1 } }, jobs })
    cron.app.handle = () => cron.sleep(20 * second).then(() => new Response())
    await cron.tick()
    expect(await cron.vercel()).toBe("owner")
    await cron.post("/jobs/job/backfill", { from: "2027-01-04T10:00Z", to: "2027-01-04T11:00Z" })
    expect(await cron.post("/jobs/job/rollback")).toMatchObject({
      phase: "draining",
      warnings: [expect.stringContaining("drops 2 queued runs")],
    })
    await cron.runUntil("12:02")
    expect(ran(cron)).toEqual(["first 12:00 cloudflare", "job 12:00 cloudflare"])
    expect((await cron.post("/jobs/job/rollback")).steps[1]).toMatchObject({
      status: "done",
      detail: expect.stringContaining("dropped 2 queued runs"),
    })
    expect((await cron.get("/audit")).records[0]).toMatchObject({ action: "rollback", detail: "drops 2 queued runs" })
  })

  it("to Vercel does not wait for a slot that Pawl cannot send", async () => {
    const cron = await startCron({ apps: ours })
    await cron.tick()
    await cron.waitUntil("12:20:05")
    await cron.post("/jobs/job/rollback")
    expect(await cron.vercel()).toBe("ok")
  })
})

describe("a call that the gate never admitted", () => {
  /** The app refuses connections until `until`. Gives the calls that it refused. */
  const down = async (job, until = "12:00:34") => {
    const cron = await startCron({ apps: ours, jobs: [{ id: "job", ...job }] })
    const refused = []
    cron.app.front = (request, fenced) =>
      cron.now() < at(until)
        ? (refused.push(() => fenced(request)), Promise.reject(new Error("refused")))
        : fenced(request)
    await cron.tick()
    return { cron, refused }
  }

  it("has not run, blocks no later slot, cannot arrive late, and can be backfilled", async () => {
    const { cron, refused } = await down({})
    await cron.runUntil("12:00:40")
    expect(await cron.history()).toMatchObject([{ outcome: "failed", mayHaveRun: false, attempts: 1 }])
    expect(await (await refused[0]()).json()).toMatchObject({ reason: "duplicate" })
    await cron.runUntil("12:02:10")
    await cron.post("/jobs/job/backfill", { from: "2027-01-04T12:00Z", to: "2027-01-04T12:02Z" })
    await cron.wait(second)
    expect(ran(cron)).toEqual(["job 12:01 cloudflare", "job 12:02 cloudflare", "job 12:00 cloudflare"])
  })

  it("is admitted if it reaches the gate just after its connection was cut", async () => {
    const { cron, refused } = await down({})
    await cron.wait(2 * second)
    await refused[0]()
    expect([await cron.story(), cron.alerts]).toEqual([["12:00 ok"], []])
  })

  it("is sent again under a retry budget, which never repeats a run that failed", async () => {
    const { cron } = await down({ schedule: "0 * * * *", retries: 3 })
    await cron.runUntil("12:05")
    expect([await cron.history(), cron.alerts]).toMatchObject([[{ outcome: "ok", attempts: 4 }], []])
    cron.app.handle = () => new Response(null, { status: 500 })
    await cron.runUntil("13:05")
    expect([ran(cron).length, (await cron.get("/jobs/job")).status]).toEqual([2, "blocked"])
  })

  it("is caught up after a long outage, as one failure", async () => {
    const { cron } = await down({ schedule: "@daily", catchUp: "latest" }, "2027-01-05T00:40:00Z")
    await cron.waitUntil("23:59")
    await cron.runUntil("2027-01-05T00:39:00Z")
    expect(await cron.get("/jobs/job")).toMatchObject({ failures: 1, stopped: false })
    await cron.runUntil("2027-01-05T01:00:00Z")
    expect(await cron.story()).toEqual(["00:00 ok"])
  })

  it.each([{}, { idempotent: true, retries: 0 }])("opens no breaker, however many there are (%j)", async (job) => {
    const { cron } = await down(job, "12:07:30")
    await cron.runUntil("12:08:10")
    expect([ran(cron), cron.alertTypes()]).toEqual([["job 12:08 cloudflare"], ["failed", "recovered"]])
  })

  it("stays unknown if the app had no fence when it was made", async () => {
    const cron = await startCron({ apps: { web: { fenced: false } }, jobs: [{ id: "job", schedule: "0 * * * *" }] })
    cron.app.front = () => new Promise(() => {})
    await cron.tick()
    await cron.restart({ apps: ours })
    await cron.runUntil("12:05")
    expect(await cron.history()).toMatchObject([{ outcome: "unknown", mayHaveRun: true }])
  })
})

describe("an idempotent job's breaker", () => {
  const failing = async () => {
    const cron = await startCron({ apps: ours, jobs: [{ id: "job", idempotent: true, retries: 0 }] })
    cron.app.handle = () => new Response(null, { status: cron.now() < at("12:10") ? 500 : 200 })
    await cron.tick()
    return cron
  }

  it("tries a slot after longer and longer waits, and closes by itself", async () => {
    const cron = await failing()
    await cron.runUntil("12:12:01")
    expect(cron.app.runs.map(({ slot }) => (slot - at("12:00")) / minute)).toEqual([0, 1, 2, 3, 4, 5, 7, 11, 12])
    expect((await cron.story())[6]).toBe("12:06 skipped stopped")
    expect([cron.alertTypes(), cron.alerts[1].data.blocked]).toEqual([["failed", "breaker", "recovered"], false])
  })

  it("does not undo an operator's stop", async () => {
    const cron = await failing()
    await cron.runUntil("12:08")
    await cron.post("/jobs/job/stop")
    await cron.runUntil("12:40")
    expect(cron.app.runs).toHaveLength(7)
  })
})

describe("renaming a job", () => {
  const named = (id, more = {}) => ({ apps: { web: { fenced: false } }, jobs: [{ id, path: "/api/digest", ...more }] })
  const start = async () => {
    const cron = await startCron(named("old"))
    cron.app.front = () => new Response()
    await cron.tick()
    return cron
  }

  it("with formerIds keeps its history, stop and audit trail, sends no slot twice, and can be rolled back", async () => {
    const cron = await start()
    await cron.restart(named("new", { formerIds: ["old"] }))
    await cron.runUntil("12:00:50")
    await cron.post("/jobs/old/stop")
    await cron.runUntil("12:01:10")
    expect([await cron.story("new"), cron.app.requests.length]).toEqual([["12:00 ok", "12:01 skipped stopped"], 1])
    await cron.restart(named("old"))
    expect(await cron.get("/jobs")).toMatchObject({
      counts: { jobs: 1 },
      problems: [],
      jobs: [{ id: "old", stopped: true }],
    })
    expect([(await cron.story("old")).length, (await cron.get("/audit?job=old")).records.length]).toEqual([2, 1])
  })

  it("lets a run that began under the former id end", async () => {
    const cron = await startCron({ jobs: [{ id: "old" }] })
    await cron.gate("old", { kind: "acquire", owner: "vercel", id: "op" })
    await cron.restart({ jobs: [{ id: "new", formerIds: ["old"] }], env: { CRON_CONTROL_ENABLED_JOBS: "old" } })
    expect((await cron.gate("new", { kind: "acquire", owner: "vercel", id: "other" })).reason).toBe("unresolved-run")
    expect((await cron.gate("old", { kind: "complete", id: "op" })).ok).toBe(true)
    expect(await cron.get("/jobs/new")).toMatchObject({ mode: "active", runs: [{ outcome: "ok" }] })
  })

  it("without formerIds is named, and adding them later brings back the stop and the history", async () => {
    const cron = await start()
    await cron.post("/jobs/old/stop")
    await cron.waitUntil("12:01:10")
    await cron.restart(named("new"))
    expect((await cron.get("/jobs")).problems).toEqual([expect.stringContaining('give it "formerIds": ["old"]')])
    await cron.restart(named("new", { formerIds: ["old"] }))
    expect(await cron.get("/jobs")).toMatchObject({
      counts: { jobs: 1 },
      problems: [],
      jobs: [{ id: "new", stopped: true }],
    })
    expect((await cron.story("new"))[0]).toBe("12:00 ok")
  })
})

it("an app's default owner applies to new jobs alone", async () => {
  const cron = await startCron({})
  await cron.tick()
  await cron.restart({ apps: ours, jobs: [{ id: "job" }, { id: "new" }] })
  expect((await cron.get("/jobs")).jobs.map(({ id, owner }) => `${id} ${owner}`)).toEqual([
    "job vercel",
    "new cloudflare",
  ])
})

it("a slot of Vercel's from before the first start is not missed, but the next one is", async () => {
  const cron = await startCron({ start: "12:00:20", jobs: [{ id: "job", schedule: "0 * * * *" }] })
  await cron.runUntil("12:59")
  expect(cron.alerts).toEqual([])
  await cron.runUntil("13:30")
  expect([await cron.story(), cron.alertTypes()]).toEqual([["12:00 skipped owner", "13:00 missed"], ["missed"]])
})

it("a slot for which Vercel was refused is not said to have had no call", async () => {
  const cron = await startCron({ jobs: [{ id: "job", schedule: "0 * * * *" }] })
  await cron.vercel()
  await cron.waitUntil("13:00:10")
  cron.app.env.CRON_CONTROL_WEB_GATE_TOKEN = "x".repeat(32)
  expect(await cron.vercel()).toBe("wrong-gate-token")
  await cron.waitUntil("13:30")
  expect((await cron.history())[0]).toMatchObject({ outcome: "missed", cause: "No call from Vercel was admitted" })
})
