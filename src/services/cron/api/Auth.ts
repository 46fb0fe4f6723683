import * as Context from "effect/Context"
import * as HttpApiMiddleware from "effect/http-api/HttpApiMiddleware"
import * as HttpApiSecurity from "effect/http-api/HttpApiSecurity"
import { NotFound, Unauthorized } from "../../platform/Refusals.ts"

/** Names the person in the audit trail, percent-encoded. It is their own word: all operators share one token. */
export const operatorHeader = "x-pawl-operator"

export interface Operator {
  readonly name: string
  readonly origin: string
}

export class CurrentOperator extends Context.Service<CurrentOperator, Operator>()("pawl/cron/CurrentOperator") {}

export class OperatorAuth extends HttpApiMiddleware.Service<OperatorAuth, { provides: CurrentOperator }>()(
  "pawl/cron/OperatorAuth",
  { security: { operatorToken: HttpApiSecurity.bearer }, error: Unauthorized },
) {}

/** Takes the operator's token, or the token that can read metrics and nothing else. */
export class MetricsAuth extends HttpApiMiddleware.Service<MetricsAuth>()("pawl/cron/MetricsAuth", {
  security: { metricsToken: HttpApiSecurity.bearer },
  error: Unauthorized,
}) {}

export class GateAuth extends HttpApiMiddleware.Service<GateAuth>()("pawl/cron/GateAuth", {
  security: { gateToken: HttpApiSecurity.bearer },
  error: [Unauthorized, NotFound],
}) {}
