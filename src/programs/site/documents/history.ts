/** One document's past: comparing two versions, and making an old one the draft. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import { carryOver, formHeld } from "../../../lib/site/values/ConversionsOverTime.ts"
import { fieldError } from "../../../lib/site/values/FieldValues.ts"
import { asText, hunksOf } from "../../../lib/site/values/Hunks.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { missing } from "../../../services/platform/Refusals.ts"
import type { Revert } from "../../../services/site/api/HistoryApi.ts"
import { Contents } from "../../../services/site/Contents.ts"
import { Entities } from "../../../services/site/Entities.ts"
import type { Collection } from "../../../services/site/model/Collection.ts"
import { statusOf } from "../../../services/site/model/Document.ts"
import { TermKind, termKindOf } from "../../../services/site/model/Term.ts"
import { retryOnConflict } from "../commit.ts"
import { openDocument, openToChange } from "./open.ts"
import { requireDraftSeen, writeDraft } from "./save.ts"

const versionOf = Effect.fnUntraced(function* (id: string, version: number) {
  const entities = yield* Entities
  const [found] = yield* entities.history("document", id, { upTo: version, limit: 1 })
  const state = found?.version === version ? found.state : null
  const content = state && (yield* (yield* Contents).get(state.draft.content))
  if (!state || !content) return yield* missing("version", `${version} of the document`)
  const known = yield* entities.getMany("term", state.draft.terms)
  const [revision] = yield* entities.history("collection", state.collection, { upTo: content.schemaRevision, limit: 1 })
  // The collection as it was then may hold a field type that a rewind has since undone.
  const revisions = revision?.state ? [revision.state] : []
  return { state, content, revisions, terms: state.draft.terms.flatMap((term) => known.get(term) ?? []) }
})

type Version = Effect.Success<ReturnType<typeof versionOf>>

/** Everything comparable as name, label and text. A migrated field shows whichever form the version holds. */
const textsOf = (
  collection: Collection,
  { state, content, revisions, terms }: Version,
): Array<readonly [string, string, string]> => [
  ...collection.fields.map((field) => {
    const { id } = formHeld(field, content.values, revisions) ?? field
    return [field.name, field.label, asText(content.values[id])] as const
  }),
  ["url", "Address", state.draft.path],
  ["status", "Status", statusOf(state)],
  ["date", "Date", state.draft.date === null ? "" : formatInstant(state.draft.date)],
  ...TermKind.literals.map((kind) => {
    const names = terms.filter(({ id }) => termKindOf(id) === kind).map((term) => term.state.name)
    return [kind, kind.replace(/^./, (letter) => letter.toUpperCase()), names.join(", ")] as const
  }),
]

export const compareVersions = Effect.fn("compareVersions")(function* (id: string, from: number, upTo?: number) {
  const { document, collection } = yield* openDocument(id)
  const to = upTo ?? document.version
  const before = textsOf(collection.state, yield* versionOf(id, from))
  const after = textsOf(collection.state, yield* versionOf(id, to))
  const differences = after.flatMap(([name, label, text], index) => {
    const old = before[index]?.[2] ?? ""
    return old === text ? [] : [{ name, label, hunks: hunksOf(old, text) }]
  })
  return { from, to, differences }
})

/** The version's values for today's fields, by name. One from across a migration is converted as the migration did. */
const fieldsOf = Effect.fnUntraced(function* (collection: Collection, version: Version, keep: ReadonlyArray<string>) {
  const fields: Record<string, Schema.Json> = {}
  for (const field of collection.fields.filter(({ name }) => !keep.includes(name))) {
    const value = carryOver(field, version.content.values, version.revisions)
    if (Result.isFailure(value)) {
      const forApi = `It is ${field.type} now, and ${value.failure}. To revert all else and keep its present value, name it in "keep"`
      return yield* fieldError(field, `Its type has changed since, and ${value.failure}`, { forApi })
    }
    fields[field.name] = value.success ?? null
  }
  return fields
})

/** The old version becomes the draft through an ordinary save, so it is checked against today's collection. */
export const revertDocument = Effect.fn("revertDocument")(function* (id: string, revert: Revert) {
  const open = yield* openToChange(id)
  yield* requireDraftSeen(open.document, revert.version)
  const version = yield* versionOf(id, revert.to)
  const { slug, path, pinned, date, parent } = version.state.draft
  const fields = yield* fieldsOf(open.collection.state, version, revert.keep ?? [])
  const edits = { ...(pinned ? { path } : { path: null, slug }), fields, parent, ...(date !== null && { date }) }
  return yield* writeDraft({ ...open, terms: version.terms }, edits, "revert")
}, retryOnConflict)
