/** The fence and the whole Worker together. */
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { minute, startCron } from "../support/cron.ts"
import { secrets } from "../support/cronClient.ts"

const hourly = { jobs: [{ id: "job", schedule: "0 * * * *" }], start: "11:59:00" }

const byHand = async (cron, path = "/api/job", method = "GET") => {
  const headers = { authorization: `Bearer ${secrets.cron}` }
  const reply = await cron.app.serve(new Request(`https://app.test${path}`, { method, headers }))
  return reply.ok ? "ok" : (await reply.json()).reason
}

describe("work after the reply", () => {
  const start = async (work) => {
    const cron = await startCron({ jobs: [{ id: "job", timeoutSeconds: 300 }], start: "11:59:00" })
    cron.app.handle = (run) => (run.waitUntil(cron.sleep(90_000).then(work)), new Response(null, { status: 202 }))
    await cron.own()
    return cron
  }

  it("keeps the run going, and the next slot out, with two gate calls", async () => {
    const cron = await start(() => {})
    await cron.runUntil("12:00:20")
    const [{ slot }] = cron.app.runs
    const outcome = async () => (await cron.history()).find((run) => Date.parse(run.slot) === slot).outcome
    expect(await outcome()).toBe("running")
    await cron.runUntil(cron.app.runs[0].at + 89_000)
    expect([await outcome(), cron.app.runs.length]).toEqual(["running", 1])
    await cron.wait(1000)
    expect([await outcome(), cron.app.gateCalls.slice(0, 2), cron.alerts]).toEqual(["ok", ["acquire", "complete"], []])
  })

  it("fails the run, and alerts, if it throws", async () => {
    const quiet = vi.spyOn(console, "error").mockImplementation(() => {})
    onTestFinished(() => quiet.mockRestore())
    const cron = await start(() => Promise.reject(new Error("no mail")))
    await cron.runUntil("12:03:00")
    expect(cron.alerts).toMatchObject([{ type: "cron.failed", data: { cause: expect.stringContaining("no mail") } }])
  })
})

describe("a call with no scheduler's marks", () => {
  it.each(["vercel", "cloudflare"])("is a manual run that uses up no slot of %s's", async (owner) => {
    const cron = await startCron(hourly)
    await cron.control("job", { kind: "owner", owner })
    await cron.waitUntil("11:59:50")
    expect([await byHand(cron), await byHand(cron)]).toEqual(["ok", "ok"])
    expect(await cron.get("/jobs/job")).toMatchObject({ vercelSeenAt: null })
    await cron.tick()
    await cron.runUntil("12:01", () => cron.vercel())
    expect(cron.app.runs.map((run) => run.owner)).toEqual(["other", "other", owner])
    const manual = { trigger: "manual", scheduler: null, outcome: "ok" }
    expect((await cron.history()).slice(0, 3)).toMatchObject([{ scheduler: owner, outcome: "ok" }, manual, manual])
  })

  it("is held back by a stop and by a run under way, where a follow-up is not", async () => {
    const cron = await startCron({ ...hourly, start: "12:00:00" })
    const during = []
    cron.app.handle = async ({ job }) => {
      if (job)
        during.push(await byHand(cron), await byHand(cron, "/api/job", "POST"), await byHand(cron, "/api/job?page=2"))
      return new Response()
    }
    expect([await cron.vercel(), ...during]).toEqual(["ok", "unresolved-run", "ok", "ok"])
    await cron.control("job", { kind: "stop" })
    expect(await byHand(cron)).toBe("stopped")
    await cron.runUntil("12:05")
    expect([await cron.story(), cron.alerts]).toEqual([["12:00 ok"], []])
  })

  it("takes the slot of a job that names its scheduler, which is never called Vercel", async () => {
    const cron = await startCron({ jobs: [{ id: "job", schedule: "0 * * * *", scheduler: "GitHub Actions" }] })
    expect([await byHand(cron), await byHand(cron, "/api/job", "POST")]).toEqual(["ok", "duplicate"])
    await cron.runUntil("13:30")
    const shown = [cron.alerts, await cron.history(), await cron.get("/jobs"), await cron.get("/shadow")]
    expect(cron.alerts[0].data.cause).toContain("No call from GitHub Actions")
    expect(
      JSON.stringify([
        ...shown,
        await cron.post("/jobs/job/handover?dryRun=true"),
        await cron.post("/jobs/job/rollback"),
      ]),
    ).not.toContain("Vercel")
    await cron.own()
    await cron.runUntil("14:00:30")
    expect(await byHand(cron)).toBe("owner")
  })
})

it.each([true, false])("fails a reply that matches the app's failsWhen, with fenced %s", async (fenced) => {
  const cron = await startCron({ ...hourly, apps: { web: { fenced, failsWhen: [{ success: false }] } } })
  cron.app.handle = () => Response.json({ success: false })
  if (!fenced) cron.app.front = cron.app.handle
  await cron.own()
  await cron.runUntil("12:01")
  expect((await cron.history())[0]).toMatchObject({
    outcome: "failed",
    cause: expect.stringContaining('"success": false'),
  })
})

describe("signed calls", () => {
  const [first, second] = ["1".repeat(32), "2".repeat(32)]
  const start = async (job = {}) => {
    const jobs = [{ id: "job", schedule: "0 * * * *", path: "/api/job?to=é", body: { a: 1 }, ...job }]
    const cron = await startCron({ ...hourly, jobs, env: { CRON_SIGNING_KEY_WEB: first, CRON_SECRET_WEB: "" } })
    Object.assign(cron.app.env, { CRON_SECRET: undefined, CRON_SIGNING_KEY: first })
    const clock = vi.spyOn(Date, "now").mockImplementation(cron.now)
    onTestFinished(() => clock.mockRestore())
    await cron.own()
    return cron
  }
  const ranAt = async (cron, time) => {
    await cron.runUntil(time)
    await expect.poll(async () => (await cron.wait(0), (await cron.history())[0].outcome)).not.toBe("running")
    return (await cron.history())[0].outcome
  }

  it("carry no secret, pass the doctor, and go on through a rotation", async () => {
    const cron = await start()
    expect((await cron.post("/jobs/job/doctor?probe=true")).ok).toBe(true)
    expect(await ranAt(cron, "12:00:00")).toBe("ok")
    Object.assign(cron.app.env, { CRON_SIGNING_KEY: second, CRON_SIGNING_KEY_PREVIOUS: first })
    expect(await ranAt(cron, "13:00:00")).toBe("ok")
    await cron.restart({ env: { CRON_SIGNING_KEY_WEB: second } })
    expect(await ranAt(cron, "14:00:00")).toBe("ok")
    const sent = JSON.stringify(cron.app.requests.map(({ headers }) => [...headers]))
    for (const secret of [first, second, secrets.cron]) expect(sent).not.toContain(secret)
    expect(await byHand(cron)).toBe("wrong-secret")
  })

  it("cannot be sent again, even for a failed slot of an idempotent job", async () => {
    const cron = await start({ idempotent: true, retries: 0 })
    cron.app.handle = () => new Response(null, { status: 500 })
    expect(await ranAt(cron, "12:00:00")).toBe("failed")
    const again = async () => (await (await cron.app.serve(cron.app.requests[0].clone())).json()).reason
    expect(await again()).toBe("duplicate")
    await cron.wait(6 * minute)
    expect([await again(), cron.app.runs.length]).toEqual(["wrong-secret", 1])
  })
})
