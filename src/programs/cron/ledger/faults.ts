/** One shard's part of the list of missed, failed and unknown slots, and of resolving many at once. */
import * as Effect from "effect/Effect"
import { canBackfill, gapStart } from "../../../lib/cron/rules/Backfill.ts"
import { drainDeadline, type Entry, isOurs, runsUnderWay } from "../../../lib/cron/rules/Entry.ts"
import type { Fault } from "../../../services/cron/api/FaultsApi.ts"
import type { JobSummary, Refusal } from "../../../services/cron/api/Views.ts"
import type { LedgerInput } from "../../../services/cron/Ledger.ts"
import { isFault, Run } from "../../../services/cron/Run.ts"
import { operate } from "./commands.ts"
import { inBatches, type Transact } from "./transact.ts"

const faultsPerBatch = 100

const faultOf = (entry: Entry, run: Run): Array<Fault> => {
  const { job, state } = entry
  const { slot, outcome, cause = null } = run
  if (!isFault(outcome) || runsUnderWay(state).some((again) => again.slot === slot)) return []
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

export const resolveMany = Effect.fnUntraced(function* (
  transact: Transact,
  { operations, finding, operator }: LedgerInput<"resolveMany">,
) {
  const [jobs, refused, absent]: [Array<JobSummary>, Array<Refusal>, Array<string>] = [[], [], []]
  const children = yield* inBatches(
    transact,
    operations,
    faultsPerBatch,
    Effect.fnUntraced(function* (tx, some) {
      yield* tx.load(some.map(({ job }) => job))
      for (const { job, id, revision: seen } of some) {
        const entry = yield* tx.find(job)
        const action = { kind: "reconcile", id, ...finding } as const
        const acted = entry && operate(tx, entry, { action, operator: { ...operator, seen } })
        if (acted === undefined) absent.push(job)
        else if (acted.ok) jobs.push(acted.job)
        else refused.push({ id: job, reason: acted.reason, message: acted.message })
      }
      return tx.children
    }),
  )
  return { count: jobs.length, jobs, refused, absent, children: children.at(-1) ?? [] }
})
