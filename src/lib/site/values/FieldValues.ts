/** Checking a document's values against its collection. */
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import { BadRequest, type Path, TooLarge } from "../../../services/platform/Refusals.ts"
import type { Collection, Field } from "../../../services/site/model/Collection.ts"
import type { Values } from "../../../services/site/model/Content.ts"
import { limits } from "../../../services/site/model/Limits.ts"
import { fieldTypes } from "../fields/FieldTypes.ts"
import { markdownToHtml } from "../markup/Markup.ts"
import { htmlWithinLimits } from "../markup/MarkupLimits.ts"

export const nestedDeeperThan = (value: unknown, depth: number): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth === 0 || Object.values(value).some((inner) => nestedDeeperThan(inner, depth - 1)))

/** The value as it is stored, or what was expected instead. Whether an id names something is not checked here. */
export const checkValue = (field: Field, value: unknown): Result.Result<Schema.Json, string> =>
  nestedDeeperThan(value, limits.nestingDepth)
    ? Result.fail(`Expected at most ${limits.nestingDepth} levels of nesting`)
    : Result.mapError(fieldTypes[field.type].check(value, field), (expected) => `Expected ${expected}`)

/** `forApi` replaces `problem` in the message, and may name keys and ids. */
export const fieldError = (
  { name, label = name }: { readonly name: string; readonly label?: string | undefined },
  problem: string,
  { forApi = problem, path = ["fields", name] }: { readonly forApi?: string; readonly path?: Path } = {},
): BadRequest => {
  const reason = { _tag: "Invalid", problem, label } as const
  return new BadRequest({ message: `The field "${name}": ${forApi}`, field: name, path, reason })
}

const asMeant = ({ type }: Field, value: unknown): unknown =>
  typeof value === "string" ? (fieldTypes[type].fromForm ?? ((text) => text || null))(value) : value

/** Parsing every save would slow them all. Only a contrived shorter text passes a limit, and it is shown unrendered. */
const parsedFromLength = 200_000

const markupProblem = ({ type }: Field, value: Schema.Json): string | undefined => {
  const { format = "text", source = "" } = fieldTypes[type].words?.(value) ?? {}
  if (format === "text" || source.length < parsedFromLength) return undefined
  const html = format === "html" ? htmlWithinLimits(source) : markdownToHtml(source)
  return Result.isFailure(html) ? `It ${html.failure}. Split it into several documents` : undefined
}

/**
 * `current` with the fields named in `edits` replaced, or cleared by null. Values under ids that the collection does
 * not have are dropped: they stay in earlier versions, and a migration under way sees that it must convert again.
 */
export const applyEdits = (
  collection: Collection,
  current: Values,
  edits: Readonly<Record<string, unknown>>,
): Result.Result<Values, BadRequest | TooLarge> => {
  const names = collection.fields.map((field) => field.name)
  const unknown = Object.keys(edits).find((name) => !names.includes(name))
  if (unknown !== undefined) {
    return Result.fail(fieldError({ name: unknown.slice(0, 100) }, `${collection.label} has only ${names.join(", ")}`))
  }
  const values: Record<string, Schema.Json> = {}
  for (const field of collection.fields) {
    const value = Object.hasOwn(edits, field.name) ? asMeant(field, edits[field.name]) : current[field.id]
    if (value === null || value === undefined) continue
    const checked = value === current[field.id] ? Result.succeed(value as Schema.Json) : checkValue(field, value)
    if (Result.isFailure(checked)) return Result.fail(fieldError(field, checked.failure))
    values[field.id] = checked.success
  }
  const bytes = new TextEncoder().encode(JSON.stringify(values)).length
  if (bytes > limits.documentBytes) {
    const message = `The document has ${bytes} bytes; the limit is ${limits.documentBytes}.`
    return Result.fail(new TooLarge({ message }))
  }
  for (const field of collection.fields) {
    const value = values[field.id]
    const problem = value !== undefined && value !== current[field.id] && markupProblem(field, value)
    if (problem) return Result.fail(fieldError(field, problem))
  }
  return Result.succeed(values)
}

const isBlank = (value: Schema.Json | undefined): boolean =>
  value === undefined ||
  (typeof value === "string" && value.trim() === "") ||
  (Array.isArray(value) && value.length === 0)

/** A draft may be unfinished. Required fields are asked for when it is published or scheduled. */
export const firstMissing = (collection: Collection, values: Values): Field | undefined =>
  collection.fields.find((field) => field.required && isBlank(values[field.id]))
