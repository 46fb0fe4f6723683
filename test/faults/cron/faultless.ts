/** One seed with no fault at all, in which jobs move between the schedulers at any moment. No slot may be lost. */
import { handover, rollback } from "../../../src/programs/cron/transfer.ts"
import { at, minute, second } from "../../support/cron.ts"
import { act, isDue, transfer } from "./scenario.ts"
import { clockTime } from "./witness.ts"

const start = at("12:00")
const minutes = 9
/** By then each job has had a slot under Vercel, which may have run earlier ones with no fence. */
const firstMove = start + 4 * minute

/** Handlers take up to nine seconds, so that slots queue for a lane and yet all fit in a minute. */
const watchHandlers = (world) => {
  const { cron, dice, witness } = world
  const starts = new Map<string, number>()
  let running = 0
  world.work = async (job: string, slot: number, owner: string) => {
    const isPawls = owner === "cloudflare"
    starts.set(`${job} ${slot}`, (starts.get(`${job} ${slot}`) ?? 0) + 1)
    if (isPawls && slot % second === 0 && cron.now() < slot) witness.breach(`${job} ${clockTime(slot)} was sent early`)
    if (isPawls && ++running > world.concurrency) witness.breach(`${running} jobs ran at once`)
    await cron.sleep(dice.pick([0, 3, 9]) * second)
    if (isPawls) running--
  }
  return starts
}

export const playFaultless = async (world) => {
  const { cron, dice, witness } = world
  const vercelOffset = dice.pick([-1500, 0, 2000, 30_000, 45_000])
  const starts = watchHandlers(world)
  const when = (time: number, run) => cron.after(Math.max(0, time - cron.now()), run)
  cron.fire(start)
  for (let slot = start; slot <= start + (minutes + 1) * minute; slot += minute) {
    when(slot + world.triggerSecond * second, () => cron.fire(slot))
    for (const job of world.fenced ? world.jobs : []) {
      if (isDue(job, slot)) when(slot + vercelOffset, () => world.vercel(job.id))
      if (slot < firstMove || !dice.chance(0.7)) continue
      const move = dice.pick([
        transfer(handover),
        transfer(handover),
        transfer(rollback),
        transfer(rollback),
        (world, id) => act(world, id, { kind: "run" }),
      ])
      when(slot + dice.pick([-1000, 0, 1000, 4000, dice.below(60) * second]), () => move(world, job.id))
    }
  }
  await cron.waitUntil(start + (minutes + 2) * minute)

  for (const job of world.allJobs) {
    const { runs } = await world.ask("history", { job: job.id, before: undefined, limit: 200 })
    witness.of(job.id).checkHistory(runs)
    const every = Array.from({ length: minutes }, (_, index) => start + (index + 1) * minute)
    for (const slot of job.at ? [at(job.at)] : every.filter((each) => isDue(job, each))) {
      const [run, times] = [runs.find((each) => each.slot === slot), starts.get(`${job.id} ${slot}`) ?? 0]
      if (run === undefined && runs.length >= world.historyRuns && times === 1) continue
      world.tally.add(`slot ${run?.outcome} ${run?.reason ?? run?.scheduler}`)
      if (times === 1 ? run?.outcome === "ok" : times === 0 && run?.reason === "overlap") continue
      witness.breach(`${job.id} ${clockTime(slot)} ran ${times} times and reads ${run?.outcome}: ${run?.cause}`)
    }
  }
  if (cron.alerts.length > 0) witness.breach(`It alerted: ${cron.alertTypes().join()}`)
}
