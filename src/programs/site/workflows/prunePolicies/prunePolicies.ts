import * as Effect from "effect/Effect"
import { step } from "../../../../services/platform/Steps.ts"
import { PrunePolicies } from "../../../../services/site/backup/Pruning.ts"
import { inChunks } from "../../../platform/inChunks.ts"
import { takeLock } from "../../../platform/lock.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { removeLeftovers, removeUnnamedFiles, safeWindow, Window } from "./collect.ts"
import { Policy, readPolicy, removeOldVersions, removeUnnamedContents } from "./policy.ts"

export const prunePolicies = implementWorkflow(
  PrunePolicies,
  Effect.fn("prunePolicies")(function* () {
    yield* takeLock()
    const policy = yield* step("read the policy", readPolicy, { result: Policy })
    const versions = yield* inChunks("remove old versions", removeOldVersions(policy))
    const contents = yield* inChunks("remove unnamed contents", removeUnnamedContents(policy))
    const window = yield* step("see which files may go", safeWindow, { result: Window })
    const { removed: files } = yield* inChunks("remove unnamed files", removeUnnamedFiles(window))
    yield* step("remove leftovers", removeLeftovers)
    return { versions: versions.count, contents: contents.count, files, awaitingBackup: versions.awaitingBackup }
  }),
  { daily: { atHourUtc: 4, params: {} } },
)
