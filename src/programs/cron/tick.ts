/** What the minute trigger does. */
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Schedule from "effect/Schedule"
import { startOfMinute } from "../../lib/cron/Cadence.ts"
import { Catalog } from "../../services/cron/Catalog.ts"
import { isWorthRetrying, Ledger } from "../../services/cron/Ledger.ts"
import { Peers } from "../../services/cron/Peers.ts"
import { Senders, type Wakeup } from "../../services/cron/Senders.ts"
import { formatInstant } from "../../services/platform/Instant.ts"

/** A tick only accounts and wakes, so it is safe to repeat. */
const tickBudget = { schedule: Schedule.exponential("200 millis"), times: 3, while: isWorthRetrying }

/** A sender that fails takes no other with it. What it left undone waits for the next tick. */
export const wakeSenders = (wakeups: ReadonlyArray<Wakeup>): Effect.Effect<void, never, Senders> =>
  Effect.forEach(
    wakeups,
    (wakeup) => Senders.use(({ work }) => Effect.catch(work(wakeup), ({ message }) => Effect.logError(message))),
    { concurrency: "unbounded", discard: true },
  )

const heartbeat = Effect.gen(function* () {
  const { heartbeatUrl } = (yield* Catalog).settings
  if (heartbeatUrl === undefined) return
  const status = yield* (yield* Peers)
    .send({ url: Redacted.value(heartbeatUrl), method: "GET", headers: {} })
    .pipe(Effect.timeout("10 seconds"), Effect.match({ onSuccess: (reply) => reply.status, onFailure: () => 0 }))
  if (status < 200 || status >= 300) yield* Effect.annotateLogs(Effect.logWarning("The heartbeat failed"), { status })
})

export const tick = Effect.fn("tick")(function* (scheduledAt: number) {
  const jobs = [...(yield* Catalog).jobs.values()]
  const slot = startOfMinute(scheduledAt)
  const shadowed = jobs.filter(({ mode, cadence }) => mode === "shadow" && cadence.next(slot - 1) === slot)
  if (shadowed.length > 0) {
    const skipped = { jobs: shadowed.map(({ id }) => id), slot: formatInstant(slot), reason: "shadow" }
    yield* Effect.annotateLogs(Effect.logInfo("Due jobs skipped"), skipped)
  }
  const wakeups = jobs.some(({ mode }) => mode === "active")
    ? yield* Effect.retry((yield* Ledger).call("tick", { scheduledAt }), tickBudget)
    : []
  // The heartbeat comes after the ledger's answer, so that it also stops when the ledger does.
  yield* Effect.all([wakeSenders(wakeups), heartbeat], { concurrency: 2, discard: true })
})
