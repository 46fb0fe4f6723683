import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import type { Duty, DueTimes } from "../../services/platform/Keeper.ts"

// An alarm may run for 15 minutes. A round starts tasks for this long, and each task may then take as long again.
const taskTimeoutMs = 5 * 60 * 1000
const lookAgainMs = 250
const retryMs = 5000

const runTask = Effect.fnUntraced(function* <R>(task: Duty<R>, dueTimes: DueTimes, now: number) {
  // Set first, so that a wake which arrives while the task runs makes it run again.
  dueTimes.set(task.name, now + Duration.toMillis(task.every))
  const wanted = yield* task.run.pipe(
    Effect.timeout(taskTimeoutMs),
    Effect.catchCause((cause) =>
      Effect.logError(`The keeper's task "${task.name}" failed.`, cause).pipe(
        Effect.andThen(Clock.currentTimeMillis),
        Effect.map((failedAt) => failedAt + retryMs),
      ),
    ),
  )
  if (typeof wanted === "number") dueTimes.set(task.name, Math.min(wanted, dueTimes.get(task.name) ?? wanted))
})

/** What the alarm does: runs each task that is due, and notes when it is next due. */
export const keeperRound = <R>(tasks: ReadonlyArray<Duty<R>>) =>
  Effect.fnUntraced(function* (dueTimes: DueTimes) {
    for (const name of dueTimes.keys()) if (!tasks.some((task) => task.name === name)) dueTimes.delete(name)
    const running = yield* FiberMap.make<string, void, never>()
    const allDone = FiberMap.awaitEmpty(running)

    // No second alarm fires during this one, so while a slow task runs this loop starts the others as they fall due.
    for (let elapsedMs = 0; elapsedMs < taskTimeoutMs; elapsedMs += lookAgainMs) {
      const now = yield* Clock.currentTimeMillis
      for (const task of tasks.filter(({ name }) => (dueTimes.get(name) ?? now) <= now)) {
        yield* FiberMap.run(running, task.name, runTask(task, dueTimes, now), { onlyIfMissing: true })
      }
      if (yield* Effect.isSuccess(Effect.timeout(allDone, lookAgainMs))) break
    }
    yield* allDone
  }, Effect.scoped)
