import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { workflows as limits } from "../../services/platform/Limits.ts"
import { plannedStep, type Step, Steps } from "../../services/platform/Steps.ts"

/**
 * Sleeps until `at`, in epoch milliseconds, however far off; a time that has passed is no error. The engine's own
 * `sleepUntil` throws for a past time, even when it replays a sleep that has finished.
 */
export const sleepUntil: (name: string, at: number, options?: { readonly continues: boolean }) => Step<void> =
  Effect.fnUntraced(function* (name, at, options) {
    const steps = yield* Steps
    for (let continues = options?.continues; ; continues = true) {
      const waitMs = yield* plannedStep(
        { name, result: Schema.Finite, repeatable: true, continues, wakeAt: at },
        Effect.map(Clock.currentTimeMillis, (now) => at - now),
      )
      if (waitMs > 0) yield* steps.sleep(name, Math.min(waitMs, limits.maxSleepMs))
      if (waitMs <= limits.maxSleepMs) return
    }
  })
