import * as Schema from "effect/Schema"
import { defineWorkflow } from "../../platform/Workflow.ts"

export const PublishDocument = defineWorkflow({
  name: "PublishDocument",
  binding: "PUBLISH",
  params: Schema.Struct({
    documentId: Schema.String,
    /** Where it was live until this publish. */
    formerPath: Schema.NullOr(Schema.String),
  }),
})

export const UnpublishDocument = defineWorkflow({
  name: "UnpublishDocument",
  binding: "UNPUBLISH",
  params: Schema.Struct({
    documentId: Schema.String,
    /** Null if it was not live. */
    former: Schema.NullOr(Schema.Struct({ path: Schema.String, lists: Schema.Array(Schema.String) })),
  }),
})

/** The trigger `schedule_changed` reads `at` from the params. */
export const Schedule = Schema.Struct({ documentId: Schema.String, at: Schema.Int })
export type Schedule = typeof Schedule.Type

export const ScheduledPublish = defineWorkflow({ name: "ScheduledPublish", binding: "SCHEDULE", params: Schedule })

export const RebuildSearchIndex = defineWorkflow({
  name: "RebuildSearchIndex",
  binding: "REBUILD_SEARCH",
  params: Schema.Struct({ force: Schema.Boolean }),
  result: Schema.Struct({ indexed: Schema.Int }),
})
