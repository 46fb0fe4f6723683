/** Backfills: of one job's range, of chosen slots of many jobs, and of all the faults that a filter finds. */
import * as Effect from "effect/Effect"
import { act, type Action } from "../../../lib/cron/rules/Actions.ts"
import { defaultStart, planBackfill, type SlotRange, witnessedIn } from "../../../lib/cron/rules/Backfill.ts"
import { type Entry, unstoredRuns } from "../../../lib/cron/rules/Entry.ts"
import { repeatOf } from "../../../lib/cron/rules/Operators.ts"
import { reaches, soleApp } from "../../../lib/cron/rules/Roles.ts"
import { sumBackfills, sumOf } from "../../../lib/cron/Totals.ts"
import { refusalOf } from "../../../lib/cron/views/Refusals.ts"
import { counted } from "../../../lib/platform/Counted.ts"
import { type ChosenSlot, FaultFilter, maxFaultsPerRequest } from "../../../services/cron/api/FaultsApi.ts"
import { BackfillPlan } from "../../../services/cron/api/Views.ts"
import type { BulkBackfill, JobOperations, LedgerInput } from "../../../services/cron/Ledger.ts"
import type { Run } from "../../../services/cron/Run.ts"
import { operate } from "./commands.ts"
import { listFaults } from "./faults.ts"
import { inBatches, type Transact } from "./transact.ts"
import { Transaction } from "./Transaction.ts"

const jobsPerBatch = 25

const runsIn = (tx: Transaction, entry: Entry, ranges: ReadonlyArray<SlotRange>) =>
  tx.shard.store
    .runs(entry.job.id, {
      after: Math.min(...ranges.map(({ from }) => from)) - 1,
      through: Math.max(...ranges.map(({ to }) => to)),
      limit: Number.MAX_SAFE_INTEGER,
    })
    .pipe(Effect.map((stored) => [...stored, ...unstoredRuns(entry)]))

const actionFor = ({ slots }: BackfillPlan, runs: ReadonlyArray<Run>): Action => ({
  kind: "backfill",
  slots,
  tried: Object.fromEntries(runs.filter(({ mayHaveRun }) => mayHaveRun).map(({ slot, attempts }) => [slot, attempts])),
})

export const backfill = Effect.fnUntraced(function* (
  tx: Transaction,
  entry: Entry,
  { from, to = tx.now, operator }: JobOperations["backfill"][0],
) {
  const range = { from: from ?? defaultStart(entry, to), to }
  const runs = yield* runsIn(tx, entry, [range])
  const planned = planBackfill(entry, from === undefined ? witnessedIn(entry, range, runs) : [range], runs)
  const plan = { ...planned, slots: (operator && repeatOf(entry, "backfill", operator)?.slots) ?? planned.slots }
  if (operator === undefined || plan.slots.length === 0) return { plan, acted: undefined }
  return { plan, acted: operate(tx, entry, { action: actionFor(plan, runs), operator }) }
})

/** To run a single call is to backfill its one slot, so that it runs only if a backfill may, and under that slot. */
export const runNow = Effect.fnUntraced(function* (tx: Transaction, entry: Entry, input: JobOperations["act"][0]) {
  const { at } = entry.job
  const sent = at === undefined ? undefined : yield* backfill(tx, entry, { from: at, to: at, operator: input.operator })
  return sent?.acted ?? operate(tx, entry, input)
})

const backfillJob = Effect.fnUntraced(function* (
  tx: Transaction,
  entry: Entry,
  chosen: ReadonlyArray<ChosenSlot>,
  { operator, dryRun }: BulkBackfill,
  isAudited: boolean,
) {
  if (!reaches(operator, entry.job)) {
    return {
      slots: 0,
      jobs: 0,
      leftOut: 0,
      refused: [{ id: entry.job.id, ...refusalOf(entry, "forbidden") }],
      unaudited: 0,
    }
  }
  const ranges = chosen.map(({ slot, firstSlot }) => ({ from: firstSlot ?? slot, to: slot }))
  const runs = yield* runsIn(tx, entry, ranges)
  const plan = planBackfill(entry, ranges, runs)
  const earlier = repeatOf(entry, "backfill", operator)?.slots
  if (earlier) return { slots: earlier.length, jobs: 1, leftOut: 0, refused: [], unaudited: 0 }
  const action = actionFor(plan, runs)
  const decision = plan.slots.length === 0 ? undefined : act(entry, action, operator.name)
  if (decision?.ok && !dryRun) operate(tx, entry, { action, operator: { ...operator, seen: undefined } }, isAudited)
  const reason = decision?.ok === false ? decision.reason : plan.more ? "too-many" : undefined
  const slots = decision?.ok ? plan.slots.length : 0
  return {
    slots,
    jobs: Math.sign(slots),
    leftOut: plan.alreadyRan,
    refused: reason ? [{ id: entry.job.id, ...refusalOf(entry, reason) }] : [],
    unaudited: isAudited || dryRun ? 0 : slots,
  }
})

/** Under a filter, run-time jobs share one audit record, since there may be a million. */
export const backfillSlots = Effect.fnUntraced(function* (
  transact: Transact,
  { slots, ...bulk }: LedgerInput<"backfillSlots">,
  filter?: FaultFilter,
) {
  const absent: Array<string> = []
  const batches = yield* inBatches(
    transact,
    Map.groupBy(slots, ({ job }) => job),
    jobsPerBatch,
    Effect.fnUntraced(function* (tx, jobs) {
      yield* tx.load(jobs.map(([id]) => id))
      const done = []
      for (const [id, chosen] of jobs) {
        const entry = yield* tx.find(id)
        if (entry) done.push(yield* backfillJob(tx, entry, chosen, bulk, !filter || entry.job.source === "file"))
        else absent.push(id)
      }
      return done
    }),
  )
  const unaudited = sumOf(batches.flat(), (done) => done.unaudited)
  const children = yield* transact((tx) =>
    Effect.sync(() => {
      const job = tx.shard.catalog.redact(filter?.job ?? `${filter?.prefix ?? ""}*`)
      const detail = `${counted(unaudited, "slot")} of run-time jobs`
      if (unaudited > 0)
        tx.changes.audit.push({
          at: tx.now,
          job,
          app: filter?.app ?? soleApp(bulk.operator),
          action: "backfill",
          operator: bulk.operator.name,
          detail,
        })
      return tx.children
    }),
  )
  return { ...sumBackfills(batches.flat()), absent, children }
})

export const backfillFaults = Effect.fnUntraced(function* (
  transact: Transact,
  { filter, after, ...bulk }: LedgerInput<"backfillFaults">,
) {
  const { faults, last } = yield* listFaults(transact, { filter, after, limit: maxFaultsPerRequest }, "asc")
  const slots = faults.map(({ job, slot, firstSlot }) => ({
    job,
    slot,
    firstSlot: firstSlot && Math.max(firstSlot, filter.from ?? 0),
  }))
  return { ...(yield* backfillSlots(transact, { ...bulk, slots }, filter)), last }
})
