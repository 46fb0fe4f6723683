/** OTLP traces, where an endpoint is set. */
import { waitUntil } from "cloudflare:workers"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Layer from "effect/Layer"
import * as OtlpSerialization from "effect/observability/OtlpSerialization"
import * as OtlpTracer from "effect/observability/OtlpTracer"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as References from "effect/References"
import * as Scope from "effect/Scope"

/** Spans cost time, so none is made outside an invocation that `tracing` exports. */
export const layer: Layer.Layer<never> = Layer.succeed(References.TracerEnabled, false)

export type Trace = <A, E, R>(effect: Effect.Effect<A, E, R>, name: string) => Effect.Effect<A, E, R>

/** An exporter cannot outlive its invocation, so each has its own, flushed after the reply. */
export const tracing = (env: object, serviceName: string): Trace => {
  const variables = Record.filter(env as Record<string, unknown>, Predicate.isString)
  if (!variables.OTEL_EXPORTER_OTLP_ENDPOINT && !variables.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) return (effect) => effect
  const defaults = { OTEL_TRACES_EXPORTER: "otlp", OTEL_SERVICE_NAME: serviceName }
  const tracer = OtlpTracer.layerFromConfig().pipe(
    Layer.provide([OtlpSerialization.layerJson, FetchHttpClient.layer]),
    Layer.provide(ConfigProvider.layer(ConfigProvider.fromEnv({ env: { ...defaults, ...variables } }))),
    Layer.catchCause(() => Layer.effectDiscard(Effect.logError("The OTEL_ settings are not valid"))),
  )
  return (effect, name) =>
    Effect.suspend(() => {
      const scope = Scope.makeUnsafe()
      const traced = Effect.withTracerEnabled(Effect.withSpan(effect, name, { root: true }), true)
      return Layer.buildWithScope(Layer.fresh(tracer), scope).pipe(
        Effect.flatMap((services) => Effect.provideContext(traced, services)),
        Effect.ensuring(Effect.sync(() => waitUntil(Effect.runPromise(Scope.close(scope, Exit.void))))),
      )
    })
}
