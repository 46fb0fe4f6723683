import { describe, expect, it } from "vitest"
import { at, hour, startCron } from "../support/cron.ts"

const daily = { id: "job", schedule: "0 0 * * *" }

const start = async (options = {}) => {
  const cron = await startCron({ jobs: [daily], ...options })
  await cron.own()
  await cron.runUntil("12:00:40")
  const as = (name, headers = {}) => cron.with({ "x-pawl-operator": name, ...headers })
  const trail = async () =>
    (await cron.get("/audit")).records
      .map(({ action }) => action)
      .reverse()
      .slice(1)
  return { cron, as, trail }
}

describe("an action under a key", () => {
  it("runs a job once, whether it is repeated at once, after the run or after a restart", async () => {
    const { cron, as, trail } = await start()
    const ada = as("Ada", { "idempotency-key": "k" })
    const replies = await Promise.all([ada.post("/jobs/job/run"), ada.post("/jobs/job/run")])
    await cron.runUntil("12:01:00")
    await cron.restart()
    replies.push(await ada.post("/jobs/job/run"))
    await cron.runUntil("12:02:00")
    expect(cron.app.runs).toHaveLength(1)
    expect(replies).toEqual(Array(3).fill({ http: 200, slot: new Date(cron.app.runs[0].slot).toISOString() }))
    expect(await trail()).toEqual(["run"])
  })

  it("is a new action with another key, from another person, or after a day", async () => {
    const { cron, as } = await start({ jobs: [{ id: "job", schedule: "0 0 1 1 *" }] })
    for (const [name, key] of [
      ["Ada", "k"],
      ["Ada", "other"],
      ["Bo", "k"],
    ]) {
      await as(name, { "idempotency-key": key }).post("/jobs/job/run")
      await cron.wait(5000)
    }
    await cron.wait(24 * hour)
    await as("Ada", { "idempotency-key": "k" }).post("/jobs/job/run")
    await cron.wait(5000)
    expect(cron.app.runs).toHaveLength(4)
  })

  it("does not undo what a colleague did between it and its repeat", async () => {
    const { cron, as } = await start()
    await cron.put("made", { path: "/api/made", schedule: "0 0 * * *" })
    const ada = as("Ada", { "idempotency-key": "k" })
    const stopAll = () => ada.post("/bulk", { action: "stop", prefix: "" })
    await stopAll()
    await as("Bo").post("/bulk", { action: "resume", prefix: "" })
    expect((await stopAll()).count).toBe(2)
    expect((await cron.get("/jobs")).jobs.map(({ stopped }) => stopped)).toEqual([false, false])
    expect((await cron.get("/audit")).records.filter(({ job }) => job === "*")).toHaveLength(2)

    await ada.post("/jobs/job/resume?scope=all")
    await as("Bo").post("/jobs/job/stop?scope=all")
    expect((await ada.post("/jobs/job/resume?scope=all")).job.status).toBe("stopped")

    await ada.delete("made")
    await cron.put("made", { path: "/api/made", schedule: "0 0 * * *" })
    await ada.delete("made")
    expect((await cron.get("/jobs/made")).http).toBe(200)
  })

  it("gives a repeated backfill its first answer, and queues nothing that was dropped since", async () => {
    const { cron, as } = await start()
    const range = { from: "2027-01-01T00:00Z", to: "2027-01-03T00:00Z" }
    const backfill = (body) => as("Ada", { "idempotency-key": "k" }).post("/jobs/job/backfill", body)
    const { slots } = await backfill(range)
    expect(slots).toHaveLength(3)
    await cron.post("/jobs/job/cancel")
    expect((await backfill(range)).slots).toEqual(slots)
    expect((await cron.get("/jobs/job")).queued).toEqual([])
    expect((await backfill({ ...range, to: "2027-01-04T00:00Z" })).slots).toHaveLength(4)
  })

  it("probes a route with no known fence once", async () => {
    const { cron, as } = await start()
    cron.app.front = () => new Response("Done")
    const probe = () => as("Ada", { "idempotency-key": "k" }).post("/jobs/job/doctor?probe=true")
    await probe()
    const { length } = cron.app.requests
    expect(await probe()).toMatchObject({ cause: "untried", message: expect.stringMatching(/already/) })
    expect(cron.app.requests).toHaveLength(length)
  })
})

describe("an action that names the revision it saw", () => {
  const failed = async () => {
    const started = await start({ jobs: [{ ...daily, drainSeconds: 120 }] })
    const { cron } = started
    cron.app.handle = () => new Response("Half done", { status: 500 })
    await cron.post("/jobs/job/run")
    await cron.runUntil("12:05:00")
    const { operation, revision } = await cron.get("/jobs/job")
    return { ...started, revision, resolution: { id: operation.id, note: "Checked" } }
  }

  it("is refused once a colleague has acted, and says who", async () => {
    const { cron, as, revision, resolution } = await failed()
    await as("Bo").post("/jobs/job/stop?scope=all&note=Billing is wrong")
    const reply = await as("Ada", { "x-pawl-revision": revision }).post("/jobs/job/resolve", {
      ...resolution,
      resume: true,
    })
    expect(reply).toMatchObject({ http: 409, reason: "changed", message: expect.stringContaining("stop, by Bo") })
    expect(await cron.get("/jobs/job")).toMatchObject({ gateStopped: true, operation: { id: resolution.id } })
  })

  it("is not refused for runs that have happened since, and a stop never is", async () => {
    const { cron, as } = await start({ jobs: [{ id: "job" }] })
    const ada = as("Ada", { "x-pawl-revision": (await cron.get("/jobs/job")).revision })
    await cron.runUntil("12:03:10")
    expect((await ada.post("/jobs/job/run")).http).toBe(200)
    expect((await ada.post("/jobs/job/run")).reason).toBe("changed")
    expect((await ada.post("/jobs/job/rollback")).http).toBe(409)
    expect((await ada.post("/jobs/job/stop")).http).toBe(200)
  })

  it.each([
    ["Bo", true],
    ["Ada", false],
  ])("with no revision, Ada's resolve of a job that %s stopped leaves it stopped: %s", async (by, gateStopped) => {
    const { as, resolution } = await failed()
    await as(by).post("/jobs/job/stop?scope=all")
    expect((await as("Ada").post("/jobs/job/resolve", resolution)).job).toMatchObject({ gateStopped })
  })
})

it("a job says who stopped it and why, until it is resumed", async () => {
  const { cron, as } = await start()
  await as("Ada").post("/jobs/job/stop?scope=all&note=Do not resume: it bills twice")
  await as("Bo").post("/bulk", { action: "stop", prefix: "", note: "Migration" })
  const message = async () => (await cron.get("/jobs")).jobs[0].attention?.message
  expect(await message()).toBe(
    "Stopped by Ada (operator token): Do not resume: it bills twice. Stopped by Bo (operator token): Migration.",
  )
  await as("Bo").post("/bulk", { action: "resume", prefix: "" })
  expect((await cron.get("/jobs/job")).stops).toEqual([
    { by: "Ada (operator token)", at: new Date(at("12:00:40")).toISOString(), note: "Do not resume: it bills twice" },
  ])
  await cron.post("/jobs/job/resume?scope=all")
  expect((await cron.get("/jobs/job")).stops).toEqual([])
})
