/** The ledger object's program: each operation of the `Ledger` service, and its alarm. */
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Catalog } from "../../../services/cron/Catalog.ts"
import type { Ledger, LedgerInput, LedgerOperation, LedgerOutput } from "../../../services/cron/Ledger.ts"
import { LedgerStore } from "../../../services/cron/LedgerStore.ts"
import type { StorageError } from "../../../services/platform/StorageError.ts"
import { ringAlarm } from "./alarm.ts"
import { jobNamed, openTransactions, type Transaction } from "./transactions.ts"
import { backfill, gate, operate } from "./commands.ts"
import { exchange, tick } from "./dispatch.ts"
import { detailOf, historyOf } from "./history.ts"
import { metrics } from "./metrics.ts"
import { overview } from "./overview.ts"
import { shadow } from "./shadow.ts"
import { snapshotOf } from "../../../lib/cron/views/Summary.ts"
import { noteUnknownRoute } from "./unknownRoutes.ts"
import { groupCommit } from "./groupCommit.ts"

const opened = (tx: Transaction, job: string) => Effect.map(jobNamed(job), tx.open)

const audit = Effect.fnUntraced(function* ({ job, before = Number.MAX_SAFE_INTEGER, limit }: LedgerInput<"audit">) {
  const found = yield* (yield* LedgerStore).audit({ job, before, limit: limit + 1 })
  const records = found.slice(0, limit)
  return { records, next: found.length > limit ? (records.at(-1)?.id ?? null) : null }
})

const maxSkewMs = 5000

/** A trigger can fire a moment before this object's clock has reached its minute. */
const catchUpWith = Effect.fnUntraced(function* (scheduledAt: number) {
  const earlyMs = scheduledAt - (yield* Clock.currentTimeMillis)
  if (earlyMs > 0 && earlyMs <= maxSkewMs) yield* Effect.sleep(earlyMs)
})

type Services = Catalog | LedgerStore

type Operations = {
  readonly [Name in LedgerOperation]: (
    input: LedgerInput<Name>,
  ) => Effect.Effect<LedgerOutput<Name>, StorageError, Services>
}

type Body<Input, A, R> = (tx: Transaction, input: Input) => Effect.Effect<A, StorageError, R>

export const openLedger = Effect.gen(function* () {
  const transact = yield* openTransactions
  const services = Context.pick(Catalog, LedgerStore)(yield* Effect.context<Services>())
  const { jobs } = yield* Catalog
  const grouped = groupCommit(transact)

  const alone =
    <Input, A, R>(body: Body<Input, A, R>) =>
    (input: Input) =>
      transact((tx) => body(tx, input))

  /** One defect fails the whole group, so a job that this deployment lacks must not join one. */
  const inGroup =
    <Input extends object, A>(body: Body<Input, A, Catalog>) =>
    (input: Input) =>
      "job" in input && !jobs.has(String(input.job)) ? alone(body)(input) : grouped((tx) => body(tx, input))

  const operations: Operations = {
    gate: inGroup(gate),
    exchange: inGroup(exchange),
    act: inGroup(operate),
    unknownRoute: alone(noteUnknownRoute),
    tick: ({ scheduledAt }) => Effect.andThen(catchUpWith(scheduledAt), transact(tick)),
    backfill: alone(backfill),
    overview: alone(overview),
    metrics: alone(metrics),
    snapshot: alone((tx, { job }) => Effect.map(opened(tx, job), snapshotOf)),
    detail: alone((tx, { job }) => Effect.flatMap(opened(tx, job), detailOf)),
    history: alone((tx, { job, limit, before }) =>
      Effect.flatMap(opened(tx, job), (entry) => historyOf(entry, limit, before)),
    ),
    shadow: ({ job }) => shadow(transact, job),
    audit: alone((_, query) => audit(query)),
  }
  const call: Ledger["Service"]["call"] = (operation, input) =>
    Effect.provideContext(operations[operation](input), services)
  return { call, alarm: ringAlarm(transact) }
})
