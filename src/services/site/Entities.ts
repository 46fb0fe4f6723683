import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { StorageError } from "../platform/StorageError.ts"
import type { Authorship } from "./Commits.ts"
import type { Entity, EntityType, State } from "./model/Entity.ts"
import { type Settings, settingsOf } from "./model/Settings.ts"

export interface Version<T extends EntityType> extends Authorship {
  readonly version: number
  readonly at: number
  readonly state: State<T> | null
}

/** Reads what `Commits` wrote. */
export class Entities extends Context.Service<
  Entities,
  {
    get<T extends EntityType>(type: T, id: string): Effect.Effect<Entity<T> | undefined, StorageError>
    /** Those of the ids that exist. */
    getMany<T extends EntityType>(
      type: T,
      ids: ReadonlyArray<string>,
    ): Effect.Effect<ReadonlyMap<string, Entity<T>>, StorageError>
    /** In order of id. */
    list<T extends EntityType>(
      type: T,
      page?: { readonly prefix?: string; readonly after?: string; readonly limit?: number },
    ): Effect.Effect<ReadonlyArray<Entity<T>>, StorageError>
    /** Newest first, from the latest version that is not above `upTo`. */
    history<T extends EntityType>(
      type: T,
      id: string,
      page: { readonly upTo?: number; readonly limit: number },
    ): Effect.Effect<ReadonlyArray<Version<T>>, StorageError>
  }
>()("pawl/site/Entities") {}

export const readSettings: Effect.Effect<Settings, StorageError, Entities> = Entities.use((entities) =>
  Effect.map(entities.list("setting"), settingsOf),
)
