import { UndoReport } from "../releases/Problems.ts"
import * as Schema from "effect/Schema"
import { defineWorkflow } from "../../platform/Workflow.ts"

export const DocumentPublished = Schema.Struct({
  documentId: Schema.String,
  /** Where it was live until this publish. */
  formerPath: Schema.NullOr(Schema.String),
})

export const PublishDocument = defineWorkflow({
  name: "PublishDocument",
  binding: "PUBLISH",
  params: Schema.Union([DocumentPublished, Schema.Struct({ releaseId: Schema.String })]),
  isShort: (params) => "documentId" in params,
})

/** The trigger `sleep_changed` reads `at` from the params. */
export const Schedule = Schema.Struct({ documentId: Schema.String, at: Schema.Int })
export type Schedule = typeof Schedule.Type

export const ReleaseSchedule = Schema.Struct({ releaseId: Schema.String, at: Schema.Int })
export type ReleaseSchedule = typeof ReleaseSchedule.Type

/** Null if the document was not live. */
export const FormerPlace = Schema.NullOr(
  Schema.Struct({ path: Schema.String, lists: Schema.Array(Schema.String), locale: Schema.optionalKey(Schema.String) }),
)

/** Follows a document that has come down or a release that has been undone, or takes a document down at a time. */
export const UnpublishDocument = defineWorkflow({
  name: "UnpublishDocument",
  binding: "UNPUBLISH",
  params: Schema.Union([
    Schema.Struct({ documentId: Schema.String, former: FormerPlace }),
    Schedule,
    Schema.Struct({ releaseId: Schema.String, report: UndoReport }),
  ]),
  result: Schema.NullOr(UndoReport),
  isShort: (params) => "former" in params,
})

export const ScheduledPublish = defineWorkflow({
  name: "ScheduledPublish",
  binding: "SCHEDULE",
  params: Schema.Union([Schedule, ReleaseSchedule]),
})

export const RebuildSearchIndex = defineWorkflow({
  name: "RebuildSearchIndex",
  binding: "REBUILD_SEARCH",
  params: Schema.Struct({ force: Schema.Boolean }),
  result: Schema.Struct({ indexed: Schema.Int }),
})
