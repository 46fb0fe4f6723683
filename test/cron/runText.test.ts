import { beforeEach, describe, expect, it, vi } from "vitest"
import { excerpt } from "../../fence/src/secrets.ts"
import { minute, startCron } from "../support/cron.ts"
import { secrets } from "../support/cronClient.ts"

beforeEach(() => {
  const quiet = vi.spyOn(console, "error").mockImplementation(() => {})
  return () => quiet.mockRestore()
})

const runOnce = async (arrange, options = {}) => {
  const cron = await startCron({ start: "11:59:30", jobs: [{ id: "job", schedule: "0 * * * *" }], ...options })
  arrange(cron.app, cron)
  await cron.own()
  await cron.runUntil("12:00:20")
  return { cron, run: (await cron.history()).find(({ slot }) => slot.includes("12:00:00")) }
}

describe("a run behind the fence", () => {
  it("keeps the reply of a failure, in two gate calls, and puts it in no alert or log", async () => {
    const body = `Customer 7 has no card\nsecret ${secrets.cron} ${"é".repeat(3000)}`
    const { cron, run } = await runOnce((app) => (app.handle = () => new Response(body, { status: 500 })))
    expect(run.output).toMatch(/^Customer 7 has no card\nsecret \[secret\] é+$/)
    expect(Buffer.byteLength(run.output)).toBe(2047)
    expect(cron.app.gateCalls).toEqual(["acquire", "fail"])
    expect((await cron.get("/jobs/job")).operation.run.output).toBe(run.output)
    expect([cron.alerts.length, JSON.stringify([cron.alerts, cron.logs]).includes("Customer 7")]).toEqual([1, false])
  })

  it("keeps an error's causes, also from work after the reply", async () => {
    const error = new TypeError("fetch failed", { cause: new Error("getaddrinfo ENOTFOUND db") })
    const { run } = await runOnce(
      (app) => (app.handle = (run) => (run.waitUntil(Promise.reject(error)), new Response())),
    )
    expect(run.output).toMatch(/^TypeError: fetch failed\n +at [^]*Caused by Error: getaddrinfo ENOTFOUND db/)
  })

  it("keeps a report, and does not fail for one that is no JSON", async () => {
    const reporting = (summary) => (app) => (app.handle = (run) => (run.report(summary), Response.json({ to: "Ada" })))
    const { cron, run } = await runOnce(reporting({ sent: 412n }))
    expect([run.outcome, run.report, run.output]).toEqual(["ok", '{"sent":"412"}', undefined])
    expect(cron.app.gateCalls).toEqual(["acquire", "complete"])
    const circular = { self: {} }
    circular.self = circular
    expect((await runOnce(reporting(circular))).run.outcome).toBe("ok")
  })

  it("keeps a proxy's page only until the gate hears that the run succeeded", async () => {
    const { cron, run } = await runOnce((app, cron) => {
      app.handle = () => cron.sleep(40_000).then(() => new Response())
      app.front = (request, fenced) => (
        fenced(request),
        cron.sleep(1000).then(() => new Response("TIMEOUT", { status: 504 }))
      )
    })
    expect(run).toMatchObject({ outcome: "unknown", output: "TIMEOUT" })
    await cron.runUntil("12:00:50")
    expect((await cron.history())[0]).toEqual(expect.not.objectContaining({ output: "TIMEOUT" }))
  })

  it("is cleaned and cut by the gate, whatever another fence sends", async () => {
    const cron = await startCron({})
    await cron.gate("job", { kind: "acquire", owner: "vercel", id: "a" })
    const text = `\u001b[31m${secrets.operator}\u0007 ${"x".repeat(20_000)}`
    expect((await cron.gate("job", { kind: "fail", id: "a", output: text, report: text })).ok).toBe(true)
    const [{ output, report }] = await cron.history()
    expect([output, report]).toEqual([2048, 500].map((length) => "[secret] ".padEnd(length, "x")))
  })
})

describe("a run of an app with no fence", () => {
  const unfenced = { apps: { web: { fenced: false } } }

  it.each([
    [500, { outcome: "failed", output: "The body", report: "Sent 3 – of 9" }],
    [200, { outcome: "ok", output: undefined, report: "Sent 3 – of 9" }],
  ])("that answers %i keeps %j", async (status, expected) => {
    const headers = { "x-pawl-report": encodeURIComponent("Sent 3 – of 9") }
    const { run } = await runOnce((app) => (app.front = () => new Response("The body", { status, headers })), unfenced)
    expect({ outcome: run.outcome, output: run.output, report: run.report }).toEqual(expected)
  })

  it("loses its oldest reports, and not an old failure's output with them", async () => {
    const cron = await startCron({ ...unfenced, jobs: [] })
    let calls = 0
    cron.app.front = () =>
      new Response("Down", { status: ++calls === 1 ? 500 : 200, headers: { "x-pawl-report": "100%" } })
    await cron.put("made", { path: "/api/made", schedule: "* * * * *" })
    await cron.runUntil(cron.now() + 20.5 * minute)
    const runs = await cron.history("made")
    expect(runs.map(({ report }) => report)).toEqual([...Array(5).fill("100%"), ...Array(15).fill(undefined)])
    expect(runs.at(-1).output).toBe("Down")
  })
})

describe("an excerpt", () => {
  const key = "A1b2C3d4E5f6G7h8I9j0"

  it.each([
    [`{"access_token":"${key}","page":2}`, '{"access_token":"[secret]","page":2}'],
    [`{"password": "two \\" words"}`, '{"password": "[secret]"}'],
    [`{ apiKey: '${key}' }`, "{ apiKey: '[secret]' }"],
    [`GET /v1?api_key=${key}&page=2`, "GET /v1?api_key=[secret]&page=2"],
    [`Authorization: Basic ${key}\nHost: a`, "Authorization: [secret]\nHost: a"],
    [`x-api-key: ${key}`, "x-api-key: [secret]"],
    [`sent Bearer ${key}`, "sent Bearer [secret]"],
    [`Invalid key sk_${"live"}_${key}`, "Invalid key [secret]"],
    [`eyJhbGciOiJIUzI1NiJ9.${key}.${key} expired`, "[secret] expired"],
    ["postgres://app:hunter2@db/main", "postgres://[secret]@db/main"],
    [`-----BEGIN RSA ${"PRIVATE"} KEY-----\n${key}`, "[secret]"],
    ['{"error":"Bad \\"pass\\\\word\\""}', '{"error":"Bad \\"[secret]\\""}'],
  ])("hides the secret in %s", (text, expected) => expect(excerpt(text, ["pass\\word"], 2048)).toBe(expected))

  it.each(["Unexpected token: < in JSON", '{"tokens":412,"task-force":"a"}', "Invalid signature: expired"])(
    "leaves %s alone",
    (text) => expect(excerpt(text, [], 2048)).toBe(text),
  )

  it("leaves no part of a secret that lies across the cut", () => {
    expect(excerpt(`${"x".repeat(12)}${key}`, [key], 20)).toBe(`${"x".repeat(12)}[secret]`)
  })
})
