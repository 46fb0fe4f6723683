/**
 * Unless it named a later time, the request has already taken the document down or undone the release. A publish may
 * overtake this run: no step after the commit can undo it.
 */
import { takeDownIfStillScheduled } from "./takeDown.ts"
import { sleepUntil } from "../../../platform/sleepUntil.ts"
import { releaseSteps } from "../publishDocument/publishDocument.ts"
import * as Effect from "effect/Effect"
import { Skipped, step } from "../../../../services/platform/Steps.ts"
import { FormerPlace, UnpublishDocument } from "../../../../services/site/publish/Workflows.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { refreshPage } from "../../public/pages.ts"
import { notifyPlugins, refreshListings, requestAggregates, requestPurge } from "../../publish/steps.ts"
import { indexDocument } from "../../search/indexing.ts"

export const unpublishDocument = implementWorkflow(
  UnpublishDocument,
  Effect.fn("unpublishDocument")(function* (params) {
    if ("releaseId" in params) {
      yield* releaseSteps
      return params.report
    }
    const { documentId } = params
    if ("at" in params) yield* sleepUntil("sleep", params.at)
    const former =
      "at" in params
        ? yield* step("confirm and take down", takeDownIfStillScheduled(params), { result: FormerPlace })
        : params.former
    if (former === null) return yield* new Skipped({ reason: "The document was not published." })
    yield* step("remove the page", refreshPage(former.path))
    yield* step("render listings", refreshListings(former))
    yield* step("remove from search", indexDocument(documentId))
    yield* step("notify plugins", notifyPlugins("unpublished", documentId, former.path))
    yield* step("purge the cache", requestPurge)
    yield* step("refresh aggregates", requestAggregates)
    return null
  }),
)
