import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { digestOf, isAmong } from "../../../../fence/src/secrets.ts"
import {
  CurrentOperator,
  GateAuth,
  keyHeader,
  MetricsAuth,
  OperatorAuth,
  operatorHeader,
  revisionHeader,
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

/** A put is idempotent by itself, and its body may be 8 MiB, so it is not hashed. */
const keyOf = Effect.fnUntraced(function* (request: HttpServerRequest, caller: string) {
  const { method, url, headers } = request
  if (!headers[keyHeader] || method === "GET" || method === "PUT") return undefined
  const body = yield* Effect.orDie(request.text)
  const digest = yield* Effect.promise(() => digestOf(JSON.stringify([caller, headers[keyHeader], method, url, body])))
  return digest.slice(0, 24)
})

const operator = Layer.effect(
  OperatorAuth,
  Effect.map(Catalog, ({ settings }) =>
    OperatorAuth.of({
      operatorToken: Effect.fnUntraced(function* (next, { credential }) {
        yield* demand(credential, settings.operatorTokens, "CRON_CONTROL_OPERATOR_TOKEN")
        const request = yield* HttpServerRequest
        const given = new URLSearchParams(`name=${request.headers[operatorHeader] ?? ""}`).get("name")
        const name = given?.slice(0, 100) || "an operator"
        return yield* Effect.provideService(next, CurrentOperator, {
          name,
          origin: originOf(request),
          key: yield* keyOf(request, name),
          seen: request.headers[revisionHeader],
        })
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
