/**
 * The whole cron Worker in memory, on a virtual clock, with an app behind the real fence:
 *
 *   const cron = await startCron({ jobs: [{ id: "digest", schedule: "0 * * * *" }] })
 *   await cron.own("digest")
 *   await cron.runUntil("13:00:01")
 */
import * as Context from "effect/Context"
import * as Mac from "effect/crypto/Mac"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as HttpEffect from "effect/http/HttpEffect"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as References from "effect/References"
import * as Result from "effect/Result"
import * as Scope from "effect/Scope"
import { createHmac } from "node:crypto"
import { onTestFinished, vi } from "vitest"
import { fence } from "../../fence/src/fence.ts"
import * as Background from "../../src/layers/memory/Background.ts"
import * as Objects from "../../src/layers/memory/cron/Objects.ts"
import * as Peers from "../../src/layers/memory/cron/Peers.ts"
import * as Seam from "../../src/layers/memory/Seam.ts"
import * as SecureRandom from "../../src/layers/memory/SecureRandom.ts"
import { makeCatalog } from "../../src/programs/cron/catalog.ts"
import { openLedger } from "../../src/programs/cron/ledger/ledger.ts"
import { openSender } from "../../src/programs/cron/sender.ts"
import { serveCron } from "../../src/programs/cron/serve.ts"
import { tick } from "../../src/programs/cron/tick.ts"
import { Catalog } from "../../src/services/cron/Catalog.ts"
import { readJobsFile } from "../../src/lib/cron/ReadJobsFile.ts"
import { cronClient, secrets, settingsFor } from "./cronClient.ts"
import { virtualClock } from "./virtualClock.ts"

export const [second, minute, hour] = [1000, 60_000, 3_600_000]

/** A time of day on Monday 4 January 2027, or a whole ISO time. */
export const at = (time: string | number) =>
  typeof time === "number" ? time : Date.parse(time.includes("T") ? time : `2027-01-04T${time}Z`)

const [cronUrl, appUrl, alertUrl] = ["https://cron.test", "https://app.test", "https://alerts.test"]

const hmac = (hash, key, data) => createHmac(hash.replace("-", ""), key).update(data).digest()

/** What survives a restart of the Worker. */
const makeWorld = (clock, hosts, logger, file) =>
  Layer.mergeAll(
    Objects.layerDisks(file),
    Layer.provideMerge(Peers.layer, [
      Layer.provideMerge(Mac.layerWebCryptoWith({ hmac }), SecureRandom.layer),
      Seam.layer,
      Layer.succeed(Peers.Hosts, hosts),
    ]),
    Logger.layer([logger]),
    Layer.succeed(References.TracerEnabled, false),
  ).pipe(Layer.provideMerge(clock.layer))

const deploy = async (world, { apps, receivers, jobs, env, ledger = openLedger }) => {
  const withPaths = jobs.map((job) => ({ path: `/api/${job.id}`, schedule: "* * * * *", ...job }))
  const file = Result.getOrThrow(readJobsFile(JSON.stringify({ apps, receivers, jobs: withPaths })))
  const settings = { ...settingsFor(appUrl), CRON_CONTROL_ALERT_URL: alertUrl, ...env }
  const layer = Layer.merge(Objects.layer({ ledger, sender: openSender }), Background.layer).pipe(
    Layer.provideMerge(Layer.effect(Catalog, makeCatalog(file, settings))),
  )
  const scope = Scope.makeUnsafe()
  const services = Context.merge(world, await Effect.runPromiseWith(world)(Layer.buildWithScope(layer, scope)))
  const run = Effect.runPromiseWith(services)
  // The routes are built at the first request, since they cost more than a whole seed of the simulation.
  let routes
  const build = () =>
    HttpEffect.toWebHandlerWith(services)(
      Seam.asInvocation(Effect.runSyncWith(services)(Scope.provide(serveCron, scope))),
    )
  return {
    run,
    jobs: file.jobs,
    fetch: (request: Request): Promise<Response> => (routes ??= build())(request),
    end: () => run(Scope.close(scope, Exit.void)),
  }
}

/** The app: `handle` is its handlers, `front` is whatever stands before the fence, and both can be replaced. */
const makeApp = (clock, toGate) => {
  const app = {
    env: { CRON_SECRET: secrets.cron, WEB_CRON_GATE_ORIGIN: cronUrl, CRON_CONTROL_WEB_GATE_TOKEN: secrets.gate },
    options: {},
    requests: [] as Array<Request>,
    gateCalls: [] as Array<string>,
    runs: [] as Array<{ job: string; slot: number; owner: string; fencingToken: number; at: number }>,
    handle: (_run) => Response.json({ ok: true }),
    front: (request, fenced) => fenced(request),
    toGate,
    serve: (request: Request) => {
      app.requests.push(request)
      const fetch = (url, init) => (app.gateCalls.push(JSON.parse(init.body).kind), app.toGate(new Request(url, init)))
      const handler = (_, run) => (app.runs.push({ ...run, at: clock.now() }), app.handle(run))
      return app.front(request, fence(handler, { env: app.env, fetch, ...app.options }))
    },
  }
  return app
}

export const startCron = async ({
  start = "12:00:00",
  file,
  logger,
  stopsItself = false,
  triggerSecond = 37,
  ...first
}) => {
  const clock = virtualClock(at(start))
  const [hosts, logs, alerts] = [new Map(), [], []]
  logger ??= Logger.map(Logger.formatJson, (line) => logs.push(JSON.parse(line)))
  const scope = Scope.makeUnsafe()
  const world = await Effect.runPromise(Layer.buildWithScope(makeWorld(clock, hosts, logger, file), scope))
  let config = { apps: {}, env: {}, jobs: [{ id: "job" }], ...first }
  let worker = await deploy(world, config)
  const stop = () => worker.end().then(() => Effect.runPromise(Scope.close(scope, Exit.void)))
  if (!stopsItself) onTestFinished(stop)

  const app = makeApp(clock, (request) => worker.fetch(request))
  hosts.set(appUrl, app.serve)
  hosts.set(alertUrl, async (request) => (alerts.push(await request.json()), new Response()))
  const seam = Context.get(world, Seam.Seam)
  const ticks: Array<Promise<unknown>> = []

  const cron = {
    ...cronClient(cronUrl, secrets.operator, (request) => worker.fetch(request)),
    app,
    hosts,
    logs,
    alerts,
    ticks,
    stop,
    fetch: (request: Request) => worker.fetch(request),
    after: clock.after,
    now: clock.now,
    sleep: clock.sleep,
    run: (effect) => worker.run(effect),
    /** Lets time pass with no ticks. */
    waitUntil: (time) => clock.advanceTo(at(time)),
    wait: (millis: number) => clock.advanceTo(clock.now() + millis),
    fire: (scheduledAt: number) => {
      ticks.push(worker.run(Effect.exit(Objects.asTimedInvocation(tick(scheduledAt)))).then(clock.now))
    },
    /** Fires the trigger, and goes on until everything waits for the clock. */
    tick: (scheduledAt = clock.now()) => (cron.fire(scheduledAt), cron.wait(0)),
    /** Lets time pass with a tick at the trigger's second of each minute. `alongside` may act on each minute. */
    runUntil: async (time, alongside = async (_minute: number): Promise<unknown> => undefined) => {
      const from = clock.now()
      for (let start = Math.floor(from / minute) * minute; start <= at(time); start += minute) {
        const tickAt = start + triggerSecond * second
        if (start > from) await clock.advanceTo(start).then(() => alongside(start))
        if (tickAt > from && tickAt <= at(time)) await clock.advanceTo(tickAt).then(() => cron.tick())
      }
      await clock.advanceTo(at(time))
    },
    /** A call from Vercel's scheduler, to a job's route as the jobs file has it unless `path` says otherwise. */
    vercel: async (id = "job", { path, ...headers } = {}) => {
      const job = worker.jobs.find((each) => each.id === id)
      const sent = { authorization: `Bearer ${secrets.cron}`, "x-vercel-cron-schedule": job.schedule, ...headers }
      const reply = await app.serve(new Request(appUrl + (path ?? job.path), { headers: sent }))
      return reply.ok ? "ok" : ((await reply.json().catch(() => ({}))).reason ?? "failed")
    },
    /** Ends every invocation at once, and starts again on the same storage. */
    restart: async (changes = {}) => {
      await worker.end()
      config = { ...config, ...changes }
      worker = await deploy(world, config)
    },
    /** As a restart, but all that the objects had stored is gone. */
    loseStorage: async () => {
      await worker.end()
      const { shards, senders } = Context.get(world, Objects.Disks)
      for (const disks of [shards, senders]) disks.clear()
      worker = await deploy(world, config)
    },
    evictLedger: () => worker.run(Objects.Eviction.use(({ evictLedger }) => evictLedger)),
    evictSenders: () => worker.run(Objects.Eviction.use(({ evictSenders }) => evictSenders)),
    /** Puts the fence's deadlines and waits on the virtual clock, until the test ends. */
    timeTheFence: () => {
      vi.stubGlobal("setTimeout", (fire, millis) => clock.after(millis, fire))
      vi.stubGlobal("clearTimeout", (cancel) => cancel())
      onTestFinished(() => void vi.unstubAllGlobals())
    },
    inject: (rule) => worker.run(seam.inject(rule)),
    heal: () => worker.run(seam.heal),
    /** The calls to storage, objects and peers that are made while `act` runs, as "target.operation". */
    callsDuring: async (act) => {
      const { calls } = await worker.run(seam.record(Effect.promise(act)))
      return calls.map(({ target, operation }) => `${target}.${operation}`)
    },
    alertTypes: () => alerts.map(({ type, data }) => type.replace("cron.", "") + (data.reminder ? " again" : "")),
  }
  return cron
}
