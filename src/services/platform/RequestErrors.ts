import * as HttpApiMiddleware from "effect/http-api/HttpApiMiddleware"
import { BadRequest, TooLarge, Unavailable } from "./Refusals.ts"

/** On every route of both APIs: a request that cannot be read, or cannot be served now, is told why. */
export class RequestErrors extends HttpApiMiddleware.Service<RequestErrors>()("pawl/platform/RequestErrors", {
  error: [BadRequest, TooLarge, Unavailable],
}) {}
