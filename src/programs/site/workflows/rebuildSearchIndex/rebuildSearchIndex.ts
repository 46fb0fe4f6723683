import * as Effect from "effect/Effect"
import { step } from "../../../../services/platform/Steps.ts"
import { RebuildSearchIndex } from "../../../../services/site/publish/Workflows.ts"
import { inChunks } from "../../../platform/inChunks.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { indexQueued } from "../../search/indexing.ts"
import { queueEverything, requireEmpty } from "./steps.ts"

/** Each entry is replaced in place, so search keeps answering throughout. */
export const rebuildSearchIndex = implementWorkflow(
  RebuildSearchIndex,
  Effect.fn("rebuildSearchIndex")(function* ({ force }) {
    if (!force) yield* step("check that the index is empty", requireEmpty)
    yield* step("queue every document", queueEverything)
    const { total } = yield* inChunks("index for search", indexQueued)
    return { indexed: total ?? 0 }
  }),
)
