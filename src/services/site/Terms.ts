import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { StorageError } from "../platform/StorageError.ts"
import type { Entity } from "./model/Entity.ts"
import type { TermKind } from "./model/Term.ts"

export interface TermFilter {
  /** Of the slug. */
  readonly prefix?: string
  /** Words that the name must hold. */
  readonly search?: string
  readonly after?: string
  readonly limit: number
}

export interface TakenTermId {
  /** Undefined if the id is unusable: its address is taken, or documents still name a deleted term by it. */
  readonly term: Entity<"term"> | undefined
  /** Every name that the term has had. */
  readonly names: ReadonlyArray<string>
}

export class Terms extends Context.Service<
  Terms,
  {
    /** In order of id. */
    list(kind: TermKind, filter: TermFilter): Effect.Effect<ReadonlyArray<Entity<"term">>, StorageError>
    /** Terms of any kind that have one of the names now, whatever they were first called. ASCII's case is ignored. */
    named(names: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<Entity<"term">>, StorageError>
    /** Those of the ids that a new term cannot have. */
    taken(ids: ReadonlyArray<string>): Effect.Effect<ReadonlyMap<string, TakenTermId>, StorageError>
    childrenOf(id: string): Effect.Effect<ReadonlyArray<Entity<"term">>, StorageError>
    /** The documents whose draft or live edition has the term, in order of id. */
    documentsWith(
      id: string,
      page: { readonly after: string; readonly limit: number },
    ): Effect.Effect<ReadonlyArray<Entity<"document">>, StorageError>
  }
>()("pawl/site/Terms") {}
