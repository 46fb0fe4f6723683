/**
 * A Worker with no code of Pawl's, which writes a job's state and its run at each claim, admission,
 * completion and report, with six calls waiting in each sender. It has no schedules, auth, checks, timeouts or logs.
 */
import { DurableObject } from "cloudflare:workers"

const ledgerOf = (env) => env.LEDGER.getByName("ledger")
const jobsOf = (env) => Array.from({ length: env.COUNT }, (_, n) => `job-${n}`)

export class CronLedger extends DurableObject {
  sql = this.ctx.storage.sql
  waiting = []
  unwritten = []

  constructor(ctx, env) {
    super(ctx, env)
    this.sql.exec(`
      CREATE TABLE IF NOT EXISTS jobs (job TEXT PRIMARY KEY, state TEXT) WITHOUT ROWID;
      CREATE TABLE IF NOT EXISTS runs (job TEXT, slot INTEGER, run TEXT, PRIMARY KEY (job, slot)) WITHOUT ROWID`)
    const rows = this.sql.exec("SELECT job, state FROM jobs").toArray()
    this.states = new Map(rows.map(({ job, state }) => [job, JSON.parse(state)]))
  }

  /** What arrives together shares a commit, with one statement for each table. */
  write(jobs, change, outcome) {
    for (const job of jobs)
      this.unwritten.push([job, Object.assign(this.stateOf(job), change), { outcome, at: Date.now() }])
    return (this.written ??= new Promise((resolve) => setImmediate(resolve)).then(() => {
      const rows = JSON.stringify(this.unwritten.splice(0))
      this.written = undefined
      this.sql.exec("REPLACE INTO jobs SELECT value ->> 0, value -> 1 FROM json_each(?)", rows)
      this.sql.exec("REPLACE INTO runs SELECT value ->> 0, value ->> '$[1].slot', value -> 2 FROM json_each(?)", rows)
    }))
  }

  stateOf(job) {
    return this.states.get(job) ?? this.states.set(job, {}).get(job)
  }

  tick() {
    this.waiting = jobsOf(this.env)
  }

  async exchange(slot, finished, wanted) {
    const claimed = this.waiting.splice(0, wanted)
    await Promise.all([
      this.write(finished, { claimed: false }, "ok"),
      this.write(claimed, { slot, claimed: true }, "running"),
    ])
    return claimed
  }

  async gate(job, { kind, id, slot = Math.floor(Date.now() / 60_000) * 60_000 }) {
    const { active, lastSlot = 0 } = this.stateOf(job)
    const ok = kind === "acquire" ? !active && slot > lastSlot : active === id
    if (ok && kind === "acquire") await this.write([job], { slot, lastSlot: slot, active: id }, "running")
    else if (ok) await this.write([job], { active: undefined }, "ok")
    return { ok }
  }
}

export class CronSender extends DurableObject {
  async call(job, slot) {
    const headers = { "x-cron-slot": slot, "x-pawl-job": job, "x-pawl-call": crypto.randomUUID() }
    await (await fetch(`${this.env.WEB_ORIGIN}/${job}`, { headers })).text()
  }

  async work(slot, lanes) {
    let jobs = []
    while ((jobs = await ledgerOf(this.env).exchange(slot, jobs, lanes)).length > 0) {
      await Promise.all(jobs.map((job) => this.call(job, slot)))
    }
  }

  async callAll(slot, lanes, jobs) {
    const lane = async () => {
      while (jobs.length > 0) await this.call(jobs.pop(), slot)
    }
    await Promise.all(Array.from({ length: lanes }, lane))
  }
}

export default {
  async scheduled({ scheduledTime }, env) {
    const senders = [6, 6, 6, 6, 6, 6, 6, 6, 2].map((lanes, n) => ({ lanes, stub: env.SENDERS.getByName(`web/${n}`) }))
    if (env.SIDE === "calls alone") {
      const jobs = jobsOf(env)
      const shareOf = (lanes) => jobs.splice(0, (env.COUNT * lanes) / 50)
      await Promise.all(senders.map(({ lanes, stub }) => stub.callAll(scheduledTime, lanes, shareOf(lanes))))
    } else {
      await ledgerOf(env).tick()
      await Promise.all(senders.map(({ lanes, stub }) => stub.work(scheduledTime, lanes)))
    }
  },

  async fetch(request, env) {
    const reply = await ledgerOf(env).gate(request.url.split("/").at(-1), await request.json())
    return Response.json(reply, { status: reply.ok ? 200 : 409 })
  },
}
