import { createHash } from "node:crypto"
import { afterAll, expect, test, vi } from "vitest"
import { at, minute, second, startCron } from "../support/cron.ts"
import { secrets } from "../support/cronClient.ts"
import { signAtOnce } from "../support/signAtOnce.ts"
import { checksOf, failures, losingReplies, statuses, within } from "./support.ts"

signAtOnce()
// Each POST is hashed too, and the clock would run on while another thread did that.
const digest = vi.spyOn(crypto.subtle, "digest")
digest.mockImplementation(async (_, data) => new Uint8Array(createHash("sha256").update(data).digest()).buffer)
afterAll(() => digest.mockRestore())

const begin = (cron, options) =>
  cron.run(checksOf("cron", { url: "https://cron.test", token: secrets.operator, fetch: cron.fetch, ...options }))

const finish = (cron, promise, { ticks = true } = {}) =>
  within(4, promise, () => (ticks ? cron.runUntil(cron.now() + second) : cron.wait(second)))

const check = (cron, options = {}) => finish(cron, begin(cron, options), options)

/** One job has run each minute since noon. */
const working = async (options = {}) => {
  const cron = await startCron(options)
  await cron.own()
  await cron.runUntil("12:03:40")
  return cron
}

test("a sound Worker passes, and no job runs or changes for it", async () => {
  const cron = await working()
  await cron.post("/jobs/job/stop")
  const [runs, { records }] = [cron.app.runs.length, await cron.get("/audit")]
  const checks = await check(cron)
  expect(statuses(checks)).toEqual({
    trigger: "ok",
    alarm: "ok",
    gate: "ok",
    fences: "ok",
    sender: "ok",
    "ledger load": "ok",
    "long calls": "not-applicable",
  })
  expect(checks.trigger.detail).toBe("It fires at second 37. In 4 minutes: 0 late, 0 repeated, 0 lost.")
  expect([cron.app.runs.length, (await cron.get("/audit")).records, cron.alerts]).toEqual([runs, records, []])
})

test("a dormant Worker is checked without a call to its app", async () => {
  const cron = await startCron({ env: { CRON_CONTROL_WEB_MODE: "off" } })
  expect(statuses(await check(cron, { quick: true }))).toEqual({
    trigger: "not-applicable",
    alarm: "ok",
    gate: "ok",
    fences: "not-applicable",
  })
  expect(cron.app.requests).toEqual([])
})

test("checks that overlap all pass, and the job runs once in each slot meanwhile", async () => {
  const cron = await working()
  const all = [begin(cron), begin(cron)]
  await cron.runUntil(cron.now() + 149 * second)
  all.push(begin(cron))
  expect((await finish(cron, Promise.all(all))).map(failures)).toEqual([{}, {}, {}])
  expect(await cron.story()).toEqual(["00", "01", "02", "03", "04", "05", "06"].map((each) => `12:${each} ok`))
})

test.each(["cut off", "silent"])("a reply that is %s fails no check", async (how) => {
  const cron = await working()
  const checks = begin(cron, { fetch: losingReplies(cron.fetch, how) })
  expect(failures(await within(5, checks, () => cron.runUntil(cron.now() + second)))).toEqual({})
})

test("a check that shares a timer in its last moment is not misled by the next one's", async () => {
  const cron = await startCron({ env: { CRON_CONTROL_WEB_MODE: "off" } })
  await check(cron, { quick: true })
  await cron.wait(25 * second)
  const slow = (request) =>
    cron.fetch(request).then((reply) => cron.sleep(request.method === "POST" ? 10 * second : 0).then(() => reply))
  const sharing = begin(cron, { quick: true, fetch: slow })
  await cron.wait(7 * second)
  expect((await finish(cron, Promise.all([sharing, begin(cron, { quick: true })]))).map(failures)).toEqual([{}, {}])
})

test("a trigger that never fires fails the whole check, but not the one after a deploy", async () => {
  const cron = await startCron({})
  expect((await check(cron, { ticks: false, quick: true })).trigger.status).toBe("not-applicable")
  expect(failures(await check(cron, { ticks: false }))).toEqual({ trigger: "It has not fired lately." })
})

test("a trigger that has stopped fails", async () => {
  const cron = await working()
  await cron.wait(4 * minute)
  expect(failures(await check(cron, { ticks: false, quick: true }))).toEqual({ trigger: "It has not fired lately." })
})

test.each([
  ["ok", "00:59 02:00 02:59 03:20 05:15 06:59", "It fires at second 59. In 7 minutes: 2 late, 1 repeated, 2 lost."],
  ["failed", "00:09 03:09 06:09 09:09 10:09", "It fires at second 9. In 11 minutes: 0 late, 0 repeated, 6 lost."],
])("an uneven trigger is %s with ticks at %s", async (status, times, detail) => {
  const cron = await startCron({})
  for (const time of times.split(" ")) await cron.waitUntil(`12:${time}`).then(() => cron.tick())
  expect((await check(cron, { ticks: false, quick: true })).trigger).toMatchObject({ status, detail })
})

test.each([
  ["late", (cron) => cron.sleep(8 * second), "It rang 8 s late."],
  ["lost", () => "fail", "It had not rung after 15 s."],
])("an alarm that is %s fails", async (_, fault, detail) => {
  const cron = await startCron({ env: { CRON_CONTROL_WEB_MODE: "off" } })
  await cron.inject(({ target }) => (target === "alarm" ? fault(cron) : undefined))
  expect(failures(await check(cron, { quick: true }))).toEqual({ alarm: detail })
})

test("a sender that is dropped while it works fails", async () => {
  const cron = await working()
  cron.after(100 * second, cron.evictSenders)
  expect(failures(await check(cron))).toEqual({ sender: expect.stringContaining("did not live for 150 s") })
})

test("a ledger that refuses part of a burst fails", async () => {
  const cron = await working()
  let [last, calls] = [0, 0]
  await cron.inject(({ target }) => {
    if (target !== "ledger") return undefined
    ;[last, calls] = [cron.now(), last === cron.now() ? calls + 1 : 1]
    return calls > 60 ? "fail" : undefined
  })
  expect(failures(await check(cron))).toEqual({
    "ledger load": expect.stringMatching(/^4\d of 100 calls at once failed/),
  })
})

test.each([302, 401, 403])("a gate before which something else answers %i fails", async (status) => {
  const cron = await working()
  const fetch = (request) =>
    request.url.includes("/control/") ? cron.fetch(request) : Promise.resolve(new Response("<html>", { status }))
  expect(failures(await check(cron, { fetch, quick: true }))).toEqual({
    gate: expect.stringContaining(`answered ${status}`),
  })
})

test("a fence that cannot reach the gate fails, in a report with no address or secret", async () => {
  const cron = await working()
  cron.timeTheFence()
  cron.app.toGate = () => Promise.reject(new Error(`https://cron.test refused ${secrets.gate} and ${secrets.operator}`))
  const checks = await check(cron, { quick: true })
  expect(Object.keys(failures(checks))).toEqual(["fences"])
  expect(checks.fences.advice).toContain("WEB_CRON_GATE_ORIGIN")
  for (const text of [...Object.values(secrets), "cron.test"]) expect(JSON.stringify(checks)).not.toContain(text)
})

test.each([
  [200, "ok"],
  [524, "failed"],
])("a long call that was answered %i is %s", async (status, verdict) => {
  const jobs = [{ id: "job", schedule: "1 12 * * *", timeoutSeconds: 300 }]
  const cron = await startCron({ jobs, apps: { web: { fenced: false } } })
  cron.app.front = () => cron.sleep(126 * second).then(() => new Response(null, { status }))
  await cron.runUntil(at("12:04"))
  expect(statuses(await check(cron))).toMatchObject({ "long calls": verdict, gate: "not-applicable" })
})

test("a wrong token is one failure, which does not show it", async () => {
  const checks = await check(await working(), { token: "not-the-operator-token" })
  expect(failures(checks)).toEqual({ cron: expect.stringContaining("could not be checked") })
  expect(JSON.stringify(checks)).not.toContain("not-the-operator-token")
})
