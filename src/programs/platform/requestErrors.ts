/** Refuses a request that does not fit its route's contract, and names the part that does not. */
import * as Effect from "effect/Effect"
import { HttpApiSchemaError } from "effect/http-api/HttpApiError"
import * as Headers from "effect/http/Headers"
import { fromWeb, HttpServerRequest, ParsedSearchParams } from "effect/http/HttpServerRequest"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { type BadRequest, invalid, type Path } from "../../services/platform/Refusals.ts"
import { mainIssue, RequestErrors, unknownKey } from "../../services/platform/RequestErrors.ts"
import { StorageError } from "../../services/platform/StorageError.ts"

const places = { Params: "path", Headers: "headers", Query: "query", Payload: "body" } as const

const badRequest = (kind: keyof typeof places, path: Path, cause: string): BadRequest => {
  const [field, problem] = [path.join(".").slice(0, 300), cause.slice(0, 300)]
  const place = field === "" ? `The request's ${places[kind]}` : `"${field}" in the ${places[kind]}`
  return invalid(path, problem, `${place}: ${problem}`)
}

const explain = <E>(error: E): Effect.Effect<never, E | BadRequest> => {
  // HttpApi has no schema for it, and passes a defect on to `answer` as it is.
  if (error instanceof StorageError) return Effect.die(error)
  if (!HttpApiSchemaError.is(error)) return Effect.fail(error)
  const { kind, cause } = error
  if (kind === "Body" || kind === "ResponseHeaders") return Effect.die(cause)
  const { path, problem } = mainIssue(cause.issue)
  return Effect.fail(badRequest(kind, path, problem))
}

const refuseKeys = (kind: "Query" | "Payload", input: object): Effect.Effect<void, BadRequest> => {
  const [key] = Object.keys(input)
  return key === undefined ? Effect.void : Effect.fail(badRequest(kind, [key.slice(0, 300)], unknownKey))
}

const parseObject = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.NullOr(Schema.Record(Schema.String, Schema.Unknown))),
)

/** Many clients send `{}` or `null` when they have nothing to say. */
const refuseBody = (text: string): Effect.Effect<void, BadRequest> =>
  Option.match(parseObject(text.trim() || "null"), {
    onSome: (body) => refuseKeys("Payload", body ?? {}),
    onNone: () => Effect.fail(badRequest("Payload", [], `This route takes none, and was sent: ${text}`)),
  })

/** axios and `curl -d` call any body a form, which a route that takes JSON would refuse even if it says nothing. */
const asJsonIfEmpty = Effect.fnUntraced(function* (request: HttpServerRequest) {
  const text = (yield* Effect.orDie(request.text)).trim()
  if (!["", "null", "{}"].includes(text)) return request
  const headers = Headers.set(request.headers, "content-type", "application/json")
  return fromWeb(new Request(request.originalUrl, { method: request.method, headers, body: "{}" }))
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
    const isShort = endpoint.payload.has("application/json") && Number(length) <= "null\r\n".length
    const handled = isShort ? Effect.provideService(route, HttpServerRequest, yield* asJsonIfEmpty(request)) : route
    return yield* Effect.catch(handled, explain)
  }),
)
