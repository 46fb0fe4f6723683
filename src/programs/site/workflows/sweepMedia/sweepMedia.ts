/**
 * A file is deleted in two stages. Erasing it from the trash is a commit like any other, which a rewind can undo. Its
 * history is removed once no rewind can reach back to before that commit.
 */
import * as Effect from "effect/Effect"
import { step } from "../../../../services/platform/Steps.ts"
import { SweepMedia } from "../../../../services/site/backup/Pruning.ts"
import { inChunks } from "../../../platform/inChunks.ts"
import { takeLock } from "../../../platform/lock.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { Policy, readPolicy } from "../prunePolicies/policy.ts"
import { emptyTrash, forgetErased } from "./steps.ts"

export const sweepMedia = implementWorkflow(
  SweepMedia,
  Effect.fn("sweepMedia")(function* () {
    yield* takeLock()
    let policy = yield* step("read the policy", readPolicy, { result: Policy })
    const { erased } = yield* inChunks("empty the trash", emptyTrash(policy))
    // With `rewindDays` at 0, what was just erased is already out of a rewind's reach.
    if (erased > 0) policy = yield* step("read the policy", readPolicy, { result: Policy })
    const { count, awaitingBackup } = yield* inChunks("forget erased files", forgetErased(policy))
    return { erased, forgotten: count, awaitingBackup }
  }),
  { daily: { atHourUtc: 2, params: {} } },
)
