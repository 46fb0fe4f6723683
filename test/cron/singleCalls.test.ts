/** A single call runs once at most, and never ends unrun without somebody being told. */
import { describe, expect, it } from "@effect/vitest"
import { at, hour, second, startCron } from "../support/cron.ts"

const start = async ({ fenced = true, ...policy } = {}) => {
  const cron = await startCron({ apps: { web: { fenced } }, jobs: [] })
  await cron.put("job", { path: "/api/remind", at: "2027-01-04T12:01Z", ...policy })
  return cron
}

const ways = {
  run: (cron) => cron.post("/jobs/job/run"),
  backfill: (cron) => cron.post("/jobs/job/backfill", { from: "2027-01-04T11:00Z", to: "2027-01-04T13:00Z" }),
}

const tryEach = async (cron, names: Array<string>) => {
  for (const name of names) await ways[name](cron).then(() => cron.wait(second))
}

describe("a single call", () => {
  it.each(["run backfill run", "backfill run backfill"])("that was never admitted runs once for %s", async (names) => {
    const cron = await start()
    cron.app.front = (request, fenced) => (cron.now() < at("12:02") ? Promise.reject(new Error()) : fenced(request))
    await cron.runUntil("12:02")
    await tryEach(cron, names.split(" "))
    expect([cron.app.runs.map(({ slot }) => slot), await cron.story()]).toEqual([[at("12:01")], ["12:01 ok"]])
  })

  it("is queued once by requests that come together, and the reply names its slot", async () => {
    const cron = await start()
    cron.app.front = (request, fenced) => (cron.now() < at("12:02") ? Promise.reject(new Error()) : fenced(request))
    await cron.runUntil("12:02")
    const [first] = await Promise.all([ways.run(cron), ways.run(cron), ways.backfill(cron)])
    await cron.runUntil("12:03")
    expect([first.slot, cron.app.runs.length]).toEqual(["2027-01-04T12:01:00.000Z", 1])
  })

  it("that may have run is not sent again", async () => {
    const cron = await start({ fenced: false })
    cron.app.front = () => new Response(null, { status: 500 })
    await cron.runUntil("12:02")
    await tryEach(cron, ["run", "backfill"])
    expect([(await ways.run(cron)).reason, cron.app.requests.length]).toEqual(["single-call", 1])
  })

  it("cannot be run by calling its route by hand", async () => {
    const cron = await start()
    const byHand = { kind: "acquire", owner: "vercel", id: "op", unmarked: { method: "GET" } }
    expect((await cron.gate("job", byHand)).reason).toBe("invalid-slot")
  })
})

describe("a single call that falls due during a stop", () => {
  it.each(["ledger", "all"])("waits, and runs at the resume (scope %s)", async (scope) => {
    const cron = await start()
    await cron.post(`/jobs/job/stop?scope=${scope}`)
    await cron.runUntil("12:30")
    expect([(await cron.get("/jobs/job")).status, cron.app.requests]).toEqual(["stopped", []])
    await cron.post("/jobs/job/resume?scope=all")
    await cron.wait(second)
    expect([await cron.story(), cron.alerts]).toEqual([["12:01 ok"], []])
  })

  it("waits too if the stop overtakes it on its way to the gate", async () => {
    const cron = await start()
    cron.app.front = (request, fenced) => cron.sleep(2 * second).then(() => fenced(request))
    await cron.runUntil("12:01:01")
    await cron.post("/jobs/job/stop?scope=all")
    await cron.runUntil("12:10")
    expect([(await cron.get("/jobs/job")).status, cron.app.runs]).toEqual(["stopped", []])
    await cron.post("/jobs/job/resume?scope=all")
    await cron.runUntil("12:11")
    expect([await cron.story(), cron.app.runs.length]).toEqual([["12:01 ok"], 1])
  })

  it.each(["none", "latest"])("is missed, with an alert, once it is too late (catchUp %s)", async (catchUp) => {
    const cron = await start({ latenessSeconds: 600, catchUp })
    await cron.post("/jobs/job/stop?scope=all")
    await cron.runUntil(at("12:00") + hour)
    expect([await cron.story(), cron.alertTypes()]).toEqual([["12:01 missed"], ["missed"]])
    expect((await cron.get("/jobs/job")).attention).toMatchObject({ kind: "missed" })
  })
})
