/** Adds up what batches or shards have each done. */
import type { Restored } from "../../services/cron/api/BackupApi.ts"
import type { BackfillDone, BulkDone } from "../../services/cron/Ledger.ts"
import type { FaultCount } from "../../services/cron/LedgerStore.ts"

export const sumOf = <A>(items: ReadonlyArray<A>, count: (item: A) => number): number =>
  items.reduce((total, item) => total + count(item), 0)

export const sumBackfills = (parts: ReadonlyArray<BackfillDone>): BackfillDone => ({
  slots: sumOf(parts, ({ slots }) => slots),
  jobs: sumOf(parts, ({ jobs }) => jobs),
  leftOut: sumOf(parts, ({ leftOut }) => leftOut),
  refused: parts.flatMap(({ refused }) => refused),
})

export const sumFaults = (parts: ReadonlyArray<FaultCount>): FaultCount => ({
  jobs: sumOf(parts, ({ jobs }) => jobs),
  more: parts.some(({ more }) => more),
})

export const sumBulks = (parts: ReadonlyArray<BulkDone>): BulkDone => ({
  count: sumOf(parts, ({ count }) => count),
  jobs: parts.flatMap(({ jobs }) => jobs),
  refused: parts.flatMap(({ refused }) => refused),
})

export const sumRestores = (parts: ReadonlyArray<Restored>): Restored => ({
  restored: sumOf(parts, ({ restored }) => restored),
  kept: sumOf(parts, ({ kept }) => kept),
  refused: parts.flatMap(({ refused }) => refused),
})
