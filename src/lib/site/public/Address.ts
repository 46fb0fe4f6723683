/** What a visitor's request may be asking for, as far as its spelling tells. */
import { normalizePath } from "../Paths.ts"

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

/** Undefined if nothing could be there. Each parameter is also tried alone, since campaigns add theirs to old links. */
export const parseAddress = (link: string): Address | undefined => {
  const [, typed = "", query = ""] = /^([^?#]*)(?:\?([^#]*))?/.exec(link) ?? []
  const path = normalizePath(typed)
  if (path === undefined) return undefined
  if (query === "") return addressOfPath(path)
  const whole = new URLSearchParams(query).toString()
  const queries = new Set([whole, ...whole.split("&", maxParametersTried)])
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
export const themePreviewPrefix = "/_pawl/theme-preview/"
export const themeAssetPrefix = "/_pawl/themes/"
