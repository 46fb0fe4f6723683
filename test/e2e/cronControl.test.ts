import { once } from "node:events"
import { readdirSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { afterAll, describe, expect, it, vi } from "vitest"
import { gateContract, gateJobs } from "../cron/gateContract.ts"
import { cronClient, secrets } from "../support/cronClient.ts"
import { startDev } from "../support/dev.ts"
import { startFencedApp } from "../support/fencedApp.ts"

const posts = []
const collector = createServer(async (request, response) => {
  posts.push({ path: request.url, body: await text(request) })
  response.end("{}")
}).listen(0, "127.0.0.1")
await once(collector, "listening")
const collectorUrl = `http://127.0.0.1:${collector.address().port}`
const posted = (path) => posts.filter((post) => post.path === path).map(({ body }) => body)
const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 })

const [moved, flaky] = [
  { id: "moved", path: "/moved", schedule: "0 0 1 1 *" },
  { id: "flaky", path: "/flaky", schedule: "0 0 1 1 *", timeoutSeconds: 5, drainSeconds: 5 },
]
const app = await startFencedApp()
const dev = await startDev({
  jobs: { jobs: [...gateJobs, moved, flaky] },
  env: {
    ...app.env,
    CRON_CONTROL_ENABLED_JOBS: "moved,flaky",
    CRON_CONTROL_ALERT_URL: `${collectorUrl}/alerts`,
    CRON_CONTROL_HEARTBEAT_URL: `${collectorUrl}/heartbeat`,
    OTEL_EXPORTER_OTLP_ENDPOINT: collectorUrl,
  },
})
app.gateOrigin = dev.cronUrl
afterAll(() =>
  dev
    .stop()
    .then(app.stop)
    .then(() => collector.close().closeAllConnections()),
)

const cron = cronClient(dev.cronUrl, dev.cronToken, fetch)
const command = (...words) => dev.pawl("cron", ...words)

describe("the gate on workerd", () => gateContract(() => cron))

describe("the commands", () => {
  it("take a job through doctor, shadow, handover and rollback", async () => {
    expect(await command("doctor", "moved")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^untried.*--yes/s),
    })
    expect((await command("doctor", "moved", "--yes")).stdout).toMatch(/^ok moved: The route is fenced/)
    expect((await command("shadow", "moved", "--json")).json().jobs).toMatchObject([{ job: "moved", arrived: 0 }])
    const handOver = async () => (await command("handover", "moved", "--wait", "0", "--json")).json().jobs[0]
    expect((await handOver()).phase).toBe("awaiting-first-run")

    const range = ["--from", "2020-01-01", "--to", "2021-06-01"]
    expect((await command("backfill", "moved", ...range)).stderr).toMatch(/safe to repeat: 2.*--yes/s)
    await command("backfill", "moved", ...range, "--yes")
    await soon(async () => expect(await cron.story("moved")).toEqual(["00:00 ok", "00:00 ok"]))
    expect(await handOver()).toMatchObject({ phase: "done", vercelEdit: { action: "remove" } })

    expect((await command("rollback", "moved", "--wait", "0")).stdout).toMatch(/awaiting first run.*vercel\.json has/s)
    expect(await app.vercel(moved)).toBe(200)
    expect((await command("rollback", "moved", "--json")).json().jobs[0].phase).toBe("done")
    expect(readdirSync(join(dev.folder, ".pawl/receipts"))).toHaveLength(2)
    expect(app.runs.map(({ owner }) => owner)).toEqual(["cloudflare", "cloudflare", "vercel"])
  })

  it("plan a maintenance window, list it and call it off", async () => {
    const times = ["--from", "2099-01-01", "--until", "2099-01-02"]
    expect((await command("maintenance", ...times)).stderr).toContain("--app or --all")
    const { id } = (await command("maintenance", "--app", "web", ...times, "--catch-up", "all", "--json")).json()
    expect((await command("status")).stdout).toMatch(new RegExp(`of the app web from 2099.*\n.*--end ${id}`))
    await command("maintenance", "--end", id)
    expect((await command("maintenance")).stdout).toBe("No maintenance window is open or planned.\n")
  })

  it("resolve many runs at once", async () => {
    for (const job of ["many-1", "many-2"]) {
      await cron.put(job, { path: "/many", schedule: "@yearly" })
      await cron.gate(job, { kind: "acquire", owner: "cloudflare", id: job })
      await cron.gate(job, { kind: "fail", id: job, cause: "No database" })
    }
    expect((await command("resolve", "--prefix", "many")).stderr).toMatch(/many-1: No database.*many-2.*--note/s)
    expect((await command("resolve", "--prefix", "many", "--note", "Checked", "--yes")).stdout).toBe(
      "2 runs resolved.\n",
    )
  })

  it("list the faults of every job, and backfill them", async () => {
    app.front = (request, fenced) =>
      request.url.endsWith("/nowhere") ? new Response(null, { status: 404 }) : fenced(request)
    expect(await cron.put("lost", { path: "/nowhere", at: new Date().toISOString() })).toMatchObject({ http: 201 })
    await dev.tick()
    await soon(async () => expect(await cron.history("lost")).toMatchObject([{ outcome: "failed" }]))
    expect((await command("faults", "lost")).stdout).toMatch(/lost +failed +backfill/)
    expect((await command("status")).stdout).toContain("in the last day: pawl cron faults")
    expect((await command("faults", "--prefix", "lo", "--backfill")).stderr).toMatch(/Send 1 slot.*--yes/s)
    expect((await command("faults", "--prefix", "lo", "--backfill", "--yes")).stdout).toBe("1 slot queued.\n")
    await command("delete", "lost")
  })

  it("run a job, show its failure, alert, and resolve it", async () => {
    await cron.own("flaky")
    app.handle = () => Promise.reject(new Error("The mail provider is down"))
    vi.spyOn(console, "error").mockImplementation(() => {})
    expect(await command("run", "flaky")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("mail provider is down"),
    })
    await soon(() => expect(posted("/alerts").join()).toContain(`${dev.cronUrl}/#/jobs/flaky`))
    expect((await command("status")).stdout).toMatch(/flaky: .*provider is down.*\n {2}pawl cron resolve flaky/)
    expect(await command("resolve", "flaky")).toMatchObject({ status: 1, stderr: expect.stringContaining("--note") })

    await soon(async () => expect((await command("resolve", "flaky", "--note", "Nothing was sent")).status).toBe(0))
    app.handle = async () => new Response()
    await command("stop", "flaky", "--note", "For a moment")
    expect((await command("run", "flaky")).stderr).toMatch(/is stopped.*pawl cron resume flaky/)
    await command("resume", "flaky")
    expect((await command("run", "flaky", "--json")).json()).toMatchObject({ outcome: "ok", trigger: "manual" })
    const { records } = (await command("audit", "flaky", "--json")).json()
    expect(records.map(({ action }) => action)).toEqual(["run", "resume", "stop", "resolve", "run", "owner"])
  })

  it("put, list, pause and delete run-time jobs, and an alarm sends a single call on time", async () => {
    await dev.tick()
    const time = new Date(Date.now() + 8000).toISOString()
    const single = ["put", "remind-7", "--path", "/remind", "--at", time, "--body", '{"user":7}']
    expect((await command(...single)).stdout).toMatch(/1 job created, 0 updated/)
    const jobs = [1, 2].map((team) => ({ id: `team-${team}`, path: "/report", schedule: "@yearly" }))
    writeFileSync(join(dev.folder, "teams.json"), JSON.stringify({ jobs }))
    expect((await command("put", "--file", "teams.json", "--json")).json()).toEqual({
      created: 2,
      updated: 0,
      refused: [],
    })
    expect((await command("put", "bad", "--path", "/a", "--schedule", "61 * * * *")).stderr).toMatch(
      /^schedule: .*minute: 61/,
    )
    expect((await command("put", "bad", "--path", "a", "--schedule", "@daily")).stderr).toMatch(/^path: .*one slash/)
    expect((await command("stop", "--prefix", "team-")).stdout).toMatch(/2 run-time jobs stopped/)
    expect((await command("status", "--prefix", "team-")).stdout).toMatch(/team-1 +cloudflare +stopped.*\n *team-2/)
    expect((await command("delete", "--prefix", "team-", "--yes", "--json")).json().count).toBe(2)
    expect(await command("delete", "moved")).toMatchObject({ status: 1, stderr: expect.stringContaining("jobs file") })
    await soon(async () => expect(await cron.history("remind-7")).toMatchObject([{ slot: time, outcome: "ok" }]))
    expect((await cron.history("remind-7"))[0].latenessMs).toBeGreaterThanOrEqual(0)
  })

  it("list next slots, and name what is wrong with bad input", async () => {
    const next = await command(
      "next",
      "30 2 * * *",
      "--tz",
      "America/New_York",
      "--from",
      "2027-03-13T07:30:00Z",
      "--count",
      "1",
      "--json",
    )
    expect(next.json()).toEqual(["2027-03-14T07:00:00Z"])
    expect(await command("next", "0 0 30 2 *")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("can never fire"),
    })
    expect(await command("history", "nope")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no job "nope"'),
    })
  })
})

describe("a tick", () => {
  it("beats the heartbeat, and exports traces that hold no secret", async () => {
    const before = posted("/heartbeat").length
    await dev.tick()
    expect(posted("/heartbeat")).toHaveLength(before + 1)
    await soon(() => expect(posted("/v1/traces").join()).toMatch(/"name":"attempt".*"name":"tick"/s))
    for (const secret of Object.values(secrets)) expect(posted("/v1/traces").join() + dev.log()).not.toContain(secret)
  })
})
