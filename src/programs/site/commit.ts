/** How a request's commit meets other writers. */
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { GuardFailed } from "../../services/platform/Batch.ts"
import { Conflict, NotFound } from "../../services/platform/Refusals.ts"
import { CurrentActor } from "../../services/site/Access.ts"
import { type Commit, Commits, Outdated, PathTaken } from "../../services/site/Commits.ts"
import { Entities } from "../../services/site/Entities.ts"
import type { Entity, EntityRef, EntityType } from "../../services/site/model/Entity.ts"
import type { Write } from "../../services/platform/Batch.ts"
import type { StorageError } from "../../services/platform/StorageError.ts"

type Contention = Outdated | PathTaken | GuardFailed

const isContention = (error: unknown): error is Contention =>
  error instanceof Outdated || error instanceof PathTaken || error instanceof GuardFailed

/** Each round has a winner, so this many writers can race for one entity and all succeed. */
const racingWriters = Schedule.recurs(25)

/**
 * Runs a read, decide and commit again from the start when another writer got in between. What is still contended
 * after that is the caller's conflict.
 */
export const contending = <A, E, R>(
  attempt: Effect.Effect<A, E, R>,
): Effect.Effect<A, Exclude<E, Contention> | Conflict, R> =>
  attempt.pipe(
    Effect.retry({ schedule: racingWriters, while: (error) => error instanceof Outdated }),
    Effect.mapError((error) =>
      isContention(error) ? new Conflict({ message: error.message }) : (error as Exclude<E, Contention>),
    ),
  )

export const commitAsActor = Effect.fnUntraced(function* (
  commit: Omit<Commit, "actor">,
  ...alongside: ReadonlyArray<Write>
) {
  const { id } = yield* CurrentActor
  return yield* (yield* Commits).commit({ ...commit, actor: id }, ...alongside)
})

export const existing = <T extends EntityType>(
  type: T,
  id: string,
): Effect.Effect<Entity<T>, NotFound | StorageError, Entities> =>
  Entities.use((entities) => entities.get(type, id)).pipe(
    Effect.flatMap((entity) =>
      entity
        ? Effect.succeed(entity)
        : Effect.fail(new NotFound({ message: `There is no ${type} ${id.slice(0, 200)}.` })),
    ),
  )

/** Refuses an edit of a version that is no longer the latest. A caller that names none edits the latest. */
export const requireSeen = (entity: EntityRef, seen: number | undefined): Effect.Effect<void, Conflict> =>
  seen === undefined || seen === entity.version
    ? Effect.void
    : Effect.fail(
        new Conflict({
          message: `The ${entity.type} ${entity.id} was changed after version ${seen}. Load version ${entity.version} and edit that.`,
        }),
      )
