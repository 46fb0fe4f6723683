import * as Struct from "effect/Struct"
import { previewHours, PreviewLinkDetail } from "./PublishingApi.ts"
import { limits } from "../model/Limits.ts"
import * as Schema from "effect/Schema"
import { RunAccepted } from "./RunsApi.ts"
import { PendingType, ReleaseStatus } from "../model/Release.ts"
import { PartType, ReleaseProblem, ReleaseRefused } from "../releases/Problems.ts"
import { NextPage, PageSize } from "./Paging.ts"
import { Name } from "../model/Person.ts"
import { Instant } from "../../platform/Instant.ts"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { Access, Needs } from "../Access.ts"

const Act = Schema.Struct({ at: Instant, by: Schema.String, runId: Schema.String })

export const ReleaseSummary = Schema.Struct({
  id: Schema.String,
  name: Schema.String,
  status: ReleaseStatus,
  /** It rises with every change to what the release holds. */
  version: Schema.Int,
  /** How many changes it holds or, once it is live, made. */
  size: Schema.Int,
  owner: Schema.String,
  token: Schema.NullOr(Schema.String),
  createdAt: Instant,
  scheduledAt: Schema.NullOr(Instant),
  /** Why its schedule waits for a person, if it does. */
  holdReason: Schema.NullOr(Schema.String),
  published: Schema.NullOr(Act),
  undone: Schema.NullOr(Act),
})
export type ReleaseSummary = typeof ReleaseSummary.Type

export const PinAction = Schema.Literals(["publish", "unpublish"])

export const ReleaseDocument = Schema.Struct({
  id: Schema.String,
  title: Schema.String,
  collection: Schema.String,
  action: PinAction,
  /** Where it will be live, or where it comes down from. */
  url: Schema.String,
  /** The version of the document whose draft was added. */
  version: Schema.Int,
  /** The draft has been edited since. */
  newerDraft: Schema.Boolean,
  approvedBy: Schema.NullOr(Schema.String),
})
export type ReleaseDocument = typeof ReleaseDocument.Type

/** A menu, redirect, term or setting. Null is one that does not exist. */
export const ReleaseChange = Schema.Struct({
  type: PendingType,
  id: Schema.String,
  before: Schema.Json,
  after: Schema.Json,
})
export type ReleaseChange = typeof ReleaseChange.Type

export const ReleaseDetail = Schema.Struct({
  ...ReleaseSummary.fields,
  documents: Schema.Array(ReleaseDocument),
  changes: Schema.Array(ReleaseChange),
  /** Those that block it come first. */
  problems: Schema.Array(ReleaseProblem),
})
export type ReleaseDetail = typeof ReleaseDetail.Type

export const Discarded = Schema.Struct({
  /** Those whose drafts stay as they are, as when someone else has edited them since. */
  kept: Schema.Array(Schema.Struct({ id: Schema.String, title: Schema.String })),
  remaining: Schema.Int,
})
export type Discarded = typeof Discarded.Type

export const ReleaseLink = Schema.Struct(Struct.omit(PreviewLinkDetail.fields, ["version", "savedAt"]))
export type ReleaseLink = typeof ReleaseLink.Type

const params = { id: Schema.String }
const document = { ...params, document: Schema.String }
const error = [NotFound, Conflict] as const

/** The version that the person saw. If it has changed since, the request is refused. */
const seen = { version: Schema.optionalKey(Schema.Int) }
const pin = { action: PinAction, ...seen }
const part = { type: PartType, id: Schema.String.check(Schema.isMaxLength(limits.pathLength)) }

export class ReleasesApi extends HttpApiGroup.make("releases")
  .add(
    HttpApiEndpoint.get("list", "/", {
      query: {
        published: Schema.optionalKey(Schema.Boolean),
        token: Schema.optionalKey(Schema.String),
        after: Schema.optionalKey(Schema.String),
        limit: PageSize,
      },
      success: Schema.Struct({ releases: Schema.Array(ReleaseSummary), next: NextPage }),
    }).annotate(Needs, "read"),
    HttpApiEndpoint.post("create", "/", {
      // With `reuse`, the caller's open release of that name is given if there is one.
      payload: Schema.Struct({ name: Name, reuse: Schema.optionalKey(Schema.Boolean) }),
      success: ReleaseSummary.pipe(HttpApiSchema.status(201)),
      error: Conflict,
    }).annotate(Needs, "write"),
    HttpApiEndpoint.get("get", "/:id", { params, success: ReleaseDetail, error }).annotate(Needs, "read"),
    HttpApiEndpoint.patch("rename", "/:id", { params, payload: Schema.Struct({ name: Name }), error }).annotate(
      Needs,
      "write",
    ),
    HttpApiEndpoint.delete("delete", "/:id", { params, error }).annotate(Needs, "write"),
    /** As `delete`, and takes back what its maker wrote in the drafts. Repeat it while any documents are `remaining`. */
    HttpApiEndpoint.post("discard", "/:id/discard", { params, success: Discarded, error }).annotate(Needs, "write"),
    HttpApiEndpoint.put("addDocument", "/:id/documents/:document", {
      params: document,
      payload: Schema.Struct(pin),
      success: ReleaseSummary,
      error,
    }).annotate(Needs, "write"),
    HttpApiEndpoint.put("addDocuments", "/:id/documents", {
      params,
      payload: Schema.Struct({
        documents: Schema.Array(Schema.Struct({ id: Schema.String, ...pin })).check(
          Schema.isMaxLength(limits.pageSize),
        ),
      }),
      success: ReleaseSummary,
      error,
    }).annotate(Needs, "write"),
    HttpApiEndpoint.delete("removeDocument", "/:id/documents/:document", { params: document, error }).annotate(
      Needs,
      "write",
    ),
    HttpApiEndpoint.delete("removeChange", "/:id/changes", {
      params,
      query: { ...part, type: PendingType },
      error,
    }).annotate(Needs, "write"),
    HttpApiEndpoint.post("createPreviewLink", "/:id/preview-links", {
      params,
      query: previewHours,
      success: ReleaseLink.pipe(HttpApiSchema.status(201)),
      error,
    }).annotate(Needs, "write"),
    HttpApiEndpoint.get("previewLinks", "/:id/preview-links", {
      params,
      success: Schema.Struct({ links: Schema.Array(ReleaseLink) }),
      error,
    }).annotate(Needs, "write"),
    HttpApiEndpoint.delete("revokePreviewLinks", "/:id/preview-links", { params, error }).annotate(Needs, "write"),
    /** Lets a part go live though it is older than what is live. */
    HttpApiEndpoint.post("keep", "/:id/keep", { params, payload: Schema.Struct(part), error }).annotate(
      Needs,
      "publish",
    ),
    HttpApiEndpoint.post("publish", "/:id/publish", {
      params,
      payload: [Schema.Struct(seen), HttpApiSchema.NoContent],
      success: RunAccepted,
      error: [...error, ReleaseRefused],
    }).annotate(Needs, "publish"),
    HttpApiEndpoint.post("schedule", "/:id/schedule", {
      params,
      payload: Schema.Struct({ at: Instant, ...seen }),
      success: RunAccepted,
      error: [...error, ReleaseRefused],
    }).annotate(Needs, "publish"),
    HttpApiEndpoint.delete("cancelSchedule", "/:id/schedule", { params, error }).annotate(Needs, "publish"),
    /** The run's result is an `UndoReport`. */
    HttpApiEndpoint.post("undo", "/:id/undo", { params, success: RunAccepted, error }).annotate(Needs, "publish"),
  )
  .middleware(Access)
  .prefix("/api/admin/releases") {}

/** The query of a route that can read the site as a release would leave it, or make its change wait in one. */
export const releaseQuery = { release: Schema.optionalKey(Schema.String) }
