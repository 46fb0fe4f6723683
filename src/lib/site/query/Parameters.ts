/** A query as an address or a template writes it: `where[price][lt]=5`, or `where[price]=5` for `eq`. */
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { type BadRequest, invalid } from "../../../services/platform/Refusals.ts"
import { mainIssue, unknownKey } from "../../../services/platform/RequestErrors.ts"
import { CountQuery, Operator, Query } from "../../../services/site/public/Query.ts"

const whereKey = /^where\[([^[\]]+)\](?:\[([^[\]]+)\])?$/

/** The parameters with their conditions nested under `where`. Anything else is left for the schema to judge. */
const nestConditions = (parameters: object): Record<string, unknown> => {
  const where = new Map<string, ReadonlyArray<readonly [string, unknown]>>()
  const others = Object.entries(parameters).filter(([key, value]) => {
    const [, name, operator = "eq"] = whereKey.exec(key) ?? []
    if (name !== undefined) where.set(name, [...(where.get(name) ?? []), [operator, value]])
    return name === undefined
  })
  const nested = Array.from(where, ([name, conditions]) => [name, Object.fromEntries(conditions)])
  return Object.fromEntries(where.size === 0 ? others : [...others, ["where", Object.fromEntries(nested)]])
}

export const refusalAt = (path: ReadonlyArray<string | number>, problem: string): BadRequest => {
  const [first, ...rest] = path.map((part) => String(part).slice(0, 100))
  return invalid(path, problem, `"${first}${rest.map((part) => `[${part}]`).join("")}" in the query: ${problem}`)
}

const reader = <A>(schema: Schema.Codec<A, unknown>, names: object) => {
  const decode = Schema.decodeUnknownResult(schema, { onExcessProperty: "error" })
  return (parameters: object): Result.Result<A, BadRequest> =>
    Result.mapError(decode(nestConditions(parameters)), ({ issue }) => {
      const { path, problem } = mainIssue(issue)
      const known = path.length === 1 ? Object.keys(names) : Operator.literals
      return refusalAt(path, problem === unknownKey ? `Expected one of ${known.join(", ")}` : problem)
    })
}

export const readQuery = reader(Query, Query.fields)
export const readCountQuery = reader(CountQuery, CountQuery.fields)

export const listOf = <A>(value: A | ReadonlyArray<A> | undefined): ReadonlyArray<A | string> => {
  if (value === undefined) return []
  if (typeof value !== "string") return Array.isArray(value) ? value : [value as A]
  return value.split(",").flatMap((item) => item.trim() || [])
}
