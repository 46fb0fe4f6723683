/** Menus, redirects and terms. */
import * as Effect from "effect/Effect"
import { BadRequest, Conflict } from "../../services/platform/Refusals.ts"
import type { RedirectDetail } from "../../services/site/api/NavigationApi.ts"
import { Documents } from "../../services/site/Documents.ts"
import { Entities } from "../../services/site/Entities.ts"
import { changed, type Entity, type EntityRef, type EntityType } from "../../services/site/model/Entity.ts"
import { maxRedirectHops, type Menu, type Redirect, redirectId } from "../../services/site/model/Navigation.ts"
import { isReserved } from "../../services/site/model/Paths.ts"
import { isNamed, type Term, termKindOf } from "../../services/site/model/Term.ts"
import { commitAsActor, contending, existing, requireSeen } from "./commit.ts"

const latest = Effect.fnUntraced(function* <T extends EntityType>(type: T, id: string, seen: number | undefined) {
  const entity: EntityRef<T> = (yield* (yield* Entities).get(type, id)) ?? { type, id, version: 0 }
  yield* requireSeen(entity, seen)
  return entity
})

export const deleteEntity = Effect.fn("deleteEntity")(function* (type: "menu" | "redirect" | "term", id: string) {
  yield* commitAsActor({ action: "delete", changes: [changed(yield* existing(type, id), null)] })
}, contending)

export const saveMenu = Effect.fn("saveMenu")(function* (id: string, menu: Menu, seen?: number) {
  const version = yield* commitAsActor({ action: "save", changes: [changed(yield* latest("menu", id, seen), menu)] })
  return { id, version, ...menu }
}, contending)

export const saveTerm = Effect.fn("saveTerm")(function* (id: string, edits: Partial<Term>, seen?: number) {
  const term = yield* existing("term", id)
  yield* requireSeen(term, seen)
  const state = { ...term.state, ...edits }
  const namesakes = edits.name === undefined ? [] : yield* (yield* Entities).termsNamed([edits.name])
  const namesake = namesakes.find((other) => other.id !== id && isNamed(other, termKindOf(id), state.name))
  if (namesake) return yield* new Conflict({ message: `/${namesake.id} is already called ${state.name}.` })
  return { ...term, state, version: yield* commitAsActor({ action: "save", changes: [changed(term, state)] }) }
}, contending)

export const describeRedirects = Effect.fnUntraced(function* (redirects: ReadonlyArray<Entity<"redirect">>) {
  const targets = redirects.flatMap(({ state }) => ("document" in state ? [state.document] : []))
  const documents = yield* (yield* Entities).getMany("document", targets)
  return redirects.map(({ id, version, state }): RedirectDetail =>
    "url" in state
      ? { from: id, version, to: state.url, document: null }
      : { from: id, version, to: documents.get(state.document)?.state.live?.path ?? null, document: state.document },
  )
})

/** The redirects that lead on from `url`. Their versions go into the commit, so two editors cannot close a loop between them. */
const chainFrom = Effect.fnUntraced(function* (from: string, url: string) {
  const entities = yield* Entities
  const chain: Array<EntityRef> = []
  for (let next: string | undefined = url; next?.startsWith("/");) {
    const id: string | undefined = redirectId(next)
    if (id === from) return yield* new Conflict({ message: `That would send ${from} round in a loop.` })
    if (chain.length === maxRedirectHops) {
      return yield* new Conflict({ message: `That would make a chain of more than ${maxRedirectHops} redirects.` })
    }
    if (id === undefined) break
    const redirect: Entity<"redirect"> | undefined = yield* entities.get("redirect", id)
    chain.push(redirect ?? { type: "redirect", id, version: 0 })
    next = redirect && "url" in redirect.state ? redirect.state.url : undefined
  }
  return chain
})

/** One that points at a document's address follows that document from then on. */
export const saveRedirect = Effect.fn("saveRedirect")(function* (typed: string, to: string, seen?: number) {
  const from = typed.startsWith("/") ? redirectId(typed) : undefined
  if (from === undefined || isReserved(from)) {
    const message = '"from": Expected a path, starting with /, that the site does not use itself'
    return yield* new BadRequest({ field: "from", message })
  }
  if (from.endsWith("*")) {
    return yield* new BadRequest({ field: "from", message: '"from": Expected one path. Redirects have no wildcards' })
  }
  const current = yield* latest("redirect", from, seen)
  const path = /^\/[^?#]*$/.test(to) ? redirectId(to) : undefined
  const holders = path === undefined || path === from ? [] : yield* (yield* Documents).holdersOf([path])
  const holder = holders.find(({ type }) => type === "document")
  const state: Redirect = holder ? { document: holder.id } : { url: to }
  const assumes = holder ? [] : yield* chainFrom(from, to)
  const version = yield* commitAsActor({ action: "save", changes: [changed(current, state)], assumes })
  return { from, to, version, document: holder?.id ?? null }
}, contending)
