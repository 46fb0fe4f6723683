import * as Effect from "effect/Effect"
import { isReserved, withinSite } from "../../lib/site/Paths.ts"
import { parseAddress } from "../../lib/site/public/Address.ts"
import { Conflict, invalid } from "../../services/platform/Refusals.ts"
import { Addresses } from "../../services/site/Addresses.ts"
import type { RedirectDetail } from "../../services/site/api/NavigationApi.ts"
import { Documents } from "../../services/site/Documents.ts"
import { Entities } from "../../services/site/Entities.ts"
import { changed, type Entity, type EntityRef } from "../../services/site/model/Entity.ts"
import { maxRedirectHops, type Redirect, redirectId } from "../../services/site/model/Navigation.ts"
import { commitAsActor, retryOnConflict } from "./commit.ts"
import { latest } from "./navigation.ts"
import { ownOrigins } from "./public/origins.ts"

export const describeRedirects = Effect.fnUntraced(function* (redirects: ReadonlyArray<Entity<"redirect">>) {
  const targets = redirects.flatMap(({ state }) => ("document" in state ? [state.document] : []))
  const documents = yield* (yield* Entities).getMany("document", targets)
  return redirects.map(({ id, version, state }): RedirectDetail =>
    "url" in state
      ? { from: id, version, to: state.url, document: null }
      : { from: id, version, to: documents.get(state.document)?.state.live?.path ?? null, document: state.document },
  )
})

const tooLong = (): Conflict =>
  new Conflict({ message: `That would make a chain of more than ${maxRedirectHops} redirects.` })

/** The ids of the redirects that could answer a link, in the order that a visit tries them. */
const idsAnswering = (link: string): ReadonlyArray<string> => {
  const address = link.startsWith("/") ? parseAddress(link) : undefined
  return address ? [...address.withQuery, address.path] : []
}

/** The redirects that lead on from `url`. Their versions go into the commit, so two editors cannot close a loop between them. */
const chainFrom = Effect.fnUntraced(function* (from: string, url: string, origins: ReadonlyArray<string>) {
  const entities = yield* Entities
  const assumes: Array<EntityRef> = []
  for (let [next, length] = [url, 0]; length < maxRedirectHops; length++) {
    const ids = idsAnswering(withinSite(next, origins))
    const found = yield* entities.getMany("redirect", ids)
    const id = ids.find((candidate) => candidate === from || found.has(candidate))
    if (id === from || next.startsWith("#"))
      return yield* new Conflict({ message: `That would send ${from} round in a loop.`, path: ["to"] })
    assumes.push(...ids.map((other) => found.get(other) ?? ({ type: "redirect", id: other, version: 0 } as const)))
    const state = id === undefined ? undefined : found.get(id)?.state
    if (state === undefined || "document" in state) return { assumes, length: state ? length + 1 : length }
    next = state.url
  }
  return yield* tooLong()
})

/** Fails if a chain of more than `room` redirects leads to `from`. */
const requireRoomBefore = Effect.fnUntraced(function* (from: string, room: number) {
  const addresses = yield* Addresses
  for (let [ids, length] = [new Set([from]), 0]; ids.size > 0; length++) {
    if (length > room) return yield* tooLong()
    const near = yield* addresses.redirectsTo(Array.from(ids, (id) => id.split("?")[0]!))
    const leading = near.filter(
      ({ id, state }) => id !== from && "url" in state && idsAnswering(state.url).some((other) => ids.has(other)),
    )
    ids = new Set(leading.map(({ id }) => id))
  }
})

const badFrom = (problem: string) => invalid(["from"], problem, `"from": ${problem}`)

/** A target on the site's own host is kept as a path. One at a document's address follows that document from then on. */
export const saveRedirect = Effect.fn("saveRedirect")(function* (typed: string, target: string, seen?: number) {
  const from = typed.startsWith("/") ? redirectId(typed) : undefined
  if (from === undefined || isReserved(from)) {
    return yield* badFrom("Expected a path, starting with /, that the site does not use itself")
  }
  if (from.endsWith("*")) return yield* badFrom("Expected one path. Redirects have no wildcards")
  const taken = () =>
    new Conflict({ message: `${from} has a redirect already. Edit that one instead.`, path: ["from"] })
  const current = yield* Effect.catchTag(latest("redirect", from, seen), "Conflict", (error) =>
    seen === 0 ? taken() : error,
  )
  const origins = yield* ownOrigins
  const to = withinSite(target, origins)
  const path = /^\/[^?#]*$/.test(to) ? redirectId(to) : undefined
  const holders = path === undefined || path === from ? [] : yield* (yield* Documents).holdersOf([path])
  const holder = holders.find(({ type }) => type === "document")
  const state: Redirect = holder ? { document: holder.id } : { url: to }
  const { assumes, length } = holder ? { assumes: [], length: 0 } : yield* chainFrom(from, to, origins)
  yield* requireRoomBefore(from, maxRedirectHops - 1 - length)
  const version = yield* commitAsActor({ action: "save", changes: [changed(current, state)], assumes })
  return { from, to, version, document: holder?.id ?? null }
}, retryOnConflict)
