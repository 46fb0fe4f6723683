/** Queries as JSON: for the public API, and for editors and their agents. */
import * as Effect from "effect/Effect"
import type * as Schema from "effect/Schema"
import { fieldTypes } from "../../../lib/site/fields/FieldTypes.ts"
import { fieldsOf, publicCount, publicSummary, publicValue, withTargets } from "../../../lib/site/public/Summaries.ts"
import { chosenFields, expandedFields } from "../../../lib/site/query/Plan.ts"
import { missing } from "../../../services/platform/Refusals.ts"
import type { PublicCounts, PublicDocument, QueriedDocument } from "../../../services/site/api/PublicApi.ts"
import type { Answer, Question } from "../../../services/site/public/Answers.ts"
import type { Entry, Globals } from "../../../services/site/public/PageData.ts"
import { type Editor, Published } from "../../../services/site/public/Published.ts"
import type { CountQuery, Query } from "../../../services/site/public/Query.ts"
import { fallbackOrigin } from "./origins.ts"
import { renderWithFallback } from "./rendering.ts"

/** Fails with the refusal, if the answer is one. */
export const askOne = Effect.fnUntraced(function* (question: Question, editor?: Editor) {
  const { globals, answers } = yield* (yield* Published).ask([question], editor)
  const answer = answers[0]!
  return answer.refusal ? yield* answer.refusal : { globals, answer }
})

type Chosen = ReturnType<typeof chosenFields>

/** Gives an entry with the chosen fields, and with the documents in `targets` in place of references in `expand`. */
const presenter = (globals: Globals, { linked }: Answer, origin: string) =>
  Effect.fnUntraced(
    function* (
      entry: Entry,
      chosen: Chosen,
      expand: ReadonlyArray<string> = [],
      targets?: ReadonlyMap<unknown, Schema.Json>,
    ) {
      const summary: QueriedDocument = publicSummary(entry, globals, linked)
      if (chosen.length === 0) return summary
      const shown = fieldsOf(entry, globals).filter(({ name }) => chosen === "all" || chosen.includes(name))
      const prose = shown.flatMap(({ id, type }) =>
        fieldTypes[type].toHtml && id in entry.values ? [[id, entry.values[id]!]] : [],
      )
      const html: Record<string, string> =
        prose.length === 0
          ? {}
          : yield* renderWithFallback(globals, origin, (renderer, context) =>
              renderer.prose(context, { ...entry, values: Object.fromEntries(prose) }, linked),
            )
      const fields = shown.flatMap((field) => {
        const value =
          expand.includes(field.name) && fieldTypes[field.type].target === "document"
            ? withTargets(entry.values[field.id], (id) => targets?.get(id))
            : field.type === "html"
              ? html[field.name]
              : publicValue(field, entry, linked)
        return value === undefined ? [] : [[field.name, value] as const]
      })
      return { ...summary, fields: Object.fromEntries(fields), html }
    },
    Effect.catchTag("RenderFailed", Effect.die),
  )

export const queryDocuments = Effect.fn("queryDocuments")(function* (query: Query, origin: string, editor?: Editor) {
  const { globals, answer } = yield* askOne({ _tag: "Documents", query }, editor)
  const [present, chosen, expand] = [presenter(globals, answer, origin), chosenFields(query), expandedFields(query)]
  const targets = new Map<unknown, Schema.Json>()
  for (const [id, entry] of answer.expanded) targets.set(id, yield* present(entry, "all"))

  const documents: Array<QueriedDocument> = []
  for (const entry of answer.entries) {
    const referrers: Record<string, ReadonlyArray<QueriedDocument>> = {}
    for (const [name, others] of Object.entries(answer.referrers.get(entry.id) ?? {})) {
      referrers[name] = yield* Effect.forEach(others, (other) => present(other, chosen))
    }
    const document = yield* present(entry, chosen, expand, targets)
    documents.push(answer.referrers.size === 0 ? document : { ...document, referrers })
  }
  return { documents, next: answer.next }
})

export const countDocuments = Effect.fn("countDocuments")(function* (query: CountQuery, editor?: Editor) {
  const { globals, answer } = yield* askOne({ _tag: "Counts", query }, editor)
  const counts = answer.counts.map((count) => publicCount(count, query, globals, answer.linked))
  return { counts, next: answer.next } satisfies typeof PublicCounts.Type
})

const withId = Effect.fnUntraced(function* (id: string, origin: string, more: Pick<Query, "expand"> = {}) {
  const { documents } = yield* queryDocuments({ ...more, where: { _id: { eq: id } }, fields: "*", limit: 1 }, origin)
  return documents[0] as PublicDocument | undefined
})

/** Undefined unless it is live. */
export const publishedDocument = (id: string, origin: string) =>
  Effect.catchTag(withId(id, origin), ["BadRequest", "NotFound"], Effect.die)

export const getPublished = Effect.fn("getPublished")(function* (id: string, more: Pick<Query, "expand">) {
  const document = yield* withId(id, yield* fallbackOrigin, more)
  return document ?? (yield* missing("published document", id))
})
