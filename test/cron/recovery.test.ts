import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Ledger } from "../../src/services/cron/Ledger.ts"
import { at, hour, minute, second, startCron } from "../support/cron.ts"

const unfenced = { web: { fenced: false } }
const hourly = (...ids) => ids.map((id) => ({ id, schedule: "0 * * * *" }))

describe("a sender", () => {
  it("that loses the reply with its claims still sends them, once", async () => {
    const cron = await startCron({ jobs: hourly("job") })
    await cron.own()
    let exchanges = 0
    await cron.inject(({ operation }) => (operation === "exchange" && exchanges++ === 0 ? "lose-reply" : undefined))
    await cron.tick()
    await cron.runUntil("12:05")
    expect([await cron.story(), cron.app.requests.length]).toEqual([["12:00 ok"], 1])
  })

  it("that cannot reach the ledger keeps its calls, and delivers their reports later", async () => {
    const cron = await startCron({ apps: unfenced, jobs: hourly("quick", "slow") })
    const seconds = { quick: 1, slow: 30 }
    cron.app.front = ({ headers }) => cron.sleep(seconds[headers.get("x-pawl-job")] * second).then(() => new Response())
    await cron.tick()
    await cron.inject(({ operation }) => (operation === "exchange" ? "fail" : undefined))
    await cron.waitUntil("12:00:55")
    await cron.heal()
    await cron.runUntil("12:05")
    expect([await cron.story("quick"), await cron.story("slow")]).toEqual([["12:00 ok"], ["12:00 ok"]])
  })

  it("and a tick do not retry against an overloaded ledger", async () => {
    for (const overloaded of ["tick", "exchange"]) {
      const cron = await startCron({ apps: unfenced })
      await cron.inject(({ operation }) => {
        if (operation === overloaded) throw Object.assign(new Error("Overloaded"), { overloaded: true })
      })
      const calls = await cron.callsDuring(() => cron.tick().then(() => cron.wait(2900)))
      expect(calls.filter((call) => call === `ledger.${overloaded}`)).toHaveLength(1)
    }
  })
})

describe.each([80_000, 4])("after a crash with every lane busy, and %i jobs to a shard", (shardJobs) => {
  const ids = Array.from({ length: 18 }, (_, index) => `job-${index}`)

  /** The Worker is away for 18 s, from 50 ms into a burst. Gives the calls made by 10 s after it is back. */
  const crash = async (prepare) => {
    const cron = await startCron({
      apps: { web: { concurrency: 6 } },
      jobs: [],
      env: { CRON_CONTROL_SHARD_JOBS: shardJobs },
    })
    cron.timeTheFence()
    for (const id of ids) await cron.put(id, { path: "/report", at: "2027-01-04T12:01Z" })
    const { toGate } = cron.app
    const isAway = () => cron.now() > at("12:01:00.050") && cron.now() < at("12:01:18")
    const unlessAway = (value) => (isAway() ? Promise.reject(new Error("Connection lost")) : value())
    cron.app.toGate = (request) => unlessAway(() => toGate(request))
    const linger = () => cron.sleep(100)
    prepare(cron.app, { linger, unlessAway, toGate })
    await cron.runUntil("12:01:00.050")
    expect(cron.app.requests).toHaveLength(6)
    await cron.inject(({ target }) => (target !== "alarm" && isAway() ? "fail" : undefined))
    await cron.restart()
    await cron.waitUntil("12:01:18")
    await cron.tick()
    await cron.wait(10 * second)
    const outcomes = (await cron.get("/jobs")).jobs.map(({ recent }) => recent[0]?.outcome ?? "waiting")
    const counts = Object.entries(Object.groupBy(outcomes, String)).map(([name, { length }]) => [name, length])
    return { ...Object.fromEntries(counts), runs: cron.app.runs.length }
  }

  it("runs that ended meanwhile are completed, and free their lanes", async () => {
    const ended = await crash((app, { linger }) => (app.handle = () => linger().then(() => new Response())))
    expect(ended).toEqual({ ok: 18, runs: 18 })
  })

  it("calls that the gate never admitted free their lanes", async () => {
    const ended = await crash(
      (app, { linger }) => (app.front = (request, fenced) => linger().then(() => fenced(request))),
    )
    expect(ended).toEqual({ ok: 12, failed: 6, runs: 12 })
  })

  it("calls that never heard of their admission free their lanes", async () => {
    const ended = await crash((app, { linger, unlessAway, toGate }) => {
      app.toGate = async (request) => {
        const reply = await unlessAway(() => toGate(request))
        return linger().then(() => unlessAway(() => reply))
      }
    })
    expect(ended).toEqual({ ok: 12, failed: 6, runs: 12 })
  })

  it("runs that may be going on keep their lanes", async () => {
    const ended = await crash((app) => (app.handle = () => new Promise(() => {})))
    expect(ended).toEqual({ unknown: 6, waiting: 12, runs: 6 })
  })
})

it("a gate call for a job that the ledger has yet to learn of disturbs no other", async () => {
  const cron = await startCron({})
  const command = { kind: "acquire", owner: "vercel", id: "a" } as const
  const acquire = (job) => Ledger.use(({ call }) => call("gate", { job, app: "web", command, origin: "" }))
  const replies = await cron.run(Effect.all([acquire("newer"), acquire("job")], { concurrency: 2 }))
  expect(replies).toMatchObject([{ absent: true }, { ok: true }])
})

it("an alert does not wait for the next slot when its alarm fails part of the way", async () => {
  for (let failing = 1; failing < 20; failing++) {
    const cron = await startCron({ jobs: [{ id: "job", schedule: "0 12 * * *" }] })
    cron.app.handle = () => new Response(null, { status: 500 })
    await cron.vercel()
    await cron.inject((_, index) => (index === failing ? "fail" : undefined))
    await cron.waitUntil("12:02")
    expect(cron.alertTypes(), `call ${failing}`).toContain("failed")
  }
})

describe("no slot vanishes", () => {
  it("after many outages", async () => {
    const cron = await startCron({ apps: unfenced })
    await cron.tick()
    await cron.inject(({ operation }) => (operation === "commit" && cron.now() % (hour / 2) !== 0 ? "fail" : undefined))
    for (let outage = 1; outage <= 25; outage++) {
      await cron.waitUntil(at("12:00") + outage * 30 * minute)
      await cron.tick()
    }
    expect(await cron.history()).toHaveLength(25 * 30 + 1)
  })

  it("that a schedule had both before and after its edit", async () => {
    const cron = await startCron({ jobs: [{ id: "job", schedule: "*/2 * * * *" }] })
    await cron.vercel()
    await cron.waitUntil("12:01:30")
    await cron.tick()
    await cron.waitUntil("12:03")
    await cron.restart({ jobs: [{ id: "job", schedule: "0,2,4 * * * *" }] })
    await cron.waitUntil("12:04")
    await cron.vercel()
    expect(await cron.story()).toEqual(["12:00 ok", "12:02 missed", "12:04 ok"])
  })

  it("when a job is switched off while it waits for a lane", async () => {
    const cron = await startCron({ apps: { web: { fenced: false, concurrency: 1 } }, jobs: hourly("first", "second") })
    cron.app.front = () => new Promise(() => {})
    await cron.tick()
    await cron.restart({ env: { CRON_CONTROL_ENABLED_JOBS: "first" } })
    await cron.runUntil("12:01")
    expect(await cron.story("second")).toEqual(["12:00 skipped stopped"])
  })
})

it.each([
  ["active", "12:00"],
  ["active", "11:59"],
  ["shadow", "12:00"],
])(
  "a change of owner leaves this minute's slot to a Vercel that may have run it with no fence (%s, last tick %s)",
  async (mode, start) => {
    const cron = await startCron({ start, jobs: hourly("job"), env: { CRON_CONTROL_WEB_MODE: mode } })
    await cron.tick()
    await cron.waitUntil("12:00:40")
    await cron.own()
    await cron.restart({ env: {} })
    await cron.get("/jobs")
    await cron.runUntil("13:00")
    expect(cron.app.runs.map(({ slot }) => slot)).toEqual([at("13:00")])
  },
)

it("a call that ends after Vercel has the job back queues no retry", async () => {
  const cron = await startCron({ jobs: [{ id: "job", schedule: "0 * * * *", idempotent: true }] })
  await cron.own()
  cron.app.front = () => cron.sleep(second).then(() => new Response(null, { status: 503 }))
  await cron.tick()
  await cron.post("/jobs/job/rollback")
  await cron.runUntil("12:05")
  expect([await cron.story(), (await cron.get("/jobs/job")).queued]).toEqual([["12:00 failed"], []])
})
