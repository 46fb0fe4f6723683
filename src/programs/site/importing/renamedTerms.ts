/** A renamed term keeps its id, so a source that calls it by its new name must be led back to it. */
import * as Effect from "effect/Effect"
import { Entities } from "../../../services/site/Entities.ts"
import type { Entity } from "../../../services/site/model/Entity.ts"
import { termId, termKindOf } from "../../../services/site/model/Term.ts"
import { idOfTerm } from "../../../services/site/sources/Furnishings.ts"
import type { Item } from "../../../services/site/sources/Items.ts"

const termsPerRead = 5000

/** The ids of renamed terms, by the id that their present name would have. */
const readRenamed = Effect.gen(function* () {
  const entities = yield* Entities
  const renamed = new Map<string, string>()
  for (let after: string | undefined = ""; after !== undefined;) {
    const terms: ReadonlyArray<Entity<"term">> = yield* entities.list("term", { after, limit: termsPerRead })
    for (const { id, state } of terms) {
      const byName = termId(termKindOf(id), state.name)
      if (byName !== id) renamed.set(byName, id)
    }
    after = terms[termsPerRead - 1]?.id
  }
  return renamed
})

/** Gives a function for one source's items, in their order: a term comes before the redirects to its listing. */
export const followRenamedTerms = Effect.map(readRenamed, (renamed) => {
  const listings = new Map<string, string>()
  return (item: Item): Item => {
    if (item._tag === "Entry") {
      return { ...item, terms: item.terms.map((term) => ({ ...term, id: renamed.get(idOfTerm(term)) })) }
    }
    if (item._tag !== "Furnishing") return item
    if (item.type === "redirect" && "url" in item.state) {
      return { ...item, state: { url: listings.get(item.state.url) ?? item.state.url } }
    }
    // An export names a renamed term by its true id.
    if (item.type !== "term" || item.id !== termId(termKindOf(item.id), item.state.name)) return item
    const id = renamed.get(item.id)
    if (id === undefined) return item
    listings.set(`/${item.id}`, `/${id}`)
    return { ...item, id }
  }
})
