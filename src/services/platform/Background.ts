import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"

export class Background extends Context.Service<
  Background,
  {
    /** Lets `work` go on after the reply. It may be cut short, so nothing may rely on it. Failures are logged. */
    run<R>(work: Effect.Effect<unknown, unknown, R>): Effect.Effect<void, never, R>
  }
>()("pawl/platform/Background") {}
