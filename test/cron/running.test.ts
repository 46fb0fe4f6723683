import { describe, expect, it } from "@effect/vitest"
import { at, hour, minute, second, startCron } from "../support/cron.ts"

const iso = (time) => new Date(at(time)).toISOString()
const slotsRun = (cron) => cron.app.runs.map(({ slot }) => iso(slot).slice(11, 16))

const owned = async (job, more = {}) => {
  const cron = await startCron({ jobs: [{ id: "job", ...job }], ...more })
  await cron.own()
  await cron.tick()
  return cron
}

describe("lost ticks", () => {
  it("send a slot late inside its window, and leave it missed after", async () => {
    const cron = await owned({ schedule: "0 * * * *" })
    for (const time of ["13:04", "14:06"]) await cron.waitUntil(time).then(() => cron.tick())
    expect(await cron.history()).toMatchObject([
      { outcome: "missed", cause: "No tick came in time" },
      { outcome: "ok", latenessMs: 4 * minute },
      { outcome: "ok" },
    ])
  })

  it("account for every slot of a long outage, in pages, with one alert", async () => {
    const cron = await owned({})
    await cron.inject(({ operation }) => (operation === "commit" ? "fail" : undefined))
    await cron.waitUntil("14:00")
    await cron.heal()
    await cron.tick()
    await cron.wait(second)
    const first = await cron.get("/jobs/job/history?limit=80")
    const rest = await cron.get(`/jobs/job/history?limit=80&before=${first.next}`)
    const runs = [...first.runs, ...rest.runs].reverse()
    expect(runs.map(({ slot }) => slot)).toEqual(
      Array.from({ length: 121 }, (_, index) => iso(at("12:00") + index * minute)),
    )
    expect([runs.filter(({ outcome }) => outcome === "missed").length, rest.next]).toEqual([119, null])
    expect(cron.alertTypes()).toEqual(["missed", "recovered"])
  })

  it.each([
    [{}, ["12:00"]],
    [{ catchUp: "latest" }, ["12:00", "15:00"]],
    [{ catchUp: "all" }, ["12:00", "13:00", "14:00", "15:00"]],
    [{ catchUp: "all", catchUpSeconds: 2 * 3600 }, ["12:00", "14:00", "15:00"]],
  ])("are caught up with %j as %j", async (policy, expected) => {
    const cron = await owned({ schedule: "0 * * * *", ...policy })
    await cron.waitUntil("15:30")
    await cron.runUntil("15:40")
    expect(slotsRun(cron)).toEqual(expected)
  })

  it("are not counted while the job is off or out of the jobs file", async () => {
    const cron = await owned({})
    for (const away of [{ env: { CRON_CONTROL_WEB_MODE: "off" } }, { jobs: [{ id: "other" }] }]) {
      await cron.restart(away)
      await cron.runUntil(cron.now() + hour - second)
      await cron.restart({ env: {}, jobs: [{ id: "job" }] })
      await cron.waitUntil(cron.now() + second)
      await cron.tick()
    }
    expect(await cron.story()).toEqual(["12:00 ok", "13:00 ok", "14:00 ok"])
  })
})

it("a job that was touched under a deploy that no tick saw runs again once that is rolled back", async () => {
  const cron = await owned({})
  await cron.restart({ env: { CRON_CONTROL_WEB_MODE: "off" } })
  await cron.post("/jobs/job/resume")
  await cron.restart({ env: {} })
  await cron.runUntil("12:01")
  expect(slotsRun(cron)).toEqual(["12:00", "12:01"])
})

describe("run", () => {
  it("goes through the gate under its own key, and leaves the schedule's slots alone", async () => {
    const cron = await owned({ schedule: "*/5 * * * *" })
    await cron.waitUntil("12:04:50")
    cron.app.handle = () => cron.sleep(30 * second).then(() => new Response())
    const { slot } = await cron.post("/jobs/job/run")
    await cron.wait(second)
    expect((await cron.control("job", { kind: "status" })).state).toMatchObject({
      lastSlot: at("12:00"),
      active: { slot: at(slot) },
    })
    await cron.runUntil("12:06:30")
    expect((await cron.history()).map(({ trigger, outcome }) => `${trigger} ${outcome}`)).toEqual([
      "schedule ok",
      "manual ok",
      "schedule ok",
    ])
    const replay = { kind: "acquire", owner: "cloudflare", id: "again", slot: at(slot) }
    expect((await cron.gate("job", replay)).ok).toBe(false)
  })

  it("says why it will not", async () => {
    const cron = await startCron({})
    expect(await cron.post("/jobs/job/run")).toMatchObject({ http: 409, message: expect.stringMatching(/Vercel owns/) })
    await cron.own()
    await cron.post("/jobs/job/stop")
    expect(await cron.post("/jobs/job/run")).toMatchObject({
      job: "job",
      reason: "stopped",
      message: "job is stopped.",
    })
    await cron.restart({ env: { CRON_CONTROL_WEB_MODE: "shadow" } })
    expect((await cron.post("/jobs/job/run")).message).toMatch(/CRON_CONTROL_WEB_MODE/)
  })
})

it("a refusal tells a run under way from one that needs a person", async () => {
  const cron = await owned({})
  cron.app.handle = () => new Promise(() => {})
  await cron.runUntil("12:01:10")
  await cron.post("/jobs/job/stop?scope=all")
  expect((await cron.post("/jobs/job/resume?scope=all")).reason).toBe("running")
  await cron.runUntil("12:04")
  expect((await cron.post("/jobs/job/resume?scope=all")).reason).toBe("unresolved-run")
})

describe("backfill", () => {
  const range = (from, to) => ({ from: iso(from), to: iso(to) })

  it("runs the slots that never ran, oldest first, and no slot twice", async () => {
    const cron = await owned({})
    await cron.post("/jobs/job/stop?scope=all")
    await cron.runUntil("12:02:30")
    await cron.post("/jobs/job/resume?scope=all")
    await cron.runUntil("12:03:30")
    expect(await cron.post("/jobs/job/backfill", { ...range("11:59", "13:00"), dryRun: true })).toMatchObject({
      slots: ["11:59", "12:01", "12:02"].map(iso),
      alreadyRan: 2,
      unwitnessed: 1,
    })
    await Promise.all([1, 2].map(() => cron.post("/jobs/job/backfill", range("11:59", "13:00"))))
    await cron.wait(second)
    expect((await cron.post("/jobs/job/backfill", range("11:59", "13:00"))).slots).toEqual([])
    await cron.runUntil("12:04")
    expect(slotsRun(cron)).toEqual(["12:00", "12:03", "11:59", "12:01", "12:02", "12:04"])
  })

  it("is the only way to an older slot", async () => {
    const cron = await owned({})
    expect((await cron.gate("job", { kind: "acquire", owner: "cloudflare", id: "a", slot: at("11:59") })).reason).toBe(
      "duplicate",
    )
  })

  it("lets the schedule go first, and can be cancelled", async () => {
    const cron = await owned({})
    cron.app.handle = () => cron.sleep(25 * second).then(() => new Response())
    await cron.post("/jobs/job/backfill", range("11:00", "11:30"))
    await cron.runUntil("12:01:50")
    await cron.post("/jobs/job/cancel")
    await cron.runUntil("12:02:50")
    expect(slotsRun(cron)).toEqual(["12:00", "11:00", "11:01", "11:02", "12:01", "11:03", "12:02"])
  })

  it("stays out of history that has been trimmed", async () => {
    const cron = await owned({}, { env: { CRON_CONTROL_HISTORY_RUNS: "10" } })
    await cron.runUntil("12:30")
    expect((await cron.history()).length).toBeLessThanOrEqual(12)
    const plan = await cron.post("/jobs/job/backfill", range("11:00", "12:30"))
    expect(plan).toMatchObject({ slots: [], trimmedBefore: expect.stringContaining("T12:19") })
  })
})

describe("an idempotent job", () => {
  const failing = (cron, replies) => (cron.app.handle = () => replies.shift() ?? new Response())
  const startsIn = (cron) => cron.app.runs.map((run) => Math.round((run.at - at("13:00")) / second)).slice(1)
  const hourly = { schedule: "0 * * * *", idempotent: true }

  it("is retried with backoff and a rising token, without an alert", async () => {
    const cron = await owned(hourly)
    failing(cron, [new Response(null, { status: 500 }), new Response(null, { status: 500 })])
    await cron.runUntil("13:02")
    expect(startsIn(cron)).toEqual([0, 5, 15])
    expect(cron.app.runs.map(({ fencingToken }) => fencingToken)).toEqual([1, 2, 3, 4])
    expect([(await cron.history())[0], cron.alerts]).toMatchObject([{ outcome: "ok", attempts: 3 }, []])
  })

  it.each(["200", "Mon, 04 Jan 2027 13:03:20 GMT"])("honours Retry-After: %s, across a restart", async (value) => {
    const cron = await owned(hourly)
    failing(cron, [new Response(null, { status: 429, headers: { "retry-after": value } })])
    await cron.runUntil("13:01:30")
    await cron.restart()
    await cron.runUntil("13:05")
    expect(startsIn(cron)).toEqual([0, 200])
  })

  it("counts a spent budget as one failed slot, and goes on", async () => {
    const cron = await owned({ ...hourly, retries: 2 })
    cron.app.handle = () => new Response(null, { status: 500 })
    await cron.runUntil("13:30")
    expect([startsIn(cron), cron.alertTypes()]).toEqual([[0, 5, 15], ["failed"]])
    expect(await cron.get("/jobs/job")).toMatchObject({ failures: 1, status: "idle", operation: null })
  })

  it("is sent again after a hang only once its drain has passed", async () => {
    const cron = await owned(hourly)
    failing(cron, [new Promise(() => {})])
    await cron.runUntil("13:20")
    expect([startsIn(cron), cron.alertTypes()]).toEqual([
      [0, 900],
      ["unknown", "recovered"],
    ])
  })

  it("is not retried for a fault that waiting cannot mend", async () => {
    const cron = await owned(hourly)
    cron.app.front = () => new Response(null, { status: 404 })
    await cron.runUntil("13:05")
    expect((await cron.history())[0]).toMatchObject({ outcome: "failed", attempts: 1 })
  })
})

describe("resolve", () => {
  it("covers gate and ledger in one step, and is audited with its note", async () => {
    const cron = await owned({})
    cron.app.handle = () => new Promise(() => {})
    await cron.runUntil("12:10")
    await cron.post("/jobs/job/stop")
    const { operation, attention } = await cron.get("/jobs/job")
    expect(attention).toMatchObject({ severity: "critical", command: "pawl cron resolve job" })
    const resolution = { id: operation.id, note: "All 14 emails went out", outcome: "ok" }
    expect((await cron.post("/jobs/job/resolve", resolution)).message).toMatch(/from 2027-01-04T12:16/)
    expect((await cron.post("/jobs/job/resume?scope=all")).http).toBe(409)
    expect((await cron.post("/jobs/job/resolve", { ...resolution, note: " " })).http).toBe(400)

    cron.app.handle = () => new Response()
    await cron.runUntil("12:16:30")
    expect((await cron.post("/jobs/job/resolve", resolution)).job).toMatchObject({ status: "idle", attention: null })
    await cron.runUntil("12:17")
    expect(slotsRun(cron)).toEqual(["12:00", "12:01", "12:17"])
    expect((await cron.history()).at(-2)).toMatchObject({
      outcome: "ok",
      cause: expect.stringContaining("All 14 emails"),
    })
    expect((await cron.get("/audit?job=job")).records.map(({ action, detail }) => `${action} ${detail}`)).toEqual([
      `resolve operation ${operation.id}: found ok: All 14 emails went out`,
      "stop ledger",
      "owner cloudflare",
    ])
  })
})

describe("rotation", () => {
  it("of all three secrets loses no slot", async () => {
    const cron = await owned({})
    const [oldCron, oldGate] = [cron.app.env.CRON_SECRET, cron.app.env.CRON_CONTROL_WEB_GATE_TOKEN]
    const newGate = "n".repeat(32)
    const env = { CRON_CONTROL_WEB_GATE_TOKEN: newGate, CRON_CONTROL_WEB_GATE_TOKEN_PREVIOUS: oldGate }
    const operator = { CRON_CONTROL_OPERATOR_TOKEN: "new", CRON_CONTROL_OPERATOR_TOKEN_PREVIOUS: "the-operator-token" }
    const steps = [
      () => cron.restart({ env: { ...env, ...operator } }),
      () =>
        Object.assign(cron.app.env, {
          CRON_CONTROL_WEB_GATE_TOKEN: newGate,
          CRON_SECRET: "next",
          CRON_SECRET_PREVIOUS: oldCron,
        }),
      () => cron.restart({ env: { ...operator, CRON_CONTROL_WEB_GATE_TOKEN: newGate, CRON_SECRET_WEB: "next" } }),
      () => delete cron.app.env.CRON_SECRET_PREVIOUS,
    ]
    await cron.runUntil("12:05", async () => steps.shift()?.())
    expect((await cron.history()).map(({ outcome }) => outcome)).toEqual(Array(6).fill("ok"))
    expect((await cron.send("GET", "/control/jobs", undefined, "new")).http).toBe(200)
    expect(await cron.gate("job", { kind: "complete", id: "a" })).toMatchObject({ http: 401 })
  })
})
