import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { dayMs } from "../../../../services/platform/Durations.ts"
import { step } from "../../../../services/platform/Steps.ts"
import type { StorageError } from "../../../../services/platform/StorageError.ts"
import type { Codec } from "../../../../services/platform/Workflow.ts"
import { Protection, Pruning, type Removal } from "../../../../services/site/backup/Pruning.ts"
import { Restores } from "../../../../services/site/backup/Restores.ts"
import { readSettings } from "../../../../services/site/Entities.ts"
import { inChunks } from "../../../platform/inChunks.ts"
import { halfRestored } from "../exportBackup/dump.ts"

const Policy = Schema.Struct({
  protection: Protection,
  caps: Schema.Struct({ document: Schema.Int, other: Schema.Int }),
  trashedBefore: Schema.Int,
})

export const readPolicy = step(
  "read the policy",
  Effect.gen(function* () {
    if ((yield* (yield* Restores).condition).rebuilding !== undefined) return yield* halfRestored()
    const now = yield* Clock.currentTimeMillis
    const settings = yield* readSettings
    return {
      protection: yield* (yield* Pruning).protection(now - settings.rewindDays * dayMs),
      caps: { document: settings.documentVersionsKept, other: settings.otherVersionsKept },
      trashedBefore: now - settings.mediaTrashDays * dayMs,
    }
  }),
  { result: Policy },
)

/** Walks a table a stretch at a time, removing what may go, and gives the totals. */
export const removeInBatches = <Key>(
  name: string,
  { key, from, unit }: { readonly key: Codec<Key>; readonly from: NoInfer<Key>; readonly unit: string },
  find: (pruning: Pruning["Service"], after: Key) => Effect.Effect<Removal<Key>, StorageError>,
) =>
  inChunks(
    name,
    {
      cursor: Schema.Struct({ after: key, count: Schema.Int, awaitingBackup: Schema.Int }),
      from: { after: from, count: 0, awaitingBackup: 0 },
    },
    Effect.fnUntraced(function* (at) {
      const removal = yield* find(yield* Pruning, at.after)
      const count = at.count + removal.count
      return {
        cursor: { after: removal.next ?? at.after, count, awaitingBackup: at.awaitingBackup + removal.awaitingBackup },
        done: removal.next === undefined,
        writes: [removal.write],
        progress: { done: count, unit },
      }
    }),
  )
