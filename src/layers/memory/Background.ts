import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Layer from "effect/Layer"
import { Background } from "../../services/platform/Background.ts"
import { maxBackgroundMs } from "../../services/platform/Limits.ts"

export class BackgroundWork extends Context.Service<
  BackgroundWork,
  {
    /** Waits until nothing runs in the background. */
    readonly settle: Effect.Effect<void>
  }
>()("pawl/memory/BackgroundWork") {}

export const layer: Layer.Layer<Background | BackgroundWork> = Layer.effectContext(
  Effect.map(FiberSet.make(), (fibers) =>
    Context.make(Background, {
      run: (work) =>
        Effect.asVoid(FiberSet.run(fibers, Effect.ignoreCause(Effect.timeout(work, maxBackgroundMs), { log: true }))),
    }).pipe(Context.add(BackgroundWork, { settle: FiberSet.awaitEmpty(fibers) })),
  ),
)
