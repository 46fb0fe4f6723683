/** Saves from an editor that was opened before a field was migrated. */
import * as Effect from "effect/Effect"
import * as Equal from "effect/Equal"
import { Conflict } from "../../../services/platform/Refusals.ts"
import { Entities } from "../../../services/site/Entities.ts"
import type { Edition } from "../../../services/site/model/Document.ts"
import type { Entity } from "../../../services/site/model/Entity.ts"

/** Further back than this, a draft counts as changed. */
export const versionsLookedAt = 100

/** The draft of version `seen`, with later migrations applied to it. `migrated` says whether there were any. */
export const draftAsSeen = Effect.fnUntraced(function* (id: string, seen: number) {
  const newestFirst = yield* (yield* Entities).history("document", id, { limit: versionsLookedAt })
  const since = newestFirst.slice(0, newestFirst.findIndex(({ version }) => version === seen) + 1).toReversed()
  let draft: Edition | undefined = since[0]?.state?.draft
  let migrated = false
  for (const [index, { action, state }] of since.entries()) {
    if (draft && state && action === "migrate" && since[index - 1]?.state?.draft.content === draft.content) {
      draft = { ...draft, content: state.draft.content }
      migrated = true
    }
    // Deleting a term takes it off every draft, and touches nothing that was typed.
    if (draft && state && action === "delete" && Equal.equals(since[index - 1]?.state?.draft.terms, draft.terms)) {
      draft = { ...draft, terms: state.draft.terms }
    }
  }
  return { draft, migrated }
})

/** Markdown typed before a migration to HTML is valid HTML, so checking the value would not catch it. */
export const requireTypesSeen = Effect.fnUntraced(function* (
  collection: Entity<"collection">,
  seen: number | undefined,
  names: ReadonlyArray<string>,
) {
  if (seen === undefined || seen >= collection.version) return
  const [then] = yield* (yield* Entities).history("collection", collection.id, { upTo: seen, limit: 1 })
  for (const { name, type } of collection.state.fields.filter((field) => names.includes(field.name))) {
    const before = then?.state?.fields.find((field) => field.name === name)?.type ?? type
    if (before === type) continue
    const message = `The field "${name}" was ${before} when the document was opened, and is ${type} now. Load it again.`
    yield* new Conflict({ message, path: ["fields", name] })
  }
})
