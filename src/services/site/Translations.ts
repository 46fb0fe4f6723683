/** Which documents translate which. A group is an original with its translations, and goes by the original's id. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Write } from "../platform/Batch.ts"
import type { StorageError } from "../platform/StorageError.ts"

export interface Member {
  readonly id: string
  /** As `localeKey` spells it. */
  readonly locale: string
}

/** A document that is to be in a group, with this locale or, with none given, as its only member. */
export interface Membership {
  readonly id: string
  readonly group: string
  readonly locale?: string
}

export class Translations extends Context.Service<
  Translations,
  {
    /** Outside the trash, by their drafts, their live editions, and those in releases. A group outlasts its original. */
    membersOf(group: string): Effect.Effect<ReadonlyArray<Member>, StorageError>
    /** The ids of those that another member is in the way of. */
    clashing(wanted: ReadonlyArray<Membership>): Effect.Effect<ReadonlyArray<string>, StorageError>
    /** The guard "translations": none of them clashes. */
    requireAlone(wanted: ReadonlyArray<Membership>): Write
    /** The first of these locales that a draft outside the trash, a live edition or a release has. */
    firstInUse(locales: ReadonlyArray<string>): Effect.Effect<string | undefined, StorageError>
    /** The guard "translations": none of them is in use. */
    requireUnused(locales: ReadonlyArray<string>): Write
  }
>()("pawl/site/Translations") {}
