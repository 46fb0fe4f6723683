/** Puts run-time jobs, and does one thing to many jobs. */
import * as Effect from "effect/Effect"
import { type Action, isStoppedWithAll } from "../../../lib/cron/rules/Actions.ts"
import { define } from "../../../lib/cron/rules/Definitions.ts"
import { type Entry, refuse } from "../../../lib/cron/rules/Entry.ts"
import { joining, stopOfAll, windowsOf } from "../../../lib/cron/rules/Holds.ts"
import { ranks } from "../../../lib/cron/rules/JobIndex.ts"
import { repeatOf } from "../../../lib/cron/rules/Operators.ts"
import { review } from "../../../lib/cron/rules/Review.ts"
import { outOfReach, reaches, reachesEveryJob, withinReach } from "../../../lib/cron/rules/Roles.ts"
import { childFor } from "../../../lib/cron/Shards.ts"
import { sumOf } from "../../../lib/cron/Totals.ts"
import { inFile, refusalOf } from "../../../lib/cron/views/Refusals.ts"
import { summaryOf } from "../../../lib/cron/views/Summary.ts"
import { counted } from "../../../lib/platform/Counted.ts"
import type { Caller, Operator } from "../../../services/cron/api/Auth.ts"
import { JobSummary, type Refusal } from "../../../services/cron/api/Views.ts"
import { initialState } from "../../../services/cron/JobState.ts"
import type { Bulk, LedgerInput, Put } from "../../../services/cron/Ledger.ts"
import { extendLease } from "./alarm.ts"
import { operate } from "./commands.ts"
import { appFingerprint } from "./deploys.ts"
import { takeHolds } from "./holds.ts"
import { inBatches, type Transact } from "./transact.ts"
import { Transaction } from "./Transaction.ts"

const jobsPerBatch = 100
const jobsPerPage = 1000

/** Whether an id that this shard lacks belongs in a child, which is then noted as one. */
export const passesOn = (tx: Transaction, id: string): boolean => {
  const { children, summary, shard } = tx
  if (children.length === 0 && (summary.runtimeRows ?? 0) < shard.catalog.settings.shardJobs) return false
  const child = childFor(tx.shard.name, id)
  if (!tx.children.includes(child)) tx.amend({ children: [...tx.children, child].sort() })
  return true
}

export const storeJob = (tx: Transaction, entry: Entry, { definition, payload }: Put): void => {
  const { id, app } = definition
  const known = tx.row(id)?.definition
  if (payload || known?.hasPayload) tx.changes.payloads.set(id, payload)
  tx.put(review(entry), known && JSON.stringify(known) === JSON.stringify(definition) ? known : definition)
  if (tx.summary.indexedApps?.[app] === undefined) {
    tx.amend({ indexedApps: { ...tx.summary.indexedApps, [app]: appFingerprint(tx, app) } })
  }
}

export const putOne = Effect.fnUntraced(function* (
  tx: Transaction,
  { definition, payload }: Put,
  caller: Caller | undefined,
) {
  const { catalog } = tx.shard
  const { id, app } = definition
  const [row, before] = [tx.row(id), tx.open(id)]
  // A deleted job counts too, since its history and its gate would come with the id.
  if (caller && before && !reaches(caller, before.job))
    return { id, ...refusalOf(before, "forbidden") } satisfies Refusal
  if (catalog.inFile(id)) return { id, reason: "in-file", message: inFile(id) } satisfies Refusal
  if (caller && row && !before && !reachesEveryJob(caller)) {
    const message = outOfReach(caller, `"${id}", whose gate and history are kept from the jobs file`)
    return { id, reason: "forbidden", message } satisfies Refusal
  }
  if (row === undefined && passesOn(tx, id)) return "passed on"
  const job = yield* catalog.resolve(definition)
  const isNew = before === undefined || before.state.deletedAt !== undefined
  const entry = before
    ? { ...before, job, windows: windowsOf(tx.holds, job) }
    : tx.entry(job, row?.state ?? initialState(job, "cloudflare"))
  // Another app's gate could not end the run that is under way.
  const isMovedMidRun =
    before !== undefined && before.job.app !== app && (before.state.active ?? before.state.claim) !== undefined
  const decision = isMovedMidRun ? refuse("unresolved-run") : define(entry, isNew, tx.holds.restoredAt)
  if (!decision.ok) return { id, ...refusalOf(entry, decision.reason) } satisfies Refusal

  const state = isNew ? joining(tx.holds, job, decision.entry.state) : decision.entry.state
  storeJob(tx, { ...decision.entry, state }, { definition, payload })
  return isNew ? "created" : "updated"
})

/** Does `store` for each job, in batches, once the shard has the lease and the holds that its parent passed down. */
export const storeEach = Effect.fnUntraced(function* <Item, A>(
  transact: Transact,
  { jobs, ...above }: { jobs: ReadonlyArray<Item> } & Pick<LedgerInput<"put">, "leaseUntil" | "holds">,
  idOf: (item: Item) => string,
  store: (tx: Transaction, item: Item) => Effect.Effect<A | Refusal | "passed on">,
) {
  let { leaseUntil, holds } = above
  if (holds) yield* takeHolds(transact, holds)
  const batches = yield* inBatches(
    transact,
    jobs,
    jobsPerBatch,
    Effect.fnUntraced(function* (tx, some) {
      extendLease(tx, leaseUntil)
      leaseUntil = tx.summary.timekeeping.leaseUntil
      holds = tx.summary.holds
      yield* tx.load(some.map(idOf))
      return yield* Effect.forEach(some, (job) => store(tx, job))
    }),
  )
  const results = batches.flat()
  return {
    countOf: (wanted: A) => sumOf(results, (result) => Number(result === wanted)),
    refused: results.filter((result): result is Refusal => typeof result === "object"),
    passedOn: jobs.filter((_, index) => results[index] === "passed on").map(idOf),
    leaseUntil,
    holds,
  }
})

export const put = Effect.fnUntraced(function* (transact: Transact, request: LedgerInput<"put">) {
  const { countOf, ...stored } = yield* storeEach(
    transact,
    request,
    ({ definition }) => definition.id,
    (tx, job) => {
      if (tx.summary.origin === undefined) tx.amend({ origin: request.origin })
      return putOne(tx, job, request.caller)
    },
  )
  return { created: countOf("created"), updated: countOf("updated"), ...stored }
})

const actionOf = (kind: "stop" | "resume" | "delete", note: string | undefined, prefix: string | undefined): Action =>
  kind === "delete" ? { kind } : prefix === "" ? { kind: `${kind}-all`, note } : { kind, scope: "all", note }

const read = (entry: Entry, caller: Caller) =>
  reaches(caller, entry.job)
    ? ({ ok: true, repeated: false, job: summaryOf(entry) } as const)
    : ({ ok: false, ...refusalOf(entry, "forbidden") } as const)

const isTouchedByResumeAll = (entry: Entry, operator: Operator): boolean =>
  isStoppedWithAll(entry) ||
  entry.state.stops?.some(({ withAll }) => withAll) === true ||
  repeatOf(entry, "resume-all", operator) !== undefined

/** Whether a later request for every job has reversed this one, which is then a late repeat or a late page. */
const isOverruled = (tx: Transaction, entry: Entry, { action, operator }: Bulk): boolean =>
  (action === "stop" || action === "resume") &&
  operator.role !== "scheduler" &&
  repeatOf(entry, `${action}-all`, operator) === undefined &&
  action !== (stopOfAll(tx.holds, entry.job) ? "stop" : "resume")

/** With a `prefix`, run-time jobs share one audit record and are only counted, since there may be a million. */
const applyToBatch = Effect.fnUntraced(function* (
  tx: Transaction,
  ids: ReadonlyArray<string>,
  bulk: Bulk,
  prefix?: string,
) {
  const { action: kind, note, operator } = bulk
  yield* tx.load(ids)
  const [jobs, refused, absent]: [Array<JobSummary>, Array<Refusal>, Array<string>] = [[], [], []]
  /** The app of each job that is only counted. */
  const unlisted: Array<string> = []
  let repeated = 0
  for (const id of ids) {
    const entry = tx.open(id)
    if (entry === undefined || entry.state.deletedAt !== undefined) {
      absent.push(id)
      continue
    }
    if (prefix === "" && isOverruled(tx, entry, bulk)) continue
    if (kind === "resume" && prefix === "" && !isTouchedByResumeAll(entry, operator)) continue
    const isListed = prefix === undefined || entry.job.source === "file" || kind === "read"
    const acted =
      kind === "read"
        ? read(entry, operator)
        : operate(tx, entry, { action: actionOf(kind, note, prefix), operator }, isListed)
    if (!acted.ok) refused.push({ id, reason: acted.reason, message: acted.message })
    else if (isListed) jobs.push(acted.job)
    else if (acted.repeated) repeated++
    else unlisted.push(entry.job.app)
  }
  return { jobs, refused, absent, unlisted, repeated }
})

const applyToAll = Effect.fnUntraced(function* (
  transact: Transact,
  ids: ReadonlyArray<string>,
  bulk: Bulk,
  prefix?: string,
) {
  const batches = yield* inBatches(transact, ids, jobsPerBatch, (tx, batch) => applyToBatch(tx, batch, bulk, prefix))
  const jobs = batches.flatMap((batch) => batch.jobs)
  const unlisted = batches.flatMap((batch) => batch.unlisted)
  const children = yield* transact((tx) =>
    Effect.sync(() => {
      for (const [app, { length }] of Map.groupBy(unlisted, String)) {
        const detail = tx.shard.catalog.redact(
          [counted(length, "run-time job"), bulk.note].filter(Boolean).join(": "),
          1500,
        )
        tx.changes.audit.push({
          at: tx.now,
          job: `${prefix}*`,
          app,
          action: bulk.action,
          operator: bulk.operator.name,
          detail,
        })
      }
      return tx.children
    }),
  )
  const [refused, absent] = [batches.flatMap((batch) => batch.refused), batches.flatMap((batch) => batch.absent)]
  return {
    count: jobs.length + unlisted.length + sumOf(batches, ({ repeated }) => repeated),
    jobs,
    refused,
    absent,
    children,
  }
})

export const bulkByIds = (transact: Transact, { ids, ...bulk }: LedgerInput<"bulkByIds">) =>
  applyToAll(transact, ids, bulk)

export const bulkByPrefix = Effect.fnUntraced(function* (
  transact: Transact,
  { prefix, source, after, ...bulk }: LedgerInput<"bulkByPrefix">,
) {
  const keys = yield* transact((tx) =>
    tx.shard.store.find(
      withinReach(bulk.operator, { prefix, q: "", source: bulk.action === "delete" ? "api" : source }),
      [ranks.none, after],
      jobsPerPage,
    ),
  )
  const ids = keys.map(([, id]) => id)
  return { ...(yield* applyToAll(transact, ids, bulk, prefix)), last: ids[jobsPerPage - 1] }
})
