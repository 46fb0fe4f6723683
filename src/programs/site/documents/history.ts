/** One document's past: comparing two versions, and making an old one the draft. */
import * as Effect from "effect/Effect"
import type * as Schema from "effect/Schema"
import * as TextDiff from "effect/TextDiff"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { NotFound } from "../../../services/platform/Refusals.ts"
import type { Comparison } from "../../../services/site/api/HistoryApi.ts"
import { Contents } from "../../../services/site/Contents.ts"
import { Entities } from "../../../services/site/Entities.ts"
import type { Collection } from "../../../services/site/model/Collection.ts"
import { statusOf } from "../../../services/site/model/Document.ts"
import { TermKind, termKindOf } from "../../../services/site/model/Term.ts"
import { contending } from "../commit.ts"
import { openDocument, openToChange } from "./open.ts"
import { requireDraftSeen, writeDraft } from "./save.ts"

const versionOf = Effect.fnUntraced(function* (id: string, version: number) {
  const entities = yield* Entities
  const [found] = yield* entities.history("document", id, { upTo: version, limit: 1 })
  const state = found?.version === version ? found.state : null
  const content = state && (yield* (yield* Contents).get(state.draft.content))
  if (!state || !content)
    return yield* new NotFound({ message: `The document has no version ${version}, or no longer.` })
  const known = yield* entities.getMany("term", state.draft.terms)
  return { state, content, terms: state.draft.terms.flatMap((term) => known.get(term) ?? []) }
})

type Version = Effect.Success<ReturnType<typeof versionOf>>

const asText = (value: Schema.Json | undefined): string =>
  typeof value === "string" ? value : value === undefined ? "" : JSON.stringify(value, null, 2)

/** Everything comparable as name, label and text. A migrated field shows whichever form the version holds. */
const textsOf = (
  collection: Collection,
  { state, content, terms }: Version,
): Array<readonly [string, string, string]> => [
  ...collection.fields.map(({ id, name, label, formerly = [] }) => {
    const held = [...formerly.map((former) => former.id), id].findLast((key) => content.values[key] !== undefined)
    return [name, label, asText(content.values[held ?? id])] as const
  }),
  ["url", "Address", state.draft.path],
  ["status", "Status", statusOf(state)],
  ["date", "Date", state.draft.date === null ? "" : formatInstant(state.draft.date)],
  ...TermKind.literals.map((kind) => {
    const names = terms.filter(({ id }) => termKindOf(id) === kind).map((term) => term.state.name)
    return [kind, kind.replace(/^./, (letter) => letter.toUpperCase()), names.join(", ")] as const
  }),
]

const kinds = { Equal: "same", Delete: "removed", Insert: "added" } as const

// Past this many edits the rest is shown as replaced, which keeps a total rewrite from taking quadratic time.
const maxEdits = 2_000

const hunksOf = (before: string, after: string): Comparison["differences"][number]["hunks"] =>
  TextDiff.hunks(TextDiff.lines(before, after, { maxEdits }), { context: 2, inline: true, inlineMaxEdits: 300 }).map(
    (hunk) => ({
      line: hunk.afterStart,
      lines: hunk.lines.map(({ _tag, text, ranges = [] }) => ({ kind: kinds[_tag], text, ranges })),
    }),
  )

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

/** The old version becomes the draft through an ordinary save, so it is checked against today's collection. */
export const revertDocument = Effect.fn("revertDocument")(function* (id: string, to: number, seen?: number) {
  const open = yield* openToChange(id)
  yield* requireDraftSeen(open.document, seen)
  const { state, content, terms } = yield* versionOf(id, to)
  const { slug, path, pinned, date, parent } = state.draft
  const fields = Object.fromEntries(
    open.collection.state.fields.map((field) => [field.name, content.values[field.id] ?? null]),
  )
  const address = pinned ? { path } : { path: null, slug }
  return yield* writeDraft({ ...open, terms }, { ...address, fields, parent, ...(date !== null && { date }) }, "revert")
}, contending)
