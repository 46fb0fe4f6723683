import { afterEach, expect, it, vi } from "vitest"
import { fence } from "../../../fence/src/fence.ts"
import { readReceipt, receiptHeader } from "../../../fence/src/protocol.ts"
import { at, startCron } from "../../support/cron.ts"
import { secrets } from "../../support/cronClient.ts"
import { makeDice } from "../../support/dice.ts"
import { seeds } from "../../support/seeds.ts"
import { oddTexts, withOddPart, withTypo } from "./badInput.ts"

afterEach(() => vi.restoreAllMocks())

const leaks = (text: string) => Object.values(secrets).filter((secret) => text.includes(secret))
const careless = `It failed with ${Object.values(secrets).join(" and ")}`

const bodies = {
  "/{gate}/{job}": [
    { kind: "acquire", owner: "vercel", id: "a", slot: at("12:00"), path: "/api/job", schedule: "* * * * *" },
    { kind: "acquire", owner: "vercel", id: "a", path: `/api/other?key=${secrets.cron}`, deployment: "one" },
    { kind: "complete", id: "a" },
    { kind: "fail", id: "a", cause: careless, keep: true },
    { kind: "probe", path: "/api/job" },
  ],
  "/control/{gate}/{job}": [
    { kind: "status" },
    { kind: "resume", note: careless },
    { kind: "owner", owner: "cloudflare" },
    { kind: "resolve", id: "a", note: careless },
  ],
  "/control/jobs/{job}": [
    { path: "/api/made", schedule: "*/10 * * * * *", headers: { "x-a": "b" }, body: { a: [1] }, jitterSeconds: 3 },
    { path: "/api/made", at: "2027-01-04T12:05Z", retries: 1 },
  ],
  "/control/jobs": [{ jobs: [{ id: "made", path: "/api/made", schedule: "@daily", timezone: "Asia/Tokyo" }] }],
  "/control/bulk": [
    { action: "resume", prefix: "", note: careless },
    { action: "delete", ids: ["made", "job"] },
  ],
  "/control/resolve": [{ operations: [{ job: "job", id: "a" }], note: careless }],
  "/control/windows": [{ job: "twin", until: "2027-01-04T12:30Z", catchUp: "all", note: careless }],
  "/control/backfill": [
    { slots: [{ job: "job", slot: "2027-01-04T12:00Z", firstSlot: "2027-01-04T11:58Z" }] },
    { filter: { outcome: "missed", prefix: "j", from: "2027-01-04T11:58Z" }, dryRun: true },
  ],
  "/control/jobs/{job}/resolve": [{ id: "a", note: careless, outcome: "ok", resume: true }],
  "/control/jobs/{job}/backfill": [{ from: "2027-01-04T11:58Z", to: "2027-01-04T12:00Z", dryRun: true }],
}

const requestTo = (dice, { method, template, parameters = [] }) => {
  const odd = (usual: string, odds: number) =>
    dice.chance(odds)
      ? dice.pick([(text) => encodeURIComponent(text.toWellFormed()), String])(dice.pick(oddTexts))
      : usual
  const path = template
    .replace("{gate}", () => odd("web-crons", 0.1))
    .replace("{job}", () => odd(dice.pick(["job", "job", "twin", "made", "-"]), 0.15))
  const query = parameters
    .filter((each) => each.in === "query" && dice.chance(0.5))
    .map(({ name }) => `${String(name)}=${odd("1", 0.9)}`)
  const sound = dice.pick(bodies[template] ?? [{}])
  const body = JSON.stringify(dice.chance(0.6) ? withOddPart(dice, sound) : sound)
  const token = dice.chance(0.05) ? "wrong" : template.startsWith("/control") ? secrets.operator : secrets.gate
  return new Request(`https://cron.test${path}?${query.join("&")}`, {
    method: dice.chance(0.03) ? dice.pick(["PUT", "DELETE"]) : method,
    headers: { authorization: `Bearer ${token}`, "x-pawl-operator": dice.pick(["ann", "%", "%ed%a0%80", "a&b"]) },
    ...((method === "POST" || method === "PUT") && { body: dice.chance(0.1) ? withTypo(dice, body) : body }),
  })
}

it.each(seeds(3))(
  "no request to the API gives a 500 or a secret, and a bad one writes nothing (seed %i)",
  async (seed) => {
    const dice = makeDice(seed)
    const twin = { id: "twin", path: "/api/job", schedule: "0 9 * * 1#2", timezone: "Europe/Berlin", idempotent: true }
    const cron = await startCron({ jobs: [{ id: "job", drainSeconds: 120 }, twin] })
    const { paths } = await cron.send("GET", "/openapi.json")
    const routes = Object.entries(paths).flatMap(([template, methods]) =>
      Object.entries(methods).map(([method, { parameters }]) => ({
        method: method.toUpperCase(),
        template,
        parameters,
      })),
    )
    const weighted = [
      ...routes,
      ...Array(4)
        .fill(routes.filter(({ template }) => template in bodies))
        .flat(),
      // The gate stores a cause only after two sound calls in a row.
      ...Array(20).fill(routes.find(({ template }) => template === "/{gate}/{job}")),
    ]
    const statuses = new Set()
    for (let count = 0; count < 400; count++) {
      const request = requestTo(dice, dice.pick(weighted))
      const sent = `${request.method} ${request.url} ${await request.clone().text()}`.slice(0, 500)
      let reply
      const calls = await cron.callsDuring(async () => (reply = await cron.fetch(request)))
      const text = await reply.text()
      statuses.add(reply.status)
      expect(reply.status, `${sent} ${JSON.stringify(cron.logs.at(-1))}`).toBeLessThan(500)
      expect(leaks(text), `${sent} ${text}`).toEqual([])
      if (reply.status === 400 || reply.status === 401) expect(calls, sent).toEqual([])
      await cron.wait(dice.below(3000))
    }
    expect([...statuses]).toEqual(expect.arrayContaining([200, 400, 401, 404, 409]))
    expect(leaks(JSON.stringify([cron.logs, cron.alerts, await cron.get("/audit"), await cron.history()]))).toEqual([])
  },
)

const handlers = [
  () => Response.json({ ok: true }),
  () => new Response(null, { status: 204 }),
  () => Response.json({ ok: false }),
  () => Response.redirect("https://app.test/login"),
  () => Response.error(),
  () => new Response(new ReadableStream({ pull: (stream) => stream.error(new Error(`${secrets.cron} \ud800`)) })),
  () => Promise.reject(new Error(`${secrets.gate}\n${secrets.cron}`)),
  () => Promise.reject(Object.create(null)),
  () => Promise.reject({ message: secrets.cron }),
  () => undefined,
]
const soundHandlers = handlers.slice(0, 2)

const callerHeaders = ["x-pawl-call", "x-pawl-job", "x-cron-slot", "x-vercel-cron-schedule", "ce-vssscheduledat"]
const headerTexts = [...oddTexts.filter((text) => /^[ -~]*$/.test(text)), String(at("12:00"))]

it.each(seeds(3))(
  "the fence answers anything with a receipt, and runs only what the gate admits (seed %i)",
  async (seed) => {
    vi.spyOn(console, "error").mockImplementation(() => {})
    const dice = makeDice(seed)
    const env = {
      CRON_SECRET: secrets.cron,
      WEB_CRON_GATE_ORIGIN: "https://cron.test",
      CRON_CONTROL_WEB_GATE_TOKEN: secrets.gate,
    }
    for (let count = 0; count < 400; count++) {
      const [handler, told] = [dice.pick(handlers), []]
      const bearer = dice.chance(0.8) ? secrets.cron : withTypo(dice, secrets.cron).replace(/[^!-~]/g, "")
      const headers = callerHeaders.filter(() => dice.chance(0.25)).map((name) => [name, dice.pick(headerTexts)])
      let [ran, isAdmitted] = [0, false]
      const fetch = async (_, { body }) => {
        const sound = dice.pick([
          { ok: true, job: "job", slot: 0 },
          { ok: false, reason: "owner", message: "No" },
        ])
        const [reply, status] = [
          dice.chance(0.3) ? withOddPart(dice, sound) : sound,
          dice.pick([200, 200, 200, 302, 401, 404, 409, 500]),
        ]
        if (told.push(body) === 1) isAdmitted = status === 200 && reply?.ok === true
        return new Response(JSON.stringify(reply).replaceAll("\\ud800", ""), { status })
      }
      const request = new Request("https://app.test/api/job", {
        headers: [["authorization", `Bearer ${bearer}`], ...headers],
      })
      const reply = await fence(() => (ran++, handler()), { env, fetch })(request)
      const receipt = readReceipt(reply.headers.get(receiptHeader))
      const place = `${String(handler)} ${JSON.stringify(headers).slice(0, 300)}`

      expect([ran, receipt], place).toEqual([Number(isAdmitted), expect.anything()])
      if (bearer !== secrets.cron) expect([told, reply.status], place).toEqual([[], 401])
      if (ran) expect(JSON.parse(told[1]).kind, place).toBe(soundHandlers.includes(handler) ? "complete" : "fail")
      expect(leaks(JSON.stringify([told, [...reply.headers], await reply.text()])), place).toEqual([])
    }
  },
)
