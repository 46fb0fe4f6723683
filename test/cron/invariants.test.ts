import { expect, it } from "@effect/vitest"
import { at, minute, second, startCron } from "../support/cron.ts"

const seeded = (seed: number) => () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647

const jobs = [
  { id: "strict", drainSeconds: 120 },
  { id: "eager", drainSeconds: 120, catchUp: "all" },
]

it.each(Array.from({ length: 25 }, (_, index) => 7919 * (index + 1)))(
  "no slot runs twice or vanishes under both schedulers, operators and faults (seed %i)",
  async (seed) => {
    const random = seeded(seed)
    const pick = (choices) => choices[Math.floor(random() * choices.length)]
    const cron = await startCron({ jobs })
    const busy = new Set()
    const overlaps = []
    cron.app.handle = async ({ job }) => {
      if (busy.has(job)) overlaps.push(job)
      busy.add(job)
      await cron.sleep(pick([1, 1, 1, 20, 90]) * second)
      busy.delete(job)
      return new Response(null, { status: random() < 0.08 ? 500 : 200 })
    }
    const mend = async (job) => {
      const { operation } = await cron.get(`/jobs/${job}`)
      if (operation) await cron.post(`/jobs/${job}/resolve`, { id: operation.id, note: "checked" })
      await cron.post(`/jobs/${job}/resume?scope=all`)
    }
    const range = () => ({ from: new Date(at("12:00")).toISOString(), to: new Date(cron.now()).toISOString() })
    const actions = [
      mend,
      mend,
      (job) => void cron.vercel(job),
      (job) => void cron.vercel(job),
      (job) => cron.own(job),
      (job) => cron.post(`/jobs/${job}/${pick(["rollback", "run", "stop", "stop?scope=all"])}`),
      (job) => cron.post(`/jobs/${job}/backfill`, range()),
      () => cron.tick(),
      () => cron.tick(),
      () => pick([cron.restart, cron.evictLedger])(),
    ]
    await cron.tick()
    await cron.inject(() => (random() < 0.02 ? pick(["fail", "lose-reply"]) : undefined))
    while (cron.now() < at("12:20")) {
      await pick(actions)(pick(jobs).id)
      await cron.wait(Math.floor(random() * 12 * second))
    }
    await cron.heal()
    await cron.runUntil("12:45:45")

    const keys = cron.app.runs.map(({ job, slot }) => `${job} ${slot}`)
    expect([keys, overlaps]).toEqual([[...new Set(keys)], []])
    expect(keys.length).toBeGreaterThan(0)
    for (const { id } of jobs) {
      const bySlot = new Map((await cron.history(id)).map((run) => [Date.parse(run.slot), run]))
      for (let slot = at("12:00"); slot < at("12:22"); slot += minute)
        expect(bySlot.get(slot), `${id} ${slot}`).toBeDefined()
      for (const [slot, { outcome, mayHaveRun }] of bySlot) {
        const didRun = keys.includes(`${id} ${Number(slot)}`)
        if (outcome === "ok") expect(didRun).toBe(true)
        if (didRun) expect([mayHaveRun, outcome]).toEqual([true, expect.stringMatching(/ok|failed|unknown|running/)])
      }
    }
  },
)
