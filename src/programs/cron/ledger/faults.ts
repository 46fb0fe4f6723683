/** One shard's part of the list of missed, failed and unknown slots. */
import { drainDeadline, type Entry, isOurs } from "../../../lib/cron/rules/Entry.ts"
import { isFault, Run } from "../../../services/cron/Run.ts"
import type { Fault } from "../../../services/cron/api/FaultsApi.ts"
import { canBackfill, gapStart } from "../../../lib/cron/rules/Backfill.ts"
import * as Effect from "effect/Effect"
import { inBatches, type Transact } from "./transact.ts"
import type { LedgerInput } from "../../../services/cron/Ledger.ts"

const faultsPerBatch = 100

const faultOf = (entry: Entry, run: Run): Array<Fault> => {
  const { job, state } = entry
  const { slot, outcome, cause = null } = run
  if (!isFault(outcome)) return []
  const { active } = state
  const isUnresolved = active?.stuck && active.run.slot === slot
  return [
    {
      job: job.id,
      app: job.app,
      slot,
      firstSlot: gapStart(entry, run) ?? null,
      outcome,
      cause,
      canBackfill: isOurs(entry) && canBackfill(entry, run),
      queued: state.grants.some((grant) => grant.slot === slot),
      operation: isUnresolved ? { id: active.id, resolvableAt: drainDeadline(job, active) } : null,
    },
  ]
}

export const listFaults = Effect.fnUntraced(function* (
  transact: Transact,
  { filter, after, limit }: LedgerInput<"faults">,
  order: "asc" | "desc" = "desc",
) {
  const { runs, last, children } = yield* transact((tx) =>
    Effect.map(tx.shard.store.faults(filter, { order, after, limit }), (page) => ({ ...page, children: tx.children })),
  )
  const batches = yield* inBatches(transact, runs, faultsPerBatch, (tx, some) =>
    Effect.map(tx.load(some.map(({ job }) => job)), () =>
      // Not reviewed, so that each job is as its records describe it, and a page costs no accounting.
      some.flatMap(({ job, run }) => {
        const row = tx.row(job)
        return row?.job ? faultOf(tx.entry(row.job, row.state), run) : []
      }),
    ),
  )
  return { faults: batches.flat(), last, children }
})
