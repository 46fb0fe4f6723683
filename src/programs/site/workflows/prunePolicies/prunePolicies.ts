import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { step } from "../../../../services/platform/Steps.ts"
import { PrunePolicies } from "../../../../services/site/backup/Pruning.ts"
import { RowKey } from "../../../../services/site/backup/Snapshots.ts"
import { takeLock } from "../../../platform/lock.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { collectFiles, removeLeftovers } from "./collect.ts"
import { readPolicy, removeInBatches } from "./policy.ts"

export const prunePolicies = implementWorkflow(
  PrunePolicies,
  Effect.fn("prunePolicies")(function* () {
    yield* takeLock()
    const { protection, caps } = yield* readPolicy
    const versions = yield* removeInBatches(
      "remove old versions",
      { key: RowKey, from: [], unit: "versions" },
      (pruning, after) => pruning.oldVersions(after, protection, caps),
    )
    const contents = yield* removeInBatches(
      "remove unnamed contents",
      { key: Schema.String, from: "", unit: "contents" },
      (pruning, after) => pruning.unnamedContents(after, protection),
    )
    const files = yield* collectFiles
    yield* step("remove leftovers", removeLeftovers)
    return { versions: versions.count, contents: contents.count, files, awaitingBackup: versions.awaitingBackup }
  }),
  { daily: { atHourUtc: 4, params: {} } },
)
