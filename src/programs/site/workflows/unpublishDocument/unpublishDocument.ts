/** The request has already taken the document down. A publish may overtake this run: no step can undo it. */
import * as Effect from "effect/Effect"
import { Skipped, step } from "../../../../services/platform/Steps.ts"
import { UnpublishDocument } from "../../../../services/site/publish/Workflows.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { refreshPage } from "../../public/pages.ts"
import { notifyPlugins, refreshListings, requestAggregates, requestPurge } from "../../publish/steps.ts"
import { indexDocument } from "../../search/indexing.ts"

export const unpublishDocument = implementWorkflow(
  UnpublishDocument,
  Effect.fn("unpublishDocument")(function* ({ documentId, former }) {
    if (former === null) return yield* new Skipped({ reason: "The document was not published." })
    yield* step("remove the page", refreshPage(former.path))
    yield* step("render listings", refreshListings(former.lists))
    yield* step("remove from search", indexDocument(documentId))
    yield* step("notify plugins", notifyPlugins("unpublished", documentId, former.path))
    yield* step("purge the cache", requestPurge)
    yield* step("refresh aggregates", requestAggregates)
  }),
)
