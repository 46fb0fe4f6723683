/**
 * A file leaves in two stages. Erasing it from the trash is a commit like any other, which a rewind can undo. Its
 * history is removed once no rewind can reach back to before that commit.
 */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Write } from "../../../../services/platform/Batch.ts"
import { CurrentRun } from "../../../../services/platform/Steps.ts"
import { type Protection, Pruning, SweepMedia } from "../../../../services/site/backup/Pruning.ts"
import { Commits } from "../../../../services/site/Commits.ts"
import { changed } from "../../../../services/site/model/Entity.ts"
import { inChunks } from "../../../platform/inChunks.ts"
import { takeLock } from "../../../platform/lock.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { readPolicy, removeInBatches } from "../prunePolicies/policy.ts"

/** A file that is used or recovered meanwhile fails the chunk's batch, and the step's retry looks again. */
const emptyTrash = (protection: Protection, trashedBefore: number) =>
  inChunks(
    "empty the trash",
    { cursor: Schema.Struct({ after: Schema.String, erased: Schema.Int }), from: { after: "", erased: 0 } },
    Effect.fnUntraced(function* (at) {
      const [pruning, commits, run] = [yield* Pruning, yield* Commits, yield* CurrentRun]
      const { media, next } = yield* pruning.trashedMedia(at.after, protection, trashedBefore)
      const erased = at.erased + media.length
      const chunk = {
        cursor: { after: next ?? "", erased },
        done: next === undefined,
        progress: { done: erased, unit: "files" },
      }
      if (media.length === 0) return chunk
      const sweep = {
        action: "sweep",
        actor: run.actor,
        runId: run.id,
        changes: media.map((file) => changed(file, null)),
      }
      return {
        ...chunk,
        writes: [
          pruning.requireUnused(
            media.map(({ id }) => id),
            protection,
          ),
        ],
        commit: (...alongside: ReadonlyArray<Write>) => commits.commit(sweep, ...alongside),
      }
    }),
  )

export const sweepMedia = implementWorkflow(
  SweepMedia,
  Effect.fn("sweepMedia")(function* () {
    yield* takeLock()
    const before = yield* readPolicy
    const { erased } = yield* emptyTrash(before.protection, before.trashedBefore)
    // With `rewindDays` at 0, what was just erased is already out of a rewind's reach.
    const { protection } = erased > 0 ? yield* readPolicy : before
    const { count, awaitingBackup } = yield* removeInBatches(
      "forget erased files",
      { key: Schema.String, from: "", unit: "files" },
      (pruning, after) => pruning.erasedMedia(after, protection),
    )
    return { erased, forgotten: count, awaitingBackup }
  }),
  { daily: { atHourUtc: 2, params: {} } },
)
