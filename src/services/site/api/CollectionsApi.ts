import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as Schema from "effect/Schema"
import { FieldType } from "../../../lib/site/fields/FieldTypes.ts"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { Access, Needs } from "../Access.ts"
import { MoveRequest } from "../migrate/AddressMove.ts"
import { Collection } from "../model/Collection.ts"
import { limits } from "../model/Limits.ts"
import { RunAccepted } from "./RunsApi.ts"

const Name = Schema.String.check(
  Schema.isPattern(/^[a-z][\w-]{0,63}$/i, { message: "Expected a letter, then up to 63 letters, digits, - or _" }),
)
const Label = Schema.String.check(Schema.isMaxLength(200), Schema.isPattern(/\S/, { message: "Expected a label" }))

/** It is the existing field with this id or, without an id, with this name; otherwise a new one. */
export const FieldDefinition = Schema.Struct({
  id: Schema.optionalKey(Schema.String),
  name: Name,
  label: Schema.optionalKey(Label),
  type: FieldType,
  required: Schema.optionalKey(Schema.Boolean),
  private: Schema.optionalKey(Schema.Boolean),
  options: Schema.optionalKey(Schema.Array(Label).check(Schema.isMaxLength(limits.listLength))),
  collection: Schema.optionalKey(Schema.String),
})
export type FieldDefinition = typeof FieldDefinition.Type

export const CollectionEdits = Schema.Struct({
  label: Schema.optionalKey(Label),
  urlPattern: MoveRequest.fields.urlPattern,
  listingPath: MoveRequest.fields.listingPath,
  fields: Schema.optionalKey(Schema.Array(FieldDefinition).check(Schema.isMaxLength(limits.fieldsPerCollection))),
  requiresApproval: Schema.optionalKey(Schema.Boolean),
  /** Names of the fields that `fields` leaves out on purpose. */
  remove: Schema.optionalKey(Schema.Array(Schema.String)),
  version: Schema.optionalKey(Schema.Int),
})
export type CollectionEdits = typeof CollectionEdits.Type

export const CollectionDetail = Schema.Struct({ id: Schema.String, version: Schema.Int, ...Collection.fields })
export type CollectionDetail = typeof CollectionDetail.Type

const params = { id: Schema.String }

export class CollectionsApi extends HttpApiGroup.make("collections")
  .add(
    HttpApiEndpoint.get("list", "/", {
      success: Schema.Struct({ collections: Schema.Array(CollectionDetail) }),
    }).annotate(Needs, "read"),
    HttpApiEndpoint.get("get", "/:id", { params, success: CollectionDetail, error: NotFound }).annotate(Needs, "read"),
    HttpApiEndpoint.post("create", "/", {
      payload: Schema.Struct({ id: Name, ...CollectionEdits.fields }),
      success: CollectionDetail.pipe(HttpApiSchema.status(201)),
      error: Conflict,
    }).annotate(Needs, "configure"),
    HttpApiEndpoint.patch("save", "/:id", {
      params,
      payload: CollectionEdits,
      // After a change of `urlPattern`, that run moves the documents.
      success: Schema.Struct({ ...CollectionDetail.fields, runId: Schema.optionalKey(Schema.String) }),
      error: [NotFound, Conflict],
    }).annotate(Needs, "configure"),
    // The run's result is a MoveReport.
    HttpApiEndpoint.post("move", "/:id/move", {
      params,
      payload: MoveRequest,
      success: RunAccepted,
      error: [NotFound, Conflict],
    }).annotate(Needs, "configure"),
    HttpApiEndpoint.delete("delete", "/:id", { params, error: [NotFound, Conflict] }).annotate(Needs, "configure"),
  )
  .middleware(Access)
  .prefix("/api/admin/collections") {}
