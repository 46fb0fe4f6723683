/** Faults that users of other schedulers have reported in public, each with what Pawl does instead. */
import { describe, expect, it } from "@effect/vitest"
import * as Result from "effect/Result"
import { importJobs } from "../../src/lib/cron/import/ImportedJobs.ts"
import { at, hour, minute, second, startCron } from "../support/cron.ts"
import { secrets } from "../support/cronClient.ts"

const slotsRun = (cron) => cron.app.runs.map(({ slot }) => new Date(slot).toISOString().slice(0, 16))
const hanging = () => new Promise(() => {})

const owned = async (job, more = {}) => {
  const cron = await startCron({ jobs: [{ id: "job", ...job }], ...more })
  await cron.own()
  return cron
}

describe("what other schedulers got wrong", () => {
  // https://github.com/thevibeworks/claude-reads-hn/pull/1493
  it("1: two schedulers fire one digest once per slot, and their drift is reported", async () => {
    const cron = await startCron({ start: "00:30", jobs: [{ id: "job", schedule: "0 1,6,11,20 * * *" }] })
    const theirs = { "x-vercel-cron-schedule": "0 1,6,11,16 * * *" }
    await cron.runUntil(
      "16:30",
      async (time) => [1, 6, 11, 16].includes((time - at("00:00")) / hour) && cron.vercel("job", theirs),
    )
    expect(slotsRun(cron).map((slot) => slot.slice(11))).toEqual(["01:00", "06:00", "11:00"])
    expect((await cron.get("/shadow")).jobs[0]).toMatchObject({
      verdict: "drift",
      message: expect.stringMatching(/Only Vercel has \S+T16:00Z.*Only the jobs file has \S+T20:00Z/),
    })
  })

  // https://github.com/unknownking07/vibe-talent/pull/225
  it("2: a 200 from something other than the route is no success, and does not finish a handover", async () => {
    const cron = await startCron({})
    await cron.vercel()
    await cron.post("/jobs/job/handover")
    cron.app.front = () => new Response("<html>Welcome</html>")
    await cron.runUntil("12:02:10")
    expect(await cron.story()).toEqual(["12:00 ok", "12:01 unknown", "12:02 skipped stopped"])
    expect(await cron.post("/jobs/job/handover")).toMatchObject({ phase: "blocked", vercelEdit: null })
    expect(cron.alerts).toMatchObject([{ data: { blocked: true, cause: expect.stringMatching(/no receipt/) } }])
  })

  // https://github.com/actions/runner/issues/379
  it("3: of two late calls one is admitted, and the hour before is missed", async () => {
    const cron = await startCron({ start: "15:04", jobs: [{ id: "job", schedule: "0 * * * *" }] })
    await cron.vercel()
    await cron.waitUntil("17:04:08")
    expect((await Promise.all([cron.vercel(), cron.vercel()])).filter((reason) => reason === "ok")).toHaveLength(1)
    expect(await cron.story()).toEqual(["15:00 ok", "16:00 missed", "17:00 ok"])
  })

  // https://github.com/open-multi-agent/open-multi-agent/pull/557
  it("4: a call that never comes raises an alert, and a job may allow itself half a day", async () => {
    const jobs = [
      { id: "weekly", schedule: "0 10 * * 5" },
      { id: "daily", schedule: "17 3 * * *", latenessSeconds: 13 * 3600 },
    ]
    const cron = await startCron({ start: "2027-01-08T03:00:00Z", jobs })
    await cron.tick()
    await cron.runUntil("2027-01-08T15:10:00Z")
    await cron.vercel("daily")
    expect(cron.alerts).toMatchObject([{ type: "cron.missed", data: { job: "weekly" } }])
    expect(await cron.story("daily")).toEqual(["03:17 ok"])
  })

  // https://github.com/lyc8503/UptimeFlare/issues/199
  it("5: when the trigger stops, the outside heartbeat stops with it", async () => {
    const cron = await owned({}, { env: { CRON_CONTROL_HEARTBEAT_URL: "https://watchdog.test/ping" } })
    const pings = []
    cron.hosts.set("https://watchdog.test", () => (pings.push(cron.now()), new Response()))
    await cron.tick()
    await cron.runUntil("12:02")
    await cron.waitUntil("12:30")
    expect([pings, cron.alertTypes()]).toEqual([["12:00", "12:00:37", "12:01:37"].map(at), ["silent", "missed"]])
    expect((await cron.get("/jobs")).problems).toEqual([
      expect.stringMatching(/trigger has not fired since \S+T12:01:37/),
    ])
  })

  // https://github.com/Smart-AI-Memory/attune-ai/pull/2411
  it("6: a 308 is a failure that shows its Location, and a secret's newline is noticed and harmless", async () => {
    const cron = await owned({}, { env: { CRON_SECRET_WEB: `${secrets.cron}\n` } })
    await cron.tick()
    cron.app.front = () => new Response(null, { status: 308, headers: { location: "/api/job/" } })
    await cron.runUntil("12:01")
    expect(await cron.history()).toMatchObject([
      { outcome: "failed", cause: expect.stringContaining("308 with a redirect to /api/job/") },
      { outcome: "ok" },
    ])
    expect(await cron.post("/jobs/job/doctor?probe=true")).toMatchObject({
      cause: "redirect",
      warnings: [expect.stringMatching(/CRON_SECRET_WEB .*whitespace/)],
    })
  })

  // https://github.com/drkostas/hevy2garmin/pull/483
  it("7: middleware's 401 is told from the route's own", async () => {
    const cron = await owned({})
    cron.app.env.CRON_SECRET = "other"
    await cron.tick()
    cron.app.front = () => new Response("Sign in", { status: 401 })
    await cron.runUntil("12:01")
    expect((await cron.history()).map(({ cause }) => cause)).toEqual([
      expect.stringMatching(/other than the fence answered 401, such as middleware/),
      expect.stringMatching(/not the app's CRON_SECRET/),
    ])
  })

  // https://github.com/calcom/cal.diy/pull/17331
  it("8: a cached reply cannot echo this call's id", async () => {
    const cron = await owned({})
    let kept
    cron.app.front = async (request, fenced) => (kept ??= await fenced(request)).clone()
    await cron.tick()
    await cron.runUntil("12:01")
    expect([cron.app.requests[0], kept].map(({ headers }) => headers.get("cache-control"))).toEqual([
      "no-store",
      "no-store",
    ])
    expect((await cron.history())[0]).toMatchObject({ outcome: "unknown", cause: expect.stringMatching(/cache/) })
  })

  // https://github.com/cloudflare/workers-sdk/issues/8674
  it("9: weekday 0 is Sunday, and Cloudflare's 1-5 is Sunday to Thursday", async () => {
    const text = '[triggers]\ncrons = ["0 0 * * 1-5"]'
    const { file } = Result.getOrThrow(importJobs([{ name: "wrangler.toml", text }], { app: "web", path: "/x" }))
    expect(file.jobs[0].schedule).toBe("0 0 * * SUN-THU")
    const cron = await startCron({
      jobs: [
        { id: "sunday", schedule: "0 0 * * 0" },
        { id: "copied", schedule: file.jobs[0].schedule },
      ],
    })
    const days = async (job) => (await cron.get(`/jobs/${job}`)).nextSlots.map((slot) => new Date(slot).getUTCDay())
    expect([await days("sunday"), await days("copied")]).toEqual([
      [0, 0, 0, 0, 0],
      [2, 3, 4, 0, 1],
    ])
  })

  const acrossChange = async (schedule, timezone, start, hours) => {
    const cron = await owned({ schedule, timezone }, { start })
    await cron.runUntil(at(start) + hours * hour)
    return slotsRun(cron)
  }

  // https://github.com/temporalio/temporal/issues/8205
  it("10: 02:30 runs once in the gap and once in the fold", async () => {
    expect(await acrossChange("30 2 * * *", "Europe/Berlin", "2027-03-28T00:00:00Z", 3)).toEqual(["2027-03-28T01:00"])
    expect(await acrossChange("30 2 * * *", "Europe/Berlin", "2027-10-31T00:00:00Z", 3)).toEqual(["2027-10-31T00:30"])
  })

  // https://github.com/Steve-Mcl/node-red-contrib-cron-plus/issues/108
  it("11: a wildcard schedule keeps running through the fold", async () => {
    const slots = await acrossChange("*/30 * * * *", "Europe/London", "2025-10-25T23:45:00Z", 2.5)
    expect(slots.map((slot) => slot.slice(11))).toEqual(["00:00", "00:30", "01:00", "01:30", "02:00"])
  })

  // https://github.com/dkron-io/dkron/issues/1569
  it("12: a restart does not start a job that is still running", async () => {
    const cron = await owned({ timeoutSeconds: 300 })
    cron.app.handle = () => cron.sleep(150 * second).then(() => new Response())
    await cron.tick()
    await cron.restart()
    await cron.runUntil("12:03:01")
    expect(await cron.story()).toEqual(["12:00 ok", "12:01 skipped overlap", "12:02 skipped overlap", "12:03 running"])
  })

  // https://github.com/dkron-io/dkron/issues/349
  it.each([false, true])(
    "13: a run lost in a restart is unknown, alerts, and has a way out (idempotent: %s)",
    async (idempotent) => {
      const cron = await owned({ schedule: "*/20 * * * *", idempotent, retries: 0 })
      cron.app.handle = hanging
      await cron.tick()
      await cron.restart()
      cron.app.handle = () => new Response()
      await cron.runUntil("12:16")
      const { operation } = await cron.get("/jobs/job")
      expect(operation === null).toBe(idempotent)
      if (operation) await cron.post("/jobs/job/resolve", { id: operation.id, note: "It had done nothing" })
      await cron.runUntil("12:21")
      expect([await cron.story(), cron.alertTypes()]).toEqual([
        ["12:00 unknown", "12:20 ok"],
        ["unknown", "recovered"],
      ])
    },
  )

  // https://github.com/kubernetes/kubernetes/issues/79995
  it("14: the slots that a three-hour run overlapped are caught up oldest first, each told its slot", async () => {
    const cron = await owned({ schedule: "0 * * * *", timeoutSeconds: 4 * 3600, catchUp: "all" })
    cron.app.handle = ({ slot }) =>
      cron.sleep(slot === at("12:00") ? 3 * hour + minute : second).then(() => new Response())
    await cron.tick()
    await cron.runUntil("15:10")
    expect(slotsRun(cron).map((slot) => slot.slice(11))).toEqual(["12:00", "13:00", "14:00", "15:00"])
    expect([(await cron.history()).map(({ outcome }) => outcome), cron.alerts]).toEqual([Array(4).fill("ok"), []])
  })

  // https://github.com/vatesfr/xen-orchestra/issues/4024
  it("15: a 02:00 backup runs once on the spring change, at 03:00", async () => {
    expect(await acrossChange("0 2 * * *", "America/New_York", "2027-03-14T05:00:00Z", 4)).toEqual(["2027-03-14T07:00"])
  })
})
