/** What each type of field may hold. */
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { formatInstant, instantExpected, parseInstant } from "../../platform/Instant.ts"
import { BadRequest, TooLarge } from "../../platform/Refusals.ts"
import { Block, type Collection, type Field, type FieldType } from "./Collection.ts"
import type { Values } from "./Content.ts"
import { limits } from "./Limits.ts"
import { markdownToHtml } from "./Markup.ts"
import { htmlWithinLimits } from "./MarkupLimits.ts"
import { isSafeLink } from "./Paths.ts"
import { blockSource } from "./PlainText.ts"

type Checked = Result.Result<Schema.Json, string>

const nestedDeeperThan = (value: unknown, depth: number): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth === 0 || Object.values(value).some((inner) => nestedDeeperThan(inner, depth - 1)))

const expect = (value: unknown, holds: boolean, expected: string): Checked =>
  holds ? Result.succeed(value as Schema.Json) : Result.fail(`Expected ${expected}`)

const isShortText = (value: unknown): value is string => typeof value === "string" && value.length <= limits.textLength
const anyText = (value: unknown): Checked => expect(value, typeof value === "string", "text")
const isBlocks = Schema.is(Schema.Array(Block))
const isJson = Schema.is(Schema.Json)

const checks: Record<FieldType, (value: unknown, field: Field) => Checked> = {
  text: (value) => expect(value, isShortText(value), `text of at most ${limits.textLength} characters`),
  longText: anyText,
  markdown: anyText,
  html: anyText,
  number: (value) => expect(value, Number.isFinite(value), "a number"),
  boolean: (value) => expect(value, typeof value === "boolean", "true or false"),
  dateTime: (value) => {
    const millis = typeof value === "string" ? parseInstant(value) : undefined
    return millis === undefined ? Result.fail(instantExpected) : Result.succeed(formatInstant(millis))
  },
  select: (value, { options = [] }) =>
    expect(value, options.includes(value as string), `one of ${options.map((option) => `"${option}"`).join(", ")}`),
  textList: (value) =>
    expect(
      value,
      Array.isArray(value) && value.length <= limits.listLength && value.every(isShortText),
      `a list of at most ${limits.listLength} texts`,
    ),
  url: (value) =>
    expect(value, isShortText(value) && isSafeLink(value), "a path, or an http, https, mailto or tel address"),
  media: (value) => expect(value, isShortText(value), "the id of a media file"),
  reference: (value) => expect(value, isShortText(value), "the id of a document"),
  json: (value) => expect(value, isJson(value), "JSON"),
  blocks: (value) => {
    if (!isBlocks(value)) return expect(value, false, 'a list of blocks, each {"type": "…", "data": {…}}')
    const unknown = value.flatMap(Object.keys).find((key) => !Object.hasOwn(Block.fields, key))
    return expect(value, unknown === undefined, `only "type" and "data" in a block, not "${unknown?.slice(0, 100)}"`)
  },
}

/** The value as it is stored, or what was expected instead. Whether an id names something is not checked here. */
export const checkValue = (field: Field, value: unknown): Checked =>
  nestedDeeperThan(value, limits.nestingDepth)
    ? Result.fail(`Expected at most ${limits.nestingDepth} levels of nesting`)
    : checks[field.type](value, field)

export const fieldError = (name: string, problem: string): BadRequest =>
  new BadRequest({ field: name, message: `The field "${name}": ${problem}` })

const keptAsTyped: ReadonlyArray<FieldType> = ["text", "longText", "markdown", "html", "json"]

/** A form sends an empty box as "", and a pasted link often brings a space along. */
const asMeant = ({ type }: Field, value: unknown): unknown => {
  if (typeof value !== "string" || keptAsTyped.includes(type)) return value
  return (type === "url" ? value.trim() : value) || null
}

/** Parsing every save would slow them all. A shorter text is past a limit only by design, and is then shown as typed. */
const parsedFromLength = 200_000

const markupProblem = ({ type }: Field, value: Schema.Json): string | undefined => {
  if (type !== "markdown" && type !== "html" && type !== "blocks") return undefined
  const source = type === "blocks" ? (value as ReadonlyArray<Block>).map(blockSource).join("\n\n") : (value as string)
  if (source.length < parsedFromLength) return undefined
  const html = type === "html" ? htmlWithinLimits(source) : markdownToHtml(source)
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
    return Result.fail(fieldError(unknown.slice(0, 100), `${collection.label} has only ${names.join(", ")}`))
  }
  const values: Record<string, Schema.Json> = {}
  for (const field of collection.fields) {
    const value = Object.hasOwn(edits, field.name) ? asMeant(field, edits[field.name]) : current[field.id]
    if (value === null || value === undefined) continue
    const checked = value === current[field.id] ? Result.succeed(value as Schema.Json) : checkValue(field, value)
    if (Result.isFailure(checked)) return Result.fail(fieldError(field.name, checked.failure))
    values[field.id] = checked.success
  }
  const bytes = new TextEncoder().encode(JSON.stringify(values)).length
  if (bytes > limits.documentBytes) {
    return Result.fail(
      new TooLarge({ message: `The document has ${bytes} bytes; the limit is ${limits.documentBytes}.` }),
    )
  }
  for (const field of collection.fields) {
    const value = values[field.id]
    const problem = value !== undefined && value !== current[field.id] && markupProblem(field, value)
    if (problem) return Result.fail(fieldError(field.name, problem))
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
