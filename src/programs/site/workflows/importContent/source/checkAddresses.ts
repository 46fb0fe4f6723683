/** Reports each address of the old site that does not answer once the import is written. */
import * as Effect from "effect/Effect"
import { hrefOf } from "../../../../../lib/site/public/Address.ts"
import type { OldAddress } from "../../../../../lib/site/sources/Items.ts"
import type { Skip } from "../../../../../services/site/Imports.ts"
import { deadLinks } from "../../../public/deadLinks.ts"

const linkOf = ({ path }: OldAddress): string =>
  path
    .toWellFormed()
    .replace(/^[^?]*/, hrefOf)
    .replace(/^\/*/, "/")

/** What answers there is Pawl itself, and not what the old site had. */
const isRoute = ({ path }: OldAddress): boolean => /^\/(?:api|admin|_pawl)(?:[/?]|$)/.test(path)

export const checkAddresses = Effect.fn("checkAddresses")(function* (part: ReadonlyArray<OldAddress>) {
  const dead = yield* deadLinks(part.map(linkOf), [])
  // An address that is declared gone has the answer that someone chose for it.
  const unanswered = part.filter((address) => (dead.get(linkOf(address)) ?? "gone") !== "gone" || isRoute(address))
  const skipped = unanswered.map(({ source, path }): Skip => ({
    source,
    reason: `Nothing answers at its old address: ${path}`,
    address: path,
  }))
  return { documents: [], skipped }
})
