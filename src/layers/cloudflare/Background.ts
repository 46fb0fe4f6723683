import { waitUntil } from "cloudflare:workers"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Background } from "../../services/platform/Background.ts"

export const layer: Layer.Layer<Background> = Layer.succeed(Background, {
  run: <R>(work: Effect.Effect<unknown, unknown, R>) =>
    Effect.map(Effect.context<R>(), (context) =>
      waitUntil(Effect.runPromiseWith(context)(Effect.ignoreCause(work, { log: true }))),
    ),
})
