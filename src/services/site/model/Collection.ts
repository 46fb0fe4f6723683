import * as Schema from "effect/Schema"

export const FieldType = Schema.Literals([
  "text",
  "longText",
  "markdown",
  "html",
  "number",
  "boolean",
  "dateTime",
  "select",
  "textList",
  "url",
  "media",
  "reference",
  "json",
  "blocks",
])
export type FieldType = typeof FieldType.Type

export const Field = Schema.Struct({
  /** Values are stored under this, so a new name keeps them. It names one type for ever. */
  id: Schema.String,
  name: Schema.String,
  label: Schema.String,
  type: FieldType,
  required: Schema.Boolean,
  /** The choices of a select. */
  options: Schema.optionalKey(Schema.Array(Schema.String)),
  /** The collection that a reference must point into. */
  collection: Schema.optionalKey(Schema.String),
  /** The ids and types that migrations moved this field from, oldest first. Old versions hold values under them. */
  formerly: Schema.optionalKey(Schema.Array(Schema.Struct({ id: Schema.String, type: FieldType }))),
})
export type Field = typeof Field.Type

/** A collection's id is its name in the API. Its version is the schema revision that contents name. */
export const Collection = Schema.Struct({
  label: Schema.String,
  urlPattern: Schema.String,
  /** Where visitors find a listing of the collection, if anywhere. */
  listingPath: Schema.NullOr(Schema.String),
  fields: Schema.Array(Field),
})
export type Collection = typeof Collection.Type

/** One entry of a blocks field. Its data stays whether or not anything installed can show its type. */
export const Block = Schema.Struct({ type: Schema.NonEmptyString, data: Schema.Record(Schema.String, Schema.Json) })
export type Block = typeof Block.Type

export const titleField = ({ fields }: Collection): Field | undefined =>
  fields.find((field) => field.name === "title") ?? fields.find((field) => field.type === "text")
