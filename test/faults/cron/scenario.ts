/** One seed: some minutes of both schedulers, operators, deploys and faults, and then calm until all has settled. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { backupPage, restore } from "../../../src/programs/cron/backup.ts"
import { changeHolds } from "../../../src/programs/cron/holds.ts"
import { BackupRecord } from "../../../src/services/cron/Backup.ts"
import { overview } from "../../../src/programs/cron/overview.ts"
import { findJob } from "../../../src/programs/cron/shards.ts"
import { handover, rollback } from "../../../src/programs/cron/transfer.ts"
import { parseCadence } from "../../../src/lib/cron/Cadence.ts"
import { at, minute, second } from "../../support/cron.ts"
import { operator, schedules } from "./world.ts"

const start = at("12:00")
const Records = Schema.Array(BackupRecord)
const maxCalmMinutes = 45

export const isDue = ({ schedule }, slot: number) => Result.getOrThrow(parseCadence(schedule)).next(slot - 1) === slot

export const act = (world, job: string, action) => world.ask("act", { job, action, operator })

const mend = async (world, job: string, { operation }) =>
  operation
    ? act(world, job, { kind: "reconcile", id: operation.id, resume: true })
    : act(world, job, { kind: "resume", scope: "all" })

export const transfer = (program) => async (world, job: string) => {
  const steps = Effect.flatMap(findJob(job), (found) => program(found, { notOnVercel: true }))
  const progress = await world.run(steps)
  if (progress) world.note(`transfer to ${progress.to} ${progress.phase}`, job)
}

/** A handover is done only if it is taken up again after a good run. */
const handOverTwice = async (world) => {
  const { id } = world.dice.pick(world.jobs)
  await transfer(handover)(world, id)
  await world.cron.sleep(70 * second)
  await transfer(handover)(world, id)
}

/** A rollback drains only if it meets one of Pawl's runs, which a job picked by chance seldom has. */
const rollBackRunning = async (world) => {
  const listed = await world.run(overview({ limit: 10 }))
  const running = listed?.jobs.find(({ status, owner }) => status === "running" && owner === "cloudflare")
  if (running) await transfer(rollback)(world, running.id)
}

const inspect = async (world, job: string) => {
  const detail = await world.ask("detail", { job })
  if (detail) await mend(world, job, detail)
}

const backfill = async (world, job: string) => {
  const from = world.cron.now() - world.dice.pick([2, 4]) * minute
  const reply = await world.ask("backfill", { job, from, to: world.cron.now(), operator })
  if (reply?.acted?.ok) world.note("backfill accepted", job)
}

/** Puts a run-time job again: as it is, with another schedule for a while, or after deleting it. */
const redefine = async (world) => {
  const job = world.dice.pick(world.runtimeJobs)
  if (job === undefined) return
  const way = world.dice.pick(["again", "again", "edited", "deleted"])
  if (way !== "again") world.witness.redefined(job.id, Infinity)
  if (way === "deleted") await act(world, job.id, { kind: "delete" })
  if (way === "edited" && job.schedule) await world.put({ ...job, schedule: world.dice.pick(schedules) })
  await world.cron.sleep(world.dice.pick([0, 0, 40]) * second)
  if (await putAgain(world, job)) world.note(`put ${way}`, job.id)
}

/** In place of a deleted job, a put lifts a stop. */
const putAgain = (world, job) => (world.witness.of(job.id).asked({ kind: "resume", scope: "all" }), world.put(job))

/** Opens a window now or soon, and may end it early. */
const maintain = async (world, job: string) => {
  const { cron, dice, witness } = world
  const from = cron.now() + dice.pick([0, 20, 60]) * second
  // Two may be asked for at one instant, and the ledger takes a second with the same id for a repeat of the first.
  const [id, until] = [`window ${world.windowsAskedFor++}`, from + dice.pick([30, 70, 130]) * second]
  const scope = dice.pick([
    { app: "web", job },
    { app: "web", job: null },
  ])
  const window = {
    id,
    ...scope,
    from,
    until,
    catchUp: dice.pick(["none", "latest", "all"]),
    note: null,
    by: "operator",
  }
  const opened = witness.askedForWindow(window)
  if (!(await world.run(changeHolds({ kind: "open-window", window }, operator)))?.ok) return
  opened()
  world.note(`window catches up ${window.catchUp}`, job)
  if (dice.chance(0.6)) return
  await cron.sleep(dice.below(80) * second)
  witness.askedToEndWindow(id)
  if ((await world.run(changeHolds({ kind: "end-window", id }, operator)))?.ok) world.note("window is ended", job)
}

const backUp = async (world) => {
  const [records, waiting] = [[], [undefined]]
  for (const after of waiting) {
    const page = await world.run(backupPage(after))
    if (page === undefined) return
    records.push(...page.records)
    waiting.push(...page.next)
  }
  // As through a file, which keeps only the fields of the format.
  world.backup = Schema.decodeSync(Records)(Schema.encodeSync(Records)(records))
}

const restoreBackup = (world) => world.run(restore(world.backup[0], world.backup))

const restoreInPlace = async (world) => {
  if (world.backup === undefined) return
  // It puts back a job that was deleted, which lifts a stop.
  for (const { id } of world.runtimeJobs) world.witness.of(id).asked({ kind: "resume", scope: "all" })
  if (await restoreBackup(world)) world.note("restored in place")
}

/** A ledger that has lost everything knows nothing until its restore, so no fault is let in between. */
const loseAndRestore = async (world) => {
  if (world.backup === undefined) return
  const { cron, outages } = world
  const lasting = { ...outages }
  world.isCalm = true
  for (const target of Object.keys(outages)) delete outages[target]
  await cron.loseStorage()
  world.witness.restored(cron.now() + world.skewMs)
  const result = await restoreBackup(world)
  if (result?.refused.length !== 0) world.witness.breach(`The restore gave ${JSON.stringify(result)}`)
  world.note("restored after a loss")
  Object.assign(outages, lasting)
  world.isCalm = false
  // Both ways in which a slot from before could come again.
  for (const { id } of world.fenced ? world.jobs : []) world.vercel(id)
  for (const { id } of world.allJobs) void backfill(world, id)
}

const scopes = ["gate", "ledger", "all"]

const operations = [
  inspect,
  inspect,
  inspect,
  backfill,
  backfill,
  transfer(handover),
  handOverTwice,
  handOverTwice,
  transfer(rollback),
  rollBackRunning,
  redefine,
  redefine,
  maintain,
  backUp,
  restoreInPlace,
  (world, job) => act(world, job, { kind: world.dice.pick(["run", "run", "cancel"]) }),
  (world, job) => act(world, job, { kind: world.dice.pick(["stop", "resume"]), scope: world.dice.pick(scopes) }),
  (world, job) => act(world, job, { kind: "owner", owner: world.dice.pick(["vercel", "cloudflare"]) }),
]

/** What may befall the Worker in any minute. */
export const upheavals = {
  restart: (world) => world.cron.restart(),
  "ledger is reset": (world) => world.cron.evictLedger(),
  "senders are reset": (world) => world.cron.evictSenders(),
  "ledger is lost": loseAndRestore,
  "clock skew": (world) => {
    world.skewMs = world.dice.pick([-8000, -2000, -300, 300, 2000, 8000])
    return world.cron.evictLedger()
  },
  "schedule is edited": (world) => {
    world.dice.pick(world.jobs).schedule = world.dice.pick(schedules)
    return world.cron.restart(world.configure(world.mode))
  },
  "mode is changed": (world) => world.cron.restart(world.configure(world.dice.pick(["active", "shadow", "off"]))),
  "lasting outage": ({ outages, dice, cron }) => {
    outages[dice.pick(["storage", "ledger", "senders", "peers"])] = cron.now() + dice.pick([20, 70, 200]) * second
  },
  "app turns calls away": ({ outages }) => Object.assign(outages, { app: Infinity }),
}

/** When a scheduler's call for a slot arrives, if it does, and any repeat of it. */
const arrivals = ({ suffers, dice }, name: string, slot: number): Array<number> => {
  if (suffers(`${name} is lost`, 0.4)) return []
  const offset = suffers(`${name} is late`, 0.4)
    ? dice.below(150 * second)
    : suffers(`${name} is early`, 0.4)
      ? -1500
      : 0
  const again = suffers(`${name} is repeated`, 0.4) ? [slot + dice.pick([0, 1, 30, 65]) * second] : []
  return [slot + offset, ...again]
}

const planMinute = (world, slot: number) => {
  const { cron, dice } = world
  const when = (time: number, run) => cron.after(Math.max(0, time - cron.now()), run)
  for (const time of arrivals(world, "tick", slot + world.triggerSecond * second)) when(time, () => cron.fire(slot))
  for (const job of world.fenced ? world.jobs.filter((each) => isDue(each, slot)) : []) {
    const named = dice.chance(0.3) ? slot : undefined
    for (const time of arrivals(world, "Vercel's call", slot)) when(time, () => world.vercel(job.id, named))
  }
  for (let count = world.isCalm ? 0 : dice.below(3); count > 0; count--) {
    const [operation, { id }] = [dice.pick(operations), dice.pick(world.allJobs)]
    when(slot + dice.pick([0, dice.below(minute), dice.below(minute)]), () => operation(world, id))
  }
}

/** Runs from just before `slot` to just before the next minute. */
const playMinute = async (world, slot: number) => {
  planMinute(world, slot)
  const upheaval = Object.entries(upheavals).find(([name]) => world.suffers(name, 0.25))
  if (upheaval) {
    await world.cron.waitUntil(slot + world.dice.below(55 * second))
    await upheaval[1](world)
  }
  await world.cron.waitUntil(slot + 58 * second)
}

const isSettled = ({ status, runs, queued, attention }, calmSince: number) =>
  status === "finished" ||
  (status === "idle" &&
    queued.length === 0 &&
    attention?.severity !== "critical" &&
    runs.some(({ slot, outcome, trigger }) => slot >= calmSince && outcome === "ok" && trigger !== "manual"))

/** An operator mends what is blocked or stopped. Gives the last minute that it took. */
const settle = async (world, calmSince: number) => {
  const { cron, witness } = world
  if (world.skewMs !== 0) await cron.evictLedger()
  Object.assign(world, { isCalm: true, skewMs: 0 })
  await cron.heal()
  await cron.wait(0)
  if (world.mode !== "active") await cron.restart(world.configure("active"))
  for (const job of world.runtimeJobs) await putAgain(world, job)
  const blocked = new Set<string>()
  const isAlerted = (job: string) =>
    cron.alerts.some(({ data }) => (data.job === job || data.about === "app") && data.blocked)
  for (let slot = calmSince; slot < calmSince + maxCalmMinutes * minute; slot += minute) {
    let isOver = true
    for (const { id } of world.allJobs) {
      const detail = await world.ask("detail", { job: id })
      // A command from before the calm may still be on its way, and delete it.
      if (detail === undefined) isOver = false
      if (detail === undefined) continue
      witness.of(id).checkHistory(detail.runs)
      if (detail.status === "blocked" && !detail.idempotent) blocked.add(id)
      if (detail.status === "blocked" || detail.status === "stopped") await mend(world, id, detail)
      isOver &&= isSettled(detail, calmSince)
    }
    if (isOver && [...blocked].every(isAlerted)) return slot - minute
    await playMinute(world, slot)
  }
  const unalerted = [...blocked].filter((job) => !isAlerted(job))
  witness.breach(unalerted.length > 0 ? `No alert said that ${unalerted.join()} is blocked` : "It did not settle")
  return calmSince
}

export const play = async (world) => {
  const { dice, cron, witness } = world
  for (const { id } of world.jobs) if (dice.chance(0.6)) void act(world, id, { kind: "owner", owner: "cloudflare" })
  await cron.wait(0)
  if (dice.chance(0.5)) cron.after(dice.below(2 * minute), () => backUp(world))
  let slot = start
  for (let minutes = 3 + dice.below(4); minutes > 0; minutes--, slot += minute) {
    await playMinute(world, slot)
    if (!world.suffers("Worker is down for half an hour", 0.05)) continue
    Object.assign(world.outages, { storage: (slot += 30 * minute) })
    await cron.waitUntil(slot + 58 * second)
  }
  const last = await settle(world, slot)
  for (const { id, at: time } of world.allJobs) {
    const { runs } = await world.ask("history", { job: id, before: undefined, limit: 200 })
    if (time && !runs.some(({ slot }) => slot === at(time))) witness.breach(`The single call ${id} vanished`)
    const oldestKept = runs[world.historyRuns - 1]?.slot ?? start
    witness.checkAccounts(id, runs, Math.max(start, Math.ceil(oldestKept / minute) * minute), last)
    for (const { trigger, outcome, reason, attempts, cause } of runs) {
      if (cause?.startsWith("Maintenance")) world.tally.add("slot skipped by a window")
      world.tally.add(`slot ${outcome} ${reason ?? ""}`.trim())
      if (outcome === "ok" && time) world.tally.add("slot ok by single call")
      if (outcome === "ok") world.tally.add(`slot ok by ${attempts > 1 ? "retry" : trigger}`)
    }
  }
  for (const { type } of cron.alerts) world.tally.add(`alert ${type}`)
}
