/** The ledger object's program: each operation of the `Ledger` service, and its alarm. */
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Catalog } from "../../../services/cron/Catalog.ts"
import type { Ledger, LedgerInput, LedgerOperation, LedgerOutput } from "../../../services/cron/Ledger.ts"
import { LedgerStore } from "../../../services/cron/LedgerStore.ts"
import type { StorageError } from "../../../services/platform/StorageError.ts"
import { ringAlarm } from "./alarm.ts"
import { jobNamed, openBook, type Turn } from "./book.ts"
import { backfill, gate, operate } from "./commands.ts"
import { exchange, tick } from "./dispatch.ts"
import { detailOf, historyOf } from "./history.ts"
import { metrics } from "./metrics.ts"
import { overview } from "./overview.ts"
import { shadow } from "./shadow.ts"
import { standingOf } from "./standing.ts"
import { noteStray } from "./strays.ts"
import { together } from "./together.ts"

const opened = (turn: Turn, job: string) => Effect.map(jobNamed(job), turn.open)

const audit = Effect.fnUntraced(function* ({ job, before = Number.MAX_SAFE_INTEGER, limit }: LedgerInput<"audit">) {
  const found = yield* (yield* LedgerStore).audit({ job, before, limit: limit + 1 })
  const records = found.slice(0, limit)
  return { records, next: found.length > limit ? (records.at(-1)?.id ?? null) : null }
})

const operations: {
  readonly [Name in LedgerOperation]: (
    turn: Turn,
    input: LedgerInput<Name>,
  ) => Effect.Effect<LedgerOutput<Name>, StorageError, Catalog | LedgerStore>
} = {
  gate,
  stray: noteStray,
  tick,
  exchange,
  act: operate,
  backfill,
  overview,
  metrics,
  standing: (turn, { job }) => Effect.map(opened(turn, job), standingOf),
  detail: (turn, { job }) => Effect.flatMap(opened(turn, job), detailOf),
  history: (turn, { job, limit, before }) =>
    Effect.flatMap(opened(turn, job), (entry) => historyOf(entry, limit, before)),
  shadow: (turn, { job }) => shadow(turn, job),
  audit: (_, query) => audit(query),
}

const maxSkewMs = 5000

/** A trigger can fire a moment before this object's clock has reached its minute. */
const catchUpWith = Effect.fnUntraced(function* (scheduledAt: number) {
  const earlyMs = scheduledAt - (yield* Clock.currentTimeMillis)
  if (earlyMs > 0 && earlyMs <= maxSkewMs) yield* Effect.sleep(earlyMs)
})

export const openLedger = Effect.gen(function* () {
  const transact = yield* openBook
  const services = Context.pick(Catalog, LedgerStore)(yield* Effect.context<Catalog | LedgerStore>())
  const { jobs } = yield* Catalog
  const grouped = together(transact)
  const call: Ledger["Service"]["call"] = (operation, input) => {
    const body = (turn: Turn) => Effect.provideContext(operations[operation](turn, input), services)
    // A group falls together, so a job that this deployment lacks must not join one.
    if (operation === "exchange" || (operation === "gate" && "job" in input && jobs.has(input.job ?? ""))) {
      return grouped(body)
    }
    return "scheduledAt" in input
      ? Effect.andThen(catchUpWith(Number(input.scheduledAt)), transact(body))
      : transact(body)
  }
  return { call, alarm: ringAlarm(transact) }
})
