import { CalendarEntry } from "../publish/Calendar.ts"
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as Schema from "effect/Schema"
import { Instant } from "../../platform/Instant.ts"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { Access, Needs } from "../Access.ts"
import { ScheduleList } from "../publish/Schedules.ts"
import { Edits } from "./DocumentsApi.ts"
import { RunAccepted } from "./RunsApi.ts"

export const defaultPreviewHours = 72

export const previewHours = {
  hours: Schema.optionalKey(Schema.Int.check(Schema.isBetween({ minimum: 1, maximum: 30 * 24 }))),
}

/** Values that have not been saved: edits to a document, or to an empty one of the collection. */
export const Unsaved = Schema.Struct({
  id: Schema.optionalKey(Schema.String),
  collection: Schema.optionalKey(Schema.String),
  ...Edits.fields,
})
export type Unsaved = typeof Unsaved.Type

export const PreviewLinkDetail = Schema.Struct({
  id: Schema.String,
  url: Schema.String,
  /** The version that it shows, and when that was saved. */
  version: Schema.Int,
  savedAt: Instant,
  madeBy: Schema.NullOr(Schema.String),
  expiresAt: Instant,
})
export type PreviewLinkDetail = typeof PreviewLinkDetail.Type

const params = { id: Schema.String }
const error = [NotFound, Conflict] as const

/** The version that the person saw. If someone has changed the draft since, the request is refused. */
const seen = { version: Schema.optionalKey(Schema.Int) }

export class PublishingApi extends HttpApiGroup.make("publishing")
  .add(
    HttpApiEndpoint.post("publish", "/documents/:id/publish", {
      params,
      query: seen,
      payload: [Schema.Struct(seen), HttpApiSchema.NoContent],
      success: RunAccepted,
      error,
    }).annotate(Needs, "publish"),
    HttpApiEndpoint.post("unpublish", "/documents/:id/unpublish", {
      params,
      payload: [Schema.Struct({ at: Schema.optionalKey(Instant) }), HttpApiSchema.NoContent],
      success: RunAccepted,
      error,
    }).annotate(Needs, "publish"),
    HttpApiEndpoint.delete("cancelTakedown", "/documents/:id/unpublish", { params, error }).annotate(Needs, "publish"),
    HttpApiEndpoint.post("schedule", "/documents/:id/schedule", {
      params,
      payload: Schema.Struct({ at: Instant, ...seen }),
      success: RunAccepted,
      error,
    }).annotate(Needs, "publish"),
    HttpApiEndpoint.delete("cancelSchedule", "/documents/:id/schedule", { params, error }).annotate(Needs, "publish"),
    HttpApiEndpoint.get("schedules", "/schedules", {
      query: { by: Schema.optionalKey(Schema.String), held: Schema.optionalKey(Schema.Boolean) },
      success: ScheduleList,
    }).annotate(Needs, "read"),
    /** Without `from`, it has all that is still to happen, overdue or not. */
    HttpApiEndpoint.get("calendar", "/calendar", {
      query: { from: Schema.optionalKey(Instant), to: Schema.optionalKey(Instant) },
      success: Schema.Struct({ entries: Schema.Array(CalendarEntry), more: Schema.Boolean }),
    }).annotate(Needs, "read"),
    HttpApiEndpoint.post("createPreviewLink", "/documents/:id/preview-links", {
      params,
      query: previewHours,
      success: PreviewLinkDetail.pipe(HttpApiSchema.status(201)),
      error,
    }).annotate(Needs, "write"),
    HttpApiEndpoint.get("previewLinks", "/documents/:id/preview-links", {
      params,
      success: Schema.Struct({ links: Schema.Array(PreviewLinkDetail) }),
      error,
    }).annotate(Needs, "write"),
    HttpApiEndpoint.delete("revokePreviewLink", "/documents/:id/preview-links/:link", {
      params: { ...params, link: Schema.String },
      error,
    }).annotate(Needs, "write"),
    HttpApiEndpoint.delete("revokePreviewLinks", "/documents/:id/preview-links", { params, error }).annotate(
      Needs,
      "write",
    ),
    HttpApiEndpoint.post("preview", "/preview", {
      payload: Unsaved,
      success: Schema.Struct({ html: Schema.String }),
      error: NotFound,
    }).annotate(Needs, "read"),
    HttpApiEndpoint.post("rebuildSearch", "/search/rebuild", { success: RunAccepted }).annotate(Needs, "operate"),
  )
  .middleware(Access)
  .prefix("/api/admin") {}
