/** Refuses a request that does not fit its route's contract, and names the part that does not. */
import * as Effect from "effect/Effect"
import { HttpApiSchemaError } from "effect/http-api/HttpApiError"
import * as Headers from "effect/http/Headers"
import { HttpServerRequest, ParsedSearchParams } from "effect/http/HttpServerRequest"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as SchemaIssue from "effect/SchemaIssue"
import { BadRequest } from "../../services/platform/Refusals.ts"
import { RequestErrors } from "../../services/platform/RequestErrors.ts"
import { StorageError } from "../../services/platform/StorageError.ts"

const places = { Params: "path", Headers: "headers", Query: "query", Payload: "body" } as const
const unknownKey = "This route takes no such key"

const badRequest = (kind: keyof typeof places, path: string, cause: string): BadRequest => {
  const field = path.slice(0, 300)
  const place = field === "" ? `The request's ${places[kind]}` : `"${field}" in the ${places[kind]}`
  return new BadRequest({ message: `${place}: ${cause.slice(0, 300)}`, ...(field && { field }) })
}

/** Each member of a union reports an issue, often about a key that is right for another member. Those come last. */
const mainIssue = (issue: SchemaIssue.Issue): { readonly path: string; readonly message: string } | undefined => {
  const declared = new Set<PropertyKey>()
  const { issues } = SchemaIssue.makeFormatterStandardSchemaV1({
    leafHook: (leaf) => {
      if (leaf._tag !== "UnexpectedKey") return SchemaIssue.defaultLeafHook(leaf)
      if (leaf.ast._tag === "Objects") for (const { name } of leaf.ast.propertySignatures) declared.add(name)
      return unknownKey
    },
  })(issue)
  const ranked = issues.map(({ path = [], message }) => {
    const keys = path.map((key) => String(typeof key === "object" ? key.key : key))
    const rank = message !== unknownKey ? 0 : declared.has(keys.at(-1) ?? "") ? 2 : 1
    return { path: keys.join("."), message, rank }
  })
  return ranked.toSorted((a, b) => a.rank - b.rank)[0]
}

const explain = <E>(error: E): Effect.Effect<never, E | BadRequest> => {
  // HttpApi has no schema for it, and passes a defect on to `answer` as it is.
  if (error instanceof StorageError) return Effect.die(error)
  if (!HttpApiSchemaError.is(error)) return Effect.fail(error)
  const { kind, cause } = error
  if (kind === "Body" || kind === "ResponseHeaders") return Effect.die(cause)
  const { path = "", message = "" } = mainIssue(cause.issue) ?? {}
  return Effect.fail(badRequest(kind, path, message))
}

const refuseKeys = (kind: "Query" | "Payload", input: object): Effect.Effect<void, BadRequest> => {
  const [key] = Object.keys(input)
  return key === undefined ? Effect.void : Effect.fail(badRequest(kind, key, unknownKey))
}

const parseObject = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.NullOr(Schema.Record(Schema.String, Schema.Unknown))),
)

/** Many clients send `{}` or `null` when they have nothing to say. */
const refuseBody = (text: string): Effect.Effect<void, BadRequest> =>
  Option.match(parseObject(text.trim() || "null"), {
    onSome: (body) => refuseKeys("Payload", body ?? {}),
    onNone: () => Effect.fail(badRequest("Payload", "", `This route takes none, and was sent: ${text}`)),
  })

export const requestErrors = Layer.succeed(
  RequestErrors,
  Effect.fnUntraced(function* (route, { endpoint }) {
    const request = yield* HttpServerRequest
    const length = request.headers["content-length"]
    // HttpApi does not look at a query or a body that the route has no schema for.
    if (endpoint.query === undefined) yield* refuseKeys("Query", yield* ParsedSearchParams)
    if (endpoint.payload.size === 0 && (length === undefined ? request.method !== "GET" : length !== "0")) {
      yield* refuseBody(yield* Effect.orDie(request.text))
    }
    // axios and `curl -d ''` call an empty body a form, which a route whose JSON body is optional would refuse.
    const untyped = () => request.modify({ headers: Headers.remove(request.headers, "content-type") })
    const handled = length === "0" ? Effect.provideService(route, HttpServerRequest, untyped()) : route
    return yield* Effect.catch(handled, explain)
  }),
)
