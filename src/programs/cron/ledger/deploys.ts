/** What a shard does about a deploy, before anything else can ask about a job. */
import * as Effect from "effect/Effect"
import { runsUnderWay } from "../../../lib/cron/rules/Entry.ts"
import type { JobState } from "../../../services/cron/JobState.ts"
import { ended } from "../../../services/cron/Run.ts"
import { Transaction } from "./Transaction.ts"

/** For a job that ran under its new id before `formerIds` was added: whatever holds either back, holds. */
const merged = (newer: JobState, older: JobState): JobState => ({
  ...newer,
  stoppedAt: newer.stoppedAt ?? older.stoppedAt,
  halt: newer.halt ?? older.halt,
  // Until the new id's gate has admitted a run, nothing speaks for its owner.
  ...(newer.fencingToken === 0 && { owner: older.owner, ownerSince: older.ownerSince, transfer: older.transfer }),
  active: newer.active ?? older.active,
  lastSlot: older.lastSlot === undefined ? newer.lastSlot : Math.max(newer.lastSlot ?? 0, older.lastSlot),
  fencingToken: Math.max(newer.fencingToken, older.fencingToken),
  floor: Math.max(newer.floor, older.floor),
})

/** A job with `formerIds` takes over their gate and history. */
const followRenames = Effect.fnUntraced(function* (tx: Transaction) {
  const { catalog } = tx.shard
  const wanted = [
    ...[...catalog.jobs.values()].flatMap((job) =>
      (job.formerIds ?? []).toReversed().map((from) => [from, job.id] as const),
    ),
    // A deploy that is rolled back has the former id again, and knows nothing of the new one.
    ...Object.entries(tx.summary.renames ?? {})
      .filter(([former, id]) => catalog.jobs.has(former) && !catalog.inFile(id))
      .map(([former, id]) => [id, former] as const),
  ]
  yield* tx.load(wanted.flat())
  for (const [from, to] of wanted) {
    const [old, existing] = [tx.row(from), tx.row(to)]
    if (old === undefined || old.definition !== undefined) continue
    const state = existing ? merged(existing.state, old.state) : old.state
    for (const run of existing ? runsUnderWay(old.state) : []) {
      tx.changes.runs.push([to, ended(run, { outcome: "unknown", cause: "The job was renamed during the run" }, null)])
    }
    tx.write(from, undefined)
    tx.write(to, { ...old, id: to, job: catalog.jobs.get(to), state })
    tx.changes.renames.push([from, to])
    const { [to]: _undone, ...renames } = tx.summary.renames ?? {}
    tx.amend({ renames: { ...renames, [from]: to } })
  }
})

/** A run-time job's place in the index depends on these settings of its app. */
export const appFingerprint = (tx: Transaction, app: string): string => {
  const { mode, fenced } = tx.shard.catalog.appOf({ app })
  return `${mode} ${fenced}`
}

/** Marks the index as out of date before any row is written, so that it is still so if the deploy is rolled back. */
export const noteDeploy = Effect.fnUntraced(function* (tx: Transaction) {
  const { indexedFile, indexedApps = {} } = tx.summary
  for (const [app, indexed] of Object.entries(indexedApps)) {
    if (indexed === appFingerprint(tx, app)) continue
    tx.changes.staleApps.push(app)
    tx.amend({ indexedApps: { ...tx.summary.indexedApps, [app]: appFingerprint(tx, app) } })
    tx.wakeBy(tx.now)
  }
  if (indexedFile === tx.shard.catalog.fingerprint()) return
  if (indexedFile) tx.amend({ indexedFile: "" })
  if (tx.shard.isRoot) yield* followRenames(tx)
  // A run-time job that was read above may be about to change in storage.
  for (const [id, row] of tx.cache.rows) if (row.definition) tx.cache.rows.delete(id)
})
