/** The addresses that a generator made besides those of its documents, and where each now leads. */
import * as Schema from "effect/Schema"
import { Link } from "../../../../services/site/model/Navigation.ts"
import {
  addressOfPath,
  archivePath,
  feedPath,
  indexAt,
  mayHaveLocale,
  monthPath,
  sitemapPath,
} from "../../public/Address.ts"
import { type Item, oldAddress } from "../Items.ts"
import { redirects } from "../Structure.ts"
import { hugoPattern, hugoSlugger, jekyllDate, tidyPath } from "./Address.ts"
import { table, tableAt } from "./FrontMatter.ts"
import { hostRedirects } from "./HostRedirects.ts"
import type { Language } from "./Languages.ts"
import type { Generator } from "./Layout.ts"
import { isPost, type NoDocument, type Page } from "./Page.ts"
import { laterPages, type Pagination, paginationOf } from "./Pagination.ts"
import type { Survey } from "./Survey.ts"
import { feedNames, indexPathOf, kindOf, taxonomiesOf, termPagination, termPathOf } from "./Taxonomies.ts"

/** Where each generator's starter puts the feed. */
const usualFeeds: Partial<Record<Generator, ReadonlyArray<string>>> = {
  zola: ["/atom.xml", "/rss.xml"],
  astro: ["/rss.xml"],
  eleventy: ["/feed/feed.xml"],
}

export const isFeed = (path: string): boolean =>
  /(?:^|\/)(?:(?:atom|rss2?|feed|index)(?:\.\w+)?\.xml|feed\.(?:json|atom|rss)|(?:feed|rss|atom))\/?$/.test(path)

/** One language of the old site. */
interface Listed {
  readonly survey: Survey
  readonly generator: Generator
  readonly language: Language
  /** Where its posts are listed here. */
  readonly home: string
  readonly live: ReadonlyArray<Page>
  readonly held: ReadonlyArray<Page>
  readonly others: ReadonlyArray<NoDocument>
  /** Its live pages, by each folder that holds them at any depth. */
  readonly byFolder: ReadonlyMap<string, ReadonlyArray<Page>>
  /** How many posts a list of them all had there, whether or not they come in. */
  readonly postCount: number
  /** An old address, with a redirect if there is somewhere for it to lead. */
  readonly lead: (path: string, to: string | undefined, source: string) => Array<Item>
}

const feedsOf = ({ language, generator, home, lead }: Listed, path: string, source: string): Array<Item> =>
  feedNames(language, generator).flatMap((name) => lead(path + name, feedPath(home), source))

/** A listing with its later pages. */
const withPages = (
  { lead, postCount }: Listed,
  path: string,
  to: string | undefined,
  source: string,
  pagination: Pagination | undefined,
  count = postCount,
): Array<Item> => [path, ...laterPages(count, path, pagination)].flatMap((from) => lead(from, to, source))

/** For a listing that has no front matter. */
const usualPagination = ({ language, generator }: Listed) => paginationOf(table({}), language, generator)

/** A folder of posts leads to the site's list of them, and any other to its first page. */
const listingOf = ({ byFolder, home }: Listed, folder: string): string | undefined => {
  const pages = byFolder.get(folder) ?? []
  return pages.some(isPost) ? home : pages[0]?.entry.path.replace(/\/$/, "")
}

const foldersOver = (stem: string): Array<string> => [...stem.matchAll(/\//g)].map(({ index }) => stem.slice(0, index))

const isSection = ({ source }: { readonly source: string }): boolean => /(?:^|\/)_index\./.test(source)

const sections = (listed: Listed): Array<Item> => {
  const { generator, language, others, live, held, byFolder, lead } = listed
  const { config, prefix } = language
  const heldFolders = new Set(held.flatMap(({ stem }) => foldersOver(stem)))
  // In Hugo every top folder is a section, with or without a file of its own.
  const stems = generator === "hugo" ? [...live, ...held, ...others.filter(({ path }) => path !== undefined)] : []
  const topFolders = [...new Set(stems.flatMap(({ stem }) => /^[^/]+(?=\/)/.exec(stem) ?? []))]
  const all = new Map<string, { path?: string | undefined; pagination: Pagination | undefined; isLive?: boolean }>([
    ...topFolders.map((folder) => {
      const pattern = hugoPattern(config, "section", folder, `/${folder}`)?.replace(/:\w+/g, folder) ?? folder
      const path = tidyPath(`${prefix}/${hugoSlugger(config)(pattern)}`)
      return [folder, { path, pagination: usualPagination(listed) }] as const
    }),
    ...others.filter(isSection).map((other) => [other.stem, other] as const),
    ...[live, held].flatMap((pages) =>
      pages
        .filter(({ entry }) => isSection(entry))
        .map(({ stem, entry: { path }, pagination }) => [stem, { path, pagination, isLive: pages === live }] as const),
    ),
  ])
  return [...all].flatMap(([folder, { path, pagination, isLive }]) => {
    // A taxonomy's listings are handled with it, and with its terms.
    const isOfTerms = taxonomiesOf(config, generator).includes(folder.split("/")[0]!)
    if (path === undefined || folder === "" || isOfTerms) return []
    const [source, to] = [`The section ${folder}`, isLive ? path.replace(/\/$/, "") : listingOf(listed, folder)]
    // A redirect would tell that a section exists whose pages are all held.
    const isHeld = to === undefined && heldFolders.has(folder)
    return [
      ...withPages(listed, path, to, source, pagination, byFolder.get(folder)?.length ?? 0),
      ...(isHeld
        ? feedNames(language, generator).flatMap((name) => lead(path + name, undefined, source))
        : feedsOf(listed, path, source)),
    ]
  })
}

const isLink = Schema.is(Link)

const listsPosts = /\/(?:posts?|blog|articles|news|archives?)(?:\/|\.html)$/

/** The files that are no documents: redirects, feeds, lists and pages that are templates. */
const otherFiles = (listed: Listed): Array<Item> =>
  listed.others.flatMap(({ source, path, aliases, redirectsTo, stem, pagination }) => {
    if (path === undefined) return []
    const isList = listsPosts.test(path) || path === `${listed.language.prefix}/`
    const usual = isFeed(path) ? feedPath(listed.home) : isList ? listed.home : listingOf(listed, stem)
    const to = redirectsTo === undefined ? usual : [redirectsTo.replace(/^(?!\/|\w+:)/, "/")].find(isLink)
    return [
      ...withPages(listed, path, to, source, pagination, listed.byFolder.get(stem)?.length),
      ...aliases.flatMap((from) => listed.lead(from, to, source)),
    ]
  })

/** A document of Jekyll or Eleventy may be the first page of a list. */
const documentPages = (listed: Listed): Array<Item> =>
  [...listed.live, ...listed.held].flatMap(({ entry, pagination }) =>
    pagination === undefined || isSection(entry)
      ? []
      : withPages(listed, entry.path, entry.path.replace(/(?<!^)\/$/, ""), entry.source, pagination),
  )

const usualArchives = { year: "/:year/", month: "/:year/:month/", day: "/:year/:month/:day/" }

/** Those of the plugin jekyll-archives. */
const dateArchives = ({ language: { config }, live, held, lead }: Listed): Array<Item> => {
  const archives = tableAt(config, "jekyll-archives")
  const periods = Object.entries(usualArchives).filter(([period]) =>
    archives.list(["enabled"]).some((enabled) => enabled === period || enabled === "all"),
  )
  const dates = periods.length === 0 ? [] : [...live, ...held].filter(isPost).flatMap(({ entry }) => entry.date ?? [])
  const targets = new Map(
    dates.flatMap((instant) => {
      const day = jekyllDate({ instant }, config.text("timezone") ?? "UTC")
      return periods.map(
        ([period, usual]) =>
          [
            tidyPath(
              (tableAt(archives, "permalinks").text(period) ?? usual).replace(
                /:([a-z_]+)/g,
                (_, name) => day[name] ?? "",
              ),
            ),
            period === "year" ? archivePath : monthPath(`${day.year}-${day.month}`),
          ] as const,
      )
    }),
  )
  return [...targets].flatMap(([path, to]) => lead(path, to, "The archive"))
}

/** The home page with its feeds, later pages and sitemap. */
const frontPages = (listed: Listed): Array<Item> => {
  const { survey, generator, language, home, lead } = listed
  const { config, prefix, key } = language
  const [feed, source] = [tableAt(config, "feed"), "The list of posts"]
  const collections = Array.isArray(feed.peek("collections"))
    ? feed.list(["collections"])
    : Object.keys(tableAt(feed, "collections").data)
  const feeds = [
    ...(usualFeeds[generator] ?? []),
    ...feed.list(["path"]),
    ...collections.map((name) => tableAt(feed, "collections", name).text("path") ?? `/feed/${name}.xml`),
    ...survey.code.values().flatMap((code) => code.feeds),
  ]
  // The plugin jekyll-paginate.
  const size = generator === "jekyll" ? Number(config.text("paginate")) : NaN
  const pagination =
    size > 0 ? { pattern: config.text("paginate_path") ?? "page:num", size, first: 2 } : usualPagination(listed)
  // With several languages, Hugo has a folder and a sitemap for each, the main one included.
  const hasOwnFolder = generator === "hugo" && survey.layout.languages.length > 1
  return [
    ...withPages(listed, `${prefix}/`, home, source, pagination),
    ...(hasOwnFolder ? lead(`/${key}/`, home, source) : []),
    ...feedsOf(listed, `${prefix}/`, "The feed"),
    ...redirects(
      feeds.map((path) => prefix + tidyPath(path)),
      feedPath(home),
    ),
    ...redirects(
      hasOwnFolder ? [`/${key}/sitemap.xml`] : generator === "astro" ? ["/sitemap-index.xml"] : [],
      sitemapPath(),
    ),
  ]
}

/** Each taxonomy's index, and the listings of those that are no terms here. */
const taxonomies = (listed: Listed): Array<Item> => {
  const { generator, language, live, held, home, lead } = listed
  return taxonomiesOf(language.config, generator).flatMap((taxonomy) => {
    const [source, path, kind] = [`The taxonomy ${taxonomy}`, indexPathOf(taxonomy, language), kindOf(taxonomy)]
    // Hugo makes an index even of no terms, and the site does not.
    const isUsed = live.some(({ entry }) => entry.terms.some((term) => term.kind === kind))
    const to = kind && (isUsed ? `${home.replace(/\/$/, "")}/${kind}` : home)
    const index = path === undefined ? [] : withPages(listed, path, to, source, usualPagination(listed))
    if (path !== undefined && generator === "hugo") index.push(...feedsOf(listed, path, source))
    if (kind !== undefined) return index
    const terms = [...live, ...held]
      .flatMap(({ entry }) => table(entry.custom).list([taxonomy]))
      .flatMap((name) => termPathOf(taxonomy, name, language, generator) ?? [])
    return [
      ...index,
      ...[...Map.groupBy(terms, (term) => term)].flatMap(([term, { length }]) => [
        ...withPages(listed, term, undefined, source, termPagination(taxonomy, language, generator), length),
        ...feedNames(language, generator).flatMap((name) => lead(term + name, undefined, source)),
      ]),
    ]
  })
}

export const listingItems = (survey: Survey, now: number): Array<Item> => {
  const { generator, languages } = survey.layout
  if (generator === "pawl") return []
  const published = [...survey.pages.values()].filter(({ entry }) => entry.isPublic)
  const taken = new Set(["/", ...published.flatMap(({ entry }) => [entry.path, ...entry.aliases])])
  const otherLocales = new Set(published.map(({ entry }) => entry.locale?.toLowerCase()))
  otherLocales.delete(survey.mainLocale?.toLowerCase())
  const inLanguage = (language: Language, index: number): Array<Item> => {
    const home = index === 0 || language.locale === undefined ? "/" : `/${language.locale.toLowerCase()}`
    const live = published.filter(
      (page) => page.language === language && page.holds.length === 0 && (page.entry.date ?? now) <= now,
    )
    const byFolder = new Map<string, Array<Page>>()
    for (const page of live) {
      for (const folder of foldersOver(page.stem)) {
        if (!byFolder.has(folder)) byFolder.set(folder, [])
        byFolder.get(folder)!.push(page)
      }
    }
    const lead: Listed["lead"] = (path, to, source) => {
      const stored = path.replace(/\/$/, "")
      if (taken.has(path) || stored === to) return []
      // A redirect would hide the site's own page at such an address as /archive.
      const address = addressOfPath(stored)
      const isOwnIndex = indexAt(address) && (!mayHaveLocale(address) || otherLocales.has(stored.split("/")[1]))
      return [...(to === undefined || isOwnIndex ? [] : redirects([path], to)), oldAddress(path, source)]
    }
    const others = survey.others.filter((other) => other.language === language)
    const held = published.filter((page) => page.language === language && page.holds.length > 0)
    const postCount =
      [...live, ...held].filter(isPost).length +
      others.filter(({ source, path }) => path !== undefined && source.includes("_posts/")).length
    const listed: Listed = { survey, generator, language, home, live, held, others, byFolder, postCount, lead }
    const general = live.length > 0 ? [frontPages, taxonomies, dateArchives] : []
    // Of two redirects from one address, the first counts.
    return [otherFiles, sections, documentPages, ...general].flatMap((items) => items(listed))
  }
  return [...hostRedirects(survey, taken), ...languages.flatMap(inLanguage)]
}
