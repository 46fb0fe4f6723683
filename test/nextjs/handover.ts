/** `npm run test:nextjs`. It waits for real minutes to pass, so it is not a part of `npm test`. */
import assert from "node:assert/strict"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { pawl, temporaryFolder } from "../support/cli.ts"
import { startDev } from "../support/dev.ts"
import { freePort } from "../support/freePort.ts"
import { buildApp, serveApp, startVercel } from "./app.ts"

const minuteMs = 60_000
const everyMinute = ["web-digest", "web-report", "web-sync-shard-1", "web-sync-shard-2"]
const [secret, gateToken] = [crypto.randomUUID(), crypto.randomUUID()]

const say = (text: string) => console.log(`${new Date().toISOString().slice(11, 19)} ${text}`)

/** Waits until the next slot's runs are over, and gives that slot. */
const nextSlot = async () => {
  const slot = Math.ceil(Date.now() / minuteMs) * minuteMs
  await setTimeout(slot + 10_000 - Date.now())
  return slot
}

await using cleanUp = new AsyncDisposableStack()
const folder = cleanUp.adopt(temporaryFolder(), (path) => rmSync(path, { recursive: true, force: true }))

say("Building")
buildApp(folder)
const jobs = (await pawl(["cron", "import", join(folder, "vercel.json")])).json()
assert.equal(jobs.jobs.find(({ id }) => id === "web-digest").timeoutSeconds, 60)

const port = await freePort()
const origin = `http://127.0.0.1:${port}`
const env = (mode: string) => ({
  CRON_CONTROL_ENABLED_JOBS: "*",
  CRON_CONTROL_WEB_MODE: mode,
  CRON_CONTROL_WEB_GATE_TOKEN: gateToken,
  CRON_SECRET_WEB: secret,
  WEB_ORIGIN: origin,
})
const dev = cleanUp.adopt(await startDev({ jobs, ticks: true, env: env("shadow") }), ({ stop }) => stop())
const cron = async (...args: Array<string>) => (await dev.pawl("cron", ...args, "--json")).json()
const byJob = ({ jobs }, key: string) => Object.fromEntries(jobs.map((each) => [each.job, each[key]]))
const all = (frequent, rare) => ({
  ...Object.fromEntries(everyMinute.map((id) => [id, frequent])),
  "web-cleanup": rare,
})

const ran = []
const serve = (settings: object) => serveApp(folder, port, { CRON_SECRET: secret, ...settings }, (run) => ran.push(run))

say("doctor, before the app knows its gate and after")
const stopUngated = await serve({})
const ill = await dev.pawl("cron", "doctor", "--yes", "--json")
await stopUngated()
assert.deepEqual(byJob(JSON.parse(ill.stdout), "cause"), all("gate-not-configured", "gate-not-configured"))
cleanUp.defer(await serve({ WEB_CRON_GATE_ORIGIN: dev.cronUrl, CRON_CONTROL_WEB_GATE_TOKEN: gateToken }))
assert.deepEqual(byJob(await cron("doctor", "--yes"), "cause"), all(null, null))
assert.equal((await fetch(`${origin}/api/account`)).status, 401)
assert.deepEqual(ran, [], "doctor ran a job")

say("shadow")
const stopVercel = cleanUp.adopt(startVercel(folder, origin, secret), (stop) => stop())
const firstSlot = await nextSlot()
await nextSlot()
assert.deepEqual(byJob(await cron("shadow"), "verdict"), all("match", "waiting"))
assert.match((await dev.pawl("cron", "handover", "--all")).stderr, /CRON_CONTROL_WEB_MODE/)

say("Both schedulers active, and Vercel the owner")
await dev.restart({ env: env("active") })
await nextSlot()

say("handover")
assert.deepEqual(byJob(await cron("handover", "--all"), "phase"), all("done", "awaiting-first-run"))
await nextSlot()

say("rollback")
assert.deepEqual(byJob(await cron("rollback", "--all"), "phase"), all("done", "awaiting-first-run"))
const lastSlot = await nextSlot()
stopVercel()

const slots = Array.from({ length: (lastSlot - firstSlot) / minuteMs + 1 }, (_, index) => firstSlot + index * minuteMs)
for (const job of everyMinute) {
  const own = ran.filter((run) => run.job === job)
  const owners = own.map(({ owner }) => owner).join(" ")
  say(`${job}: ${owners}`)
  assert.deepEqual(
    own.map(({ slot }) => slot),
    slots,
    `${job} did not run each slot once`,
  )
  assert.match(owners, /^(?:vercel ){3,}(?:cloudflare ){2,}vercel(?: vercel)+$/)
  assert.ok(own.every((run, index) => index === 0 || run.fencingToken > own[index - 1].fencingToken))
  const { runs } = await cron("history", job)
  assert.deepEqual(
    runs
      .toReversed()
      .map(({ slot, outcome, scheduler }) => [Date.parse(slot), outcome, scheduler])
      .filter(([slot]) => slot >= firstSlot),
    own.map(({ slot, owner }) => [slot, "ok", owner]),
  )
}
assert.equal(ran.length, slots.length * everyMinute.length)
say("Every slot ran once, and the history agrees with the app's log.")
