import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import { workflows as limits } from "../../services/platform/Limits.ts"

const known = new WeakMap<Schedule.Schedule<unknown>, ReadonlyArray<number>>()

const unroll = Effect.fnUntraced(function* (schedule: Schedule.Schedule<unknown>) {
  const next = yield* Schedule.toStep(schedule)
  const delays: Array<number> = []
  for (let elapsedMs = 0; delays.length <= limits.maxRetries; elapsedMs += delays.at(-1) ?? 0) {
    const decision = yield* Effect.option(next(elapsedMs, undefined))
    if (Option.isNone(decision)) {
      known.set(schedule, delays)
      return delays
    }
    delays.push(Duration.toMillis(decision.value[1]))
  }
  return yield* Effect.die(new Error("A step's retry Schedule must end. Bound it with Schedule.upTo."))
})

/** The wait before each retry that a finite Schedule allows, for the engine to carry out. */
export const retryDelaysMs = (schedule: Schedule.Schedule<unknown>): Effect.Effect<ReadonlyArray<number>> => {
  const delays = known.get(schedule)
  return delays ? Effect.succeed(delays) : unroll(schedule)
}

/** For retries that outlast a process, and so keep only their count. Undefined once the Schedule has ended. */
export const nextRetryAt = Effect.fnUntraced(function* (schedule: Schedule.Schedule<unknown>, retriesSoFar: number) {
  const delayMs = (yield* retryDelaysMs(schedule))[retriesSoFar]
  return delayMs === undefined ? undefined : (yield* Clock.currentTimeMillis) + delayMs
})
