import { limits } from "../model/Limits.ts"
import * as Schema from "effect/Schema"
import { Note } from "../model/Note.ts"
import { Instant } from "../../platform/Instant.ts"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import { DocumentDetail } from "./DocumentsApi.ts"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { Access, Needs } from "../Access.ts"

export const NoteDetail = Schema.Struct({ ...Note.fields, id: Schema.String, at: Instant })
export type NoteDetail = typeof NoteDetail.Type

const NoteText = Schema.String.check(Schema.isMaxLength(limits.textLength))

export const ReviewRequest = Schema.Struct({
  note: Schema.optionalKey(NoteText),
  /** The version that the person saw. If it has changed since, the request is refused. */
  version: Schema.optionalKey(Schema.Int),
})
export type ReviewRequest = typeof ReviewRequest.Type

const params = { id: Schema.String }
const error = [NotFound, Conflict] as const
const step = { params, payload: [ReviewRequest, HttpApiSchema.NoContent], success: DocumentDetail, error } as const

export class ReviewApi extends HttpApiGroup.make("review")
  .add(
    HttpApiEndpoint.post("submit", "/documents/:id/submit", step).annotate(Needs, "write"),
    HttpApiEndpoint.post("approve", "/documents/:id/approve", step).annotate(Needs, "review"),
    HttpApiEndpoint.post("requestChanges", "/documents/:id/request-changes", step).annotate(Needs, "review"),
    /** Oldest first. */
    HttpApiEndpoint.get("notes", "/documents/:id/notes", {
      params,
      success: Schema.Struct({ notes: Schema.Array(NoteDetail) }),
      error: NotFound,
    }).annotate(Needs, "read"),
    HttpApiEndpoint.post("comment", "/documents/:id/notes", {
      ...step,
      payload: Schema.Struct({
        ...ReviewRequest.fields,
        note: NoteText.check(Schema.isPattern(/\S/, { message: "Expected some words" })),
      }),
    }).annotate(Needs, "write"),
    /** Approves the drafts that a release holds, but for those that the caller wrote and that need a second person. */
    HttpApiEndpoint.post("approveRelease", "/releases/:id/approve", {
      ...step,
      success: Schema.Struct({ approved: Schema.Int, own: Schema.Int }),
    }).annotate(Needs, "review"),
  )
  .middleware(Access)
  .prefix("/api/admin") {}
