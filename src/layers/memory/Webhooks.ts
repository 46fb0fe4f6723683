import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { FailureWebhook, Webhooks } from "../../services/platform/Webhooks.ts"
import * as Seam from "./Seam.ts"

export class SentAlerts extends Context.Service<SentAlerts, ReadonlyArray<unknown>>()("pawl/memory/SentAlerts") {}

const make = Effect.map(Seam.Seam, (seam) => {
  const sent: Array<unknown> = []
  const post = (id: string, message: unknown) =>
    seam.through({ target: "webhook", operation: "send", detail: id }, () => (sent.push(message), 200))
  return Context.make(Webhooks, {
    post: (_, id, message) => Effect.promise(async () => ({ status: await post(id, message).catch(() => 0) })),
  }).pipe(Context.add(FailureWebhook, { url: Redacted.make("https://alerts.example") }), Context.add(SentAlerts, sent))
})

export const layer: Layer.Layer<Webhooks | SentAlerts> = Layer.provide(Layer.effectContext(make), Seam.layer)
