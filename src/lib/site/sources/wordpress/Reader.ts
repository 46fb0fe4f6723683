/** WordPress exports, WXR 1.0 to 1.2. */
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { pathIn } from "../../../../services/site/model/Locale.ts"
import { plainText } from "../../markup/HtmlToMarkdown.ts"
import { archivePath, feedPath, monthPath, sitemapPath } from "../../public/Address.ts"
import { isLive, type Item, leftOut, oldAddress, type Reading, type ReadOptions } from "../Items.ts"
import { decodePath, type OldSite } from "../Links.ts"
import { type ArchivedFile, kept } from "../Streams.ts"
import { listingRedirects, oldFeeds, redirects, settings } from "../Structure.ts"
import { languagesOf } from "./Languages.ts"
import { makeLinks } from "./Links.ts"
import { menusOf } from "./Menus.ts"
import { makePostReader, type Site } from "./Post.ts"
import { isContent } from "./PostTypes.ts"
import { pathOf, siteAddress, type Survey, surveyExport, termKey } from "./Survey.ts"
import { makeTerms } from "./Terms.ts"
import { channelNodes, type Node, text, typeOf } from "./Wxr.ts"
import { zoneFitting } from "./Zone.ts"

const publishedPosts = ({ posts }: Survey) => [...posts].filter(([, { type, isPublic }]) => type === "post" && isPublic)

/** The folder that the site was in. Its addresses lose that here, and those with it redirect. */
const folderOf = (survey: Survey): string =>
  decodePath(URL.parse(siteAddress(survey) ?? "")?.pathname ?? "").replace(/\/+$/, "")

/** What came before the addresses of listings: WordPress repeats the fixed start of posts' addresses, such as `/blog`. */
const listingPrefixes = (survey: Survey, site: OldSite): Array<string> => {
  const starts = new Set(
    publishedPosts(survey).map(([, { link }]) => /^\/(\D[^/]*)\/./.exec(pathOf(site, link) ?? "")?.[1]),
  )
  const [start = ""] = starts
  const isFixed =
    starts.size === 1 &&
    start !== "" &&
    !["category", "language"].some((taxonomy) => survey.terms.has(termKey(taxonomy, start)))
  const front = isFixed ? `/${start}` : ""
  return [...new Set(["", front, folderOf(survey) + front])]
}

/** The feeds, sitemaps and listings by date that WordPress serves by itself. */
const siteRedirects = ({ survey, languages }: Site, prefixes: ReadonlyArray<string>): Array<Item> => {
  const folder = folderOf(survey)
  const months = publishedPosts(survey).flatMap(([id, { month }]) => {
    const { locale = languages.main, prefix = "" } = languages.posts.get(id) ?? {}
    return /^[12]\d{3}-\d\d$/.test(month) ? `${locale === languages.main ? "" : locale} ${prefix} ${month}` : []
  })
  const homes = new Map(
    languages.posts
      .values()
      .map(({ prefix, locale }) => [prefix, pathIn(locale === languages.main ? undefined : locale, "/")]),
  )
  homes.delete("")
  return [
    ...oldFeeds("/feed", `${folder}/feed`, "/feed/atom", "/feed/rss2", "/feed/rss", "/?feed=rss2"),
    ...redirects(["/wp-sitemap.xml", "/sitemap_index.xml"], sitemapPath()),
    ...listingRedirects([...new Set(["/", `${folder}/`])], "/"),
    ...homes
      .entries()
      .flatMap(([prefix, home]) => [
        ...listingRedirects([prefix], home),
        ...redirects([`${prefix}/feed`], feedPath(home)),
      ]),
    ...new Set(months).values().flatMap((key) => {
      const [locale, prefix = "", month = ""] = key.split(" ")
      const at = (date: string) => (prefix === "" ? prefixes : [prefix]).map((start) => `${start}/${date}/`)
      return [
        ...redirects(at(month.slice(0, 4)), pathIn(locale || undefined, archivePath)),
        ...redirects(at(month.replace("-", "/")), pathIn(locale || undefined, monthPath(month))),
      ]
    }),
  ]
}

/** Every WordPress site serves these, and nothing here stands for them. There are several for each post, so only their kinds are reported. */
const unanswered = [
  leftOut("archives by day", "Addresses such as /2020/05/06/ do not answer, nor do a month's or year's later pages."),
  leftOut("feeds of comments", "/comments/feed/ and each post's feed/ do not answer."),
  leftOut("addresses for programs", "/wp-json/, each post's embed/ and the parts of the old sitemap do not answer."),
]

const seoRules = leftOut(
  "search-engine plugin",
  "Its rules for the whole site are not in an export. What only they hid, such as a whole post type or the listings of tags, can be indexed here.",
)

const aboutSite = (site: Site, prefixes: ReadonlyArray<string>): Array<Item> => {
  const { survey, links, terms, languages, timeZone } = site
  const value = (name: string) => plainText(survey.site.get(name) ?? "") || undefined
  const lacksGroups = survey.usesWpml && survey.posts.values().every(({ group }) => group === undefined)
  return [
    ...settings({ title: value("title"), description: value("description"), language: languages.main, timeZone }),
    ...(timeZone ? [leftOut('setting "timeZone"', `The export names none. Its dates fit ${timeZone}.`)] : []),
    ...(lacksGroups
      ? [
          leftOut(
            "WPML",
            "The export does not say which posts translate which. Its add-on, WPML Export and Import, adds that.",
          ),
        ]
      : []),
    ...(survey.usesSeoPlugin ? [seoRules] : []),
    ...(publishedPosts(survey).length > 0 ? unanswered : []),
    ...siteRedirects(site, prefixes),
    ...terms.items,
    ...menusOf(survey, links.site, terms, languages),
  ]
}

const readItems = (nodes: Reading<Node>, survey: Survey, options: ReadOptions): Reading<Item> => {
  const links = makeLinks(survey, options)
  const [languages, prefixes] = [languagesOf(survey, links.site), listingPrefixes(survey, links.site)]
  const [terms, timeZone] = [makeTerms(survey, languages, prefixes), zoneFitting(survey.offsets.values())]
  const site: Site = { survey, links, terms, languages, timeZone, now: options.now }
  const readPost = makePostReader(site)
  const [hidden, linked] = [new Set<string>(), new Set<string>()]
  const track = (id: string, items: ReadonlyArray<Item>): ReadonlyArray<Item> => {
    if (!items.some((item) => item._tag === "Entry" && isLive(item, options.now))) hidden.add(kept(id))
    for (const item of items) if (item._tag === "MediaFile") linked.add(kept(item.key))
    return items
  }
  // The files that no text links to come last, when it is known whether the post that each is attached to is live.
  const unlinked = () =>
    survey.attachments.values().flatMap(({ id, url, alt, parent }): Array<Item> => {
      if (url === "") return [leftOut(`attachment ${id}`, "The export does not say where its file is.")]
      const file = links.mediaFile(url, alt)
      if (linked.has(file.key)) return []
      return [hidden.has(parent) || survey.restrictions.has(id) ? { ...file, shared: false } : file]
    })
  const readItem = (item: Node): ReadonlyArray<Item> => {
    const [type, status] = [typeOf(item), text(item, "wp:status").toLowerCase()]
    const source = `${type} ${text(item, "wp:post_id")} "${plainText(text(item, "title"))}"`
    if (type === "attachment" || type === "nav_menu_item") return []
    if (status === "trash") return [leftOut(source, "It is in the trash.")]
    if (status === "auto-draft") return [leftOut(source, "WordPress made it, and nobody saved it.")]
    if (type === "wp_block") return [leftOut(source, "It is a pattern. Each post that shows it has a copy.")]
    if (!isContent(type)) return [leftOut(source, "It is a record of WordPress or a plugin, and had no page.")]
    const path = pathOf(links.site, text(item, "link"))
    // It had a page, which asked for the password.
    const locked = status === "publish" && text(item, "wp:post_password") !== "" && path !== undefined
    return [...readPost(item, source), ...(locked ? [oldAddress(path, source)] : [])]
  }
  return nodes.pipe(
    Stream.filter((node) => node.name === "item"),
    Stream.map((item) => track(text(item, "wp:post_id"), readItem(item))),
    Stream.flattenIterable,
    Stream.prepend(aboutSite(site, prefixes)),
    Stream.concat(Stream.suspend(() => Stream.fromIterable([...unlinked()]))),
  )
}

export const readWordPress = (files: Reading<ArchivedFile>, options: ReadOptions): Reading<Item> => {
  const nodes = Stream.flatMap(files, channelNodes)
  return Stream.unwrap(Effect.map(surveyExport(nodes), (survey) => readItems(nodes, survey, options)))
}
