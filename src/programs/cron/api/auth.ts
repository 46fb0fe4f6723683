import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { isAmong } from "../../../../fence/src/secrets.ts"
import {
  CurrentOperator,
  GateAuth,
  MetricsAuth,
  OperatorAuth,
  operatorHeader,
} from "../../../services/cron/api/Auth.ts"
import { Catalog } from "../../../services/cron/Catalog.ts"
import { namesOf } from "../../../services/cron/Settings.ts"
import { NotFound, Unauthorized } from "../../../services/platform/Refusals.ts"

const demand = (credential: Redacted.Redacted, tokens: ReadonlyArray<Redacted.Redacted>, setting: string) =>
  isAmong(Redacted.value(credential), tokens.map(Redacted.value))
    ? Effect.void
    : new Unauthorized({
        message:
          tokens.length > 0 ? `The bearer is not the Worker's ${setting}.` : `The Worker has no valid ${setting}.`,
      })

export const appOfGate = (gate: string): string | undefined => /^(.+)-crons$/.exec(gate)?.[1]

export const originOf = (request: HttpServerRequest): string => URL.parse(request.originalUrl)?.origin ?? ""

const operator = Layer.effect(
  OperatorAuth,
  Effect.map(Catalog, ({ settings }) =>
    OperatorAuth.of({
      operatorToken: Effect.fnUntraced(function* (next, { credential }) {
        yield* demand(credential, settings.operatorTokens, "CRON_CONTROL_OPERATOR_TOKEN")
        const request = yield* HttpServerRequest
        const given = new URLSearchParams(`name=${request.headers[operatorHeader] ?? ""}`).get("name")
        const name = given?.slice(0, 100) || "an operator"
        return yield* Effect.provideService(next, CurrentOperator, { name, origin: originOf(request) })
      }),
    }),
  ),
)

const metrics = Layer.effect(
  MetricsAuth,
  Effect.map(Catalog, ({ settings: { metricsTokens, operatorTokens } }) =>
    MetricsAuth.of({
      metricsToken: (next, { credential }) =>
        Effect.andThen(demand(credential, [...metricsTokens, ...operatorTokens], "metrics or operator token"), next),
    }),
  ),
)

const gate = Layer.effect(
  GateAuth,
  Effect.map(Catalog, ({ apps }) =>
    GateAuth.of({
      gateToken: Effect.fnUntraced(function* (next, { credential }) {
        const app = apps.get(appOfGate((yield* HttpRouter.params).gate ?? "") ?? "")
        if (app === undefined)
          return yield* new NotFound({ message: "The jobs file has no app with a gate at this path." })
        yield* demand(credential, app.gateTokens, namesOf(app.name).gateToken)
        return yield* next
      }),
    }),
  ),
)

export const auth = Layer.mergeAll(operator, metrics, gate)
