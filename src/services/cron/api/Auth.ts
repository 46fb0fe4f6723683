import * as Context from "effect/Context"
import * as HttpApiMiddleware from "effect/http-api/HttpApiMiddleware"
import * as HttpApiSecurity from "effect/http-api/HttpApiSecurity"
import * as Schema from "effect/Schema"
import { Forbidden, NotFound, Unauthorized, Unavailable } from "../../platform/Refusals.ts"
import { Role } from "../Member.ts"

/** The name, percent-encoded, of someone who uses the shared operator token. It is only their own word. */
export const operatorHeader = "x-pawl-operator"

/** A page on another site cannot send this, so a request with it does not owe its Access cookie to a forged form. */
export const scriptHeader = "x-requested-with"
export const keyHeader = "idempotency-key"
export const revisionHeader = "x-pawl-revision"

export const Caller = Schema.Struct({
  name: Schema.String.annotate({ description: "As the audit trail has it." }),
  role: Role,
  apps: Schema.optional(Schema.Array(Schema.String).annotate({ description: "Left out for every app." })),
})
export type Caller = typeof Caller.Type

/** Who asks for an action, and on what terms. */
export interface Operator extends Caller {
  readonly origin: string
  /** A hash of the caller, their idempotency key and the whole request, so only a true repeat has the same. */
  readonly key?: string | undefined
  /** The job's revision as the caller saw it. The action is refused if the job has another by now. */
  readonly seen?: string | undefined
}

export class CurrentOperator extends Context.Service<CurrentOperator, Operator>()("pawl/cron/CurrentOperator") {}

export interface Need {
  /** The least of these. By default, a viewer may GET, and anything else takes an operator. */
  readonly role?: Exclude<Role, "scheduler">
  /** A scheduler may too, for run-time jobs. */
  readonly scheduler?: true
  /** The handler keeps callers to their apps. Without this or a `:job` in the path, it takes access to every app. */
  readonly perApp?: true
}

/** Annotates a route that is behind `OperatorAuth`. */
export const Needs = Context.Reference<Need>("pawl/cron/Needs", { defaultValue: () => ({}) })

export const needOf = ({ method, annotations }: { method: string; annotations: Context.Context<never> }) =>
  ({ role: method === "GET" ? "viewer" : "operator", ...Context.get(annotations, Needs) }) as const satisfies Need

export class OperatorAuth extends HttpApiMiddleware.Service<OperatorAuth, { provides: CurrentOperator }>()(
  "pawl/cron/OperatorAuth",
  { security: { operatorToken: HttpApiSecurity.bearer }, error: [Unauthorized, Forbidden, Unavailable] },
) {}

/** Takes a viewer of every app, or the token that can read metrics and nothing else. */
export class MetricsAuth extends HttpApiMiddleware.Service<MetricsAuth>()("pawl/cron/MetricsAuth", {
  security: { metricsToken: HttpApiSecurity.bearer },
  error: [Unauthorized, Forbidden, Unavailable],
}) {}

export class GateAuth extends HttpApiMiddleware.Service<GateAuth>()("pawl/cron/GateAuth", {
  security: { gateToken: HttpApiSecurity.bearer },
  error: [Unauthorized, NotFound],
}) {}
