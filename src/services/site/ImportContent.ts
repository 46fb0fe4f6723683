import * as Schema from "effect/Schema"
import { defineWorkflow } from "../platform/Workflow.ts"
import { Cleared, ClearParams, Restored, RestoreParams } from "./backup/Restores.ts"
import { HeldReport, ImportParams, ImportReport, PublishHeldParams } from "./Imports.ts"

/**
 * Until the content is all in, a retry starts over: it checks the source again, and removes whatever part of an archive
 * had gone in.
 */
export const ImportContent = defineWorkflow({
  name: "ImportContent",
  binding: "IMPORT",
  params: Schema.Union([RestoreParams, ClearParams, ImportParams, PublishHeldParams]),
  result: Schema.Union([Restored, Cleared, ImportReport, HeldReport]),
})
