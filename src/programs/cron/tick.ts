/** What the minute trigger does: it renews each shard's lease, and makes up for any alarm that was lost. */
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Schedule from "effect/Schedule"
import { startOfMinute } from "../../lib/cron/Cadence.ts"
import { minuteMs } from "../../lib/platform/Durations.ts"
import { Catalog } from "../../services/cron/Catalog.ts"
import { isWorthRetrying, Ledger, type LedgerOutput } from "../../services/cron/Ledger.ts"
import { Peers } from "../../services/cron/Peers.ts"
import { Senders, type Wakeup } from "../../services/cron/Senders.ts"
import { formatInstant } from "../../services/platform/Instant.ts"
import { StorageError } from "../../services/platform/StorageError.ts"
import { everyShard } from "./shards.ts"

/** A tick only accounts and wakes, so it is safe to repeat. */
const tickBudget = { schedule: Schedule.exponential("200 millis"), times: 3, while: isWorthRetrying }

/** A sender that fails takes no other with it. It is woken again while its work is left. */
export const wakeSenders = (wakeups: ReadonlyArray<Wakeup>): Effect.Effect<void, never, Senders> =>
  Effect.forEach(
    wakeups,
    (wakeup) => Senders.use(({ wake }) => Effect.catch(wake(wakeup), ({ message }) => Effect.logError(message))),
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
  const { jobs, apps } = yield* Catalog
  const { call } = yield* Ledger
  const minute = startOfMinute(scheduledAt)
  const shadowed = [...jobs.values()].filter(
    ({ mode, cadence }) => mode === "shadow" && cadence.next(minute - 1) < minute + minuteMs,
  )
  if (shadowed.length > 0) {
    const skipped = { jobs: shadowed.map(({ id }) => id), slot: formatInstant(minute), reason: "shadow" }
    yield* Effect.annotateLogs(Effect.logInfo("Due jobs skipped"), skipped)
  }
  const failures: Array<StorageError> = []
  const tickShard = (shard: string, above: LedgerOutput<"tick"> | undefined) =>
    Effect.catch(Effect.retry(call("tick", { holds: above?.holds }, shard), tickBudget), (error) =>
      Effect.sync((): LedgerOutput<"tick"> => (failures.push(error), { senders: [], children: [] })),
    )
  const shards = [...apps.values()].some(({ mode }) => mode === "active") ? yield* everyShard(tickShard) : []
  const bySender = Map.groupBy(
    shards.flatMap(({ shard, senders }) => senders.map((sender) => ({ sender, shard }))),
    ({ sender }) => sender,
  )
  const wakeups = Array.from(bySender, ([sender, some]) => ({
    sender,
    shards: some.map(({ shard }) => shard),
    wait: true,
  }))
  // The heartbeat comes after the ledger's answer, so that it also stops when any shard does.
  yield* Effect.all([wakeSenders(wakeups), failures[0] ? Effect.void : heartbeat], { concurrency: 2, discard: true })
  if (failures[0]) return yield* failures[0]
})
