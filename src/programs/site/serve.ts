import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import * as Layer from "effect/Layer"
import { limits } from "../../services/site/model/Limits.ts"
import { answer } from "../platform/answer.ts"
import { apiRoutes } from "./api/routes.ts"
import { mediaRoutes } from "./media/serve.ts"

/** Builds, without I/O, the program that answers each request to the site. */
export const serveSite = HttpRouter.toHttpEffect(
  Layer.provide(
    Layer.mergeAll(apiRoutes, mediaRoutes),
    Layer.succeed(HttpRouter.RouterConfig, { maxParamLength: limits.pathLength }),
  ),
).pipe(Effect.map((routes) => answer(routes, limits.requestBytes)))
