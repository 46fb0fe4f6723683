import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as Layer from "effect/Layer"
import type * as Redacted from "effect/Redacted"
import { digestOf } from "../../../../fence/src/secrets.ts"
import { AccessTokens } from "../../../services/cron/AccessTokens.ts"
import {
  CurrentOperator,
  GateAuth,
  keyHeader,
  MetricsAuth,
  needOf,
  OperatorAuth,
  revisionHeader,
} from "../../../services/cron/api/Auth.ts"
import { Catalog } from "../../../services/cron/Catalog.ts"
import { Ledger } from "../../../services/cron/Ledger.ts"
import { namesOf } from "../../../services/cron/Settings.ts"
import { NotFound, Unauthorized } from "../../../services/platform/Refusals.ts"
import { admit, isOneOf } from "./callers.ts"

type Services = AccessTokens | Catalog | Ledger

const demand = (credential: Redacted.Redacted, tokens: ReadonlyArray<Redacted.Redacted>, setting: string) =>
  isOneOf(credential, tokens)
    ? Effect.void
    : new Unauthorized({
        message:
          tokens.length > 0 ? `The bearer is not the Worker's ${setting}.` : `The Worker has no valid ${setting}.`,
      })

export const appOfGate = (gate: string): string | undefined => /^(.+)-crons$/.exec(gate)?.[1]

export const originOf = (request: HttpServerRequest): string => URL.parse(request.originalUrl)?.origin ?? ""

/** A PUT gets no key: it is safe to repeat as it is, and its body of up to 8 MiB would have to be hashed. */
const keyOf = Effect.fnUntraced(function* (request: HttpServerRequest, caller: string) {
  const { method, url, headers } = request
  if (!headers[keyHeader] || method === "GET" || method === "PUT") return undefined
  const body = yield* Effect.orDie(request.text)
  const digest = yield* Effect.promise(() => digestOf(JSON.stringify([caller, headers[keyHeader], method, url, body])))
  return digest.slice(0, 24)
})

const services = Effect.map(Effect.context<Services>(), Context.pick(AccessTokens, Catalog, Ledger))

const operator = Layer.effect(
  OperatorAuth,
  Effect.map(services, (services) =>
    OperatorAuth.of({
      operatorToken: Effect.fnUntraced(function* (next, { credential, endpoint }) {
        const request = yield* HttpServerRequest
        const { job } = yield* HttpRouter.params
        const caller = yield* Effect.provideContext(admit(credential, request, needOf(endpoint), job), services)
        return yield* Effect.provideService(next, CurrentOperator, {
          ...caller,
          origin: originOf(request),
          key: yield* keyOf(request, caller.name),
          seen: request.headers[revisionHeader],
        })
      }),
    }),
  ),
)

const metrics = Layer.effect(
  MetricsAuth,
  Effect.map(services, (services) =>
    MetricsAuth.of({
      metricsToken: Effect.fnUntraced(function* (next, { credential }) {
        if (!isOneOf(credential, Context.get(services, Catalog).settings.metricsTokens)) {
          yield* Effect.provideContext(admit(credential, yield* HttpServerRequest, { role: "viewer" }), services)
        }
        return yield* next
      }),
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
