import * as Result from "effect/Result"
import { describe, expect, it } from "vitest"
import { readJobsFile } from "../../src/lib/cron/ReadJobsFile.ts"
import { Ledger } from "../../src/services/cron/Ledger.ts"
import { hour, minute, second, startCron } from "../support/cron.ts"
import { discord, pagerDuty, routingKey, slack } from "../support/receivers.ts"

const receivers = {
  chat: { type: "slack", secret: "SLACK_URL" },
  guild: { type: "discord", secret: "DISCORD_URL" },
  pager: { type: "pagerduty", secret: "PAGER_KEY", url: "https://pagerduty.test/v2/enqueue" },
}

const env = {
  CRON_CONTROL_WEB_MODE: "off",
  SLACK_URL: "https://slack.test/services/T0/B0/x",
  DISCORD_URL: "https://discord.test/api/webhooks/1/x?thread_id=2",
  PAGER_KEY: routingKey,
}

const start = async (file) => {
  const cron = await startCron({ receivers, ...file, env: { ...env, ...file.env } })
  const [chat, guild, pager] = [slack(cron.now), discord(cron.now), pagerDuty(cron.now)]
  cron.hosts.set("https://slack.test", chat.serve).set("https://discord.test", guild.serve)
  cron.hosts.set("https://pagerduty.test", pager.serve)
  let runs = 0
  /** A call by hand, which needs no slot. */
  const end = async (job: string, ending: object, app = file.jobs.find(({ id }) => id === job)?.app ?? "web") => {
    const id = `run-${++runs}`
    for (const command of [
      { kind: "acquire", owner: "vercel", id, unmarked: { method: "GET" } },
      { id, ...ending },
    ]) {
      const reply = await cron.run(
        Ledger.use(({ call }) => call("gate", { job, app, command, origin: "https://cron.test" })),
      )
      expect(reply.ok).toBe(true)
    }
  }
  const fail = (job = "job", cause = "It broke") => end(job, { kind: "fail", cause })
  const succeed = (job = "job") => end(job, { kind: "complete" })
  return { cron, chat, guild, pager, fail, succeed }
}

const job = (id = "job", more = {}) => ({ id, schedule: "0 0 1 1 *", idempotent: true, ...more })

/** One job in each of many apps, so that none is an outage. */
const scattered = (count: number, alerts: Array<string>, idOf = (index: number) => `job-${index}`) => ({
  apps: Object.fromEntries(Array.from({ length: count }, (_, index) => [`app-${index}`, { alerts }])),
  jobs: Array.from({ length: count }, (_, index) => job(idOf(index), { app: `app-${index}` })),
})

describe("an alert", () => {
  it("goes to its job's receivers, or else its app's, or else the default one", async () => {
    const { cron, chat, guild, pager, fail } = await start({
      apps: { web: {}, shop: { alerts: ["chat"] } },
      jobs: [
        job("plain"),
        job("of-shop", { app: "shop" }),
        job("own", { app: "shop", alerts: ["guild", "pager"] }),
        job("muted", { alerts: [] }),
      ],
    })
    await cron.put("made", { path: "/made", schedule: "0 0 1 1 *", alerts: ["guild", "default"] })
    for (const id of ["plain", "of-shop", "own", "muted", "made"]) await fail(id)
    await cron.wait(minute)
    const named = ({ messages }) => messages.join().match(/(?<=`)[\w-]+(?=` failed)/g)
    expect(cron.alerts.map(({ data }) => data.job)).toEqual(["plain", "made"])
    expect([named(chat), named(guild)]).toEqual([["of-shop"], ["own", "made"]])
    expect([...pager.open.values()]).toMatchObject([{ payload: { component: "own", group: "shop" } }])
  })

  it("is not held up by another receiver that hangs, which gets it later", async () => {
    const { cron, chat, pager, fail, succeed } = await start({ jobs: [job("job", { alerts: ["chat", "pager"] })] })
    chat.down = () => new Promise(() => {})
    await fail()
    await cron.wait(2 * second)
    expect(pager.open.size).toBe(1)
    await succeed()
    await cron.wait(2 * second)
    expect(pager.open.size).toBe(0)
    await cron.wait(minute)
    expect((await cron.get("/jobs")).problems).toEqual([expect.stringContaining("The receiver chat has taken nothing")])
    await cron.restart()
    chat.down = undefined
    await cron.wait(10 * minute)
    expect(chat.messages.join()).toMatch(/failed[^]*has recovered/)
    expect((await cron.get("/metrics")).text).toContain("pawl_cron_undelivered_alerts 0")
  })

  it("goes to the default receiver if its own has no secret, or has left the file", async () => {
    const jobs = [job("a", { alerts: ["pager"] }), job("b", { alerts: ["chat"] })]
    const { cron, chat, fail } = await start({ jobs, env: { PAGER_KEY: "" } })
    chat.down = () => new Response(null, { status: 503 })
    await fail("a")
    await fail("b")
    await cron.wait(minute)
    expect((await cron.get("/jobs")).problems).toContainEqual(expect.stringMatching(/pager.*PAGER_KEY/))
    await cron.restart({ receivers: {}, jobs: [job("a"), job("b")] })
    await cron.wait(10 * minute)
    expect(cron.alerts.map(({ data }) => data.job)).toEqual(["a", "b"])
  })

  it("of a silent trigger goes to every receiver, and ends there", async () => {
    const { cron, chat, pager } = await start({ jobs: [job()], env: { CRON_CONTROL_WEB_MODE: "active" } })
    await cron.tick()
    await cron.wait(6 * minute)
    expect([cron.alerts.length, chat.messages.length, pager.open.size]).toEqual([1, 1, 1])
    await cron.tick()
    await cron.wait(minute)
    expect(pager.open.size).toBe(0)
  })

  it("names no receiver that the file lacks", async () => {
    const problemOf = (file) =>
      Result.getOrThrow(Result.flip(readJobsFile(JSON.stringify({ jobs: [], ...file })))).problem
    expect(problemOf({ receivers, apps: { web: { alerts: ["pagr"] } } })).toMatch(/"pagr" is not among the receivers/)
    expect(problemOf({ receivers: { chat: { type: "slack", secret: env.SLACK_URL } } })).toMatch(/name of a secret/)
    expect(problemOf({ receivers: { chat: { ...receivers.chat, url: env.SLACK_URL } } })).toMatch(/is a secret/)
    const { cron } = await start({ jobs: [job()] })
    expect((await cron.put("made", { path: "/made", schedule: "@daily", alerts: ["pagr"] })).http).toBe(400)
  })
})

describe("PagerDuty", () => {
  const paged = { alerts: ["pager"] }

  it("has one alert for an incident, however often it is repeated, until a run succeeds", async () => {
    const { cron, pager, fail, succeed } = await start({ jobs: [job("job", { ...paged, idempotent: false })] })
    await fail("job", "x".repeat(1000))
    await cron.wait(3.5 * hour)
    expect([pager.times.length, pager.opened]).toEqual([4, 1])
    expect([...pager.open.values()]).toMatchObject([
      { payload: { severity: "critical", source: "cron.test" }, links: [{ href: "https://cron.test/#/jobs/job" }] },
    ])
    await cron.post("/jobs/job/resolve", { id: "run-1", note: "Checked" })
    await succeed()
    await cron.wait(second)
    expect([pager.open.size, pager.refused]).toEqual([0, []])
  })

  it("resolves an alert with its run, and opens it again at the next fault, while others hear of the recovery", async () => {
    const { cron, pager, fail, succeed } = await start({
      jobs: [job("job", { alerts: ["pager", "default"], idempotent: false })],
    })
    for (const round of [1, 2]) {
      await fail()
      await cron.wait(minute)
      expect([pager.opened, pager.open.size]).toEqual([round, 1])
      await cron.post("/jobs/job/resolve", { id: `run-${round}`, note: "Checked" })
      await cron.wait(minute)
      expect(pager.open.size).toBe(0)
    }
    await succeed()
    await cron.wait(minute)
    expect([cron.alertTypes(), pager.refused]).toEqual([["failed", "failed", "recovered"], []])
  })

  it("keeps an outage as one alert when its runs are resolved, until its jobs recover", async () => {
    const jobs = Array.from({ length: 12 }, (_, index) =>
      job(`job-${index}`, { alerts: ["pager", "default"], idempotent: false }),
    )
    const { cron, pager, fail, succeed } = await start({ jobs })
    for (const { id } of jobs) await fail(id)
    await cron.wait(minute)
    const operations = jobs.map(({ id }, index) => ({ job: id, id: `run-${index + 1}` }))
    expect((await cron.post("/resolve", { operations, note: "Checked" })).count).toBe(12)
    await cron.wait(2 * minute)
    expect(pager.open.size).toBe(1)
    for (const { id } of jobs) await succeed(id)
    await cron.wait(2 * minute)
    expect([cron.alertTypes(), pager.open.size]).toEqual([["outage", "recovered"], 0])
  })

  it("resolves the alert of a route once it has a job, or is no longer called", async () => {
    const apps = { web: { alerts: ["pager", "default"] } }
    const { cron, pager } = await start({ apps, jobs: [job()] })
    const call = (path: string) => cron.gate("-", { kind: "acquire", owner: "vercel", id: "a", path })
    const paging = () => [...pager.open.values()].map(({ payload }) => payload.component)
    for (const path of ["/added", "/dropped", "/daily"]) await call(path)
    await cron.wait(minute)
    await cron.restart({ jobs: [job(), job("added", { path: "/added" })] })
    await cron.get("/jobs")
    await cron.wait(25 * hour)
    expect(paging()).toEqual(["/dropped", "/daily"])
    await call("/daily")
    await cron.wait(25 * hour)
    expect([paging(), pager.opened, new Set(cron.alertTypes())]).toEqual([["/daily"], 3, new Set(["stray"])])
  })

  it.each([
    ["is renamed and recovers", [job("renamed", { ...paged, formerIds: ["job"] })], "renamed"],
    ["is routed elsewhere and recovers", [job("job", { alerts: ["chat"] })], "job"],
    ["leaves the file", [job("other")], undefined],
  ])("resolves the alert of a job that %s", async (_, jobs, recovered) => {
    const { cron, pager, fail, succeed } = await start({ jobs: [job("job", paged)] })
    await fail()
    await cron.wait(second)
    await cron.restart({ jobs })
    await cron.get("/jobs")
    if (recovered) await succeed(recovered)
    await cron.wait(2 * minute)
    expect([pager.opened, pager.open.size, cron.alerts]).toEqual([1, 0, []])
  })

  it("resolves the alert of a job that is deleted, of which no chat hears", async () => {
    const { cron, chat, pager, fail } = await start({ jobs: [job()] })
    await cron.put("made", { path: "/made", schedule: "0 0 1 1 *", idempotent: true, alerts: ["pager", "chat"] })
    await fail("made")
    await cron.wait(minute)
    await cron.delete("made")
    await cron.wait(minute)
    expect([pager.opened, pager.open.size, chat.messages.length]).toEqual([1, 0, 1])
  })

  it("hears of an outage once one of its jobs is in it, and of its end", async () => {
    const quiet = Array.from({ length: 20 }, (_, index) => job(`job-${index}`))
    const { cron, pager, fail, succeed } = await start({ jobs: [...quiet, job("billing", paged)] })
    for (const { id } of quiet) await fail(id)
    await cron.wait(minute)
    expect([cron.alertTypes(), pager.opened]).toEqual([["outage"], 0])
    await fail("billing")
    await cron.wait(minute)
    expect([...pager.open.values()]).toMatchObject([
      { payload: { class: "outage", summary: expect.stringContaining("billing") } },
    ])
    for (const { id } of [...quiet, { id: "billing" }]) await succeed(id)
    await cron.wait(2 * minute)
    expect([pager.opened, pager.open.size]).toEqual([1, 0])
  })

  it("is sent 150 alerts within its rate", async () => {
    const file = scattered(150, ["pager"], (index) => `job-${index}-`.padEnd(200, "x"))
    const { cron, pager, fail } = await start(file)
    for (const { id } of file.jobs) await fail(id)
    await cron.wait(80 * second)
    expect([pager.open.size, pager.refused]).toEqual([150, []])
  })
})

describe.each(["chat", "guild"])("the chat of %s", (name) => {
  const routed = { jobs: [job("job", { alerts: [name] })] }

  it("names every one of many jobs, within its size and rate", async () => {
    const file = scattered(90, [name], (index) => `job-${index}-`.padEnd(200, "x"))
    const { cron, fail, [name]: receiver } = await start(file)
    for (const { id } of file.jobs) await fail(id, "😀<".repeat(200))
    await cron.wait(2 * minute)
    expect(file.jobs.filter(({ id }) => !receiver.messages.some((text) => text.includes(`\`${id}\``)))).toEqual([])
    expect([receiver.messages.length, receiver.refused]).toEqual([receiver.times.length, []])
  })

  it("shows a cause and a path as text, which mentions and links nobody", async () => {
    const { cron, fail, [name]: receiver } = await start({ apps: { web: { alerts: [name] } }, jobs: [job()] })
    const text = "` <!channel> <@123> @everyone <https://evil.test|logs> [logs](https://evil.test) &amp;"
    await fail("job", text)
    await cron.gate("-", { kind: "acquire", owner: "vercel", id: "a", path: `/${text}` })
    await cron.wait(minute)
    expect(receiver.parsed).toEqual([])
    expect(receiver.messages.join().split(text.slice(1))).toHaveLength(3)
  })

  it("is left alone for as long as it asks", async () => {
    const { cron, fail, [name]: receiver } = await start(routed)
    receiver.down = () => new Response(null, { status: 429, headers: { "retry-after": "90.5" } })
    await fail()
    await cron.wait(second)
    receiver.down = undefined
    await cron.wait(5 * minute)
    expect([receiver.times[1] - receiver.times[0], receiver.messages.length]).toEqual([90_500, 1])
  })

  it("is not called again once its webhook is deleted, and gets the alert at a new one", async () => {
    const { cron, fail, [name]: receiver } = await start(routed)
    receiver.down = () => new Response(null, { status: 404 })
    await fail()
    await cron.wait(5 * hour)
    await cron.restart()
    expect((await cron.get("/jobs")).problems).toEqual([expect.stringContaining("no longer exists")])
    await cron.wait(hour)
    expect(receiver.times).toHaveLength(1)
    receiver.down = undefined
    const { secret } = receivers[name]
    await cron.restart({ env: { ...env, [secret]: env[secret].replace("/x", "/y") } })
    await cron.get("/jobs")
    await cron.wait(2 * minute)
    expect(receiver.messages).toHaveLength(1)
  })
})

it("Discord is asked to confirm, so a message that it does not save is sent again", async () => {
  const { cron, guild, fail } = await start({ jobs: [job("job", { alerts: ["guild"] })] })
  guild.saves = false
  await fail()
  await cron.wait(second)
  guild.saves = true
  await cron.wait(minute)
  expect(guild.messages).toHaveLength(1)
})
