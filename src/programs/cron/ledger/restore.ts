/** One shard's part of a restore. Each step is safe to repeat, so one that was cut short is simply run again. */
import * as Effect from "effect/Effect"
import { singleCallAt } from "../../../lib/cron/Cadence.ts"
import { update } from "../../../lib/cron/rules/Entry.ts"
import { joining, stopOfAll } from "../../../lib/cron/rules/Holds.ts"
import { unlisted } from "../../../lib/cron/rules/JobIndex.ts"
import { operatorsStops } from "../../../lib/cron/rules/Operators.ts"
import { restoredHolds, restoredRun, restoredState, stopsOf } from "../../../lib/cron/rules/Restore.ts"
import { review } from "../../../lib/cron/rules/Review.ts"
import { refusalOf } from "../../../lib/cron/views/Refusals.ts"
import { Refusal } from "../../../services/cron/api/Views.ts"
import type { Holds } from "../../../services/cron/Holds.ts"
import type { JobToRestore, LedgerInput, Restore } from "../../../services/cron/Ledger.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { passesOn, putOne, storeEach, storeJob } from "./definitions.ts"
import { saveHolds } from "./holds.ts"
import { inBatches, type Transact } from "./transact.ts"
import { Transaction } from "./Transaction.ts"

const recordsPerBatch = 20

export const restoreRoot = (tx: Transaction, { backup, records, operator }: LedgerInput<"restoreRoot">) => {
  const isOwn = backup.ledger === tx.summary.ledgerId
  let holds: Holds | undefined
  for (const record of records) {
    if (record.kind === "audit" && !isOwn) tx.changes.restoredAudit.push(record)
    if (record.kind === "end") {
      const detail = `the backup of ${formatInstant(backup.takenAt)}`
      tx.changes.audit.push({ at: tx.now, job: "", action: "restore", operator: operator.name, detail })
    }
    if (record.kind === "pawl-cron-backup" && !isOwn) holds = saveHolds(tx, restoredHolds(tx.holds, record, tx.now))
  }
  return { isOwn, holds }
}

/** The ledger knows what became of the job, so only its definition goes back, as by a put. */
const putBack = Effect.fnUntraced(function* (tx: Transaction, { id, saved, put }: JobToRestore) {
  const wasDeleted = tx.row(id)?.state.deletedAt !== undefined
  if (put === undefined || saved.deletedAt !== undefined) return "kept"
  // A single call that has since been put off must not be sent now.
  if (!wasDeleted && (singleCallAt(put.definition.schedule) ?? Infinity) <= tx.now) return "kept"
  const result = yield* putOne(tx, put, undefined)
  if (typeof result === "object") return result
  const entry = tx.open(id)
  if (entry && wasDeleted) tx.put(update(entry, { ...stopsOf(saved), ...operatorsStops(entry.state) }))
  return "restored"
})

const restoreJob = Effect.fnUntraced(function* (tx: Transaction, item: JobToRestore, { takenAt, isOwn }: Restore) {
  const { id, saved, put } = item
  const row = tx.row(id)
  if (row === undefined && put && passesOn(tx, id)) return "passed on"
  const isRepeat = takenAt <= (row?.state.restored?.takenAt ?? -1)
  if (row && (isOwn || (isRepeat && row.state.deletedAt !== undefined))) return yield* putBack(tx, item)
  if (isRepeat) return "kept"

  const { catalog } = tx.shard
  const live = tx.open(id)
  const job = live?.job ?? (put && (yield* catalog.resolve(put.definition)))
  // The gate holds one operation at a time.
  if (live?.state.active && saved.active && live.state.active.id !== saved.active.id) {
    return { id, ...refusalOf(live, "unresolved-run") } satisfies Refusal
  }
  const state = restoredState({ saved, live: live?.state ?? row?.state, job, takenAt, now: tx.now })
  if (job === undefined)
    tx.write(id, { id, job, definition: undefined, state: { ...state, watched: false }, index: unlisted })
  else if (live || !put) tx.put(review(tx.entry(job, state)))
  else {
    // The saved state already accounts for an older stop of every job, from which the job may have been resumed.
    const isStoppedSince = (stopOfAll(tx.holds, job)?.at ?? 0) > takenAt
    storeJob(tx, tx.entry(job, isStoppedSince ? joining(tx.holds, job, state) : state), put)
  }
  return "restored"
})

export const restoreJobs = Effect.fnUntraced(function* (transact: Transact, request: LedgerInput<"restoreJobs">) {
  const { countOf, ...stored } = yield* storeEach(
    transact,
    request,
    ({ id }) => id,
    (tx, item) => restoreJob(tx, item, request),
  )
  return { restored: countOf("restored"), kept: countOf("kept"), ...stored }
})

export const restoreRuns = Effect.fnUntraced(function* (
  transact: Transact,
  { jobs, takenAt }: LedgerInput<"restoreRuns">,
) {
  const absent: Array<string> = []
  const children = yield* inBatches(
    transact,
    jobs,
    recordsPerBatch,
    Effect.fnUntraced(function* (tx, some) {
      yield* tx.load(some.map(({ job }) => job))
      for (const { job, runs } of some) {
        const state = tx.row(job)?.state
        if (state === undefined) absent.push(job)
        if (state?.restored?.takenAt !== takenAt) continue
        for (const run of runs)
          if (run.slot >= state.floor) tx.changes.restoredRuns.push([job, restoredRun(state, run)])
      }
      return tx.children
    }),
  )
  return { absent, children: children.at(-1) ?? [] }
})
