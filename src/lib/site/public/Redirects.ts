/** Where a redirect sends a visitor. */
import type { MoveStatus } from "../../../services/site/model/Navigation.ts"
import type { Moved } from "../../../services/site/public/Published.ts"
import { isReserved, normalizePath, partsOf, withinSite } from "../Paths.ts"
import { hrefOf, parseAddress } from "./Address.ts"

export const splat = ":splat"

/** How many segments may come before the `*`. */
export const maxWildcardDepth = 10

export const isWildcard = (id: string): boolean => id.endsWith("/*")

/** The ids of the wildcard redirects that match a path, the longest first. `/blog/*` also matches `/blog`. */
export const wildcardsOver = (path: string): ReadonlyArray<string> => {
  // No other redirect may take the home page's later pages. This one answers only for those past the last.
  if (isReserved(path)) return path.startsWith("/page/") ? ["/page/*"] : []
  const segments = path.split("/", maxWildcardDepth + 1)
  return segments.map((_, dropped) => `${segments.slice(0, segments.length - dropped).join("/")}/*`)
}

/** The scheme and host of a link, as a browser would read them, and the rest. Only the rest may hold a splat. */
export const splitAtHost = (link: string): readonly [host: string, rest: string] => {
  if (link.startsWith("/")) return ["", link]
  const href = /^https?:/i.test(link) ? URL.parse(link)?.href : undefined
  const end = href?.indexOf("/", "https://".length) ?? link.length
  return [(href ?? link).slice(0, end), (href ?? link).slice(end)]
}

const withSplat = ({ from, to }: Moved, asked: string): string => {
  if (!isWildcard(from) || !to.includes(splat)) return to
  const rest = (normalizePath(asked) ?? "").slice(from.length - 1)
  const [host, template] = splitAtHost(to)
  const { path, query, fragment } = partsOf(template)
  // Another host may tell `/a/` from `/a`.
  const slash = host !== "" && rest !== "" && path.endsWith(splat) && asked.endsWith("/") ? "/" : ""
  // An empty splat would leave `//`, which starts a host's name.
  const filled = (path.split(splat).join(hrefOf(rest)) + slash).replace(/\/{2,}/g, "/")
  return host + filled + `${query && "?"}${query}${fragment}`.split(splat).join(encodeURIComponent(rest))
}

const parametersOf = (query: string): ReadonlyArray<string> => query.split("&").filter(Boolean)

/** The visitor's parameters follow the target's own, less those that the target sets or that the redirect was for. */
const targetOf = (moved: Moved, link: string): string => {
  const asked = partsOf(link)
  const to = withSplat(moved, asked.path)
  if (!/^(?:\/|https?:)/i.test(to)) return to
  const target = partsOf(to)
  const [own, matched] = [new URLSearchParams(target.query), parametersOf(partsOf(moved.from).query)]
  const passedOn = parametersOf(asked.query).filter((parameter) => {
    const parsed = new URLSearchParams(parameter)
    return !matched.includes(parsed.toString()) && !own.has(parsed.keys().next().value ?? "")
  })
  const query = [target.query, ...passedOn].filter(Boolean).join("&")
  return `${target.path}${query && "?"}${query}${target.fragment || asked.fragment}`
}

/** A visitor's way through redirects so far. */
export interface Chain {
  /** Where they are sent. */
  readonly link: string
  /** That link as a path of this site, if another redirect could lead on from it. */
  readonly next: string | undefined
  /** The ids of the redirects passed. */
  readonly passed: ReadonlyArray<string>
  /** Temporary if any of them is. */
  readonly status: MoveStatus
}

export const chainAt = (link: string): Chain => ({ link, next: link, passed: [], status: 301 })

const isPermanent = (status: MoveStatus): boolean => status === 301 || status === 308

/** Where browsers give up. An import or a rewind can make a chain that is longer than an editor may. */
const maxHopsFollowed = 20

/** Undefined for a loop, which is any chain that meets a redirect twice or is too long to follow. `origins` are the site's own. */
export const extended = (chain: Chain, moved: Moved, origins: ReadonlyArray<string>): Chain | undefined => {
  if (chain.passed.length === maxHopsFollowed) return undefined
  // A bare fragment would bring the browser straight back.
  if (chain.passed.includes(moved.from) || moved.to.startsWith("#")) return undefined
  const link = targetOf(moved, chain.next ?? chain.link)
  const local = withinSite(link, origins)
  // At a live document only a redirect for a query can apply.
  if (moved.final && parseAddress(local)?.withQuery.some((id) => chain.passed.includes(id))) return undefined
  return {
    link,
    next: moved.final || !local.startsWith("/") ? undefined : local,
    passed: [...chain.passed, moved.from],
    status:
      chain.passed.length === 0 || (isPermanent(chain.status) && !isPermanent(moved.status))
        ? moved.status
        : chain.status,
  }
}

/** A link as a Location header. */
export const locationOf = (link: string): string => link.replace(/[^!-~]+/gu, encodeURIComponent)
