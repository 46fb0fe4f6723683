/** The files that programs read: feeds, sitemaps and robots.txt. They are the same in every theme. */
import { formatInstant } from "../../../services/platform/Instant.ts"
import { termIn, termKindOf } from "../../../services/site/model/Term.ts"
import type { Entry, FeedData, Globals, Linked, SitemapEntry } from "../../../services/site/public/PageData.ts"
import { escapeHtml, escapeXml } from "../markup/Escaping.ts"
import { normalizePath } from "../Paths.ts"
import { feedPath, hrefOf, sitemapPath } from "./Address.ts"
import { canonicalOf } from "./Summaries.ts"
import { pathIn } from "../../../services/site/model/Locale.ts"
import { counterpartsOf, isHomePath, isMultilingual, listingPaths, liveLocales, tagOf } from "./Languages.ts"

const declaration = '<?xml version="1.0" encoding="UTF-8"?>'
const sitemapNamespace = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'

const element = (name: string, text: string): string => `<${name}>${escapeXml(text)}</${name}>`
const lines = (...parts: ReadonlyArray<string>): string => `${parts.join("\n")}\n`
const rssDate = (millis: number): string => new Date(millis).toUTCString()

/** A feed reader shows the HTML away from its page. It is the sanitiser's, so its tags are regular. */
const withFullLinks = (html: string, page: string): string => {
  const full = (link: string): string => URL.parse(link, page)?.href ?? link
  const attribute = (_: string, name: string, value: string): string =>
    ` ${name}="${name === "srcset" ? value.replace(/(?<=^|,\s)[^\s,]\S*/g, full) : full(value)}"`
  return html.replace(/<\w[^>]*>/g, (tag) => tag.replace(/ (href|src|srcset|poster|cite)="([^"]*)"/g, attribute))
}

const item = (entry: Entry, { terms }: Linked, html: string | undefined, origin: string): string =>
  [
    "<item>",
    element("title", entry.title || "Untitled"),
    element("link", origin + hrefOf(entry.path)),
    // The id and not the address, so that feed readers do not show a post again when it or the site moves.
    `<guid isPermaLink="false">${escapeXml(entry.id)}</guid>`,
    element("pubDate", rssDate(entry.date)),
    // Feed readers parse a description as HTML, so it is escaped twice.
    element("description", escapeHtml(entry.excerpt)),
    html ? element("content:encoded", withFullLinks(html, origin + hrefOf(entry.path))) : "",
    ...entry.terms.flatMap((id) => {
      const term = terms.get(id)
      return term
        ? [element(termKindOf(id) === "authors" ? "dc:creator" : "category", termIn(entry.locale, term).name)]
        : []
    }),
    "</item>",
  ].join("")

/** `texts` has the HTML of the entries that are carried whole, by id. */
export const feedXml = (
  { list, entries, linked }: FeedData,
  { title, description }: { readonly title: string; readonly description: string },
  texts: ReadonlyMap<string, string>,
  globals: Globals,
  origin: string,
): string => {
  const content = texts.size === 0 ? "" : ' xmlns:content="http://purl.org/rss/1.0/modules/content/"'
  return lines(
    declaration,
    `<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom" xmlns:dc="http://purl.org/dc/elements/1.1/"${content}>`,
    "<channel>",
    element("title", isHomePath(list) ? title : `${title} · ${globals.settings.title}`),
    element("link", origin + hrefOf(list.path)),
    element("description", escapeHtml(description || title)),
    element("language", globals.settings.language),
    `<atom:link rel="self" type="application/rss+xml" href="${escapeXml(origin + hrefOf(feedPath(list.path)))}"/>`,
    ...entries.map((entry) => item(entry, linked, texts.get(entry.id), origin)),
    "</channel>",
    "</rss>",
  )
}

/** The first sitemap file also has these. */
export const listingEntries = (globals: Globals): ReadonlyArray<SitemapEntry> =>
  liveLocales(globals).flatMap((locale) =>
    listingPaths(globals).map((path) => ({ path: pathIn(locale, path), locale })),
  )

/** A sitemap names only what is to be indexed, and only by its canonical address. */
const isIndexed = (entry: SitemapEntry, origin: string): boolean =>
  !entry.seo?.noindex && (!entry.seo?.canonical || isSamePage(canonicalOf(entry, origin), entry.path, origin))

const isSamePage = (url: string, path: string, origin: string): boolean =>
  url.startsWith(`${origin}/`) && normalizePath(url.slice(origin.length)) === path

/** The attributes of each link to a language's version of the page. `x-default` is for readers of none of them. */
export const alternatesOf = (page: SitemapEntry, globals: Globals, origin: string): ReadonlyArray<string> => {
  if (!isMultilingual(globals) || !isIndexed(page, origin)) return []
  const pages = counterpartsOf(page, globals).filter((each) => isIndexed(each, origin))
  const link = (tag: string, each: SitemapEntry): string =>
    `rel="alternate" hreflang="${escapeXml(tag)}" href="${escapeXml(canonicalOf(each, origin))}"`
  const links = pages.map((each) => link(tagOf(each.locale, globals), each))
  return pages.length < 2 ? [] : [...links, ...pages.flatMap((each) => (each.locale ? [] : link("x-default", each)))]
}

export const sitemapXml = (entries: ReadonlyArray<SitemapEntry>, globals: Globals, origin: string): string =>
  lines(
    declaration,
    `<urlset ${sitemapNamespace}${isMultilingual(globals) ? ' xmlns:xhtml="http://www.w3.org/1999/xhtml"' : ""}>`,
    ...entries
      .filter((entry) => isIndexed(entry, origin))
      .map((entry) => {
        const { publishedAt } = entry
        const alternates = alternatesOf(entry, globals, origin).map((link) => `<xhtml:link ${link}/>`)
        const changed = publishedAt === undefined ? "" : element("lastmod", formatInstant(publishedAt))
        return `<url>${element("loc", canonicalOf(entry, origin))}${changed}${alternates.join("")}</url>`
      }),
    "</urlset>",
  )

export const sitemapIndexXml = (files: ReadonlyArray<number>, origin: string): string =>
  lines(
    declaration,
    `<sitemapindex ${sitemapNamespace}>`,
    ...files.map((file) => `<sitemap>${element("loc", origin + sitemapPath(file))}</sitemap>`),
    "</sitemapindex>",
  )

/** The rules, and after them the sitemap, unless they name it already. */
export const robotsTxt = (rules: string, origin: string): string => {
  const sitemap = origin + sitemapPath()
  return rules.split(/\s+/).includes(sitemap) ? rules : lines(rules.trimEnd(), `Sitemap: ${sitemap}`)
}
