import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { dayMs } from "../../../../lib/platform/Durations.ts"
import type { StorageError } from "../../../../services/platform/StorageError.ts"
import type { Codec } from "../../../../services/platform/Workflow.ts"
import { Protection, Pruning, type Removal } from "../../../../services/site/backup/Pruning.ts"
import { Restores } from "../../../../services/site/backup/Restores.ts"
import { RowKey } from "../../../../services/site/backup/Snapshots.ts"
import { readSettings } from "../../../../services/site/Entities.ts"
import { chunked } from "../../../platform/inChunks.ts"
import { halfRestored } from "../exportBackup/dump.ts"

export const Policy = Schema.Struct({
  protection: Protection,
  caps: Schema.Struct({ document: Schema.Int, other: Schema.Int }),
  trashedBefore: Schema.Int,
})
export type Policy = typeof Policy.Type

export const readPolicy = Effect.gen(function* () {
  if ((yield* (yield* Restores).condition).rebuilding !== undefined) return yield* halfRestored()
  const now = yield* Clock.currentTimeMillis
  const settings = yield* readSettings
  return {
    protection: yield* (yield* Pruning).protection(now - settings.rewindDays * dayMs),
    caps: { document: settings.documentVersionsKept, other: settings.otherVersionsKept },
    trashedBefore: now - settings.mediaTrashDays * dayMs,
  }
})

/** Walks a table a page at a time, removing what may go, and gives the totals. */
export const removeInBatches = <Key>(
  { key, from, unit }: { readonly key: Codec<Key>; readonly from: NoInfer<Key>; readonly unit: string },
  find: (pruning: Pruning["Service"], after: Key) => Effect.Effect<Removal<Key>, StorageError>,
) => {
  const cursor = Schema.Struct({ after: key, count: Schema.Int, awaitingBackup: Schema.Int })
  return chunked({ cursor, from: { after: from, count: 0, awaitingBackup: 0 } }, function* (at) {
    const removal = yield* find(yield* Pruning, at.after)
    const count = at.count + removal.count
    return {
      cursor: { after: removal.next ?? at.after, count, awaitingBackup: at.awaitingBackup + removal.awaitingBackup },
      done: removal.next === undefined,
      writes: [removal.write],
      progress: { done: count, unit },
    }
  })
}

export const removeOldVersions = ({ protection, caps }: Policy) =>
  removeInBatches({ key: RowKey, from: [], unit: "versions" }, (pruning, after) =>
    pruning.oldVersions(after, protection, caps),
  )

export const removeUnnamedContents = ({ protection }: Policy) =>
  removeInBatches({ key: Schema.String, from: "", unit: "contents" }, (pruning, after) =>
    pruning.unnamedContents(after, protection),
  )
