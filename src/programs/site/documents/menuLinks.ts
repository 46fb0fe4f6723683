/**
 * Menus leave out a link to a draft, or to a term with nothing live. So a draft's address and its new terms can change
 * what visitors see, which is not for those who may only write.
 */
import * as Effect from "effect/Effect"
import { withinSite } from "../../../lib/site/Paths.ts"
import { withoutAnyPrefix } from "../../../lib/site/public/Address.ts"
import { Forbidden } from "../../../services/platform/Refusals.ts"
import { CurrentActor } from "../../../services/site/Access.ts"
import { Addresses, type MenuLink } from "../../../services/site/Addresses.ts"
import type { Document } from "../../../services/site/model/Document.ts"
import { ownOrigins } from "../public/origins.ts"

/** The links to this site that the caller must leave as they are. */
export const protectedLinks = Effect.gen(function* () {
  const { permissions } = yield* CurrentActor
  if (permissions.includes("publish") || permissions.includes("organize")) return []
  const [links, origins] = yield* Effect.all([(yield* Addresses).menuLinks, ownOrigins], { concurrency: "unbounded" })
  return links.filter(({ url }) => withinSite(url, origins).startsWith("/"))
})

/** A link would appear if the draft moved. Where the document is or was live, the link does not depend on the draft. */
export const hidesLink = ({ draft, publishedPath }: Document, links: ReadonlyArray<MenuLink>): boolean =>
  draft.path !== publishedPath && links.some(({ path, withdrawn }) => withdrawn && path === draft.path)

export const shownPaths = (links: ReadonlyArray<MenuLink>): ReadonlyArray<string> =>
  links.flatMap(({ path, withdrawn }) => (withdrawn ? [] : path))

export const requireSameLinks = (
  links: ReadonlyArray<MenuLink>,
  before: Document,
  { path, newTerms }: { readonly path: string; readonly newTerms: ReadonlyArray<string> },
): Effect.Effect<void, Forbidden> => {
  const moves = path !== before.draft.path
  const listings = newTerms.flatMap((term) => [`/${term}`, `/${term}/feed.xml`])
  const isTaken = (shown: string): boolean =>
    (moves && shown === path && path !== before.live?.path) || listings.includes(withoutAnyPrefix(shown))
  const linked = moves && hidesLink(before, links) ? before.draft.path : shownPaths(links).find(isTaken)
  const message = `A menu links to ${linked}, so this would change what visitors see. Ask an editor.`
  return linked === undefined ? Effect.void : Effect.fail(new Forbidden({ message }))
}
