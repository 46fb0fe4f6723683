/**
 * When the jobs file takes the id of a run-time job in another shard, that job's gate and history move to the root. The
 * shard first deletes the job, so that the gate is never open in two places, and forgets it once the root has it.
 */
import { chunksOf } from "effect/Array"
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { remove } from "../../../lib/cron/rules/Definitions.ts"
import { unlisted } from "../../../lib/cron/rules/JobIndex.ts"
import { rootShard } from "../../../lib/cron/Shards.ts"
import { Ledger, type LedgerInput, type Surrendered } from "../../../services/cron/Ledger.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"
import { toEachJob } from "../shards.ts"
import type { Transact } from "./transact.ts"
import { Transaction } from "./Transaction.ts"

const idsPerRound = 200

export const surrender = Effect.fnUntraced(function* (tx: Transaction, { ids, isTaken }: LedgerInput<"surrender">) {
  yield* tx.load(ids)
  const [jobs, absent]: [Array<Surrendered>, Array<string>] = [[], []]
  for (const id of ids) {
    const [entry, definition] = [tx.open(id), tx.row(id)?.definition]
    if (entry === undefined || definition === undefined) absent.push(id)
    else if (isTaken) tx.write(id, undefined)
    else {
      const removed = entry.state.deletedAt === undefined ? remove(entry) : entry
      const stored = yield* tx.shard.store.runs(id, { after: -1, through: Number.MAX_SAFE_INTEGER, limit: 1000 })
      jobs.push({ id, definition, state: tx.put(removed).state, runs: [...stored, ...removed.runs] })
    }
  }
  return { jobs, absent, children: tx.children }
})

const askChildren = Effect.fnUntraced(function* (
  all: ReadonlyArray<string>,
  children: ReadonlyArray<string>,
  isTaken: boolean,
) {
  const { call } = yield* Ledger
  const { replies } = yield* toEachJob(all, String, (shard, ids) =>
    shard === rootShard
      ? Effect.succeed({ jobs: [], absent: ids, children })
      : call("surrender", { ids, isTaken }, shard),
  )
  return replies.flatMap(({ jobs }) => jobs)
})

const adopt = (tx: Transaction, { id, definition, state, runs }: Surrendered): void => {
  // Its sender reports to the shard that it came from.
  const claim = state.claim && { ...state.claim, sender: undefined }
  tx.write(id, { id, definition, job: tx.shard.catalog.jobs.get(id), state: { ...state, claim }, index: unlisted })
  for (const run of runs) tx.changes.runs.push([id, run])
  tx.review(id)
}

/** The file's jobs that the root has never had. */
const newIds = Effect.fnUntraced(function* ({ shard: { catalog, store }, summary, children }: Transaction) {
  if (children.length === 0 || summary.indexedFile === catalog.fingerprint()) return []
  const known = new Set((yield* store.fileJobs).map(({ id }) => id))
  return [...catalog.jobs.keys()].filter((id) => !known.has(id))
})

/** Gives a wrapper for all that a shard does, so that the root opens no job before it has its gate. */
export const makeTakeovers = (transact: Transact, isRoot: boolean) => {
  let isDone = !isRoot
  const lock = Semaphore.makeUnsafe(1)
  const takeOver = Effect.gen(function* () {
    if (isDone) return
    const {
      ids,
      children,
      takenOver = [],
    } = yield* transact((tx) =>
      Effect.map(newIds(tx), (ids) => ({ ids, children: tx.children, takenOver: tx.summary.takenOver })),
    )
    const taken = [...takenOver]
    for (const some of chunksOf(ids, idsPerRound)) {
      const found = yield* askChildren(some, children, false)
      if (found.length === 0) continue
      taken.push(...found.map(({ id }) => id))
      yield* transact((tx) =>
        Effect.map(tx.load(some), () => {
          for (const job of found) if (tx.row(job.id) === undefined) adopt(tx, job)
          tx.amend({ takenOver: [...taken] })
        }),
      )
    }
    for (const some of chunksOf(taken, idsPerRound)) yield* askChildren(some, children, true)
    if (taken.length > 0) yield* transact((tx) => Effect.sync(() => tx.amend({ takenOver: undefined })))
    isDone = true
  })
  return <A, R>(next: Effect.Effect<A, StorageError, R>): Effect.Effect<A, StorageError, R | Ledger> =>
    isDone ? next : Effect.andThen(lock.withPermit(takeOver), next)
}
