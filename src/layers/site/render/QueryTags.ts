/** `{% query posts, collection: "posts", where[price][lt]: 5 %}` and `{% count tags, by: "tags" %}`. */
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { type Context, evalToken, type Liquid, Tag, type TagToken, type TopLevelToken, toValue } from "liquidjs"
import { readCountQuery, readQuery } from "../../../lib/site/query/Parameters.ts"
import type { BadRequest } from "../../../services/platform/Refusals.ts"
import type { CountQuery, Query } from "../../../services/site/public/Query.ts"

export interface Queries {
  documents(query: Query): unknown
  counts(query: CountQuery): unknown
}

/** A document or a term stands for its id, and a date for its time. */
const operandOf = (given: unknown): unknown => {
  const value: unknown = toValue(given)
  if (Array.isArray(value)) return value.map(operandOf).filter(Predicate.isNotNullish)
  return Predicate.hasProperty(value, "id") ? value.id : value
}

const isEmpty = (value: unknown): boolean => Predicate.isNullish(value) || (Array.isArray(value) && value.length === 0)

/** To ask for the documents with no value at all is to ask for none. For any other parameter, none means its default. */
const narrows = (name: string): boolean =>
  /^(?:collection|term|slug|path|month)$/.test(name) || (name.startsWith("where[") && !/\]\[(?:ne|nin)\]$/.test(name))

const queryTag = <A>(
  read: (parameters: object) => Result.Result<A, BadRequest>,
  run: (context: Context, query: A) => unknown,
) =>
  class extends Tag {
    readonly #variable: string
    readonly #parameters: Array<readonly [string, Parameters<typeof evalToken>[0]]> = []

    constructor(token: TagToken, rest: Array<TopLevelToken>, liquid: Liquid) {
      super(token, rest, liquid)
      const { tokenizer } = this
      this.#variable = tokenizer.readIdentifier().content
      tokenizer.assert(this.#variable, `Expected a name for the result, as in {% ${token.name} found, limit: 3 %}`)
      for (tokenizer.skipBlank(); !tokenizer.end(); tokenizer.skipBlank()) {
        const [written = "", name] = /^,?\s*([\w[\]-]+)\s*:/.exec(tokenizer.remaining()) ?? []
        tokenizer.assert(name, "Expected a parameter, as in limit: 3")
        tokenizer.advance(written.length)
        this.#parameters.push([name!, tokenizer.readValueOrThrow()])
      }
    }

    *render(context: Context): Generator<unknown, void, unknown> {
      const given: Array<readonly [string, unknown]> = []
      for (const [name, token] of this.#parameters) given.push([name, operandOf(yield evalToken(token, context))])
      const query = read(Object.fromEntries(given.filter(([, value]) => !isEmpty(value))))
      if (Result.isFailure(query)) throw new Error(query.failure.message)
      const matchesNothing = given.some(([name, value]) => narrows(name) && isEmpty(value))
      Object.assign(context.bottom(), { [this.#variable]: matchesNothing ? [] : run(context, query.success) })
    }
  }

export const registerQueryTags = (liquid: Liquid, queriesOf: (context: Context) => Queries | undefined): void => {
  const queries = (context: Context): Queries => {
    const found = queriesOf(context)
    if (found === undefined) throw new Error("A block cannot run a query")
    return found
  }
  liquid.registerTag(
    "query",
    queryTag(readQuery, (context, query) => queries(context).documents(query)),
  )
  liquid.registerTag(
    "count",
    queryTag(readCountQuery, (context, query) => queries(context).counts(query)),
  )
}
