import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { AlertNotDelivered, type FailureAlert, FailureAlerts } from "../../services/platform/FailureAlerts.ts"
import * as Seam from "./Seam.ts"

export class SentAlerts extends Context.Service<SentAlerts, ReadonlyArray<FailureAlert>>()("pawl/memory/SentAlerts") {}

const make = Effect.map(Seam.Seam, (seam) => {
  const sent: Array<FailureAlert> = []
  return Context.make(FailureAlerts, {
    send: (alert) =>
      Effect.tryPromise({
        try: () => seam.through({ target: "webhook", operation: "send", detail: alert.id }, () => sent.push(alert)),
        catch: (cause) => new AlertNotDelivered({ message: String(cause) }),
      }),
  }).pipe(Context.add(SentAlerts, sent))
})

export const layer: Layer.Layer<FailureAlerts | SentAlerts> = Layer.provide(Layer.effectContext(make), Seam.layer)
