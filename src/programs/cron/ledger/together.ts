/** Group commit: the turns that arrive while one is being written share the next write. */
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import type { Catalog } from "../../../services/cron/Catalog.ts"
import type { StorageError } from "../../../services/platform/StorageError.ts"
import type { Transact, Turn } from "./book.ts"

type Body<A> = (turn: Turn) => Effect.Effect<A, StorageError, Catalog>

interface Group {
  readonly bodies: Array<Body<unknown>>
  readonly results: Deferred.Deferred<ReadonlyArray<unknown>, StorageError>
}

/**
 * Bodies run in order of arrival, in one turn, and none is answered before the commit. So they stand or fall together,
 * and must not read from the store, which has yet to see what those before them did.
 */
export const together = (transact: Transact) => {
  let forming: Group | undefined

  const lead = (group: Group) =>
    Effect.yieldNow.pipe(
      Effect.andThen(
        transact((turn) => {
          forming = undefined
          return Effect.forEach(group.bodies, (body) => body(turn))
        }),
      ),
      // The states may fail to load before any body has run.
      Effect.ensuring(Effect.sync(() => forming === group && (forming = undefined))),
      Deferred.into(group.results),
      Effect.uninterruptible,
    )

  return <A>(body: Body<A>): Effect.Effect<A, StorageError, Catalog> =>
    Effect.suspend(() => {
      const group = (forming ??= { bodies: [], results: Deferred.makeUnsafe() })
      const index = group.bodies.push(body) - 1
      const result = Effect.map(Deferred.await(group.results), (results) => results[index] as A)
      return index === 0 ? Effect.andThen(lead(group), result) : result
    })
}
