import * as HttpRouter from "effect/http/HttpRouter"
import * as Layer from "effect/Layer"
import { limits } from "../../services/site/model/Limits.ts"
import { apiRoutes } from "./api/routes.ts"
import { mediaRoutes } from "./media/serve.ts"
import { consoleRoute } from "./people/consolePage.ts"

/** Builds, without I/O, the router for the paths that `serve.ts` does not take for pages. */
export const buildRouter = HttpRouter.toHttpEffect(
  Layer.provide(
    Layer.mergeAll(apiRoutes, consoleRoute, mediaRoutes),
    Layer.succeed(HttpRouter.RouterConfig, { maxParamLength: limits.pathLength }),
  ),
)
