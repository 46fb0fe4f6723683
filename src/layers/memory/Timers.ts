/** Knows what the engine's instances are waiting for, and so can move a TestClock exactly as far as they need. */
import type * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type { TestClock } from "effect/testing/TestClock"

interface Timer {
  /** `pause`: a short sleep inside a step, such as the wait for a busy key. */
  readonly kind: "retry" | "sleep" | "pause"
  readonly until: number
}

export interface Timers {
  readonly wait: (kind: Timer["kind"], until: number) => Effect.Effect<void>
  /** The clock for steps, whose pauses are known here. */
  readonly stepClock: Clock.Clock
  /** Waits until every instance has ended or sleeps, skipping over retry delays and pauses. */
  readonly settle: Effect.Effect<void>
  /** Settles, then jumps to the end of the next sleep. False if no sleep ends by `limit`. */
  wakeNext(limit: number): Effect.Effect<boolean>
  moveTo(time: number): Effect.Effect<void>
}

const longestPauseMs = 5000

const nextTurn = Effect.callback<void>((resume) => void setImmediate(() => resume(Effect.void)))

export const makeTimers = (clock: Clock.Clock, liveInstances: () => number): Timers => {
  const timers = new Set<Timer>()
  const now = () => clock.currentTimeMillisUnsafe()
  const earliest = (...kinds: ReadonlyArray<Timer["kind"]>): number =>
    timers
      .values()
      .reduce((soonest, { kind, until }) => (kinds.includes(kind) ? Math.min(soonest, until) : soonest), Infinity)
  const busy = (): boolean =>
    liveInstances() >
    timers
      .values()
      .filter(({ kind, until }) => kind !== "pause" && until > now())
      .toArray().length

  const wait: Timers["wait"] = (kind, until) =>
    Effect.suspend(() => {
      const timer = { kind, until }
      timers.add(timer)
      return Effect.ensuring(
        clock.sleep(Duration.millis(until - now())),
        Effect.sync(() => timers.delete(timer)),
      )
    })

  const moveTo = (time: number): Effect.Effect<void> =>
    Effect.suspend(() => {
      const gap = Duration.millis(Math.max(0, time - now()))
      return "adjust" in clock ? (clock as TestClock).adjust(gap) : clock.sleep(gap)
    })

  const settle = Effect.gen(function* () {
    // Instances are created in the background, so one quiet turn of the event loop proves nothing.
    for (let quietTurns = 0; quietTurns < 3;) {
      yield* nextTurn
      const skippable = busy() ? earliest("pause") : earliest("retry")
      quietTurns = busy() || skippable < Infinity ? 0 : quietTurns + 1
      if (skippable < Infinity) yield* moveTo(Math.min(skippable, earliest("sleep", "retry")))
    }
  })

  return {
    wait,
    settle,
    moveTo,
    stepClock: Object.create(clock, {
      sleep: {
        value: (duration: Duration.Duration) =>
          Duration.toMillis(duration) <= longestPauseMs
            ? Effect.suspend(() => wait("pause", now() + Duration.toMillis(duration)))
            : clock.sleep(duration),
      },
    }),
    wakeNext: Effect.fnUntraced(function* (limit) {
      yield* settle
      const next = earliest("sleep")
      if (next === Infinity || next > limit) return false
      yield* moveTo(next)
      return true
    }),
  }
}
