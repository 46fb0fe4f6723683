/** After a deploy, brings the index up to date with the jobs file. */
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { type JobRoute, replacedJobs, replacedWarning } from "../../../lib/cron/Renames.ts"
import { dayMs } from "../../../lib/platform/Durations.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"
import { reviewInBatches, type Transact } from "./transact.ts"
import { Transaction } from "./Transaction.ts"
import { closeUnknownRoutes } from "./unknownRoutes.ts"

const noteReplaced = (tx: Transaction, before: ReadonlyArray<JobRoute>): void => {
  const found = replacedJobs(before, [...tx.shard.catalog.jobs.values()]).map((each) => ({ ...each, at: tx.now }))
  if (found.length > 0) tx.amend({ replaced: [...(tx.summary.replaced ?? []), ...found].slice(-20) })
}

export const replacedWarnings = ({ summary, shard: { catalog }, now }: Transaction): Array<string> =>
  (summary.replaced ?? [])
    .filter(({ from, to, at }) => now - at < 7 * dayMs && !catalog.inFile(from) && catalog.jobs.has(to))
    .map(replacedWarning)

export const makeReindex = (transact: Transact): Effect.Effect<void, StorageError> => {
  let isDone = false
  const reindex = Effect.gen(function* () {
    if (isDone) return
    const ids = yield* transact(
      Effect.fnUntraced(function* (tx) {
        const { catalog, store, isRoot } = tx.shard
        if (tx.summary.indexedFile === catalog.fingerprint()) return undefined
        if (!isRoot) return []
        const before = yield* store.fileJobs
        noteReplaced(tx, before)
        closeUnknownRoutes(tx)
        return new Set([...before.map(({ id }) => id), ...catalog.jobs.keys()])
      }),
    )
    if (ids) {
      yield* reviewInBatches(transact, ids, (tx, id) => tx.review(id))
      yield* transact((tx) => Effect.sync(() => tx.amend({ indexedFile: tx.shard.catalog.fingerprint() })))
    }
    isDone = true
  })
  return Semaphore.makeUnsafe(1).withPermit(reindex)
}
