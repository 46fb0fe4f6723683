import * as Schema from "effect/Schema"
import { FieldType } from "../../../lib/site/fields/FieldTypes.ts"
import { defineWorkflow } from "../../platform/Workflow.ts"
import { Reading } from "../model/Collection.ts"
import { limits } from "../model/Limits.ts"
import { MoveParams, MoveReport } from "./AddressMove.ts"

export const maxChoiceLength = 200

export const MigrationRequest = Schema.Struct({
  to: FieldType,
  ...Reading.fields,
  /** The choices of a select. Left out, they are the values that the documents hold. */
  options: Schema.optionalKey(
    Schema.Array(Schema.NonEmptyString.check(Schema.isMaxLength(maxChoiceLength))).check(
      Schema.isMinLength(1),
      Schema.isMaxLength(limits.listLength),
    ),
  ),
  dryRun: Schema.optionalKey(Schema.Boolean),
  /** From a dry run, by default the caller's last one. `clear` drops no value that the dry run did not find. */
  seen: Schema.optionalKey(Schema.Int.check(Schema.isGreaterThanOrEqualTo(0))),
})
export type MigrationRequest = typeof MigrationRequest.Type

export const Problem = Schema.Struct({
  document: Schema.String,
  title: Schema.String,
  edition: Schema.Literals(["draft", "live", "trashed"]),
  /** As JSON, cut short. */
  value: Schema.String,
  /** Completes a sentence that begins with the value. */
  reason: Schema.String,
  /** It is dropped, as asked, and does not stop the migration. */
  cleared: Schema.Boolean,
})
export type Problem = typeof Problem.Type

export const problemsListed = 200
export const examplesListed = 5

/** A draft and a live edition with the same values count once. */
export const Findings = Schema.Struct({
  documents: Schema.Int,
  converted: Schema.Int,
  cleared: Schema.Int,
  /** Values that stop the migration. */
  unconvertible: Schema.Int,
  problems: Schema.Array(Problem),
  examples: Schema.Array(Schema.Struct({ before: Schema.String, after: Schema.String })),
  /** The choices, if the field becomes a select. */
  options: Schema.Array(Schema.String),
})
export type Findings = typeof Findings.Type

export const MigrationReport = Schema.Struct({
  dryRun: Schema.Boolean,
  collection: Schema.String,
  field: Schema.String,
  from: FieldType,
  to: FieldType,
  /** As asked, with the site's time zone if dates needed one. */
  reading: Reading,
  /** Send it with the migration that a dry run led to. Older runs lack it. */
  seen: Schema.optionalKey(Schema.Int),
  ...Findings.fields,
})
export type MigrationReport = typeof MigrationReport.Type

/** The migration cannot go on, and the field has the type that it had. */
export class MigrationStopped extends Schema.TaggedError<MigrationStopped>()("MigrationStopped", {
  message: Schema.String,
}) {}

const MigrationParams = Schema.Struct({
  collection: Schema.String,
  fieldId: Schema.String,
  /** A restore brings other commit numbers, and another epoch. */
  epoch: Schema.optionalKey(Schema.String),
  ...MigrationRequest.fields,
})
export type MigrationParams = typeof MigrationParams.Type

export const MigrateField = defineWorkflow({
  name: "MigrateField",
  binding: "MIGRATE",
  params: Schema.Union([MigrationParams, MoveParams]),
  result: Schema.Union([MigrationReport, MoveReport]),
})
