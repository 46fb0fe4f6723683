/**
 * Finds the ids on a page of a query, looking at no more than `queryLimits.scanned` documents. There are two ways:
 *
 * - If a condition has few matches, test the others on those, and sort what is left.
 * - Walk an index that is in the order asked for, testing each document, until the page is full.
 *
 * One expression tries them in that order, and is NULL if neither stays within the bound.
 */
import {
  type Attribute,
  type Bound,
  type Condition,
  isOnLocale,
  isReference,
  type Matching,
  type Value,
} from "../../../../lib/site/query/Conditions.ts"
import type { Order, Plan } from "../../../../lib/site/query/Plan.ts"
import { queryLimits } from "../../../../services/site/public/Query.ts"
import { noValue } from "../FieldIndex.ts"
import { anyOf, type Bind } from "./Binder.ts"
import { liveIds } from "./Perspectives.ts"

/** With more matches than this, walking in order usually fills a page sooner than sorting them would. */
const few = 100

/** A condition in SQL. */
interface Clause {
  /** On the candidate `r`, which has `document_id` and `date`. */
  readonly test: string
  /** `TABLE WHERE …`: a part of an index that has a row for every match. */
  readonly range?: string
  /** The range is in order of date and id, or is a few parts that are: one for each language. */
  readonly isByDate?: boolean
  /** Every row of the range is a match. */
  readonly isExact?: boolean
}

const liveRows = "(SELECT id AS document_id, date, id, slug, path, parent FROM live_documents)"

/** As SQLite's lower(), which leaves all but ASCII alone. */
const sortKeyOf = (value: Value): Value =>
  typeof value === "string" ? value.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase()) : value

const within = (column: string, bounds: ReadonlyArray<Bound>, bind: Bind): ReadonlyArray<string> =>
  bounds.map(([operator, value]) => `${column} ${operator} ${bind(value)}`)

const keyBounds = (bounds: ReadonlyArray<Bound>): ReadonlyArray<Bound> =>
  bounds.map(([operator, value]) => [operator, sortKeyOf(value)])

const columnOf = ({ name }: Attribute & { _tag: "Column" }): string =>
  name === "publishedAt" ? "edition ->> 'publishedAt'" : name

/** A reference to a document that is not live is no value, as in the reply. */
const isLive = (id: string): string => `EXISTS (SELECT 1 FROM ${liveIds} WHERE id = +${id})`

const fieldClause = (condition: Condition, keys: ReadonlyArray<string>, bind: Bind): Clause => {
  const field = `field ${anyOf(keys, bind)}`
  const counts = isReference(condition.on) ? ` AND ${isLive("held.value")}` : ""
  const test = (holds: string): string =>
    `EXISTS (SELECT 1 FROM field_values held WHERE document_id = r.document_id AND ${field} AND ${holds}${counts})`
  if (condition._tag === "OneOf") {
    const { values } = condition
    return {
      test: test(`value ${anyOf(values, bind)}`),
      range: `field_values WHERE ${field} AND sort_key ${anyOf(values.map(sortKeyOf), bind)}`,
      isByDate: keys.length === 1 && values.length === 1,
    }
  }
  const bounds = condition._tag === "Within" ? keyBounds(condition.bounds) : []
  const limits = within("sort_key", bounds, bind)
  const all = bounds.some(([operator]) => operator.startsWith("<")) ? limits : [...limits, `sort_key < ${noValue}`]
  // A unary plus keeps the test off the index by value.
  return { test: test(`+${all.join(" AND +")}`), range: `field_values WHERE ${field} AND ${all.join(" AND ")}` }
}

const columnClause = (condition: Condition, on: Attribute & { _tag: "Column" }, bind: Bind): Clause => {
  const isOwn = on.name === "date" || on.name === "id"
  const counts = isReference(on) ? ` AND ${isLive("child.parent")}` : ""
  const value = isOwn
    ? `r.${on.name === "id" ? "document_id" : "date"}`
    : `(SELECT ${columnOf(on)} FROM live_documents child WHERE id = r.document_id${counts})`
  if (condition._tag === "Exists") return { test: `${value} IS NOT NULL` }
  if (condition._tag === "Within") return { test: within(value, condition.bounds, bind).join(" AND ") }
  const wanted = anyOf(condition.values, bind)
  const test = `coalesce(${value} ${wanted}, false)`
  if (on.name === "date" || on.name === "publishedAt" || on.name === "locale") return { test }
  const isByDate = on.name === "parent" && condition.values.length === 1
  return { test, range: `${liveRows} WHERE ${on.name} ${wanted}`, isByDate, isExact: !isReference(on) }
}

const clauseOf = (condition: Condition, locales: ReadonlyArray<string>, bind: Bind): Clause => {
  const { on } = condition
  if (on._tag === "Field") return fieldClause(condition, on.keys, bind)
  if (on._tag === "Column") return columnClause(condition, on, bind)
  const lists = condition._tag === "OneOf" ? condition.values.map((id) => `${on.kind}:${id}`) : []
  const range = `listings WHERE list ${anyOf(lists, bind)} AND locale ${anyOf(locales, bind)}`
  const test = `EXISTS (SELECT 1 FROM ${range} AND date = r.date AND document_id = r.document_id)`
  return { test, range, isByDate: lists.length === 1, isExact: true }
}

type Conditions = Pick<Matching, "conditions" | "locales">

/** A list's index is read only in the locales asked for, so a condition on a list already tests the locale. */
const withoutRepeatedLocale = (conditions: ReadonlyArray<Condition>): ReadonlyArray<Condition> =>
  conditions.some(({ on, negated }) => on._tag === "List" && !negated)
    ? conditions.filter((condition) => !isOnLocale(condition))
    : conditions

const clausesOf = ({ conditions, locales }: Conditions, bind: Bind): ReadonlyArray<Clause> =>
  conditions.map((condition) => {
    const clause = clauseOf(condition, locales, bind)
    return condition.negated ? { test: `NOT ${clause.test}` } : clause
  })

const boundsOn = (conditions: ReadonlyArray<Condition>, isOn: (on: Attribute) => boolean): ReadonlyArray<Bound> =>
  conditions.flatMap((it): ReadonlyArray<Bound> => {
    if (it.negated || !isOn(it.on)) return []
    if (it._tag === "OneOf" && it.values.length === 1)
      return [
        [">=", it.values[0]!],
        ["<=", it.values[0]!],
      ]
    return it._tag === "Within" ? it.bounds : []
  })

const isDate = (on: Attribute): boolean => on._tag === "Column" && on.name === "date"

const testsBesides = (clauses: ReadonlyArray<Clause>, source: Clause | undefined): string =>
  clauses.flatMap((clause) => (clause === source && clause.isExact ? [] : clause.test)).join(" AND ") || "true"

/**
 * `result` of the matches, each with `document_id` and `date`, if one of `sources` has at most `most` rows. Otherwise NULL.
 */
const ifFew = (
  sources: ReadonlyArray<Clause>,
  { clauses, dates, most }: { clauses: ReadonlyArray<Clause>; dates: ReadonlyArray<string>; most: number },
  result: (matches: string) => string,
): string => {
  const candidates = sources.flatMap(({ range, isByDate }) =>
    range === undefined
      ? []
      : `(SELECT iif(count(*) > ${most}, NULL, json_group_array(json_array(document_id, date)))
          FROM (SELECT document_id, date FROM ${[range, ...(isByDate ? dates : [])].join(" AND ")} LIMIT ${most + 1}))`,
  )
  if (candidates.length === 0) return "NULL"
  const matches = `SELECT * FROM (SELECT DISTINCT value ->> 0 AS document_id, value ->> 1 AS date FROM json_each(few.rows)) r
    WHERE ${testsBesides(clauses, undefined)}`
  return `(SELECT ${result(matches)} FROM (SELECT coalesce(${candidates.join(", ")}, NULL) AS rows LIMIT 1) few WHERE few.rows IS NOT NULL)`
}

/** `result` of all that match, or NULL if no condition narrows them to `queryLimits.scanned`. */
export const ofAllMatches = (
  { conditions, locales }: Conditions,
  bind: Bind,
  result: (matches: string) => string,
): string => {
  const clauses = clausesOf({ conditions: withoutRepeatedLocale(conditions), locales }, bind)
  const dates = within("date", boundsOn(conditions, isDate), bind)
  return ifFew(clauses, { clauses, dates, most: queryLimits.scanned }, result)
}

/** What the document with this id is sorted by. */
export const sortKey = (by: NonNullable<Order["by"]>, id: string, bind: Bind): string =>
  `coalesce(${
    by._tag === "Field"
      ? `(SELECT sort_key FROM field_values WHERE document_id = ${id} AND field ${anyOf(by.keys, bind)})`
      : `(SELECT ${columnOf(by)} FROM live_documents WHERE id = ${id})`
  }, ${noValue})`

/** The parts of a statement that follow from the order, the cursor and the size of the page. */
const pagingOf = ({ order, after, limit, offset }: Plan, bind: Bind) => {
  const [direction, beyond] = order.descending ? ["DESC", "<"] : ["ASC", ">"]
  const place = after && `${bind(after.date)}, ${bind(after.id)}`
  // One more than the page holds tells whether there is a next one.
  const length = bind(limit + 1)
  const skipped = bind(offset)
  return {
    length,
    reach: `${length} + ${skipped}`,
    page: `LIMIT ${length} OFFSET ${skipped}`,
    beyond,
    byDate: `date ${direction}, document_id ${direction}`,
    byKey: `sort_key ${direction}, date ${direction}, document_id ${direction}`,
    afterDate: place && `(date, document_id) ${beyond} (${place})`,
    afterKey:
      after?.key === undefined || after.key === null
        ? undefined
        : `(sort_key, date, document_id) ${beyond} (${bind(after.key)}, ${place})`,
  }
}
type Paging = ReturnType<typeof pagingOf>

/** Documents that have no value come last, whichever the direction. */
const sorted = ({ order: { by } }: Plan, paging: Paging, bind: Bind) => {
  const key = by && sortKey(by, "m.document_id", bind)
  const { afterKey, afterDate = "true" } = paging
  const after = afterKey ? `(sort_key = ${noValue} OR ${afterKey})` : `sort_key = ${noValue} AND ${afterDate}`
  return (matches: string): string => {
    const ordered = key
      ? `(SELECT *, ${key} AS sort_key FROM (${matches}) m LIMIT -1) WHERE ${paging.afterDate ? after : "true"}
         ORDER BY sort_key = ${noValue}, ${paging.byKey}`
      : `(${matches}) WHERE ${afterDate} ORDER BY ${paging.byDate}`
    return `(SELECT json_group_array(document_id) FROM (SELECT document_id FROM ${ordered} ${paging.page}))`
  }
}

interface Walk {
  /** Queries for `document_id` and `date`, which one after another are in the order asked for. */
  readonly parts: ReadonlyArray<string>
  readonly source?: Clause
}

/** SQLite seeks by one bound at each end. The cursor is past the others at its end, so it takes their place. */
const seeking = (
  column: string,
  bounds: ReadonlyArray<Bound>,
  cursor: string | undefined,
  { beyond }: Paging,
  bind: Bind,
) =>
  cursor === undefined
    ? within(column, bounds, bind)
    : [
        cursor,
        ...within(
          column,
          bounds.filter(([operator]) => !operator.startsWith(beyond)),
          bind,
        ),
      ]

// In a preview, SQLite keeps to the index only if what it orders by is among the columns.
const part = (range: string, conditions: ReadonlyArray<string>, order: string): string =>
  `SELECT * FROM ${[range, ...conditions].join(" AND ")} ORDER BY ${order}`

const walkOf = (plan: Plan, clauses: ReadonlyArray<Clause>, paging: Paging, bind: Bind): Walk | undefined => {
  const { conditions, order, after } = plan
  const { by } = order
  if (by === undefined) {
    const source = clauses.find(({ isByDate }) => isByDate)
    const dates = seeking("date", boundsOn(conditions, isDate), paging.afterDate, paging, bind)
    return source?.range === undefined ? undefined : { source, parts: [part(source.range, dates, paging.byDate)] }
  }
  if (by._tag !== "Field" || by.keys.length > 1) return undefined

  const isSame = (on: Attribute): boolean => on._tag === "Field" && on.keys[0] === by.keys[0]
  const range = `field_values WHERE field = ${bind(by.keys[0]!)}`
  const bounds = keyBounds(boundsOn(conditions, isSame))
  const keys = seeking("sort_key", bounds, paging.afterKey, paging, bind)
  const hasTop = keys.some((bound) => bound.includes(" <"))
  const withValue = part(range, hasTop ? keys : [...keys, `sort_key < ${noValue}`], paging.byKey)
  const isPastValues = after?.key === null
  const without = part(range, [`sort_key = ${noValue}`, ...(isPastValues ? [paging.afterDate!] : [])], paging.byDate)
  const needsValue = conditions.some(({ on, negated }) => !negated && isSame(on))
  return { parts: isPastValues ? [without] : needsValue ? [withValue] : [withValue, without] }
}

const walked = ({ parts, source }: Walk, clauses: ReadonlyArray<Clause>, paging: Paging): string => {
  const { scanned } = queryLimits
  const rows = (most: number | string): string =>
    parts.map((query) => `SELECT * FROM (${query} LIMIT ${most})`).join(" UNION ALL ")
  const first = (most: number | string): string => `(SELECT * FROM (${rows(most)}) LIMIT ${most})`
  const tests = testsBesides(clauses, source)
  const gaveUp =
    tests === "true"
      ? "false"
      : `count(*) < ${paging.length} AND (SELECT count(*) FROM ${first(scanned + 1)}) > ${scanned}`
  return `(SELECT iif(${gaveUp}, NULL, json_group_array(document_id))
    FROM (SELECT document_id FROM ${first(tests === "true" ? paging.reach : scanned)} r WHERE ${tests} ${paging.page}))`
}

const isOneCollection = (condition: Condition): boolean =>
  condition.on._tag === "List" &&
  condition.on.kind === "collection" &&
  condition._tag === "OneOf" &&
  condition.values.length === 1

/**
 * A JSON list of the page's ids and one more, or NULL. `thorough` is for a second try after that: it sorts as many
 * matches as the bound allows.
 */
export const idsOf = (plan: Plan, thorough: boolean, bind: Bind): string => {
  const paging = pagingOf(plan, bind)
  // A field belongs to one collection, so a condition on it makes that test needless.
  const hasField = plan.conditions.some(({ on, negated }) => on._tag === "Field" && !negated)
  const conditions = withoutRepeatedLocale(
    plan.conditions.filter((condition) => !(hasField && isOneCollection(condition))),
  )
  const clauses = thorough ? [] : clausesOf({ ...plan, conditions }, bind)
  const walk = thorough ? undefined : walkOf(plan, clauses, paging, bind)
  if (walk === undefined) return ofAllMatches(plan, bind, sorted(plan, paging, bind))

  const narrower = clauses.filter((clause, index) => clause !== walk.source && !isOneCollection(conditions[index]!))
  const dates = narrower.length === 0 ? [] : within("date", boundsOn(conditions, isDate), bind)
  const fromFew = ifFew(narrower, { clauses, dates, most: few }, sorted(plan, paging, bind))
  return `coalesce(${fromFew}, ${walked(walk, clauses, paging)})`
}
