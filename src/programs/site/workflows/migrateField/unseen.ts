/** Asking to clear values covers only those that the dry run listed. This finds the others. */
import * as Effect from "effect/Effect"
import type * as Schema from "effect/Schema"
import { Rewrites } from "../../../../services/site/migrate/Rewrites.ts"
import type { Content } from "../../../../services/site/model/Content.ts"
import { withContents } from "../../documents/editions.ts"
import type { Plan } from "./plan.ts"

interface Failed {
  readonly version: number
  readonly content: Content
  readonly value: Schema.Json
  /** The id of the file or document that the value names. */
  readonly target?: string
}

const keyOf = (documentId: string, value: Schema.Json | undefined): string => JSON.stringify([documentId, value])

/** The failures that are new since the commit `plan.seen`, and so were not in the dry run. */
export const unseenFailures = Effect.fnUntraced(function* <A extends Failed>(plan: Plan, failed: ReadonlyArray<A>) {
  const { seen } = plan
  if (seen === undefined || !plan.reading.clear) return new Set<A>()
  const rewrites = yield* Rewrites

  const edited = failed.filter(({ version }) => version > seen)
  const held = new Set<string>()
  let earlier = yield* rewrites.asOf("document", [...new Set(edited.map(({ content }) => content.documentId))], seen)
  while (earlier.length > 0) {
    const loaded = yield* withContents(earlier)
    for (const { id, contents } of loaded) for (const { values } of contents) held.add(keyOf(id, values[plan.from.id]))
    earlier = earlier.slice(loaded.length)
  }

  // An old value can also fail anew, because what it names has gone to the trash.
  const named = failed.flatMap(({ target }) => target ?? [])
  const wasPresent =
    plan.to.type === "media"
      ? (yield* rewrites.asOf("media", named, seen)).filter(({ state }) => state.deletedAt === null)
      : (yield* rewrites.asOf("document", named, seen)).filter(({ state }) => !state.trashed)
  const gone = new Set<string | undefined>(wasPresent.map(({ id }) => id))

  return new Set([
    ...edited.filter(({ content, value }) => !held.has(keyOf(content.documentId, value))),
    ...failed.filter(({ target }) => gone.has(target)),
  ])
})
