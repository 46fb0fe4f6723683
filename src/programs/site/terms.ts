/** Tags, categories and authors: naming them on a draft, renaming and deleting them. */
import * as Effect from "effect/Effect"
import { Conflict } from "../../services/platform/Refusals.ts"
import { Edits } from "../../services/site/api/DocumentsApi.ts"
import { withoutTerm } from "../../services/site/model/Document.ts"
import { changed, type Entity } from "../../services/site/model/Entity.ts"
import {
  chooseTermId,
  isNamed,
  type Term,
  termIdCandidates,
  TermKind,
  termKindOf,
} from "../../services/site/model/Term.ts"
import { Terms } from "../../services/site/Terms.ts"
import { commitAsActor, retryOnConflict, existing, requireSeen } from "./commit.ts"

/** The draft's terms after the edits. A name that is new to the site becomes a term. */
export const editedTerms = Effect.fnUntraced(function* (current: ReadonlyArray<Entity<"term">>, edits: Edits) {
  const store = yield* Terms
  const wanted = TermKind.literals.flatMap((kind) => (edits[kind] ?? []).map((name) => ({ kind, name: name.trim() })))
  const missingFrom = (terms: ReadonlyArray<Entity<"term">>) =>
    wanted.filter(({ kind, name }) => !terms.some((term) => isNamed(term, kind, name)))

  // A renamed term keeps its id, so its new name must lead back to it.
  const known = [...current, ...(yield* store.named(missingFrom(current).map(({ name }) => name)))]
  const taken = new Map(
    yield* store.taken(missingFrom(known).flatMap(({ kind, name }) => termIdCandidates(kind, name))),
  )

  const termNamed = (kind: TermKind, name: string): Entity<"term"> => {
    const namesake = known.find((term) => isNamed(term, kind, name))
    if (namesake) return namesake
    const id = chooseTermId(kind, name, (candidate) => taken.get(candidate)?.names)
    const term = taken.get(id)?.term ?? { type: "term", id, version: 0, state: { name, description: "" } }
    taken.set(id, taken.get(id) ?? { term, names: [name] })
    return term
  }
  const named = TermKind.literals.flatMap(
    (kind) =>
      edits[kind]?.map((name) => termNamed(kind, name.trim())) ?? current.filter(({ id }) => termKindOf(id) === kind),
  )
  const terms = [...new Map(named.map((term) => [term.id, term])).values()]
  return { terms, changes: terms.filter(({ version }) => version === 0) }
})

export const saveTerm = Effect.fn("saveTerm")(function* (id: string, edits: Partial<Term>, seen?: number) {
  const term = yield* existing("term", id)
  yield* requireSeen(term, seen)
  const state = { ...term.state, ...edits }
  const namesakes = edits.name === undefined ? [] : yield* (yield* Terms).named([edits.name])
  const namesake = namesakes.find((other) => other.id !== id && isNamed(other, termKindOf(id), state.name))
  if (namesake)
    return yield* new Conflict({ message: `/${namesake.id} is already called ${state.name}.`, path: ["name"] })
  return { ...term, state, version: yield* commitAsActor({ action: "save", changes: [changed(term, state)] }) }
}, retryOnConflict)

const documentsPerCommit = 1_000

/** Takes the term off the documents after `after`, and gives the last of them if there may be more. */
const deleteFromDocuments = Effect.fnUntraced(function* (id: string, after: string) {
  const deletion = after === "" ? [changed(yield* existing("term", id), null)] : []
  const documents = yield* (yield* Terms).documentsWith(id, { after, limit: documentsPerCommit })
  const changes = [...deletion, ...documents.map((document) => changed(document, withoutTerm(document.state, id)))]
  if (changes.length > 0) yield* commitAsActor({ action: "delete", changes })
  return documents[documentsPerCommit - 1]?.id
}, retryOnConflict)

/**
 * The first commit deletes the term, which takes it off every page. A request that is cut short after that leaves
 * documents that still name its id, which does no harm: no new term gets an id that a document names.
 */
export const deleteTerm = Effect.fn("deleteTerm")(function* (id: string) {
  for (let after: string | undefined = ""; after !== undefined;) after = yield* deleteFromDocuments(id, after)
})
