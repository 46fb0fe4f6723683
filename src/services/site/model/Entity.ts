/** Everything that has a history. A version is the whole state of one entity, numbered by the commit that wrote it. */
import * as Schema from "effect/Schema"
import { Collection } from "./Collection.ts"
import { Document } from "./Document.ts"
import { Media } from "./Media.ts"
import { Menu, Redirect } from "./Navigation.ts"
import { Package } from "./Package.ts"
import { Setting } from "./Settings.ts"
import { Term } from "./Term.ts"

export const states = {
  collection: Collection,
  document: Document,
  media: Media,
  menu: Menu,
  package: Package,
  redirect: Redirect,
  setting: Setting,
  term: Term,
}

export type EntityType = keyof typeof states
export const EntityType = Schema.Literals(Object.keys(states) as Array<EntityType>)

export type State<T extends EntityType> = (typeof states)[T]["Type"]

/** Names one version of an entity. Version 0 says that the entity does not exist. */
export interface EntityRef<T extends EntityType = EntityType> {
  readonly type: T
  readonly id: string
  readonly version: number
}

export interface Entity<T extends EntityType> extends EntityRef<T> {
  readonly state: State<T>
}

/** Replaces `version`, which must still be the latest, by `state`. A null state deletes the entity. */
export interface Change<T extends EntityType = EntityType> extends EntityRef<T> {
  readonly state: State<T> | null
}

export const created = <T extends EntityType>(type: T, id: string, state: State<T>): Change<T> => ({
  type,
  id,
  version: 0,
  state,
})

export const changed = <T extends EntityType>(entity: EntityRef<T>, state: State<T> | null): Change<T> => ({
  type: entity.type,
  id: entity.id,
  version: entity.version,
  state,
})
