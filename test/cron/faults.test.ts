import { expect, it } from "vitest"
import { at, startCron } from "../support/cron.ts"

const iso = (time: string) => new Date(at(time)).toISOString()

const pagesOf = async (cron, query: string) => {
  const pages = [await cron.get(`/faults?${query}`)]
  while (pages.at(-1).next) pages.push(await cron.get(`/faults?${query}&after=${pages.at(-1).next}`))
  return pages
}

const listed = async (cron, query = "") =>
  (await pagesOf(cron, query))
    .flatMap(({ faults }) => faults)
    .map(({ job, slot, outcome }) => `${slot.slice(11, 16)} ${job} ${outcome}`)

const backfillAll = async (cron, filter: object, dryRun = false) => {
  const pages = [await cron.post("/backfill", { filter, dryRun })]
  while (pages.at(-1).next) pages.push(await cron.post("/backfill", { filter, dryRun, after: pages.at(-1).next }))
  return pages.reduce((total, { slots }) => total + slots, 0)
}

const downUntil = async (cron, time: string) => {
  await cron.inject(({ target }) => (target === "storage" ? "fail" : undefined))
  await cron.waitUntil(time)
  await cron.heal()
  await cron.tick()
}

/** Jobs that run every minute, over several shards. */
const startMany = async (count: number, shardJobs = 5, { apps = {}, env = {} } = {}) => {
  const cron = await startCron({
    start: "11:59:30",
    jobs: [],
    apps: { web: { fenced: false, concurrency: 50 }, ...apps },
    env: { CRON_CONTROL_SHARD_JOBS: shardJobs, ...env },
  })
  await cron.tick()
  const ids = Array.from({ length: count }, (_, index) => `c-${String(index).padStart(3, "0")}`)
  await cron.send("PUT", "/control/jobs", { jobs: ids.map((id) => ({ id, path: "/api", schedule: "* * * * *" })) })
  const calls: Array<string> = []
  cron.app.front = ({ headers }) => {
    calls.push(`${headers.get("x-pawl-job")} ${headers.get("x-cron-slot")}`)
    return new Response()
  }
  await cron.runUntil("12:00:40")
  return { cron, ids, calls }
}

it("after three minutes down, the overview says so, one list has every lost slot, and one backfill runs each once", async () => {
  const { cron, ids, calls } = await startMany(23)
  expect(await cron.get("/jobs")).toMatchObject({ outages: [], faults: { jobs: 0, more: false } })
  await downUntil(cron, "12:04:10")
  await cron.runUntil("12:07:30")

  const { outages, faults, counts } = await cron.get("/jobs?limit=0")
  expect([counts.shards > 5, counts.attention, faults]).toEqual([true, 0, { jobs: 23, more: false }])
  expect(outages).toMatchObject([
    { about: "worker", until: iso("12:04:10"), message: expect.stringContaining("23 jobs lost") },
  ])
  const lost = ["12:03", "12:02", "12:01"].flatMap((time) => ids.map((id) => `${time} ${id} missed`).reverse())
  const { filter } = outages[0]
  for (const limit of [1, 7, 100])
    expect(await listed(cron, `limit=${limit}&${new URLSearchParams(filter)}`)).toEqual(lost)

  expect(await backfillAll(cron, filter, true)).toBe(69)
  expect(await listed(cron)).toEqual(lost)
  expect([await backfillAll(cron, filter), await backfillAll(cron, filter)]).toEqual([69, 0])
  await cron.runUntil("12:07:50")
  expect([calls.length, new Set(calls).size]).toEqual([23 * 8, 23 * 8])
  expect(await listed(cron)).toEqual([])
  expect((await cron.get("/jobs")).outages).toEqual([])
})

it("lists the older slots of a long outage as one range, which shrinks as it is backfilled", async () => {
  const { cron, calls } = await startMany(1)
  await downUntil(cron, "13:00:10")
  const oldest = async () => (await cron.get("/faults")).faults.slice(20)
  expect(await oldest()).toMatchObject([{ slot: iso("12:39"), firstSlot: iso("12:01"), canBackfill: true }])

  await cron.post("/jobs/c-000/backfill", { from: iso("12:30"), to: iso("12:39") })
  await cron.post("/backfill", { slots: [{ job: "c-000", slot: iso("12:05"), firstSlot: iso("12:01") }] })
  await cron.runUntil("13:00:20")
  expect(await oldest()).toMatchObject([{ slot: iso("12:29"), firstSlot: iso("12:06") }])
  expect(await backfillAll(cron, {})).toBe(44)
  await cron.runUntil("13:00:30")
  expect([await listed(cron), calls.length, new Set(calls).size]).toEqual([[], 61, 61])
})

it("a filter that finds little reads a bounded part of a shard at a time, and loses nothing between pages", async () => {
  const { cron } = await startMany(500, 1000)
  await downUntil(cron, "12:23:10")
  const pages = await pagesOf(cron, "prefix=c-007")
  expect([pages.length, pages.flatMap(({ faults }) => faults).length]).toEqual([2, 21])
  expect(await backfillAll(cron, { prefix: "c-00" }, true)).toBe(220)
  expect((await cron.get("/jobs?limit=0")).faults).toEqual({ jobs: 500, more: true })
})

it("a scan that stops early shows a limited token no other app's job, and loses none of its own", async () => {
  const env = { CRON_CONTROL_SHOP_MODE: "active", SHOP_ORIGIN: "https://shop.test", CRON_SECRET_SHOP: "a-secret" }
  const { cron } = await startMany(500, 1000, { apps: { shop: { fenced: false } }, env })
  cron.hosts.set("https://shop.test", () => new Response())
  for (const id of ["a", "z"]) await cron.put(id, { app: "shop", path: "/api", schedule: "* * * * *" })
  await downUntil(cron, "12:23:10")
  const { token } = await cron.post("/tokens", { name: "shop", role: "operator", apps: ["shop"] })
  const limited = cron.with({ authorization: `Bearer ${token}` })
  const pages = await pagesOf(limited, "")
  const first = await limited.post("/backfill", { filter: {}, dryRun: true })
  expect([pages.length, typeof first.next]).toEqual([2, "string"])
  expect(JSON.stringify([pages, first])).not.toContain("c-")
  expect(await listed(limited)).toEqual(await listed(cron, "app=shop"))
  expect(await backfillAll(limited, {}, true)).toBe(44)
})

it("filters by outcome, app, job, prefix and time, and says what can be done about each", async () => {
  const jobs = [{ id: "throws" }, { id: "theirs" }, { id: "away", app: "shop" }]
  const env = { CRON_CONTROL_SHOP_MODE: "active", SHOP_ORIGIN: "https://shop.test", CRON_SECRET_SHOP: "a-secret" }
  const cron = await startCron({
    start: "11:59:30",
    jobs,
    env,
    apps: { web: {}, shop: { defaultOwner: "cloudflare" } },
  })
  cron.hosts.set("https://shop.test", () => new Response(null, { status: 404 }))
  cron.app.handle = ({ job }) => new Response(null, { status: job === "throws" ? 500 : 200 })
  await cron.vercel("theirs")
  await cron.vercel("throws")
  await cron.runUntil("12:00:40")
  await cron.waitUntil("12:01:01")
  await cron.vercel("theirs")

  expect(await listed(cron, "outcome=missed")).toEqual(["12:00 theirs missed"])
  expect(await listed(cron, `app=shop&from=${iso("12:01")}`)).toEqual(["12:01 away failed"])
  expect(await listed(cron, `job=away&to=${iso("12:00")}`)).toEqual(["12:00 away failed", "11:59 away failed"])
  expect((await cron.get("/faults?prefix=th")).faults).toMatchObject([
    { job: "theirs", canBackfill: false, operation: null },
    { job: "throws", canBackfill: false, operation: { id: (await cron.get("/jobs/throws")).operation.id } },
  ])
  const slots = [
    ["theirs", "12:00"],
    ["throws", "11:59"],
    ["away", "12:00"],
    ["nobody", "12:00"],
  ]
  expect(await cron.post("/backfill", { slots: slots.map(([job, time]) => ({ job, slot: iso(time) })) })).toMatchObject(
    {
      slots: 1,
      leftOut: 1,
      missing: ["nobody"],
      refused: [{ id: "theirs", reason: "owner" }],
    },
  )
  expect((await cron.get("/faults?after=x")).http).toBe(400)
  expect((await cron.post("/backfill", {})).http).toBe(400)
})

it("sends a failed single call again if it never ran or is idempotent, and no other", async () => {
  const cron = await startCron({ jobs: [], apps: { web: {} }, env: { CRON_CONTROL_SHARD_JOBS: 1 } })
  for (const id of ["away", "once", "safe"]) {
    await cron.put(id, { path: `/${id}`, at: iso("12:01"), ...(id === "safe" && { idempotent: true, retries: 0 }) })
  }
  cron.app.front = (request, fenced) =>
    request.url.endsWith("away") ? new Response(null, { status: 503 }) : fenced(request)
  cron.app.handle = () => new Response(null, { status: 500 })
  await cron.runUntil("12:02")
  cron.app.front = (request, fenced) => fenced(request)
  cron.app.handle = () => new Response()
  expect(await cron.post("/backfill", { filter: { outcome: "failed" } })).toMatchObject({ slots: 2, leftOut: 1 })
  await cron.runUntil("12:03")
  expect(cron.app.runs.map(({ job }) => job).sort()).toEqual(["away", "once", "safe", "safe"])
  expect(await listed(cron)).toEqual(["12:01 once failed"])
  expect(await cron.history("safe")).toMatchObject([{ outcome: "ok", attempts: 2 }])
})

it("shows an app's outage while it lasts, and for a day afterwards", async () => {
  const { cron } = await startMany(12)
  cron.app.front = () => new Response(null, { status: 503 })
  await cron.runUntil("12:01:30")
  const outages = async () => (await cron.get("/jobs")).outages
  expect(await outages()).toMatchObject([{ about: "app", app: "web", until: null }])
  cron.app.front = () => new Response()
  await cron.runUntil("12:04")
  const [ended] = await outages()
  expect(ended.message).toMatch(/had an outage .* 12 jobs/)
  expect(await listed(cron, String(new URLSearchParams(ended.filter)))).toHaveLength(12)
  await cron.post("/bulk", { action: "delete", prefix: "c" })
  await cron.waitUntil("2027-01-05T12:05Z")
  expect(await outages()).toEqual([])
})

it("ranks a job that fails before those that missed a slot", async () => {
  const jobs = [{ id: "a-missed", latenessSeconds: 10 }, { id: "b-stopped" }, { id: "z-fails", idempotent: true }]
  const cron = await startCron({ jobs })
  await cron.vercel("a-missed")
  await cron.post("/jobs/b-stopped/stop")
  cron.app.handle = () => new Response(null, { status: 500 })
  await cron.vercel("z-fails")
  await cron.runUntil("12:01:40")
  const ids = []
  for (let after = ""; after !== null;) {
    const page = await cron.get(`/jobs?limit=1${after && `&after=${after}`}`)
    ids.push(page.jobs[0].id)
    after = page.next
  }
  expect(ids).toEqual(["z-fails", "a-missed", "b-stopped"])
})

it("a backfill with no range leaves out the slots that Vercel ran, or may have run without the fence", async () => {
  const cron = await startCron({})
  await cron.runUntil("12:05:01")
  await cron.vercel()
  await cron.runUntil("12:06:01")
  await cron.vercel()
  await cron.own()
  await downUntil(cron, "12:09:10")
  expect(await cron.post("/jobs/job/backfill", { dryRun: true })).toMatchObject({
    slots: [iso("12:07"), iso("12:08")],
    unwitnessed: 0,
  })
  expect((await cron.post("/jobs/job/backfill", { from: iso("12:00"), dryRun: true })).unwitnessed).toBe(5)
})

it.each([true, false])("a backfill leaves out a slot whose outcome is unknown, with fenced %s", async (fenced) => {
  const cron = await startCron({ jobs: [], apps: { web: { fenced } } })
  await cron.put("mail", { path: "/api", schedule: "1 * * * *", timeoutSeconds: 10, drainSeconds: 20 })
  cron.app.handle = () => new Promise(() => {})
  await cron.runUntil("12:04")
  const { operation } = await cron.get("/jobs/mail")
  await cron.post("/jobs/mail/resolve", { id: operation.id, note: "The logs are gone", resume: true })
  expect((await cron.get("/jobs/mail")).status).toBe("idle")

  expect((await cron.get("/faults")).faults).toMatchObject([{ outcome: "unknown", canBackfill: false }])
  expect(await cron.post("/jobs/mail/backfill", { from: iso("12:01") })).toMatchObject({ slots: [], alreadyRan: 1 })
  await cron.runUntil("12:06")
  expect(cron.app.runs).toHaveLength(1)
})
