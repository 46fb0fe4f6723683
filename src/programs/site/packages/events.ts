/** The keeper hands events to plugins, apart from any run: no publish waits for one. */
import { Background } from "../../../services/platform/Background.ts"
import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { messageOf } from "../../../lib/platform/ErrorMessage.ts"
import { mapFileLinks } from "../../../lib/site/public/FileLinks.ts"
import { Batch } from "../../../services/platform/Batch.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { Keeper } from "../../../services/platform/Keeper.ts"
import { CurrentRun } from "../../../services/platform/Steps.ts"
import { readSettings } from "../../../services/site/Entities.ts"
import { Deliveries, type Delivery, pluginsTask } from "../../../services/site/packages/Deliveries.ts"
import * as Granted from "../../../services/site/packages/Grants.ts"
import { PackageFiles } from "../../../services/site/packages/PackageFiles.ts"
import { modulesOf, type Outcome, Sandbox, sandboxLimits } from "../../../services/site/packages/Sandbox.ts"
import { SiteConfig } from "../../../services/site/SiteConfig.ts"
import { nextRetryAt } from "../../platform/retryBudget.ts"
import { publishedDocument } from "../public/documents.ts"
import { announceChanges } from "./announceChanges.ts"

export const wakePlugins = Keeper.use((keeper) => keeper.wake(pluginsTask))

/** After a commit that queued events. Should the call be lost, the keeper finds them within a minute. */
export const wakePluginsSoon = Effect.gen(function* () {
  yield* (yield* Background).run((yield* Keeper).wake(pluginsTask))
})

export const notifyRestored = Effect.fnUntraced(function* (by: "rewind" | "restore") {
  const [{ id }, now] = [yield* CurrentRun, yield* Clock.currentTimeMillis]
  if (yield* (yield* Deliveries).raise(id, "restored", { by }, now)) yield* wakePlugins
})

/** The last attempt comes after about 23 hours. */
export const maxAttempts = 14
const backoff = Schedule.exponential("10 seconds").pipe(Schedule.upTo({ times: maxAttempts - 1 }))

const eventFor = Effect.fnUntraced(function* (plugin: Granted.InstalledPackage, { id, type, at, data }: Delivery) {
  const settings = yield* readSettings
  const origin = settings.origin || (yield* SiteConfig).origin
  const filesAt = (yield* SiteConfig).origin || origin
  const document =
    type === "published" && "documentId" in data && Granted.granted(plugin).capabilities.includes("documents")
      ? yield* publishedDocument(data.documentId, origin)
      : undefined
  return {
    id,
    type,
    at: formatInstant(at),
    site: { title: settings.title, origin },
    ...data,
    ...(document && { document: JSON.parse(mapFileLinks(JSON.stringify(document), [], (path) => filesAt + path)) }),
  }
})

const call = Effect.fnUntraced(
  function* (plugin: Granted.InstalledPackage, delivery: Delivery) {
    const event = yield* eventFor(plugin, delivery)
    const remembers = Granted.granted(plugin).capabilities.includes("memory")
    const { memory, ...outcome } = yield* (yield* Sandbox).run({
      digest: plugin.state.digest,
      modules: modulesOf(yield* (yield* PackageFiles).open(plugin.state)),
      main: plugin.state.manifest.main ?? "",
      hosts: Granted.hostsOpenTo(plugin),
      call: { event, settings: Granted.settingValues(plugin), memory: remembers ? plugin.memory : undefined },
    })
    if (!remembers || memory === undefined) return outcome
    const fits = new TextEncoder().encode(JSON.stringify(memory)).length <= sandboxLimits.memoryBytes
    return fits
      ? { ...outcome, memory }
      : { ...outcome, error: `Its memory is over ${sandboxLimits.memoryBytes} bytes` }
  },
  // Failing to build an event counts as a failed attempt at that event, so it blocks no other.
  Effect.catchCause((cause) => Effect.succeed({ error: messageOf(Cause.squash(cause)) })),
)

/** Takes out secrets, and addresses too: that of a webhook is often its password. */
const withoutSettings = ({ settings }: Granted.InstalledPackage, text: string): string =>
  Object.entries(settings)
    .filter(([, { value, secret }]) => secret || URL.canParse(value))
    .sort(([, a], [, b]) => b.value.length - a.value.length)
    .reduce((shown, [name, { value }]) => shown.replaceAll(value, `<${name}>`), text)
    .slice(0, 1_000)
    .toWellFormed()

/** Says whether the plugin took the event. */
const attempt = Effect.fn("deliverEvent")(function* (plugin: Granted.InstalledPackage, delivery: Delivery) {
  const [batch, deliveries] = [yield* Batch, yield* Deliveries]
  const attempts = delivery.attempts + 1
  const dueAt = (yield* nextRetryAt(backoff, delivery.attempts)) ?? null
  // The attempt is counted beforehand, so that a plugin which crashes the keeper also runs out of attempts.
  yield* batch.write(deliveries.reschedule(delivery, { attempts, dueAt, error: delivery.error }))

  const { error, memory, logs = [] }: Outcome = yield* call(plugin, delivery)
  for (const line of logs.slice(0, sandboxLimits.logLines)) {
    yield* Effect.logInfo(`Plugin ${plugin.id}: ${withoutSettings(plugin, line)}`)
  }
  if (error === undefined) {
    yield* batch.write(deliveries.complete(delivery), memory ? (yield* Granted.Grants).remember(plugin.id, memory) : [])
    return true
  }
  const shown = withoutSettings(plugin, error)
  yield* Effect.logWarning(`Plugin ${plugin.id} failed on the event ${delivery.id}: ${shown}`)
  yield* batch.write(deliveries.reschedule(delivery, { attempts, dueAt, error: shown }))
  return false
})

/** An alarm may make 1,000 round trips to D1, among all tasks. */
const eventsPerRound = 60
const turnMs = 10_000
const pauseAfterFailureMs = 1_000

const isReady = (plugin: Granted.InstalledPackage, hasSandbox: boolean): boolean =>
  plugin.state.enabled && plugin.state.manifest.main !== undefined && !Granted.whyPaused(plugin, hasSandbox)

/** One event at a time, in the order in which they fall due. Gives the time at which the plugin's next one is due. */
const deliverDue = Effect.fnUntraced(function* (id: string, share: number) {
  const endsAt = (yield* Clock.currentTimeMillis) + turnMs
  for (let taken = 0; ; taken++) {
    const delivery = yield* (yield* Deliveries).next(id)
    const now = yield* Clock.currentTimeMillis
    if (delivery === undefined) return Infinity
    if (delivery.dueAt > now || taken >= share || now >= endsAt) return delivery.dueAt
    // Read for each event, so that a grant which is withdrawn meanwhile is not used again.
    const plugin = (yield* (yield* Granted.Grants).installed).find((other) => other.id === id)
    if (plugin === undefined || !isReady(plugin, true)) return Infinity
    if (!(yield* attempt(plugin, delivery))) return (yield* Clock.currentTimeMillis) + pauseAfterFailureMs
  }
})

/** A Durable Object may have ten Dynamic Workers in flight, and six connections. */
const pluginsAtOnce = 4

export const deliverEvents = {
  name: pluginsTask,
  every: "1 minute",
  run: Effect.gen(function* () {
    const { available } = yield* Sandbox
    const installed = yield* (yield* Granted.Grants).installed
    yield* announceChanges(installed)
    const ready = installed.filter((plugin) => isReady(plugin, available))
    const share = Math.ceil(eventsPerRound / ready.length)
    const wanted = yield* Effect.forEach(ready, ({ id }) => deliverDue(id, share), { concurrency: pluginsAtOnce })
    const next = Math.min(...wanted)
    return next === Infinity ? undefined : next
  }),
} as const
