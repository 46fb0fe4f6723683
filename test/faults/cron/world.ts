/** The real ledger, senders, trigger and fence, among an app, a network and a clock that a seed makes misbehave. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as Schema from "effect/Schema"
import { fence } from "../../../fence/src/fence.ts"
import { asInvocation } from "../../../src/layers/memory/Seam.ts"
import { openLedger } from "../../../src/programs/cron/ledger/ledger.ts"
import { putJobs } from "../../../src/programs/cron/runtimeJobs.ts"
import { CurrentOperator } from "../../../src/services/cron/api/Auth.ts"
import { RuntimeJob } from "../../../src/services/cron/JobsFile.ts"
import { askJob } from "../../../src/programs/cron/shards.ts"
import { Alarm } from "../../../src/services/cron/LedgerStore.ts"
import { at, minute, second, startCron } from "../../support/cron.ts"
import { secrets } from "../../support/cronClient.ts"
import { clockTime, makeWitness } from "./witness.ts"

export const operator = { name: "operator", role: "admin", origin: "" }

export const schedules = ["* * * * *", "* * * * *", "*/2 * * * *", "1-59/2 * * * *", "*/3 * * * *"]

const pickJob = ({ pick, chance }, id: string, fenced: boolean) => ({
  id,
  schedule: pick(schedules),
  timeoutSeconds: pick([20, 20, 90]),
  drainSeconds: 90,
  catchUp: pick(["none", "none", "latest", "all"]),
  ...(chance(0.3) ? { idempotent: true, retries: pick([0, 1, 2]) } : fenced && chance(0.3) && { retries: 2 }),
  ...(chance(0.2) && { jitterSeconds: 20 }),
  ...(chance(0.3) && { latenessSeconds: 70 }),
})

/** The ledger as the witness hears it, on a clock that is `skewMs` ahead of everyone else's. */
const observedLedger = (world) => (shard: string) =>
  Effect.gen(function* () {
    const [clock, alarm] = [yield* Clock.Clock, yield* Alarm]
    const now = () => clock.currentTimeMillisUnsafe() + world.skewMs
    const onOwnClock = Effect.provideService(
      Clock.Clock,
      Object.create(clock, { currentTimeMillis: { value: Effect.sync(now) } }),
    )
    const ledger = yield* Effect.provideService(openLedger(shard), Alarm, {
      get: Effect.map(alarm.get, (time) => time && time + world.skewMs),
      set: (time) => alarm.set(time - world.skewMs),
    })
    const soundly = Effect.tapDefect((defect) => Effect.sync(() => world.witness.breach(`Defect: ${String(defect)}`)))
    const call = (operation, input) => {
      const command = input.command ?? input.action
      const answered = command && input.job && world.witness.of(input.job).asked(command)
      return Effect.map(soundly(onOwnClock(ledger.call(operation, input))), (reply) => {
        if (reply?.absent) return reply
        if (answered) answered(reply)
        if (operation === "put" && shard !== "ledger") world.note("put in a child shard")
        if (operation === "tick" && shard === "ledger") world.witness.ticked(now())
        if (command) world.note(`${command.kind} ${reply.reason ?? "accepted"}`, input.job)
        return reply
      })
    }
    return { call, alarm: soundly(onOwnClock(ledger.alarm)) }
  })

const handle = async (world, job: string, slot: number, owner = "cloudflare") => {
  const { cron, suffers, dice } = world
  world.note("handler started", `${job} ${clockTime(slot)}`)
  world.witness.of(job).handlerStarted(slot)
  await world.work?.(job, slot, owner)
  if (suffers("handler dies", 0.15)) await new Promise(() => {})
  if (suffers("handler is slow", 0.5)) await cron.sleep(dice.pick([5, 19, 45, 62, 140]) * second)
  if (suffers("handler fails", 0.35)) return new Response(null, { status: 500 })
  world.witness.of(job).handlerSucceeded(slot)
  return new Response(null)
}

/** Carries a request and its reply, either of which may be late or lost. */
const carry = async (world, to: string, deliver) => {
  const { cron, suffers, dice } = world
  if (suffers(`request to the ${to} is lost`, 0.12)) throw new Error("Connection refused")
  if (suffers(`request to the ${to} is late`, 0.2)) await cron.sleep(dice.pick([2, 15, 70, 130]) * second)
  const reply = await deliver()
  if (suffers(`reply of the ${to} is lost`, 0.12)) throw new Error("Connection reset")
  return reply
}

/** The fence's calls go straight to the ledger: the routes between cost more than the rest of a seed. */
const gateFetch =
  (world, job: string) =>
  (_, { body, signal }) =>
    new Promise((resolve, reject) => {
      const command = JSON.parse(body)
      const deliver = async () =>
        command.kind === "probe" ? { ok: true, job } : world.ask("gate", { job, app: "web", command, origin: "" })
      signal.onabort = reject
      carry(world, "gate", deliver)
        .then((reply) => resolve({ status: reply ? (reply.ok ? 200 : 409) : 503, json: async () => reply ?? {} }))
        .catch(reject)
    })

const routeOf = (world, { id }) => {
  if (!world.fenced) return ({ headers }) => handle(world, id, Number(headers.get("x-cron-slot")))
  const options = { env: world.cron.app.env, fetch: gateFetch(world, id), gateRetries: world.dice.pick([0, 0, 2]) }
  return fence((_, { slot, owner }) => handle(world, id, slot, owner), options)
}

const serveApp = (world) => {
  const routes = new Map(world.allJobs.map((job) => [`https://app.test/api/${job.id}`, routeOf(world, job)]))
  world.cron.hosts.set("https://app.test", (request) => {
    const route = routes.get(request.url)
    if (route === undefined || (world.outages.app && !world.isCalm)) return new Response(null, { status: 404 })
    const deliver = () => carry(world, "app", () => route(request))
    if (world.fenced && world.suffers("request is delivered twice", 0.2)) deliver().catch(() => {})
    if (!world.suffers("proxy cuts the call", 0.15)) return deliver()
    deliver().catch(() => {})
    return new Response(null, { status: 524 })
  })
  world.vercel = (job: string, slot?: number) => {
    const named = slot && { "ce-vssscheduledat": new Date(slot).toISOString() }
    const headers = new Headers({ authorization: `Bearer ${secrets.cron}`, "user-agent": "vercel-cron/1.0", ...named })
    const url = `https://app.test/api/${job}`
    void routes.get(url)({ method: "GET", url, headers })
  }
}

const ledgerFaults = ["fail", "lose-reply", "crash"] as const

const injectFaults = ({ cron, suffers, dice, ...world }) =>
  cron.inject(({ target }) => {
    if (world.outages[target] > cron.now()) return "fail"
    if (target !== "storage" && suffers(`${target} call is held up`, 0.05))
      return cron.sleep(dice.pick(target === "alarm" ? [1, 12, 60] : [1, 12]) * second)
    return ledgerFaults.find((fault) => suffers(`${target} ${fault}`, target === "storage" ? 0.015 : 0.05))
  })

export const makeWorld = async (dice, tally, { isCalm = false } = {}) => {
  const fenced = dice.chance(0.85)
  const jobs = (dice.chance(0.25) ? ["a", "b"] : ["a"]).map((id) => pickJob(dice, id, fenced))
  // A shard takes one of these, so that the others go to its children.
  const runtimeJobs = dice.pick([[], [], ["r"], ["r", "once"], ["once", "r", "s"]]).map((id) => {
    const { schedule, latenessSeconds: _, ...job } = { ...pickJob(dice, id, fenced), app: "web", path: `/api/${id}` }
    return id === "once"
      ? { ...job, at: new Date(at("12:01") + dice.below(2 * minute)).toISOString() }
      : { ...job, schedule }
  })
  const allJobs = [...jobs, ...runtimeJobs]
  // Each seed suffers some kinds of fault only, so that no kind is always hidden behind another.
  const [kinds, share] = [new Map<string, boolean>(), dice.pick([0.15, 0.3, 0.6])]
  const world = {
    dice,
    tally,
    fenced,
    jobs,
    runtimeJobs,
    allJobs,
    triggerSecond: dice.pick([0, 9, 37, 55]),
    concurrency: dice.pick([1, 4, 8]),
    witness: makeWitness(allJobs, fenced, () => world.cron.now()),
    trace: [] as Array<[number, string, string]>,
    historyRuns: dice.pick([10, 1500, 1500]),
    outages: {},
    skewMs: 0,
    windowsAskedFor: 0,
    isCalm,
    note: (event: string, detail = "") => (tally.add(event), world.trace.push([world.cron.now(), event, detail])),
    suffers: (kind: string, odds: number): boolean => {
      if (!kinds.has(kind)) kinds.set(kind, dice.chance(share))
      return !world.isCalm && kinds.get(kind) && dice.chance(odds) && world.note(`fault: ${kind}`) > 0
    },
    /** Gives undefined for a call that failed. */
    run: (effect) =>
      world.cron.run(
        asInvocation(effect).pipe(
          Effect.provideService(CurrentOperator, operator),
          Effect.orElseSucceed(() => undefined),
        ),
      ),
    ask: (operation, { job, ...input }) => world.run(askJob(operation, job, input)),
    put: (job) => world.run(putJobs([Schema.decodeSync(RuntimeJob)(job)], String)),
    configure: (mode: string) => {
      const edited = Object.fromEntries(allJobs.map(({ id, schedule }) => [id, schedule]))
      world.witness.deployed({ isActive: mode === "active", schedules: edited })
      world.mode = mode
      return {
        jobs,
        env: { CRON_CONTROL_WEB_MODE: mode, CRON_CONTROL_HISTORY_RUNS: world.historyRuns, CRON_CONTROL_SHARD_JOBS: 1 },
      }
    },
  }
  world.cron = await startCron({
    ...world.configure("active"),
    apps: { web: { fenced, concurrency: world.concurrency } },
    ledger: observedLedger(world),
    logger: Logger.make(() => {}),
    stopsItself: true,
  })
  serveApp(world)
  for (const job of runtimeJobs) await world.put(job).then(() => world.witness.redefined(job.id, world.cron.now()))
  await injectFaults(world)
  return world
}
