/** What a visitor's request may be asking for, as far as its spelling tells. */
import { pathIn } from "../../../services/site/model/Locale.ts"
import type { TermKind } from "../../../services/site/model/Term.ts"
import { queryLimits } from "../../../services/site/public/Query.ts"
import { normalizePath, partsOf } from "../Paths.ts"

export interface Address {
  readonly path: string
  /** The listing that it would be a page or the feed of. */
  readonly list: { readonly path: string; readonly page: number | "feed" }
  /** Ids of the redirects that would answer it because of its query, the most exact first. */
  readonly withQuery: ReadonlyArray<string>
}

const maxParametersTried = 10

const listOf = (path: string): Address["list"] => {
  const [, base, page] = /^(.*)\/(?:page\/([1-9]\d{0,5})|feed\.xml)$/.exec(path) ?? []
  return base === undefined
    ? { path, page: 1 }
    : { path: base || "/", page: page === undefined ? "feed" : Number(page) }
}

export const addressOfPath = (path: string): Address => ({ path, list: listOf(path), withQuery: [] })

/**
 * Undefined if nothing could be there. Campaigns add their parameters to old links, so the query is also tried without
 * its last ones, and each parameter alone.
 */
export const parseAddress = (link: string): Address | undefined => {
  const { path: typed, query } = partsOf(link)
  const path = normalizePath(typed)
  if (path === undefined) return undefined
  if (query === "") return addressOfPath(path)
  const whole = new URLSearchParams(query).toString()
  const parameters = whole.split("&", maxParametersTried)
  const openings = parameters.map((_, dropped) => parameters.slice(0, parameters.length - dropped).join("&"))
  const queries = new Set([whole, ...openings, ...parameters])
  return { ...addressOfPath(path), withQuery: Array.from(queries, (part) => `${path}?${part}`) }
}

const under = (path: string, rest: string): string => (path === "/" ? `/${rest}` : `${path}/${rest}`)

export const pagePath = (listPath: string, page: number): string =>
  page === 1 ? listPath : under(listPath, `page/${page}`)

export const feedPath = (listPath: string): string => under(listPath, "feed.xml")

export const sitemapPath = (file?: number): string => (file === undefined ? "/sitemap.xml" : `/sitemap-${file}.xml`)

/** A stored path as it is written in a link. */
export const hrefOf = (path: string): string => encodeURI(path)

export const previewPrefix = "/_pawl/preview/"
export const releasePreviewPrefix = "/_pawl/release/"
export const themePreviewPrefix = "/_pawl/theme-preview/"
export const themeAssetPrefix = "/_pawl/themes/"

/** Pages that the site has by itself, unless something else is at their address. */
export type Index = { readonly locale?: string; readonly languages?: ReadonlyArray<string> } & (
  | { readonly _tag: "Archive" }
  | { readonly _tag: "Month"; readonly month: string; readonly page: number }
  | { readonly _tag: "Terms"; readonly kind: TermKind; readonly page: number }
)

export const archivePath = "/archive"

/** `month` is such as 2027-03. */
export const monthPath = (month: string): string => `${archivePath}/${month.replace("-", "/")}`

/** Of its first page. */
export const indexPath = (index: Index): string =>
  pathIn(
    index.locale,
    index._tag === "Archive" ? archivePath : index._tag === "Month" ? monthPath(index.month) : `/${index.kind}`,
  )

export const indexPageLength = { Month: 100, Terms: 500 } as const

export const offsetOf = (index: Index): number =>
  index._tag === "Archive" ? 0 : (index.page - 1) * indexPageLength[index._tag]

const localePrefix = /^\/[a-z]{2,3}(?:-[a-z0-9]+)*(?=\/|$)/

/** Whether its first segment is spelt like a language. Only the site's settings tell whether it is one. */
export const mayHaveLocale = ({ list }: Address): boolean => localePrefix.test(list.path)

/** An address that may have a locale is taken to have one. */
export const withoutAnyPrefix = (path: string): string => path.replace(localePrefix, "")

export const indexAt = ({ path, list: { page, ...list } }: Address): Index | undefined => {
  const first = withoutAnyPrefix(list.path)
  if (first === archivePath && path === list.path) return { _tag: "Archive" }
  const [, kind, year, month] = /^\/(?:(tags|categories|authors)|archive\/(\d{4})\/(0[1-9]|1[0-2]))$/.exec(first) ?? []
  if (page === "feed" || (kind ?? year) === undefined) return undefined
  const index: Index = kind
    ? { _tag: "Terms", kind: kind as TermKind, page }
    : { _tag: "Month", month: `${year}-${month}`, page }
  return offsetOf(index) <= queryLimits.offset ? index : undefined
}
