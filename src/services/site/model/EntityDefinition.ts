/** What a type of entity declares. History, stamps, backup, rewind, sweep, export and import all follow from it. */
import type { StoredFormat } from "../../../lib/site/StoredFormat.ts"
import type { EntityType } from "./Entity.ts"

/** A path of keys into a state, such as "draft.content". */
export type KeyPath<State> =
  State extends ReadonlyArray<unknown>
    ? never
    : string extends keyof State
      ? never
      : State extends object
        ? { [K in keyof State & string]-?: K | `${K}.${KeyPath<NonNullable<State[K]>>}` }[keyof State & string]
        : never

/** A rewind of part of the site does not take away what an entity refers to. */
export interface Reference<State> {
  readonly to: EntityType
  /** Holds an id, or a list of them. */
  readonly at: KeyPath<State>
  /** The list holds objects, with the id under this key. */
  readonly key?: string
  /** Only the entity with this id has the reference. */
  readonly of?: string
  /** An id that is always there, though no entity has it. */
  readonly builtIn?: string
  /** The reference is required: if its target is missing, a rewind skips the entity and reports this reason. */
  readonly whenMissing?: "no-collection" | "no-theme"
}

export interface EntityDefinition<State> extends StoredFormat<State> {
  /** What people call one. */
  readonly noun: string
  /** Which stored pages a change makes stale. For documents, their projection decides. */
  readonly stales: "every page" | "pages that name it" | "projection" | "no page"
  /** What lists call it, if not by its id. */
  readonly label?: KeyPath<State>
  /** Paths on the site that no other entity may have. */
  readonly addresses?: ReadonlyArray<KeyPath<State>>
  /** Holds true, or a time, while it is in the trash. */
  readonly trash?: KeyPath<State>
  readonly references?: ReadonlyArray<Reference<State>>
  /** It has a blob in this folder, named by its id or by what `nameAt` holds. */
  readonly file?: { readonly folder: string; readonly nameAt?: KeyPath<State> }
  /** An export holds its whole state, and an import takes that in. */
  readonly portable?: true
}
