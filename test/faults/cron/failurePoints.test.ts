/** Each I/O call of one slot's journey from its alarm on, in turn, under each kind of fault: once, and lasting ten minutes. */
import { afterAll, describe, expect, it } from "vitest"
import { at, startCron } from "../../support/cron.ts"
import { makeTally } from "../../support/seeds.ts"

const faults = ["fail", "lose-reply", "crash"]
const ok = () => new Response()

const before = (point: string) => [`${point} fail`, `${point} crash`]

/** The fence asks for admission once. Behind it the Worker asks again, unless the Worker is what crashed. */
const unasked = [...before("fence.acquire"), "ledger.acquire crash"]

/** The fence keeps saying how a run ended, unless the app is what crashed. */
const unheard = (kind: string) => [`fence.${kind} crash`]

const fencedJourney = {
  clean: "ok, ran 1",
  unclean: {
    "failed, ran 0": [...unasked, ...before("peers.GET")],
    "failed, ran 0, held": ["fence.acquire lose-reply"],
    "unknown, ran 1, held": unheard("complete"),
  },
}

/** `unclean` has each end that is not the clean one, with the single faults that may lead to it. */
const journeys = {
  "a fenced job": fencedJourney,
  "a single call, in a child shard": { ...fencedJourney, runtime: { at: "2027-01-04T12:00Z" } },
  "a fenced job that asks for retries": {
    job: { retries: 2 },
    clean: "ok, ran 1",
    unclean: { "failed, ran 0, held": ["fence.acquire lose-reply"], "unknown, ran 1, held": unheard("complete") },
  },
  "an idempotent job": { job: { idempotent: true }, clean: "ok, ran 1", unclean: { "ok, ran 2": unheard("complete") } },
  "an unfenced job": {
    fenced: false,
    clean: "ok, ran 1",
    unclean: {
      "unknown, ran 0": before("peers.GET"),
      "unknown, ran 1": ["peers.GET lose-reply", "ledger.exchange crash"],
    },
  },
  "a job that Vercel calls, and that fails": {
    owner: "vercel",
    handle: () => new Response(null, { status: 500 }),
    clean: "failed, ran 1, held",
    unclean: {
      "missed, ran 0": unasked,
      "unknown, ran 0, held": ["fence.acquire lose-reply"],
      "unknown, ran 1, held": unheard("fail"),
    },
  },
}

/** The fence's calls to the gate are points too. A crash there ends the app's invocation and resets its connection. */
const injectEverywhere = (cron, rule) => {
  const { toGate, front } = cron.app
  let die
  cron.app.front = (request, fenced) =>
    new Promise((resolve, reject) => ((die = reject), Promise.resolve(front(request, fenced)).then(resolve)))
  cron.app.toGate = async (request) => {
    const fault = rule(`fence.${cron.app.gateCalls.at(-1)}`)
    if (fault === "crash") return new Promise(() => die(new Error("The app is gone")))
    const reply = fault === "fail" ? undefined : await toGate(request)
    if (fault) throw new Error("Connection lost")
    return reply
  }
  return cron.inject(({ target, operation, detail }) =>
    rule(`${target}.${operation === "gate" ? JSON.parse(detail).command.kind : operation}`),
  )
}

const travel = async ({ job, runtime, fenced = true, owner = "cloudflare", handle = ok }, rule) => {
  const jobs = runtime ? [] : [{ id: "job", schedule: "0 * * * *", ...job }]
  const env = { CRON_CONTROL_SHARD_JOBS: 1 }
  const cron = await startCron({ start: "11:00:00", apps: { web: { fenced } }, jobs, env, stopsItself: true })
  cron.timeTheFence()
  const begin = () => (owner === "vercel" && cron.vercel().catch(() => {}), cron.wait(0))
  if (runtime)
    await cron
      .put("first", { path: "/first", schedule: "@yearly" })
      .then(() => cron.put("job", { path: "/job", ...runtime }))
  else if (fenced) await cron.vercel().then(() => cron.control("job", { kind: "owner", owner }))
  else cron.app.front = ({ headers }) => (cron.app.runs.push({ slot: Number(headers.get("x-cron-slot")) }), ok())
  await cron.tick()
  await cron.waitUntil("11:59")
  await cron.runUntil("11:59:50")
  cron.app.handle = handle
  let isFaulty = true
  await injectEverywhere(cron, (point) => (isFaulty ? rule(point, cron.now()) : undefined))
  await cron.waitUntil("12:00")
  await begin()
  await cron.runUntil("12:01")
  await cron.waitUntil("12:10")
  isFaulty = false
  await cron.heal()
  await cron.runUntil("12:11")
  await cron.waitUntil("12:28")
  await cron.runUntil("12:29")
  await cron.waitUntil("12:45")

  const { runs, attention, operation } = await cron.get("/jobs/job")
  const timesRun = cron.app.runs.filter(({ slot }) => slot === at("12:00")).length
  const alerts = cron.alerts.filter(({ data }) => data.job === "job")
  const end = { ...runs[0], timesRun, attention, isHeld: operation !== null, alerts }

  if (operation) await cron.post("/jobs/job/resolve", { id: operation.id, note: "Checked" })
  cron.app.handle = ok
  if (runtime) await cron.put("next", { path: "/job", at: "2027-01-04T13:00Z" })
  await cron.waitUntil("12:59")
  await cron.runUntil("13:00")
  await begin()
  const next = (await cron.story(runtime ? "next" : "job")).at(-1)
  await cron.stop()
  return { ...end, next }
}

const safe = /^(ok, ran 1|missed, ran 0|(failed|unknown), ran [01](, held)?)$/

const summaryOf = ({ outcome, timesRun, isHeld }) => `${outcome}, ran ${timesRun}${isHeld ? ", held" : ""}`

/** A lasting fault hits every call like the first for ten minutes. */
function* casesOf(points: Array<string>, lasts: boolean) {
  for (const [index, point] of points.entries()) {
    for (const fault of faults) {
      let calls = 0
      const rule = (each: string) =>
        calls++ === index || (lasts && calls > index && each === point) ? fault : undefined
      yield { rule, cause: `${point} ${fault}`, place: `${point} ${fault}, at call ${index}` }
    }
  }
}

const tally = makeTally()
afterAll(tally.report)

describe.each(Object.entries(journeys))("%s", (_, journey) => {
  it.each([
    ["one fault ends as a clean run does, or in the state listed for it", false],
    ["a lasting fault ends in a safe state", true],
  ])("after %s", { timeout: 300_000 }, async (_, lasts) => {
    const points = []
    expect(
      summaryOf(await travel(journey, (point, time) => (time < at("12:00:10") ? void points.push(point) : undefined))),
    ).toBe(journey.clean)
    const unclean = new Set()
    for (const { rule, cause, place } of casesOf(points, lasts)) {
      const end = await travel(journey, rule)
      tally.add(lasts ? "lasting faults" : "single faults")
      expect([end.slot, end.next], place).toEqual(["2027-01-04T12:00:00.000Z", "13:00 ok"])
      expect(summaryOf(end), place).toMatch(journey.job?.idempotent ? /^(ok, ran [1-9]|failed|unknown|missed)/ : safe)
      if (end.outcome !== "ok")
        expect([end.attention, end.alerts[0]], place).toEqual([expect.anything(), expect.anything()])
      if (summaryOf(end) === journey.clean) continue
      unclean.add(summaryOf(end))
      if (!lasts) expect(journey.unclean[summaryOf(end)] ?? [], `${place}: ${summaryOf(end)}`).toContain(cause)
    }
    expect([...unclean]).toEqual(expect.arrayContaining(Object.keys(journey.unclean)))
  })
})
