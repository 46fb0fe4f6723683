/** How a value of one field type becomes a value of another. */
import * as Record from "effect/Record"
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import type { Field, Reading } from "../../../services/site/model/Collection.ts"
import { type Converted, type Rule, same } from "../fields/Definition.ts"
import { FieldType, fieldTypes } from "../fields/FieldTypes.ts"
import * as Markup from "../markup/Markup.ts"
import { checkValue } from "./FieldValues.ts"

const fromText = Record.map(fieldTypes, (definition) => definition.fromText)

const ruleFor = (from: FieldType, to: FieldType): Rule<Schema.Json> =>
  from === to ? same : (rules[from][to] ?? (() => Result.fail(`is ${from}, which cannot become ${to}`)))

const rules = Record.map(fieldTypes, ({ conversions }) => conversions(fromText, ruleFor))

/** The types that a field of this type can be migrated to. */
export const targetsOf = (from: FieldType): ReadonlyArray<FieldType> =>
  FieldType.literals.filter((to) => to !== from && rules[from][to] !== undefined)

/** `value` must be one that a field of the type `from` may hold. */
export const convertValue = (from: FieldType, to: FieldType, value: Schema.Json, reading: Reading): Converted =>
  ruleFor(from, to)(value, reading, Markup)

/** The outcome of a conversion, if the field may hold it. Whether an id names something is not checked here. */
export const fitTo = (field: Field, converted: Converted): Converted =>
  Result.flatMap(converted, (value) =>
    value === undefined || value === null
      ? Result.succeed(undefined)
      : Result.mapError(checkValue(field, value), (expected) => `is not ${expected.replace(/^Expected /, "")}`),
  )

const shownLength = 80

/** A value as messages and dry runs quote it. */
export const quoteValue = (value: Schema.Json | undefined): string => {
  const json = JSON.stringify(typeof value === "string" ? value.slice(0, shownLength) : value) ?? "nothing"
  return json.length > shownLength ? `${json.slice(0, shownLength)}…`.toWellFormed() : json
}
