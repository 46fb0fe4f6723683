import { describe, expect, it } from "@effect/vitest"
import { createHmac } from "node:crypto"
import { Ledger } from "../../src/services/cron/Ledger.ts"
import { at, hour, minute, second, startCron } from "../support/cron.ts"
import { secrets } from "../support/cronClient.ts"

const dormant = { CRON_CONTROL_WEB_MODE: "off" }

const capture = (cron, origin, reply = () => new Response()) => {
  const posts = []
  cron.hosts.set(origin, async (request) => {
    posts.push({ headers: Object.fromEntries(request.headers), body: await request.text(), at: cron.now() })
    return reply()
  })
  return posts
}

const failUnderVercel = async (cron, job = "job", error = "boom") => {
  await cron.gate(job, { kind: "acquire", owner: "vercel", id: "op" })
  await cron.gate(job, { kind: "fail", id: "op", cause: error })
}

/** Three jobs in each, which is too few for an outage. */
const inApps = (count: number) => ({
  apps: Object.fromEntries(Array.from({ length: count }, (_, index) => [`app-${index}`, {}])),
  jobs: Array.from({ length: 3 * count }, (_, index) => ({ id: `job-${index}`, app: `app-${index % count}` })),
})

const failInApp = async (cron, app: string, job: string, cause: string) => {
  for (const command of [
    { kind: "acquire", owner: "vercel", id: "op" },
    { kind: "fail", id: "op", cause },
  ]) {
    await cron.run(Ledger.use(({ call }) => call("gate", { job, app, command, origin: "https://cron.test" })))
  }
}

describe("alerts", () => {
  it("report an overdue operation with no ticks, while Vercel owns the job, then remind and recover", async () => {
    const cron = await startCron({ env: dormant, jobs: [{ id: "job", schedule: "0 * * * *" }] })
    await cron.gate("job", { kind: "acquire", owner: "vercel", id: "op" })
    await cron.waitUntil("12:02:29")
    expect(cron.alerts).toEqual([])
    await cron.waitUntil("14:10")
    expect(cron.alertTypes()).toEqual(["unknown", "unknown again", "unknown again"])
    expect(cron.alerts[0].data).toMatchObject({
      cause: "No completion within the timeout of 120 s",
      blocked: true,
      link: "https://cron.test/#/jobs/job",
      command: "pawl cron resolve job",
    })
    await cron.post("/jobs/job/resolve", { id: "op", note: "checked" })
    await cron.waitUntil("15:00:10")
    await cron.vercel()
    await cron.wait(10 * minute)
    expect(cron.alertTypes().slice(3)).toEqual(["recovered"])
  })

  it("tell once of a job that Pawl owns and no longer sends", async () => {
    const cron = await startCron({})
    await cron.own()
    await cron.tick()
    await cron.restart({ env: { CRON_CONTROL_ENABLED_JOBS: "" } })
    await cron.runUntil("14:00")
    expect(cron.alerts).toMatchObject([{ data: { cause: expect.stringMatching(/Neither scheduler/) } }])
  })

  it("are raised anew for a fault that follows a resolve", async () => {
    const cron = await startCron({ env: dormant })
    await failUnderVercel(cron)
    await cron.waitUntil("12:15:30")
    await cron.post("/jobs/job/resolve", { id: "op", note: "checked" })
    await cron.waitUntil("12:16")
    await cron.gate("job", { kind: "acquire", owner: "vercel", id: "next" })
    await cron.gate("job", { kind: "fail", id: "next" })
    await cron.wait(second)
    expect(cron.alertTypes()).toEqual(["failed", "failed"])
  })

  it("are signed as Standard Webhooks, and retried under one id across a restart", async () => {
    const key = Buffer.from("a key of at least twenty-four bytes")
    const cron = await startCron({ env: { ...dormant, CRON_CONTROL_ALERT_SECRET: `whsec_${key.toString("base64")}` } })
    const posts = capture(
      cron,
      "https://alerts.test",
      () => new Response(null, { status: cron.now() < at("12:01") ? 503 : 200 }),
    )
    await failUnderVercel(cron)
    await cron.wait(20 * second)
    expect((await cron.get("/jobs")).problems).toEqual([expect.stringMatching(/alert webhook/)])
    await cron.restart()
    await cron.wait(30 * minute)
    expect(posts.map((post) => Math.round((post.at - at("12:00")) / second))).toEqual([0, 5, 15, 35, 75])
    expect(new Set(posts.map(({ headers }) => headers["webhook-id"])).size).toBe(1)
    const { headers, body } = posts.at(-1)
    const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`
    expect(headers["webhook-signature"]).toBe(`v1,${createHmac("sha256", key).update(signed).digest("base64")}`)
    expect(Number(headers["webhook-timestamp"])).toBe(at("12:01:15") / second)
  })

  it.each([
    [
      "https://hooks.slack.com",
      { text: expect.stringContaining("`&lt;!channel&gt; @everyone`"), unfurl_links: false, unfurl_media: false },
    ],
    [
      "https://discord.com",
      { content: expect.stringContaining("And 3 more"), allowed_mentions: { parse: [] }, flags: 4 },
    ],
  ])("go to %s as one message, in which a cause stays text", async (origin, message) => {
    const cron = await startCron({ env: { ...dormant, CRON_CONTROL_ALERT_URL: `${origin}/hook` }, ...inApps(2) })
    const posts = capture(cron, origin)
    for (const { id, app } of inApps(2).jobs) await failInApp(cron, app, id, "<!channel> @everyone")
    await cron.wait(minute)
    expect(posts.map(({ body }) => JSON.parse(body))).toEqual([message])
  })

  it("all arrive when there are more than one alarm sends", async () => {
    const { apps, jobs } = inApps(30)
    const cron = await startCron({ apps, jobs, env: dormant })
    for (const { id, app } of jobs) await failInApp(cron, app, id, "boom")
    await cron.wait(10 * second)
    expect(cron.alerts.map(({ data }) => data.job)).toEqual(jobs.map(({ id }) => id))
  })
})

describe("secrets", () => {
  it("appear in no reply, alert, metric or log", async () => {
    const all = [...Object.values(secrets), "bypass-value"]
    const cron = await startCron({
      apps: { web: { secretHeaders: { "x-bypass": "BYPASS" } } },
      env: { BYPASS: "bypass-value" },
      jobs: [{ id: "a" }, { id: "b" }],
    })
    await cron.own("a")
    cron.app.front = () => new Response(all.join(), { status: 307, headers: { location: `/?${all.join("&")}` } })
    await cron.tick()
    await failUnderVercel(cron, "b", all.join(" "))
    await cron.post(`/jobs/a/stop?note=${secrets.operator}`)
    await cron.wait(hour)
    const replies = await Promise.all(["/jobs", "/jobs/a", "/jobs/b", "/audit", "/metrics", "/shadow"].map(cron.get))
    const shown = JSON.stringify([replies, await cron.post("/jobs/a/doctor?probe=true"), cron.alerts, cron.logs])
    expect(shown).toContain("[secret]")
    for (const secret of all) expect(shown).not.toContain(secret)
  })
})

describe("the overview", () => {
  it("puts what needs attention first, worst first, and can be searched and paged", async () => {
    const cron = await startCron({ env: dormant, jobs: ["fine", "stopped", "orphan", "stuck"].map((id) => ({ id })) })
    await cron.post("/jobs/stopped/stop?scope=all")
    await cron.own("orphan")
    await failUnderVercel(cron, "stuck")
    const { jobs, counts } = await cron.get("/jobs")
    expect(jobs.map(({ id, attention }) => `${id}: ${attention?.command}`)).toEqual([
      "orphan: pawl cron rollback orphan",
      "stuck: pawl cron resolve stuck",
      "stopped: pawl cron resume stopped",
      "fine: undefined",
    ])
    expect(counts).toMatchObject({ jobs: 4, attention: 3, cloudflare: 1 })
    expect((await cron.get("/jobs?q=ST&offset=1")).jobs).toMatchObject([{ id: "stopped" }])
  })

  it("names settings that cannot be used, and keeps the gate open meanwhile", async () => {
    const env = {
      WEB_ORIGIN: "http://app.test",
      CRON_CONTROL_ENABLED_JOBS: "job,jbo",
      CRON_CONTROL_HISTORY_RUNS: "lots",
    }
    const cron = await startCron({ env })
    expect((await cron.get("/jobs")).problems.join("\n")).toMatch(
      /HISTORY_RUNS must be.*lacks: jbo.*WEB_ORIGIN must be an HTTPS/s,
    )
    expect(await cron.vercel()).toBe("ok")
  })
})

describe("metrics", () => {
  it("count slots across a restart, for a token that can do nothing else", async () => {
    const cron = await startCron({ env: { CRON_CONTROL_METRICS_TOKEN: "scraper" } })
    await cron.own()
    await cron.runUntil("12:02")
    await cron.restart()
    const { text } = await cron.send("GET", "/control/metrics", undefined, "scraper")
    expect(text).toContain('pawl_cron_slots_total{app="web",job_id="job",outcome="ok"} 3\n')
    expect(text).toContain(`pawl_cron_last_tick_timestamp_seconds ${at("12:01:37") / second}\n`)
    expect((await cron.send("GET", "/control/jobs", undefined, "scraper")).http).toBe(401)
  })
})

describe("the API", () => {
  it("has an OpenAPI document, and each route in it refuses a wrong token", async () => {
    const cron = await startCron({})
    const { paths } = await cron.send("GET", "/openapi.json")
    expect(Object.keys(paths).length).toBeGreaterThan(15)
    for (const [path, methods] of Object.entries(paths)) {
      const filled = path.replace("{gate}", "web-crons").replace("{job}", "job")
      for (const method of Object.keys(methods)) {
        for (const token of ["", "wrong"])
          expect((await cron.send(method.toUpperCase(), filled, undefined, token)).http, path).toBe(401)
      }
    }
  })
})
