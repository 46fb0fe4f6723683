/**
 * The request has already made the document live, and a visitor gets the new page whether or not any of this happens.
 * These steps do ahead of time what a visitor would otherwise wait for, and tell everything that keeps a copy.
 */
import * as Effect from "effect/Effect"
import { step } from "../../../../services/platform/Steps.ts"
import { PublishDocument } from "../../../../services/site/publish/Workflows.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { refreshPages } from "../../public/pages.ts"
import {
  notifyPlugins,
  Placement,
  refreshListings,
  requestAggregates,
  requestPurge,
  stillPublished,
} from "../../publish/steps.ts"
import { indexDocument } from "../../search/indexing.ts"

export const publishSteps = Effect.fn("publishSteps")(function* (params: typeof PublishDocument.params.Type) {
  const { documentId, formerPath } = params
  const { path, lists } = yield* step("verify", stillPublished(documentId), { result: Placement })
  yield* step("render the page", refreshPages([...new Set([path, formerPath ?? path])]))
  yield* step("render listings", refreshListings(lists))
  yield* step("index for search", indexDocument(documentId))
  yield* step("notify plugins", notifyPlugins("published", documentId, path))
  yield* step("purge the cache", requestPurge)
  yield* step("refresh aggregates", requestAggregates)
})

export const publishDocument = implementWorkflow(PublishDocument, publishSteps)
