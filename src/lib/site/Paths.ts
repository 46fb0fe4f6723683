/** Paths are stored decoded, in NFC and without a trailing slash, so each address has one spelling. */
import * as DateTime from "effect/DateTime"
import { limits } from "../../services/site/model/Limits.ts"

/** Letters and digits of any script survive; everything else becomes a hyphen. May be empty. */
export const slugify = (text: string): string =>
  Array.from(
    text
      .toLowerCase()
      .normalize("NFC")
      .replace(/['’]|\p{Variation_Selector}/gu, "")
      .replace(/[^\p{L}\p{N}\p{M}]+/gu, "-"),
  )
    .slice(0, limits.slugLength)
    .join("")
    .replace(/^-|-$/g, "")

/** A slug that someone typed is kept as typed if it is safe in a path. */
export const cleanSlug = (typed: string): string =>
  /^[\p{L}\p{N}_][\p{L}\p{N}\p{M}._~-]*$/u.test(typed) ? typed.normalize("NFC") : slugify(typed)

/** The stored form of a path as a browser sent it or a person typed it; undefined if no document could have it. */
export const normalizePath = (path: string): string | undefined => {
  let decoded: string
  try {
    decoded = decodeURIComponent(path)
  } catch {
    return undefined
  }
  const segments = decoded.normalize("NFC").split("/").filter(Boolean)
  const unsafe = /[\p{Cc}\p{Cs}?#%\\]/u.test(decoded) || segments.some((segment) => /^\.\.?$/.test(segment))
  return unsafe || decoded.length > limits.pathLength ? undefined : `/${segments.join("/")}`
}

/** `path` is all that comes before the query. The query lacks its `?`, and the fragment keeps its `#`. */
export const partsOf = (link: string): Readonly<Record<"path" | "query" | "fragment", string>> => {
  const [, path = "", query = "", fragment = ""] = /^([^?#]*)(?:\?([^#]*))?(.*)/s.exec(link)!
  return { path, query, fragment }
}

const reserved =
  /^\/(?:(?:api|admin|_pawl)(?:\/.*)?|media\/media_.*|search|page\/\d+|feed\.xml|robots\.txt|sitemap(?:-\d+)?\.xml|)$/

/** The site answers these itself, so no listing or redirect may have them. */
export const isReserved = (path: string): boolean => reserved.test(path)

/** The document at "/" is the home page, in place of the listing. */
export const isClosedToDocuments = (path: string): boolean => path !== "/" && isReserved(path)

const urlPatternPart = /\{(slug|year|month|day)\}/g

export const hasDate = (pattern: string): boolean => /\{(?:year|month|day)\}/.test(pattern)

export const fillPattern = (pattern: string, slug: string, date: number, timeZone = "UTC"): string => {
  const written = hasDate(pattern) ? DateTime.formatIsoDate(DateTime.makeZonedUnsafe(date, { timeZone })) : ""
  const [year = "", month = "", day = ""] = written.split("-")
  const parts: Record<string, string> = { slug, year, month, day }
  return pattern.replace(urlPatternPart, (_, name: string) => parts[name] ?? "")
}

export const withLastSegment = (path: string, slug: string): string => path.slice(0, path.lastIndexOf("/") + 1) + slug

/** A link that cannot run script or pass for a path while naming another host. */
export const isSafeLink = (link: string): boolean =>
  !/[\p{Cc}\p{Cs}\\]/u.test(link) &&
  (/^(?:\/(?!\/)|#)/.test(link) || (/^(?:https?:\/\/|mailto:|tel:)/i.test(link) && URL.canParse(link)))

const dotSegment = /^(?=\/(?!\/))[^?#]*\/(?:\.|%2e){1,2}(?:[/?#]|$)/i

/** A link to one of the site's own hosts as the path that a browser would ask for. Any other link stays as it is. */
export const withinSite = (link: string, origins: ReadonlyArray<string>): string => {
  const url = dotSegment.test(link)
    ? URL.parse(link, "https://localhost")
    : /^https?:/i.test(link)
      ? URL.parse(link)
      : null
  const isOwn = url !== null && (link.startsWith("/") || origins.some((origin) => URL.parse(origin)?.host === url.host))
  return isOwn ? url.pathname.replace(/^\/+/, "/") + url.search + url.hash : link
}
