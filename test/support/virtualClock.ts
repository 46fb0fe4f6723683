import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Scheduler from "effect/Scheduler"

/** Fibers are scheduled as microtasks, so after one turn of the event loop everything waits on a timer or is done. */
const nextTurn = () => new Promise((resolve) => setImmediate(resolve))

const asMicrotask = (task: () => void) => {
  let isWanted = true
  void Promise.resolve().then(() => isWanted && task())
  return () => void (isWanted = false)
}

/** A clock shared by Effect programs and plain async code, which lets all work settle before each timer fires. */
export const virtualClock = (start: number, isBusyElsewhere = () => false) => {
  const settle = async () => {
    do await nextTurn()
    while (isBusyElsewhere())
  }
  let now = start
  const timers: Array<{ at: number; fire(): void }> = []
  const after = (millis: number, fire: () => void) => {
    const timer = { at: now + Math.ceil(millis), fire }
    timers.splice(timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer)
    return () => {
      if (timers.includes(timer)) timers.splice(timers.indexOf(timer), 1)
    }
  }
  const nanos = () => BigInt(now) * 1_000_000n
  const clock: Clock.Clock = {
    currentTimeMillisUnsafe: () => now,
    currentTimeMillis: Effect.sync(() => now),
    currentTimeNanosUnsafe: nanos,
    currentTimeNanos: Effect.sync(nanos),
    monotonicTimeNanosUnsafe: nanos,
    monotonicTimeNanos: Effect.sync(nanos),
    sleep: (duration) =>
      Effect.callback((resume) => Effect.sync(after(Duration.toMillis(duration), () => resume(Effect.void)))),
  }
  return {
    now: () => now,
    /** Gives the function that cancels it. */
    after,
    sleep: (millis: number) => new Promise<void>((resolve) => void after(millis, resolve)),
    advanceTo: async (time: number) => {
      for (await settle(); timers[0] !== undefined && timers[0].at <= time; await settle()) {
        now = Math.max(now, timers[0].at)
        while (timers[0] !== undefined && timers[0].at <= now) timers.shift()!.fire()
      }
      now = Math.max(now, time)
    },
    layer: Layer.merge(
      Layer.succeed(Clock.Clock, clock),
      Layer.succeed(Scheduler.Scheduler, new Scheduler.MixedScheduler("async", asMicrotask)),
    ),
  }
}
