/** Whether addresses answer, found out with the statement that answers visitors. */
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { withinSite } from "../../../lib/site/Paths.ts"
import { type Address, parseAddress } from "../../../lib/site/public/Address.ts"
import { type Chain, chainAt, extended } from "../../../lib/site/public/Redirects.ts"
import { isPublic, MediaLibrary } from "../../../services/site/MediaLibrary.ts"
import type { DeadEnd } from "../../../services/site/model/Navigation.ts"
import { Published } from "../../../services/site/public/Published.ts"

/** One link on its way through redirects. */
interface Visit {
  readonly link: string
  readonly chain: Chain
  readonly address: Address
}

/** These have routes of their own. */
const isRouted = (path: string): boolean => /^\/(?:search$|(?:api|admin|_pawl)(?:\/|$))/.test(path)

const mediaAt = (path: string): string | undefined => /^\/media\/(media_[^/]*)/.exec(path)?.[1]

const addressesPerStatement = 500

const servedFiles = Effect.fnUntraced(function* (ids: ReadonlyArray<string>) {
  const exposures = yield* Effect.forEach(Arr.chunksOf(ids, addressesPerStatement), (yield* MediaLibrary).exposures)
  const served = exposures.flat().filter((exposure) => exposure.media.state.deletedAt === null && isPublic(exposure))
  return new Set(served.map(({ media }) => media.id))
})

/** Each visit with where its address leads. */
const locate = Effect.fnUntraced(function* (visits: ReadonlyArray<Visit>) {
  const chunks = Arr.chunksOf(
    visits.map(({ address }) => address),
    addressesPerStatement,
  )
  return Arr.zip(visits, (yield* Effect.forEach(chunks, (yield* Published).locateAll, { concurrency: 4 })).flat())
})

/**
 * Those of the links that give a visitor no page or file, each with the reason. A link is written as in a page: a path,
 * or a URL. One that leaves the site's `origins`, at once or by a redirect, is taken to answer.
 */
export const deadLinks = Effect.fn("deadLinks")(function* (links: Iterable<string>, origins: ReadonlyArray<string>) {
  const dead = new Map<string, DeadEnd>()
  const files: Array<readonly [link: string, id: string]> = []
  const onward = (link: string, chain: Chain | undefined): Visit | [] => {
    const address = chain?.next === undefined ? undefined : parseAddress(chain.next)
    const media = address && mediaAt(address.path)
    if (chain === undefined) dead.set(link, "loop")
    else if (media) files.push([link, media])
    else if (address) return isRouted(address.path) ? [] : { link, chain, address }
    else if (chain.next !== undefined) dead.set(link, "not-found")
    return []
  }

  let visits = [...new Set(links)].flatMap((link) => {
    const local = withinSite(link, origins)
    return /^\/(?!\/)/.test(local) ? onward(link, chainAt(local)) : []
  })
  while (visits.length > 0) {
    visits = (yield* locate(visits)).flatMap(([{ link, chain }, found]) => {
      if (typeof found !== "string") return onward(link, extended(chain, found, origins))
      if (found !== "page") dead.set(link, found)
      return []
    })
  }
  const served = yield* servedFiles([...new Set(files.map(([, id]) => id))])
  for (const [link, id] of files) if (!served.has(id)) dead.set(link, "not-found")
  return dead as ReadonlyMap<string, DeadEnd>
})
