import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import type { Duty, Rota } from "../../services/platform/Keeper.ts"

// An alarm may run for 15 minutes, and a round for two of these.
const turnTimeoutMs = 5 * 60 * 1000
const lookAgainMs = 250
const retryMs = 5000

const takeTurn = Effect.fnUntraced(function* <R>(duty: Duty<R>, rota: Rota, now: number) {
  // Set first, so that a wake which arrives during the turn earns another.
  rota.set(duty.name, now + Duration.toMillis(duty.every))
  const wanted = yield* duty.run.pipe(
    Effect.timeout(turnTimeoutMs),
    Effect.catchCause((cause) =>
      Effect.logError(`The keeper's duty "${duty.name}" failed.`, cause).pipe(
        Effect.andThen(Clock.currentTimeMillis),
        Effect.map((failedAt) => failedAt + retryMs),
      ),
    ),
  )
  if (typeof wanted === "number") rota.set(duty.name, Math.min(wanted, rota.get(duty.name) ?? wanted))
})

/** What the alarm does: gives each duty that is due its turn, and notes in the rota when it is next due. */
export const keeperRound = <R>(duties: ReadonlyArray<Duty<R>>) =>
  Effect.fnUntraced(function* (rota: Rota) {
    for (const name of rota.keys()) if (!duties.some((duty) => duty.name === name)) rota.delete(name)
    const turns = yield* FiberMap.make<string, void, never>()
    const allDone = FiberMap.awaitEmpty(turns)

    // No second alarm rings during this one, and a slow duty must not hold up the rest.
    for (let elapsedMs = 0; elapsedMs < turnTimeoutMs; elapsedMs += lookAgainMs) {
      const now = yield* Clock.currentTimeMillis
      for (const duty of duties.filter(({ name }) => (rota.get(name) ?? now) <= now)) {
        yield* FiberMap.run(turns, duty.name, takeTurn(duty, rota, now), { onlyIfMissing: true })
      }
      if (yield* Effect.isSuccess(Effect.timeout(allDone, lookAgainMs))) break
    }
    yield* allDone
  }, Effect.scoped)
