/** Values written under one revision of a collection, as another revision would hold them. */
import * as Schema from "effect/Schema"
import * as Result from "effect/Result"
import type { Collection, Field } from "../../../services/site/model/Collection.ts"
import type { Values } from "../../../services/site/model/Content.ts"
import type { Converted } from "../fields/Definition.ts"
import { convertValue, fitTo, quoteValue } from "./Conversions.ts"

type Form = NonNullable<Field["formerly"]>[number]

/** Every id and type that the field has had, oldest first. The first id names it through all its migrations. */
const formsOf = (field: Field): ReadonlyArray<Form> => [...(field.formerly ?? []), field]

const isKin = (a: Field, b: Field): boolean => formsOf(a)[0]?.id === formsOf(b)[0]?.id

/** `revisions` of the collection supply the forms that a rewind has undone, and those that came later. */
const everyForm = (field: Field, revisions: ReadonlyArray<Collection>): ReadonlyArray<Form> =>
  [...revisions.flatMap(({ fields }) => fields.filter((other) => isKin(field, other))), field].flatMap(formsOf)

/** The other ids under which a value of the field may be stored. */
export const otherIds = (field: Field, revisions: ReadonlyArray<Collection>): ReadonlyArray<string> => [
  ...new Set(everyForm(field, revisions).flatMap(({ id }) => (id === field.id ? [] : [id]))),
]

/** The form in which the values hold the field, if they do. Of several, the one nearest to the field's own. */
export const formHeld = (field: Field, values: Values, revisions: ReadonlyArray<Collection>): Form | undefined =>
  everyForm(field, revisions).findLast(({ id }) => values[id] !== undefined)

/** Does to a value what the migrations from `forms[0]` onward would have done to it. */
const migratedAgain = ([from, to, ...later]: ReadonlyArray<Form>, value: Converted, field: Field): Converted => {
  if (from === undefined || to === undefined || Result.isFailure(value) || value.success === undefined) return value
  const converted = convertValue(from.type, to.type, value.success, from.reading ?? {})
  const fitted = later.length === 0 ? fitTo(field, converted) : converted
  if (Result.isFailure(fitted) && from.reading?.clear) return Result.succeed(undefined)
  return migratedAgain([to, ...later], fitted, field)
}

/** The field's value, converted if it is held in another form. A failure is a sentence about the value. */
export const carryOver = (field: Field, values: Values, revisions: ReadonlyArray<Collection>): Converted => {
  const held = formHeld(field, values, revisions)
  const value = held && values[held.id]
  if (held === undefined || value === undefined || held.id === field.id) return Result.succeed(value)
  const index = formsOf(field).findIndex(({ id }) => id === held.id)
  const converted =
    index >= 0
      ? migratedAgain(formsOf(field).slice(index), Result.succeed(value), field)
      : fitTo(field, convertValue(held.type, field.type, value, {}))
  return Result.mapError(converted, (reason) => `${quoteValue(value)} ${reason}`)
}

/** The values as the collection would hold them, or undefined if they fit as they are. */
export const convertedValues = (
  { fields }: Collection,
  old: Values,
  revisions: ReadonlyArray<Collection>,
): Result.Result<Values | undefined, string> => {
  const values: Record<string, Schema.Json> = {}
  let converted = false
  for (const field of fields) {
    const value = carryOver(field, old, revisions)
    if (Result.isFailure(value))
      return Result.fail(`Its field "${field.name}" would be ${field.type}: ${value.failure}`)
    if (value.success === undefined) continue
    values[field.id] = value.success
    converted ||= old[field.id] === undefined
  }
  return Result.succeed(converted ? values : undefined)
}
