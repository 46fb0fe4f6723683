import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Ledger } from "../../src/services/cron/Ledger.ts"
import { at, hour, minute, second, startCron } from "../support/cron.ts"
import { gateContract, gateJobs } from "./gateContract.ts"

const dormant = { CRON_CONTROL_WEB_MODE: "off" }
const acquire = (id, more = {}) => ({ kind: "acquire", owner: "vercel", id, ...more })

describe("the gate in memory", () => gateContract(() => startCron({ jobs: gateJobs, env: dormant })))

describe("an unresolved operation", () => {
  it("outlasts a week and a restart, and goes only when a stopped gate is resolved after the drain", async () => {
    const cron = await startCron({ env: dormant, jobs: [{ id: "job", schedule: "0 * * * *" }] })
    await cron.gate("job", acquire("a"))
    await cron.control("job", { kind: "stop" })
    await cron.waitUntil("12:14:59")
    expect((await cron.control("job", { kind: "resolve", id: "a" })).reason).toBe("draining")
    await cron.wait(7 * 24 * hour)
    await cron.restart()
    expect((await cron.control("job", { kind: "status" })).state.active.id).toBe("a")
    expect((await cron.control("job", { kind: "resolve", id: "a" })).state).toMatchObject({
      active: null,
      stopped: true,
    })
    await cron.control("job", { kind: "resume" })
    expect((await cron.gate("job", acquire("b", { slot: at("12:00") }))).reason).toBe("duplicate")
    expect((await cron.gate("job", acquire("b"))).ok).toBe(true)
  })

  it("of an idempotent job frees itself at the drain deadline", async () => {
    const cron = await startCron({ env: dormant, jobs: [{ id: "job", idempotent: true }] })
    await cron.gate("job", acquire("a"))
    await cron.waitUntil("12:14:59")
    expect((await cron.gate("job", acquire("b"))).reason).toBe("unresolved-run")
    await cron.waitUntil("12:15:01")
    expect((await cron.gate("job", acquire("b"))).fencingToken).toBe(2)
    expect((await cron.story()).filter((line) => line.includes("missed"))).toEqual([])
  })
})

describe("a refusal", () => {
  it("writes nothing", async () => {
    const cron = await startCron({})
    await cron.vercel()
    const calls = await cron.callsDuring(async () => {
      expect(await cron.vercel()).toBe("duplicate")
      expect((await cron.gate("job", acquire("x", { owner: "cloudflare" }))).reason).toBe("owner")
      expect((await cron.control("job", { kind: "resolve", id: "x" })).reason).toBe("not-stopped")
    })
    expect(calls.filter((call) => call.startsWith("storage"))).toEqual([])
  })
})

describe("a commit that fails", () => {
  it.each([
    ["fail", 503, null],
    ["lose-reply", 200, { id: "a" }],
  ])("(%s) leaves the gate, and its answer, as storage has it", async (fault, http, active) => {
    const cron = await startCron({})
    await cron.inject(({ operation }) => (operation === "commit" ? fault : undefined))
    const [reply] = await Promise.all([cron.gate("job", acquire("a")), cron.wait(5000)])
    expect(reply.http).toBe(http)
    await cron.heal()
    expect((await cron.control("job", { kind: "status" })).state).toMatchObject({ active })
  })
})

describe("commands that arrive together", () => {
  const jobs = Array.from({ length: 20 }, (_, index) => ({ id: `job-${index}` }))
  const acquireAll = (cron) =>
    cron.run(
      Effect.forEach(
        jobs,
        ({ id }) =>
          Effect.result(Ledger.use(({ call }) => call("gate", { job: id, command: acquire("a"), origin: "" }))),
        { concurrency: "unbounded" },
      ),
    )

  it("share commits, and each gets its own answer", async () => {
    const cron = await startCron({ jobs })
    const calls = await cron.callsDuring(async () => {
      expect(await acquireAll(cron)).toMatchObject(jobs.map(({ id }) => ({ success: { ok: true, job: id } })))
    })
    expect(calls.filter((call) => call === "storage.commit").length).toBeLessThan(5)
  })

  it.each(["load", "commit"])("are all refused when the %s fails, and the next are served", async (failing) => {
    const cron = await startCron({ jobs })
    await cron.inject(({ operation }) => (operation === failing ? "fail" : undefined))
    expect(await acquireAll(cron)).toMatchObject(jobs.map(() => ({ _tag: "Failure" })))
    await cron.heal()
    expect((await cron.gate("job-0", acquire("b"))).ok).toBe(true)
  })
})

describe("the slot of a call from Vercel", () => {
  it.each([
    ["*/15 * * * *", "12:14:45", "12:15"],
    ["*/15 * * * *", "12:15:59", "12:15"],
    ["* * * * *", "12:14:59", "12:14"],
    ["0 13 * * *", "12:59:10", "13:00"],
    ["0 13 * * *", "13:59:59", "13:00"],
  ])("on %s, made at %s, is %s", async (schedule, start, slot) => {
    const cron = await startCron({ start, jobs: [{ id: "job", schedule }] })
    await cron.vercel()
    expect(cron.app.runs).toMatchObject([{ job: "job", slot: at(slot), owner: "vercel", fencingToken: 1 }])
  })

  it("is the one it names, through jitter and a late burst", async () => {
    const cron = await startCron({ jobs: [{ id: "job", schedule: "*/5 * * * *" }] })
    await cron.runUntil("12:14:00")
    for (const time of ["12:00", "12:05", "12:10"])
      await cron.vercel("job", { "ce-vssscheduledat": `2027-01-04T${time}:00Z` })
    expect(await cron.vercel("job", { "ce-vssscheduledat": "2027-01-04T12:20:00Z" })).toBe("invalid-slot")
    expect([await cron.story(), cron.alerts]).toEqual([["12:00 ok", "12:05 ok", "12:10 ok"], []])
  })
})

describe("jobs that share a route", () => {
  const jobs = [
    { id: "hourly", path: "/api/sync", schedule: "0 * * * *" },
    { id: "noon", path: "/api/sync", schedule: "0 12 * * *" },
    { id: "full", path: "/api/sync?mode=full&team=a", schedule: "0 12 * * *" },
  ]

  it.each([[{}], [{ job: "hourly" }]])("are told apart by a fence with the options %j", async (options) => {
    const cron = await startCron({ jobs })
    cron.app.options = options
    await cron.vercel("noon")
    await cron.vercel("full", { path: "/api/sync/?team=a&mode=full" })
    await cron.vercel("hourly")
    expect(cron.app.runs.map(({ job }) => job)).toEqual(["noon", "full", "hourly"])
  })

  it("do not lend their slot to a query that the jobs file lacks, which is reported", async () => {
    const cron = await startCron({ jobs })
    for (const _ of [1, 2]) expect(await cron.vercel("noon", { path: "/api/sync?mode=other" })).toBe("unknown-job")
    await cron.wait(second)
    expect([cron.alertTypes(), (await cron.get("/shadow")).ok]).toEqual([["stray"], false])
    expect((await cron.get("/jobs")).problems).toEqual([expect.stringContaining("/api/sync?mode=other")])

    await cron.restart({ jobs: [...jobs, { id: "other", path: "/api/sync?mode=other" }] })
    expect((await cron.get("/jobs")).problems).toEqual([])
  })
})

describe("editing a schedule", () => {
  const withSchedule = (schedule) => ({ jobs: [{ id: "job", schedule }] })

  it("neither reruns the day's slot nor blocks the next, under Pawl", async () => {
    const cron = await startCron({ start: "02:59:00", ...withSchedule("0 3 * * *") })
    await cron.own()
    await cron.runUntil("03:05:30")
    await cron.restart(withSchedule("3,10 3 * * *"))
    await cron.runUntil("03:20")
    expect([await cron.story(), cron.alerts]).toEqual([["03:00 ok", "03:10 ok"], []])
  })

  it("neither reruns nor blocks under Vercel, with no ticks and a call 40 minutes late", async () => {
    const cron = await startCron({ start: "03:20:00", env: dormant, ...withSchedule("0 3 * * *") })
    await cron.vercel()
    await cron.restart({ env: dormant, ...withSchedule("0 3,5 * * *") })
    expect(await cron.vercel()).toBe("duplicate")
    await cron.wait(2 * hour + 20 * minute + second)
    expect(await cron.vercel()).toBe("ok")
    expect(await cron.story()).toEqual(["03:00 ok", "05:00 ok"])
  })
})

it("answers the fence while a report reads the histories of many jobs", async () => {
  const cron = await startCron({ jobs: Array.from({ length: 200 }, (_, n) => ({ id: `job-${n}` })) })
  await cron.tick()
  const calls = await cron.callsDuring(() =>
    Promise.all([cron.get("/shadow"), cron.gate("job-0", { kind: "acquire", owner: "vercel", id: "a" })]),
  )
  const storage = calls.filter((call) => /storage.(runs|commit)/.test(call))
  expect([storage.at(0), storage.includes("storage.commit"), storage.at(-1)]).toEqual([
    "storage.runs",
    true,
    "storage.runs",
  ])
})
