/**
 * What dispatch does wherever it runs. On a real clock the minute may turn at any moment, so the tests of the trigger
 * look at the first slot that was sent, and the others backfill yearly jobs.
 */
import { expect, it } from "vitest"
import { secrets, settingsFor } from "../support/cronClient.ts"

const status = (code: number, body = null, headers = {}) => new Response(body, { status: code, headers })

/** Routes with no fence. Those of the app `web` are meant to have one. */
const replies = {
  "plain-ok": [() => status(204), "ok", undefined],
  "plain-not-ok": [() => status(200, '{"ok":false}'), "failed", /"ok": false/],
  "plain-error": [() => status(500), "failed", /500/],
  "plain-redirect": [() => status(302, null, { location: "/plain-ok" }), "failed", /does not follow/],
  "plain-proxy": [() => status(504), "unknown", /proxy answered 504/],
  "plain-reset": [() => Promise.reject(new Error("reset")), "unknown", /connection/],
  "plain-silent": [() => new Promise(() => {}), "unknown", /No reply within 1 s/],
  unguarded: [() => status(200), "unknown", /no receipt/],
}

const crowd = Array.from({ length: 9 }, (_, index) => `crowd-${index}`)

const jobsOf = (schedule: string, ids: Array<string>, more = {}) =>
  ids.map((id) => ({ id, path: `/${id}`, schedule, app: /^(plain|crowd)-/.exec(id)?.[1] ?? "web", ...more }))

export const dispatchFile = {
  apps: { web: {}, plain: { fenced: false, concurrency: 20, userAgent: "ours/2" }, crowd: { fenced: false } },
  jobs: [
    ...jobsOf("* * * * *", [
      ...Object.keys(replies).filter((id) => id !== "plain-silent"),
      ...crowd,
      "ours",
      "theirs",
      "throws",
      "unlisted",
    ]),
    ...jobsOf("* * * * *", ["plain-silent"], { timeoutSeconds: 1 }),
    ...jobsOf("@yearly", ["plain-breaker", "backfilled"]),
    ...jobsOf("@yearly", ["retried"], { idempotent: true, retryDelaySeconds: 1 }),
  ],
}

export const dispatchSettings = (origin: string) => ({
  ...settingsFor(origin),
  CRON_CONTROL_ENABLED_JOBS: dispatchFile.jobs.flatMap(({ id }) => (id === "unlisted" ? [] : id)).join(),
  ...Object.fromEntries(
    ["PLAIN", "CROWD"].flatMap((app) => [
      [`CRON_CONTROL_${app}_MODE`, "active"],
      [`${app}_ORIGIN`, origin],
      [`CRON_SECRET_${app}`, secrets.cron],
    ]),
  ),
})

/** Holds the crowd's calls until four are in, so that a fifth would be seen beside them. */
const makeLanes = () => {
  const { promise: areFull, resolve } = Promise.withResolvers()
  const lanes = {
    taken: 0,
    most: 0,
    serve: async () => {
      lanes.most = Math.max(lanes.most, ++lanes.taken)
      if (lanes.taken === 4) resolve()
      await areFull
      lanes.taken--
      return status(200)
    },
  }
  return lanes
}

const prepare = async ({ cron, app, tick }) => {
  const [requests, lanes] = [[], makeLanes()]
  app.front = (request, fenced) => {
    const id = new URL(request.url).pathname.slice(1)
    requests.push({ id, ...Object.fromEntries(request.headers) })
    if (id === "plain-breaker") return status(500)
    return crowd.includes(id) ? lanes.serve() : (replies[id]?.[0]() ?? fenced(request))
  }
  const runsOf = (id: string) => app.runs.filter(({ job }) => job === id)
  app.handle = ({ job }) => status(job === "throws" || (job === "retried" && runsOf(job).length === 1) ? 500 : 200)
  for (const { id, app: name } of dispatchFile.jobs) if (name === "web" && id !== "theirs") await cron.own(id)
  await tick()
  await Promise.all([tick(), tick()])
  const slotsSent = (id: string) => requests.filter((each) => each.id === id).map((each) => Number(each["x-cron-slot"]))
  const firstRun = async (id: string) =>
    (await cron.history(id)).find(({ slot }) => Date.parse(slot) === slotsSent(id)[0])
  return { requests, lanes, runsOf, slotsSent, firstRun }
}

/** `tick` fires the trigger and waits for it to end; `soon` waits until a check passes. */
export const dispatchContract = (start) => {
  let prepared
  const open = () => (prepared ??= start().then(async (rig) => ({ ...rig, ...(await prepare(rig)) })))

  it("sends a slot once however often the trigger fires, with the bearer and the app's user agent", async () => {
    const { requests } = await open()
    const keys = requests.map((each) => `${each.id} ${each["x-cron-slot"]}`)
    expect(keys).toEqual([...new Set(keys)])
    expect(requests.find(({ id }) => id === "plain-ok")).toMatchObject({
      authorization: `Bearer ${secrets.cron}`,
      "user-agent": "ours/2",
      "x-cron-slot": expect.stringMatching(/^\d+0000$/),
    })
  })

  it("sends neither a job that Vercel owns nor one that is off the allowlist", async () => {
    const { cron, slotsSent } = await open()
    expect([slotsSent("theirs"), slotsSent("unlisted"), await cron.history("unlisted")]).toEqual([[], [], []])
    expect((await cron.history("theirs"))[0]).toMatchObject({ outcome: "skipped", reason: "owner" })
  })

  it.each(Object.entries(replies))("reads the reply of %s", async (id, [, outcome, cause]) => {
    const run = await (await open()).firstRun(id)
    expect([run.outcome, run.cause]).toEqual([outcome, cause && expect.stringMatching(cause)])
  })

  it("takes a fenced run's outcome from the gate, in two calls, and holds the one that failed", async () => {
    const { cron, app, firstRun } = await open()
    expect([await firstRun("ours"), await firstRun("throws")]).toMatchObject([{ outcome: "ok" }, { outcome: "failed" }])
    expect(app.gateCalls.length).toBe(2 * app.runs.length)
    expect(await cron.get("/jobs/throws")).toMatchObject({ status: "blocked", operation: { state: "failed" } })
    expect(await cron.get("/jobs/unguarded")).toMatchObject({ status: "blocked", attention: { kind: "unguarded" } })
  })

  it("runs four of an app's jobs at once", async () => {
    const { lanes, slotsSent } = await open()
    expect([lanes.most, crowd.filter((id) => slotsSent(id).length === 0)]).toEqual([4, []])
  })

  it("backfills each slot once, oldest first", async () => {
    const { cron, soon, runsOf } = await open()
    const range = { from: "2020-01-01", to: "2022-06-01" }
    await cron.post("/jobs/backfilled/backfill", range)
    await soon(async () => expect(await cron.story("backfilled")).toEqual(Array(3).fill("00:00 ok")))
    expect(await cron.post("/jobs/backfilled/backfill", range)).toMatchObject({ slots: [], alreadyRan: 3 })
    expect(runsOf("backfilled").map(({ slot }) => new Date(slot).getUTCFullYear())).toEqual([2020, 2021, 2022])
  })

  it("retries an idempotent job's slot", async () => {
    const { cron, soon, firstRun } = await open()
    await cron.post("/jobs/retried/run")
    await soon(async () => expect(await firstRun("retried")).toMatchObject({ outcome: "ok", attempts: 2 }))
  })

  it("opens the breaker after five failed slots", async () => {
    const { cron, soon, slotsSent } = await open()
    await cron.post("/jobs/plain-breaker/backfill", { from: "2015-01-01", to: "2022-06-01" })
    await soon(async () => expect((await cron.get("/jobs/plain-breaker")).attention?.kind).toBe("breaker"))
    expect(slotsSent("plain-breaker")).toHaveLength(5)
  })
}
