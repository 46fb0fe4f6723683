import * as Schema from "effect/Schema"
import type { Write } from "../../../../services/platform/Batch.ts"
import { Pruning } from "../../../../services/site/backup/Pruning.ts"
import { changed } from "../../../../services/site/model/Entity.ts"
import { chunked } from "../../../platform/inChunks.ts"
import { commitAsRun } from "../commitAsRun.ts"
import { type Policy, removeInBatches } from "../prunePolicies/policy.ts"

const Cursor = Schema.Struct({ after: Schema.String, erased: Schema.Int })

/** A file that is used or recovered meanwhile fails the chunk's batch, and the step's retry looks again. */
export const emptyTrash = ({ protection, trashedBefore }: Policy) =>
  chunked({ cursor: Cursor, from: { after: "", erased: 0 } }, function* (at) {
    const pruning = yield* Pruning
    const { media, next } = yield* pruning.trashedMedia(at.after, protection, trashedBefore)
    const changes = media.map((file) => changed(file, null))
    const commit = (...alongside: ReadonlyArray<Write>) =>
      commitAsRun({ action: "sweep", changes }, ...alongside, pruning.requireUnused(media, protection))
    const erased = at.erased + media.length
    return {
      cursor: { after: next ?? "", erased },
      done: next === undefined,
      progress: { done: erased, unit: "files" },
      ...(media.length > 0 && { commit }),
    }
  })

export const forgetErased = ({ protection }: Policy) =>
  removeInBatches({ key: Schema.String, from: "", unit: "files" }, (pruning, after) =>
    pruning.erasedMedia(after, protection),
  )
