import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { Unhealthy } from "../../../services/site/api/HealthApi.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { examine, healthReport } from "../../platform/health.ts"
import { healthChecks } from "../healthChecks.ts"
import { workflows } from "../workflows.ts"

const monitor = Effect.flatMap(examine(workflows, healthChecks), ({ failing }) =>
  failing.length === 0 ? Effect.succeed({ ok: true } as const) : Effect.fail(new Unhealthy({ ok: false, failing })),
)

export const health = HttpApiBuilder.group(SiteApi, "health", (handlers) =>
  handlers.handleAll({
    report: () => healthReport(workflows, healthChecks),
    monitor: () => monitor,
  }),
)
