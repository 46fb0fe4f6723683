/** What holds for every reply of both Workers, whichever route made it. */
import * as ByteSize from "effect/ByteSize"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import { MaxBodySize } from "effect/http/HttpIncomingMessage"
import { isHttpServerError } from "effect/http/HttpServerError"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import { StorageError } from "../../services/platform/StorageError.ts"

type Response = HttpServerResponse.HttpServerResponse

const refusal = (status: number, tag: string, message: string): Effect.Effect<Response> =>
  Effect.succeed(HttpServerResponse.jsonUnsafe({ _tag: tag, message }, { status }))

const unhandled = (cause: Cause.Cause<unknown>, maxBodyBytes: number): Effect.Effect<Response> => {
  const error = Cause.squash(cause)
  if (error instanceof StorageError) {
    return Effect.andThen(
      Effect.logError(error.message),
      refusal(503, "Unavailable", "Storage did not answer. Try again in a moment."),
    )
  }
  if (isHttpServerError(error) && error.reason._tag === "RouteNotFound") {
    return refusal(404, "NotFound", "No such route.")
  }
  if (isHttpServerError(error) && error.reason._tag === "RequestParseError") {
    return error.reason.reason === "BodyTooLarge"
      ? refusal(413, "TooLarge", `The request's body is over the limit of ${maxBodyBytes} bytes.`)
      : refusal(400, "BadRequest", "The request's body could not be read.")
  }
  return Effect.andThen(Effect.logError(cause), refusal(500, "Defect", "Something went wrong. The log has the cause."))
}

// HttpApi answers this one in plain text, and without the remedy.
const explainMediaType = (response: Response): Effect.Effect<Response> =>
  response.status === 415
    ? refusal(415, "BadRequest", "This route does not take that content-type. For JSON, send application/json.")
    : Effect.succeed(response)

// The edge keeps a reply that says nothing about caching for two hours.
const privateUnlessSaid = (response: Response): Response =>
  "cache-control" in response.headers
    ? response
    : HttpServerResponse.setHeader(response, "cache-control", "private, no-store")

/** HTTP holds a body to the length that it declares. Counting it as it streams costs a twentieth of a small request. */
const bounded = <E, R>(routes: Effect.Effect<Response, E, R>, maxBodyBytes: number) => {
  const counted = Effect.provideService(routes, MaxBodySize, ByteSize.bytes(maxBodyBytes))
  return HttpServerRequest.use(({ headers }) => (Number(headers["content-length"]) <= maxBodyBytes ? routes : counted))
}

/** `maxBodyBytes` bounds bodies that are read whole. A route that streams its body states its own limit. */
export const answer = <E, R>(
  routes: Effect.Effect<Response, E, R>,
  maxBodyBytes: number,
): Effect.Effect<Response, never, R | HttpServerRequest> =>
  bounded(routes, maxBodyBytes).pipe(
    Effect.flatMap(explainMediaType),
    Effect.catchCause((cause) => unhandled(cause, maxBodyBytes)),
    Effect.map(privateUnlessSaid),
  )
