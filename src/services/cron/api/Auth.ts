import * as Context from "effect/Context"
import * as HttpApiMiddleware from "effect/http-api/HttpApiMiddleware"
import * as HttpApiSecurity from "effect/http-api/HttpApiSecurity"
import { NotFound, Unauthorized } from "../../platform/Refusals.ts"

/** Names the person in the audit trail, percent-encoded. It is their own word: all operators share one token. */
export const operatorHeader = "x-pawl-operator"

export const keyHeader = "idempotency-key"
export const revisionHeader = "x-pawl-revision"

/** Who asks for an action, and on what terms. */
export interface Operator {
  readonly name: string
  readonly origin: string
  /** A hash of the caller, their idempotency key and the whole request, so only a true repeat has the same. */
  readonly key?: string | undefined
  /** The job's revision as the caller saw it. The action is refused if the job has another by now. */
  readonly seen?: string | undefined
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
