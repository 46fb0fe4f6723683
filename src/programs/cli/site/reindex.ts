import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { counted } from "../../../lib/platform/Counted.ts"
import { Output } from "../../../services/cli/Output.ts"
import { RebuildSearchIndex } from "../../../services/site/publish/Workflows.ts"
import { siteClient } from "./client.ts"
import { waitForRun } from "./waitForRun.ts"

const rebuild = Effect.gen(function* () {
  const { runId } = yield* (yield* siteClient).publishing.rebuildSearch()
  const { indexed } = yield* waitForRun(runId, RebuildSearchIndex.result)
  yield* (yield* Output).result({ runId, indexed }, `Indexed ${counted(indexed, "document")}.`)
})

export const reindex = Command.make("reindex", {}, () => rebuild).pipe(
  Command.withDescription("Rebuild the search index from what is published; search keeps answering meanwhile"),
)
