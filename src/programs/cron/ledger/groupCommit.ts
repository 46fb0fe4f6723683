/** Group commit: commands that arrive during one commit share the next. */
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import type { StorageError } from "../../../services/platform/StorageError.ts"
import type { Transaction } from "./Transaction.ts"
import type { Transact } from "./transact.ts"

type Body<A> = (tx: Transaction) => Effect.Effect<A, StorageError>

interface Group {
  readonly bodies: Array<Body<unknown>>
  readonly results: Deferred.Deferred<ReadonlyArray<unknown>, StorageError>
}

const maxYields = 16

/** Waits for as long as others keep joining, and not for a timer, so a call that comes alone is not held up. */
const gather = Effect.fnUntraced(function* ({ bodies }: Group) {
  for (let yields = 0, idle = 0; yields < maxYields && idle < 2; yields++) {
    const size = bodies.length
    yield* Effect.yieldNow
    idle = bodies.length === size ? idle + 1 : 0
  }
})

/**
 * Bodies run in order of arrival, in one transaction, and none is answered before the commit. They succeed or fail as one,
 * and must read through the transaction, since the store does not yet show what earlier bodies changed.
 */
export const groupCommit = (transact: Transact) => {
  let forming: Group | undefined

  const lead = (group: Group) =>
    gather(group).pipe(
      Effect.andThen(
        transact((tx) => {
          forming = undefined
          return Effect.forEach(group.bodies, (body) => body(tx))
        }),
      ),
      // The summary may fail to load before any body has run.
      Effect.ensuring(Effect.sync(() => forming === group && (forming = undefined))),
      Deferred.into(group.results),
      Effect.uninterruptible,
    )

  return <A>(body: Body<A>): Effect.Effect<A, StorageError> =>
    Effect.suspend(() => {
      const group = (forming ??= { bodies: [], results: Deferred.makeUnsafe() })
      const index = group.bodies.push(body) - 1
      const result = Effect.map(Deferred.await(group.results), (results) => results[index] as A)
      return index === 0 ? Effect.andThen(lead(group), result) : result
    })
}
