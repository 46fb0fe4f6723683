/** Removes the blobs that nothing names: not the log, not a kept backup, and not a write that is on its way. */
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { dayMs } from "../../../../lib/platform/Durations.ts"
import * as Files from "../../../../lib/site/backup/Files.ts"
import { Batch } from "../../../../services/platform/Batch.ts"
import { Blobs } from "../../../../services/platform/Blobs.ts"
import { Backups } from "../../../../services/site/backup/Backups.ts"
import { Pruning } from "../../../../services/site/backup/Pruning.ts"
import { Snapshots } from "../../../../services/site/backup/Snapshots.ts"
import { chunked } from "../../../platform/inChunks.ts"
import { listAll } from "../../backup/bucket.ts"

/** A writer stores a blob and then commits the row that names it. No writer takes this long between the two. */
const unnamedForMs = dayMs

const rules = [...Files.fileRules.filter(({ single }) => single), Files.resizedRule]

/** Only blobs uploaded between these times can go. */
export const Window = Schema.Struct({ from: Schema.Int, to: Schema.Int })

/**
 * An archive that the database has no record of means that the database was lost or rolled back. That archive may
 * name any blob older than itself, and may be the only way back.
 */
export const safeWindow = Effect.gen(function* () {
  const known = new Set((yield* (yield* Backups).ids).map(Files.archiveKey))
  const from = yield* Stream.runFold(
    listAll(Files.backupsFolder),
    () => 0,
    (latest, { key, uploadedAt }) => (known.has(key) ? latest : Math.max(latest, uploadedAt + 1)),
  )
  return { from, to: (yield* Clock.currentTimeMillis) - unnamedForMs }
})

const removeUnnamed = Effect.fnUntraced(function* (rule: Files.FileRule, keys: ReadonlyArray<string>) {
  const pruning = yield* Pruning
  const names = keys.map((key) => Files.nameIn(rule, key))
  const named = yield* (yield* Snapshots).named(rule, names)
  const unnamed = keys.filter((key) => !named.has(Files.nameIn(rule, key)))
  if (unnamed.length === 0) return 0
  const kept = yield* pruning.inKeptBackups(unnamed)
  const unwanted = unnamed.filter((key) => !kept.has(key))
  // This write fails if the run has lost the lock, in which case a restore could be bringing these keys back.
  yield* (yield* Batch).write(pruning.forgetFiles(unwanted))
  yield* (yield* Blobs).delete(unwanted)
  return unwanted.length
})

const Cursor = Schema.Struct({ after: Schema.String, removed: Schema.Int })

export const removeUnnamedFiles = ({ from, to }: typeof Window.Type) =>
  chunked({ cursor: Cursor, from: { after: rules[0]?.folder ?? "", removed: 0 } }, function* (at) {
    const [rule, next] = Arr.dropWhile(rules, ({ folder }) => !at.after.startsWith(folder))
    if (rule === undefined) return { cursor: at, done: true }
    const { blobs, more } = yield* (yield* Blobs).list(rule.folder, at.after)
    const old = blobs.filter(({ uploadedAt }) => uploadedAt >= from && uploadedAt < to).map(({ key }) => key)
    const removed = at.removed + (yield* removeUnnamed(rule, old))
    const after = more ? blobs.at(-1)?.key : next?.folder
    return {
      cursor: { after: after ?? "", removed },
      done: after === undefined,
      progress: { done: removed, unit: "files" },
    }
  })

/** Uploads that were never used, and the pieces of runs that failed. */
export const removeLeftovers = Effect.gen(function* () {
  const blobs = yield* Blobs
  const before = (yield* Clock.currentTimeMillis) - Files.leftoversKeptMs
  yield* Stream.concat(listAll(Files.uploadsFolder), listAll(Files.scratchFolder)).pipe(
    Stream.filter(({ uploadedAt }) => uploadedAt < before),
    Stream.runForEachArray((old) => blobs.delete(old.map(({ key }) => key))),
  )
})
