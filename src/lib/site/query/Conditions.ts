/** What a filter's names and values mean on this site. */
import * as Result from "effect/Result"
import { type BadRequest, missing, type NotFound, type Path } from "../../../services/platform/Refusals.ts"
import { type Field, publicFields } from "../../../services/site/model/Collection.ts"
import { TermKind } from "../../../services/site/model/Term.ts"
import type { Globals } from "../../../services/site/public/PageData.ts"
import {
  type Filter,
  type Operand,
  type Operator,
  queryLimits,
  type Scalar,
} from "../../../services/site/public/Query.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { readDate } from "../Dates.ts"
import { fieldTypes } from "../fields/FieldTypes.ts"
import { normalizePath } from "../Paths.ts"
import { monthSpan } from "./Months.ts"
import { listOf, refusalAt } from "./Parameters.ts"
import { localeKey, localeOf, localesOf } from "../../../services/site/model/Locale.ts"

export type Planned<A> = Result.Result<A, BadRequest | NotFound>

const columns = ["id", "slug", "path", "parent", "date", "publishedAt"] as const

/** What can be compared or sorted by. A field has one key in the index for each collection that has it. */
export type Attribute =
  | { readonly _tag: "Field"; readonly keys: ReadonlyArray<string>; readonly field: Field }
  | { readonly _tag: "Column"; readonly name: (typeof columns)[number] | "locale" }
  | { readonly _tag: "List"; readonly kind: "collection" | "term" }

export type Value = string | number
export type Bound = readonly [operator: "<" | "<=" | ">" | ">=", value: Value]

export type Condition = { readonly on: Attribute; readonly negated?: boolean } & (
  | { readonly _tag: "OneOf"; readonly values: ReadonlyArray<Value> }
  | { readonly _tag: "Within"; readonly bounds: ReadonlyArray<Bound> }
  | { readonly _tag: "Exists" }
)

export interface Scope {
  readonly globals: Globals
  /** The collections that a match can be in. */
  readonly collections: ReadonlyArray<string>
}

export const refuse = (path: Path, problem: string): Planned<never> => Result.fail(refusalAt(path, problem))

/** Its key in the index of field values. */
export const fieldKey = (collection: string, { id }: Field): string => `${collection}/${id}`

/** A private field is treated as one that does not exist, so that no refusal tells of it. */
export const fieldsNamed = ({ globals, collections }: Scope, name: string) =>
  collections.flatMap((id) => {
    const collection = globals.collections.get(id)
    const field = collection && publicFields(collection).find((other) => other.name === name)
    return field ? [{ key: fieldKey(id, field), field }] : []
  })

export const noSuchField = ({ collections }: Scope, path: Path, name: string): Planned<never> =>
  refuse(path, `${collections.length === 1 ? collections[0] : "The site"} has no field "${name.slice(0, 100)}"`)

/** A field comes before a built-in name, which is then still there with a `_` before it. */
export const attributeNamed = (scope: Scope, name: string, path: Path): Planned<Attribute> => {
  const found = fieldsNamed(scope, name)
  const field = found[0]?.field
  if (field === undefined) {
    const bare = name.replace(/^_/, "")
    const column = columns.find((other) => other === bare)
    if (column) return Result.succeed({ _tag: "Column", name: column })
    return bare === "term" ? Result.succeed({ _tag: "List", kind: "term" }) : noSuchField(scope, path, name)
  }
  if (found.some((other) => other.field.type !== field.type)) {
    return refuse(path, 'Its type differs between collections, so give "collection"')
  }
  const { comparedAs, label } = fieldTypes[field.type]
  return comparedAs === undefined
    ? refuse(path, `A field of the type ${label} cannot be compared or sorted by`)
    : Result.succeed({ _tag: "Field", keys: found.map(({ key }) => key), field })
}

const readBoolean = (text: string): Result.Result<number, string> =>
  text === "true" || text === "false" ? Result.succeed(Number(text === "true")) : Result.fail("is not true or false")

/** The operand as the index holds such a value. */
const readValue = (on: Attribute, operand: Scalar, timeZone: string): Result.Result<Value, string> => {
  const text = String(operand)
  const time = () => Result.map(readDate(text, timeZone), ({ instant }) => instant)
  if (on._tag === "List") {
    return on.kind === "collection" || TermKind.literals.some((kind) => text.startsWith(`${kind}/`))
      ? Result.succeed(text)
      : Result.fail("is not the id of a term, such as tags/jam")
  }
  if (on._tag === "Column") {
    if (on.name === "date" || on.name === "publishedAt") return time()
    return Result.succeed(on.name === "path" ? (normalizePath(text) ?? "") : text.normalize("NFC"))
  }
  switch (fieldTypes[on.field.type].comparedAs) {
    case "number":
      return text.trim() !== "" && Number.isFinite(Number(text))
        ? Result.succeed(Number(text))
        : Result.fail("is not a number")
    case "boolean":
      return readBoolean(text)
    case "time":
      return Result.map(time(), formatInstant)
    default:
      return text.length > queryLimits.textLength
        ? Result.fail(`has more than ${queryLimits.textLength} characters`)
        : Result.succeed(text)
  }
}

const comparisons = { lt: "<", lte: "<=", gt: ">", gte: ">=" } as const

const conditionsOn = (
  on: Attribute,
  operands: Partial<Record<Operator, Operand>>,
  pathOf: (operator: Operator) => Path,
  timeZone: string,
): Planned<ReadonlyArray<Condition>> =>
  Result.gen(function* () {
    const [conditions, bounds]: [Array<Condition>, Array<Bound>] = [[], []]
    for (const [operator, operand] of Object.entries(operands) as Array<[Operator, Operand]>) {
      const path = pathOf(operator)
      const takesList = operator === "in" || operator === "nin" || operator === "all"
      if (!takesList && Array.isArray(operand)) return yield* refuse(path, "Expected one value")
      if (on._tag === "List" && (operator === "exists" || operator in comparisons)) {
        return yield* refuse(path, "A term takes eq, ne, in, nin or all")
      }
      const items = takesList ? listOf<Scalar>(operand) : [operand as Scalar]
      if (items.length > queryLimits.values) return yield* refuse(path, `Expected at most ${queryLimits.values} values`)
      const values: Array<Value> = []
      for (const item of items) {
        const read = operator === "exists" ? readBoolean(String(item)) : readValue(on, item, timeZone)
        if (Result.isFailure(read)) return yield* refuse(path, `"${String(item).slice(0, 100)}" ${read.failure}`)
        values.push(read.success)
      }
      if (operator === "exists") conditions.push({ _tag: "Exists", on, negated: !values[0] })
      else if (operator === "all") conditions.push(...values.map((value) => oneOf(on, [value])))
      else if (operator in comparisons) bounds.push([comparisons[operator as keyof typeof comparisons], values[0]!])
      else conditions.push({ ...oneOf(on, values), negated: operator === "ne" || operator === "nin" })
    }
    return bounds.length === 0 ? conditions : [...conditions, { _tag: "Within", on, bounds } as const]
  })

export const oneOf = (on: Attribute, values: ReadonlyArray<Value>): Condition => ({ _tag: "OneOf", on, values })

const inCollections = (ids: ReadonlyArray<string>): Condition => oneOf({ _tag: "List", kind: "collection" }, ids)

/** Whether the filter names documents or terms, which may be in any collection. */
const spansCollections = ({ term, slug, path, where = {} }: Filter): boolean =>
  (term ?? slug ?? path) !== undefined ||
  Object.entries(where).some(
    ([name, { eq, in: any, all }]) => /^_?(?:id|slug|path|parent|term)$/.test(name) && (eq ?? any ?? all) !== undefined,
  )

export interface Matching extends Scope {
  /** Those that a match can have, as `localeKey` spells them. */
  readonly locales: ReadonlyArray<string>
  readonly conditions: ReadonlyArray<Condition>
}

export interface Defaults {
  /** What is searched if the filter names no collection, term or document. */
  readonly otherwise: "the home collection" | "every collection"
  /** The globals hold only the collections that the reader may see. */
  readonly isLimited: boolean
}

export const matchingOf = (filter: Filter, globals: Globals, { otherwise, isLimited }: Defaults): Planned<Matching> =>
  Result.gen(function* () {
    const { timeZone, languages, homeCollection } = globals.settings
    const isHome = otherwise === "the home collection" && !spansCollections(filter)
    const collection = filter.collection ?? (isHome ? homeCollection : undefined)
    if (collection !== undefined && !globals.collections.has(collection)) {
      return yield* Result.fail(missing("collection", collection))
    }
    const scope = { globals, collections: collection === undefined ? [...globals.collections.keys()] : [collection] }

    const conditions: Array<Condition> = []
    for (const name of ["path", "slug"] as const) {
      const wanted = filter[name]
      if (wanted === undefined) continue
      conditions.push(...(yield* conditionsOn({ _tag: "Column", name }, { eq: wanted }, () => [name], timeZone)))
    }
    for (const [name, operands] of Object.entries(filter.where ?? {})) {
      const on = yield* attributeNamed(scope, name, ["where", name])
      conditions.push(...(yield* conditionsOn(on, operands, (operator) => ["where", name, operator], timeZone)))
    }
    if (filter.term !== undefined) {
      conditions.push(
        ...(yield* conditionsOn({ _tag: "List", kind: "term" }, { in: filter.term }, () => ["term"], timeZone)),
      )
    }
    if (filter.month !== undefined) {
      const span = monthSpan(filter.month, timeZone)
      if (span === undefined) return yield* refuse(["month"], "Expected a month such as 2027-03")
      conditions.push({
        _tag: "Within",
        on: { _tag: "Column", name: "date" },
        bounds: [
          [">=", span[0]],
          ["<", span[1]],
        ],
      })
    }
    if (conditions.length > queryLimits.conditions) {
      return yield* refuse(["where"], `A query may have ${queryLimits.conditions} conditions`)
    }
    const { locale = "*" } = filter
    const locales = (locale === "*" ? localesOf(globals.settings) : [localeOf(locale, globals.settings)]).map(localeKey)
    if (locale !== "*" && (languages.length > 0 || locales[0] !== "")) {
      conditions.push(oneOf({ _tag: "Column", name: "locale" }, locales))
    }
    if (collection !== undefined || isLimited) conditions.push(inCollections(scope.collections))
    return { ...scope, locales, conditions }
  })

export const isOnLocale = ({ on }: Condition): boolean => on._tag === "Column" && on.name === "locale"

const valuesOf = (conditions: ReadonlyArray<Condition>, isOn: (on: Attribute) => boolean) =>
  conditions.flatMap((it) => (it._tag === "OneOf" && !it.negated && isOn(it.on) ? [it.values] : []))[0]

export const isReference = (on: Attribute): boolean =>
  on._tag === "Field" ? fieldTypes[on.field.type].target === "document" : on._tag === "Column" && on.name === "parent"

const isTerm = (on: Attribute): boolean => on._tag === "List" && on.kind === "term"

export const termsIn = ({ conditions }: Matching): ReadonlyArray<string> =>
  conditions.flatMap((it) => (it._tag === "OneOf" && isTerm(it.on) ? it.values.map(String) : []))

/** With other terms in place of those that it names. */
export const withTerms = <M extends Matching>(matching: M, replace: (id: string) => string): M => ({
  ...matching,
  conditions: matching.conditions.map((it) =>
    it._tag === "OneOf" && isTerm(it.on) ? { ...it, values: [...new Set(it.values.map(String).map(replace))] } : it,
  ),
})

const listKey = (collection: string): string => `list:collection:${collection}`

/** A reference counts only while its document is live, so a condition on one depends on that document too. */
const keysOfTargets = ({ conditions, globals }: Matching): ReadonlyArray<string> =>
  conditions.flatMap((it) => {
    if (!isReference(it.on)) return []
    return it._tag === "OneOf" ? it.values.map((id) => `document:${id}`) : [...globals.collections.keys()].map(listKey)
  })

/** The fewest keys of stamps that change with every document that matches, or did. */
export const stampKeysOf = (matching: Matching): ReadonlyArray<string> => {
  const { conditions, collections } = matching
  const own =
    valuesOf(conditions, (on) => on._tag === "Column" && on.name === "id")?.map((id) => `document:${id}`) ??
    valuesOf(conditions, isTerm)?.map((id) => `list:term:${id}`) ??
    collections.map(listKey)
  return [...own, ...keysOfTargets(matching)]
}
