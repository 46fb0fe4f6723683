/** What a migration is going to do, settled before it reads any value. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { FieldType } from "../../../../lib/site/fields/FieldTypes.ts"
import { CurrentRun } from "../../../../services/platform/Steps.ts"
import { Entities, readSettings } from "../../../../services/site/Entities.ts"
import {
  type Findings,
  type MigrationParams,
  type MigrationReport,
  MigrationStopped,
} from "../../../../services/site/migrate/MigrateField.ts"
import { Rewrites } from "../../../../services/site/migrate/Rewrites.ts"
import { type Collection, type Field, Reading } from "../../../../services/site/model/Collection.ts"
import { Timeline } from "../../../../services/site/rewind/Timeline.ts"

export const Plan = Schema.Struct({
  collection: Schema.String,
  runId: Schema.String,
  since: Schema.Int,
  /** The last commit that the dry run knew of. */
  seen: Schema.optionalKey(Schema.Int),
  documents: Schema.Int,
  name: Schema.String,
  from: Schema.Struct({ id: Schema.String, type: FieldType }),
  to: Schema.Struct({ id: Schema.String, type: FieldType }),
  reading: Reading,
  /** Null where the choices of a select are whatever the documents hold. */
  options: Schema.NullOr(Schema.Array(Schema.String)),
  /** An earlier try of this run changed the type, and failed after that. The name is stored in journals. */
  flipped: Schema.Boolean,
})
export type Plan = typeof Plan.Type

/** The collection as it is now, since editors may rename and add fields while a migration runs. */
export const collectionWith = Effect.fnUntraced(function* (id: string, ...fieldIds: ReadonlyArray<string>) {
  const collection = yield* (yield* Entities).get("collection", id)
  const field = collection?.state.fields.find((candidate) => fieldIds.includes(candidate.id))
  if (collection && field) return { collection, field }
  return yield* new MigrationStopped({ message: `The field was removed from ${id}, or migrated, meanwhile.` })
})

export const planMigration = Effect.fnUntraced(function* (params: MigrationParams) {
  const { collection, fieldId, to, options, dryRun, seen, epoch, ...reading } = params
  if (epoch !== undefined && epoch !== (yield* (yield* Timeline).present).epoch) {
    return yield* new MigrationStopped({ message: "The site was replaced from a backup after this was asked for." })
  }
  const { id: runId } = yield* CurrentRun
  const newFieldId = `field_${runId.toLowerCase()}`
  const { field } = yield* collectionWith(collection, fieldId, newFieldId)
  const { documents, head } = yield* (yield* Rewrites).survey(collection)
  const plan: Plan = {
    collection,
    runId,
    since: head,
    ...(seen !== undefined && !dryRun && { seen }),
    documents,
    name: field.name,
    from: { id: field.id, type: field.type },
    to: { id: newFieldId, type: to },
    reading: to === "dateTime" ? { timeZone: (yield* readSettings).timeZone, ...reading } : reading,
    options: options ? [...new Set(options)] : null,
    flipped: field.id === newFieldId,
  }
  return plan
})

export const migratedField = (plan: Plan, field: Field, options: ReadonlyArray<string>): Field => ({
  ...plan.to,
  name: field.name,
  label: field.label,
  required: field.required,
  ...(field.private && { private: true }),
  ...(plan.to.type === "select" && { options }),
  formerly: [...(field.formerly ?? []), { ...plan.from, reading: plan.reading }],
})

export const withField = (collection: Collection, id: string, replacement: Field): Collection => ({
  ...collection,
  fields: collection.fields.map((field) => (field.id === id ? replacement : field)),
})

export const reportOf = (
  plan: Plan,
  findings: Findings,
  { dryRun = false, seen }: MigrationParams,
): MigrationReport => ({
  dryRun,
  ...(seen !== undefined && { seen }),
  collection: plan.collection,
  field: plan.name,
  from: plan.from.type,
  to: plan.to.type,
  reading: plan.reading,
  ...findings,
})
