import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as Schema from "effect/Schema"
import { HealthReport } from "../../platform/Health.ts"
import { Access, Needs } from "../Access.ts"

/** Names the failing checks and nothing else, since anyone may ask. */
export class Unhealthy extends Schema.TaggedError<Unhealthy>()(
  "Unhealthy",
  { ok: Schema.Literal(false), failing: Schema.Array(Schema.String) },
  { httpApiStatus: 503 },
) {}

export class HealthApi extends HttpApiGroup.make("health").add(
  HttpApiEndpoint.get("report", "/api/admin/health", { success: HealthReport })
    .annotate(Needs, "operate")
    .middleware(Access),
  HttpApiEndpoint.get("monitor", "/api/health", {
    success: Schema.Struct({ ok: Schema.Literal(true) }),
    error: Unhealthy,
  }),
) {}
