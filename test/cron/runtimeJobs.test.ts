import { describe, expect, it } from "@effect/vitest"
import { at, hour, minute, second, startCron } from "../support/cron.ts"

const day = 24 * hour
const iso = (time) => new Date(at(time)).toISOString()
const minutely = { path: "/api/report", schedule: "* * * * *" }
const once = (time) => ({ path: "/api/remind", at: iso(time) })
const ran = (cron) => cron.app.runs.map(({ job, slot }) => `${job} ${iso(slot).slice(11, 19)}`)

// With one job to a shard, "job" is put in a child of the root.
describe.each([
  ["the root", {}],
  ["a child shard", { CRON_CONTROL_SHARD_JOBS: 1 }],
])("in %s", (_, settings) => {
  const start = async () => {
    const env = { ...settings, CRON_CONTROL_ENABLED_JOBS: "" }
    const cron = await startCron({ start: "12:00:10", jobs: [{ id: "listed" }], env })
    await cron.put("first", { path: "/first", schedule: "@yearly" })
    await cron.tick()
    return cron
  }

  it("a recurring job runs through the gate in its own zone, with no place on the allowlist", async () => {
    const cron = await start()
    const job = { path: "/api/report", schedule: "5 13 * * *", timezone: "Europe/Berlin" }
    expect([(await cron.put("job", job)).http, (await cron.put("job", job)).http]).toEqual([201, 200])
    await cron.runUntil("12:06")
    expect([ran(cron), cron.app.gateCalls, cron.app.runs[0].at]).toEqual([
      ["job 12:05:00"],
      ["acquire", "complete"],
      at("12:05"),
    ])
    expect(await cron.get("/jobs/job")).toMatchObject({
      source: "api",
      owner: "cloudflare",
      nextSlot: iso("2027-01-05T12:05:00Z"),
    })
    expect((await cron.post("/jobs/job/doctor?probe=true")).ok).toBe(true)
  })

  it.each([
    [{ body: { user: 7, note: "é" } }, "POST", "application/json", '{"user":7,"note":"é"}'],
    [{ method: "PUT", body: "a=b", headers: { "Content-Type": "text/csv" } }, "PUT", "text/csv", "a=b"],
    [{ body: "x".repeat(65_536) }, "POST", "text/plain;charset=UTF-8", "x".repeat(65_536)],
  ])("a call carries its method, headers and body, case %#", async (payload, ...expected) => {
    const cron = await start()
    await cron.put("job", { ...once("12:00:12"), ...payload, headers: { "X-Tenant": "7", ...payload.headers } })
    await cron.restart()
    await cron.waitUntil("12:00:12")
    const [request] = cron.app.requests
    expect([request.method, request.headers.get("content-type"), await request.text()]).toEqual(expected)
    expect([request.headers.get("x-tenant"), (await cron.get("/jobs/job")).body]).toEqual(["7", payload.body])
  })

  it("a single call runs once, holds its id for seven days, and is then cleared", async () => {
    const cron = await start()
    await cron.put("job", once("12:30"))
    expect((await cron.post("/jobs/job/run")).reason).toBe("single-call")
    await cron.put("job", once("12:01:02.345"))
    await cron.runUntil("12:40")
    expect(cron.app.runs).toMatchObject([{ slot: at("12:01:02.345"), at: at("12:01:02.345") }])
    expect(await cron.get("/jobs/job")).toMatchObject({
      status: "finished",
      nextSlot: null,
      clearedAt: iso(at("12:01:02.345") + 7 * day),
    })

    const again = async () => [
      (await cron.put("job", once("12:01:02.345"))).http,
      (await cron.put("job", once(cron.now() + second))).http,
    ]
    expect(await again()).toEqual([200, 409])
    await cron.delete("job")
    expect(await again()).toEqual([201, 409])
    await cron.runUntil("12:45")
    await cron.wait(7 * day)
    expect([(await cron.get("/jobs/job")).http, (await cron.get("/jobs")).counts.runtime, ran(cron).length]).toEqual([
      404, 1, 1,
    ])
    expect((await cron.put("job", once("12:01:02.345"))).reason).toBe("too-late")
    expect([(await cron.put("job", once(cron.now() + hour))).http, await cron.history()]).toEqual([201, []])
  })

  it("a single call is sent late rather than never, and one a year ahead is sent on time", async () => {
    const cron = await start()
    await cron.put("past", once("11:00"))
    await cron.put("job", once("15:00"))
    await cron.put("far", once(at("12:00") + 365 * day))
    await cron.waitUntil("18:00")
    await cron.tick()
    await cron.waitUntil(at("11:59") + 365 * day)
    await cron.runUntil(at("12:00") + 365 * day)
    expect(cron.app.runs.map((run) => `${run.job} ${(run.at - run.slot) / hour}`).slice(1)).toEqual(["job 3", "far 0"])
    expect(ran(cron)[0]).toBe("past 11:00:00")
  })

  it("a put beside a run leaves the run alone, and an edit holds from that moment", async () => {
    const cron = await start()
    await cron.put("job", minutely)
    cron.app.handle = () => cron.sleep(20 * second).then(() => new Response())
    await cron.runUntil("12:01:05")
    await cron.put("job", minutely)
    await cron.put("job", { ...minutely, schedule: "2,40 * * * * *" })
    await cron.runUntil("12:02:01")
    expect([ran(cron), (await cron.history()).map(({ outcome }) => outcome)]).toEqual([
      ["job 12:01:00", "job 12:01:40"],
      ["ok", "ok"],
    ])
  })

  it("a pause outlasts a put", async () => {
    const cron = await start()
    await cron.put("job", minutely)
    await cron.post("/jobs/job/stop")
    await cron.put("job", { ...minutely, path: "/api/other" })
    await cron.runUntil("12:01:30")
    await cron.post("/jobs/job/resume")
    await cron.runUntil("12:02")
    expect(await cron.story()).toEqual(["12:01 skipped stopped", "12:02 ok"])
  })

  it("a deleted job's run ends, and putting it again neither repeats a slot nor clears an operation", async () => {
    const cron = await start()
    await cron.put("job", minutely)
    cron.app.handle = () => cron.sleep(5 * second).then(() => new Response(null, { status: 500 }))
    await cron.runUntil("12:01:01")
    expect([await cron.delete("job"), await cron.delete("job")]).toMatchObject([
      { existed: true },
      { http: 200, existed: false },
    ])
    expect([(await cron.get("/jobs/job")).http, (await cron.get("/jobs?prefix=job")).jobs]).toEqual([404, []])
    await cron.runUntil("12:03")
    await cron.wait(30 * day)
    await cron.put("job", minutely)
    await cron.runUntil(cron.now() + 2 * minute)
    expect([ran(cron), (await cron.get("/jobs/job")).status]).toEqual([["job 12:01:00"], "blocked"])
    expect(cron.alerts.filter(({ data }) => data.job === "job")).toMatchObject([{ data: { blocked: true } }])
    expect((await cron.get("/audit?job=job")).records).toMatchObject([{ action: "delete" }])
  })

  it("a failure alerts, and is resolved, as any job's is", async () => {
    const cron = await start()
    await cron.put("job", minutely)
    cron.app.handle = () => new Response(null, { status: cron.now() < at("12:02") ? 500 : 200 })
    await cron.runUntil("12:16:30")
    const { operation } = await cron.get("/jobs/job")
    await cron.post("/jobs/job/resolve", { id: operation.id, note: "Nothing was sent" })
    await cron.runUntil("12:17:01")
    expect(cron.alerts.map(({ type, data }) => `${String(type)} ${data.link}`)).toEqual(
      ["failed", "recovered"].map((type) => `cron.${type} https://cron.test/#/jobs/job`),
    )
  })

  it("a job of the file takes over its id, and only one of them runs", async () => {
    const cron = await start()
    await cron.put("job", minutely)
    await cron.runUntil("12:01:10")
    await cron.restart({ apps: { web: { defaultOwner: "cloudflare" } }, jobs: [{ id: "job" }], env: settings })
    await cron.runUntil("12:02:50")
    expect(ran(cron)).toEqual(["job 12:01:00", "job 12:02:00"])
    expect((await cron.get("/jobs?prefix=job")).jobs).toMatchObject([{ source: "file" }])
  })
})

describe("a put", () => {
  it.each([
    [{ path: "https://elsewhere.example/" }, /"path".*one slash/],
    [{ path: "//elsewhere.example/" }, /"path"/],
    [{ app: "shop" }, /"app".*not among the apps/],
    [{ schedule: "61 * * * *" }, /"schedule".*minute: 61/],
    [{ timezone: "Berlin" }, /"timezone"/],
    [{ at: iso("13:00") }, /either "schedule" or/],
    [{ schedule: undefined, at: "2027-01-04T13:00" }, /"at".*offset/],
    [{ schedule: undefined, at: "2028-02-01" }, /more than a year ahead/],
    [{ headers: { authorization: "Bearer other" } }, /set by Pawl/],
    [{ headers: { "x-cron-slot": "0" } }, /set by Pawl/],
    [{ headers: { a: "b\r\nc: d" } }, /printable ASCII/],
    [{ body: "é".repeat(32_769) }, /"body".*65536 bytes/],
    [{ timeout: 5 }, /no such key/],
    [{ id: "other" }, /not the id in the path/],
  ])("with bad input names the cause and stores nothing, case %#", async (fields, message) => {
    const cron = await startCron({ jobs: [], apps: { web: {} } })
    const calls = await cron.callsDuring(async () => {
      expect(await cron.put("job", { ...minutely, ...fields })).toMatchObject({
        http: 400,
        message: expect.stringMatching(message),
      })
    })
    expect(calls).toEqual([])
  })

  it("of a body that is nested very deeply is refused", async () => {
    const cron = await startCron({ jobs: [], apps: { web: {} } })
    const body = `{"path":"/a","schedule":"@daily","body":${"[".repeat(30_000)}${"]".repeat(30_000)}}`
    const headers = { authorization: "Bearer the-operator-token" }
    expect(
      (await cron.fetch(new Request("https://cron.test/control/jobs/job", { method: "PUT", headers, body }))).status,
    ).toBe(400)
  })

  it("of many stores none if one is bad, and names those that it refuses", async () => {
    const cron = await startCron({})
    const putAll = (...jobs) =>
      cron.send("PUT", "/control/jobs", { jobs: jobs.map((job) => ({ ...minutely, ...job })) })
    expect(await putAll({ id: "a" }, { id: "b", schedule: "" })).toMatchObject({ http: 400, field: "jobs.1.schedule" })
    expect(await putAll({ id: "a" }, { id: "a" })).toMatchObject({ http: 400, field: "jobs.1.id" })
    expect((await putAll(...Array.from({ length: 1001 }, (_, index) => ({ id: `a${index}` })))).http).toBe(400)
    expect(await putAll({ id: "a" }, { id: "job" })).toMatchObject({
      http: 200,
      created: 1,
      refused: [{ id: "job", reason: "in-file" }],
    })
  })

  it("or a delete cannot change a job of the file, and no run-time job can be given to Vercel", async () => {
    const cron = await startCron({})
    await cron.put("made", minutely)
    const replies = [
      await cron.put("job", minutely),
      await cron.delete("job"),
      await cron.control("made", { kind: "owner", owner: "vercel" }),
    ]
    expect(replies.map(({ http, reason }) => `${http} ${reason}`)).toEqual([
      "409 in-file",
      "409 in-file",
      "409 run-time",
    ])
    expect([(await cron.post("/jobs/made/rollback")).http, (await cron.get("/jobs/job")).path]).toEqual([
      409,
      "/api/job",
    ])
  })

  it("makes a job that another app's gate does not know", async () => {
    const cron = await startCron({ apps: { web: {}, shop: {} } })
    await cron.put("made", { ...minutely, app: "shop" })
    expect((await cron.gate("made", { kind: "acquire", owner: "cloudflare", id: "a" })).http).toBe(404)
  })
})
