/** WordPress exports, WXR 1.0 to 1.2. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import { formatInstant, isInstant } from "../../../../services/platform/Instant.ts"
import { counted } from "../../../platform/Counted.ts"
import { readDate } from "../../Dates.ts"
import { plainText } from "../../markup/HtmlToMarkdown.ts"
import { isMediaName } from "../FileNames.ts"
import { hiddenHtml, hidingSelectors } from "../HiddenHtml.ts"
import {
  type Entry,
  isLive,
  type Item,
  leftOut,
  type MediaFile,
  type Reading,
  type ReadOptions,
  SourceInvalid,
  type Term,
  visibility,
  withFiles,
} from "../Items.ts"
import { decodePath, OldSite, rewriteLinks, splitLink } from "../Links.ts"
import { markerHolds } from "../Markers.ts"
import { expiryNote } from "../Restrictions.ts"
import { type ArchivedFile, kept } from "../Streams.ts"
import { oldFeeds, settings } from "../Structure.ts"
import { blockHolds, shortcodeHolds } from "./Access.ts"
import { bodyToMarkdown } from "./Body.ts"
import {
  type Attachment,
  inheritedHolds,
  menusOf,
  parentOf,
  pathOf,
  siteAddress,
  type Survey,
  surveyExport,
  term,
} from "./Survey.ts"
import { categoriesOf, channelNodes, children, meta, type Node, text } from "./Wxr.ts"

/** One name for a file in all the sizes that WordPress makes of it, under either scheme. */
const fileKey = (url: string): string =>
  decodePath(splitLink(url)[0].replace(/^(?:https?:)?\/\/(?:i\d\.wp\.com\/)?(?:www\.)?/i, ""))
const originalKey = (url: string): string => fileKey(url).replace(/-(?:\d+x\d+|scaled)(?=\.\w+$)/, "")

/** The first of these that is set. A draft's UTC time is all zeros, and its local time the best there is. */
const dateOf = (item: Node, names: ReadonlyArray<string>): Result.Result<number | undefined, string> => {
  const name = names.find((candidate) => !/^$|^0000-|-0001 /.test(text(item, candidate)))
  if (name === undefined) return Result.succeed(undefined)
  return Result.mapBoth(readDate(text(item, name)), {
    onSuccess: ({ instant }) => instant,
    onFailure: (cause) => `${name} "${text(item, name)}" ${cause}`,
  })
}

const tagsOf = (item: Node, survey: Survey): Array<Term> =>
  categoriesOf(item).flatMap(({ domain, nicename, name }) => {
    const taxonomy = domain === "post_tag" ? "tag" : domain
    // WordPress puts a post there when it has no category.
    if (taxonomy === "post_format" || /^uncategorized$/i.test(name.trim())) return []
    return survey.terms.get(`${taxonomy}/${decodePath(nicename)}`) ?? term(taxonomy, nicename, name)
  })

const isPage = (item: Node): boolean => text(item, "wp:post_type").toLowerCase() === "page"

const whyWithheld = (item: Node): string | undefined => {
  if (text(item, "wp:post_password") !== "") return "It has a password, which pages here do not, so it is a draft."
  const status = text(item, "wp:status")
  return /^(?:publish|future|draft)$/i.test(status) ? undefined : `Its status is "${status}", so it is a draft.`
}

/** Its short link, its address with the folder that the site was in, and the slugs that it had before. */
const aliasesOf = (item: Node, path: string | undefined): Array<string> => {
  const short = `/?${isPage(item) ? "page_id" : "p"}=${text(item, "wp:post_id")}`
  if (path === undefined) return [short]
  const renamed = meta(item, "_wp_old_slug")
    .filter((slug) => slug !== "")
    .map((slug) => path.replace(/[^/]+?(?=(?:\/|\.html)?$)/, () => decodePath(slug)))
  return [short, decodePath(URL.parse(text(item, "link"))?.pathname ?? path), ...renamed].filter(
    (alias) => alias !== path,
  )
}

const makeLinks = (survey: Survey, { from }: ReadOptions) => {
  const address = siteAddress(survey) ?? ""
  const site = new OldSite(address)
  const attachments = [...survey.attachments.values()]
  const exact = new Map(attachments.map((file) => [fileKey(file.url), file]))
  const sized = new Map(attachments.map((file) => [originalKey(file.url), file]))
  const byPage = new Map(attachments.map((file) => [fileKey(file.page), file]))
  const mediaFile = (url: string, alt?: string): MediaFile => {
    const inside = site.inside(url)
    const moved = from && from.replace(/\/+$/, "") + (inside ?? URL.parse(url)?.pathname)
    return {
      _tag: "MediaFile",
      key: fileKey(url),
      location: { url: moved || url },
      alias: inside && decodePath(splitLink(inside)[0]),
      alt: alt || undefined,
    }
  }
  /** Where a link should lead here, and the file that it names, if any. */
  const follow = (link: string): { readonly url: string; readonly file?: MediaFile } => {
    const inside = site.inside(link)
    const url = inside === undefined ? link : (URL.parse(link, address)?.href ?? link)
    const attachment = exact.get(fileKey(url)) ?? sized.get(originalKey(url))
    if (attachment) return { url, file: mediaFile(attachment.url, attachment.alt) }
    if (inside === undefined) return { url }
    if (isMediaName(splitLink(inside)[0])) return { url, file: mediaFile(url) }
    const [, id = ""] = /^\/\?(?:p|page_id|attachment_id)=(\d+)/.exec(inside) ?? []
    const shown = survey.attachments.get(id) ?? (inside.startsWith("/?") ? undefined : byPage.get(fileKey(url)))
    if (shown) return { url: shown.url, file: mediaFile(shown.url, shown.alt) }
    return { url: pathOf(site, survey.posts.get(id)?.link ?? "") ?? inside }
  }
  return { site, siteKey: fileKey(address).replace(/\/+$/, ""), mediaFile, follow }
}

const makePostReader = (survey: Survey, links: ReturnType<typeof makeLinks>, now: number) => {
  const attached = Map.groupBy(survey.attachments.values(), (file) => file.parent)
  const siteStyles = survey.styleSheets.flatMap(hidingSelectors)
  const keyOf = (id: string) => `wordpress:${links.siteKey}:${id}`
  const gallery = (post: string, ids: ReadonlyArray<string> | undefined): Array<Attachment> =>
    (
      ids?.flatMap((id) => survey.attachments.get(id) ?? []) ??
      attached.get(post)?.toSorted((a, b) => a.order - b.order) ??
      []
    ).filter(({ url }) => /\.(?:png|jpe?g|gif|webp|avif)$/i.test(splitLink(url)[0]))

  return (item: Node, source: string, date: number | undefined): Array<Item> => {
    const [id, link] = [text(item, "wp:post_id"), text(item, "link")]
    const parent = parentOf(survey, id)
    const withheld = whyWithheld(item)
    const notes = new Set(withheld === undefined ? [] : [withheld])
    const files: Record<string, string> = {}
    const media: Array<MediaFile> = []
    const follow = (written: string): string | undefined => {
      const { url, file } = links.follow(written)
      if (file !== undefined) {
        files[url] = file.key
        media.push(file)
      }
      return url === written ? undefined : url
    }
    const content = text(item, "content:encoded")
    const holds = new Set([
      ...inheritedHolds(survey, item),
      ...blockHolds(content),
      ...shortcodeHolds(content),
      ...markerHolds(content),
      ...hiddenHtml(content, siteStyles),
    ])
    const body = bodyToMarkdown(content, {
      gallery: (ids) => gallery(id, ids),
      note: (reason) => notes.add(reason),
    })
    // PublishPress Future, once called Post Expirator, keeps the time in seconds.
    const expiry = Number(meta(item, "_expiration-date")[0]) * 1000
    if (expiry > 0 && isInstant(expiry)) {
      if (expiry > now) notes.add(expiryNote(formatInstant(expiry)))
      else holds.add("It was set to expire at a time that has passed.")
    }
    if (survey.posts.has(text(item, "wp:post_parent")) && parent === undefined)
      notes.add("Its parents are nested too deep or in a loop, so it has none.")
    const image = survey.attachments.get(meta(item, "_thumbnail_id")[0] ?? "")?.url
    const comments = children(item, "wp:comment").length
    if (comments > 0) notes.add(`Comments are not imported: it has ${counted(comments, "comment")}.`)
    const custom = children(item, "wp:postmeta")
      .map((row) => text(row, "wp:meta_key"))
      .filter((key) => !key.startsWith("_"))
    if (custom.length > 0) notes.add(`Custom fields are not imported: ${[...new Set(custom)].join(", ")}.`)
    const path = pathOf(links.site, link)
    const [title, login] = [plainText(text(item, "title")), text(item, "dc:creator")]
    const entry: Entry = {
      _tag: "Entry",
      key: keyOf(id || link || title),
      source,
      collection: isPage(item) ? "pages" : "posts",
      title,
      body: rewriteLinks(body, follow),
      summary: plainText(text(item, "excerpt:encoded")) || undefined,
      slug: decodePath(text(item, "wp:post_name")),
      path,
      aliases: aliasesOf(item, path),
      ...visibility(withheld === undefined && /^(?:publish|future)$/i.test(text(item, "wp:status")), holds),
      date,
      isScheduled: /^future$/i.test(text(item, "wp:status")),
      updatedAt: Result.getOrUndefined(dateOf(item, ["wp:post_modified_gmt"])),
      terms: [
        ...tagsOf(item, survey),
        ...(login === "" ? [] : [survey.authors.get(login) ?? term("author", "", login)]),
      ],
      parent: parent && keyOf(parent),
      image: image && (follow(image) ?? image),
      files,
    }
    return [...withFiles(entry, media, now), ...notes.values().map((reason) => leftOut(source, reason))]
  }
}

const readItems = (nodes: Reading<Node>, survey: Survey, options: ReadOptions): Reading<Item> => {
  const links = makeLinks(survey, options)
  const readPost = makePostReader(survey, links, options.now)
  const [hidden, linked] = [new Set<string>(), new Set<string>()]
  const track = (id: string, items: ReadonlyArray<Item>): ReadonlyArray<Item> => {
    if (!items.some((item) => item._tag === "Entry" && isLive(item, options.now))) hidden.add(kept(id))
    for (const item of items) if (item._tag === "MediaFile") linked.add(kept(item.key))
    return items
  }
  // The files that no text links to come last, when it is known whether the post that each is attached to is live.
  const unlinked = () =>
    survey.attachments.values().flatMap(({ id, url, alt, parent }): Array<Item> => {
      const file = links.mediaFile(url, alt)
      if (linked.has(file.key)) return []
      return [hidden.has(parent) || survey.restrictions.has(id) ? { ...file, shared: false } : file]
    })
  const readItem = (item: Node): Effect.Effect<ReadonlyArray<Item>, SourceInvalid> => {
    const [type, status] = [text(item, "wp:post_type").toLowerCase() || "post", text(item, "wp:status").toLowerCase()]
    const source = `${type} ${text(item, "wp:post_id")} "${plainText(text(item, "title"))}"`
    if (type === "attachment" || type === "nav_menu_item") return Effect.succeed([])
    if (type !== "post" && type !== "page")
      return Effect.succeed([leftOut(source, "Only posts and pages are imported.")])
    if (status === "trash") return Effect.succeed([leftOut(source, "It is in the trash.")])
    if (status === "auto-draft") return Effect.succeed([leftOut(source, "WordPress made it, and nobody saved it.")])
    return Result.match(dateOf(item, ["wp:post_date_gmt", "wp:post_date", "pubDate"]), {
      onFailure: (cause) => Effect.fail(new SourceInvalid({ message: `${source}: ${cause}` })),
      onSuccess: (date) => Effect.succeed(readPost(item, source, date)),
    })
  }
  const value = (name: string) => plainText(survey.site.get(name) ?? "") || undefined
  const opening: Array<Item> = [
    ...settings({ title: value("title"), description: value("description"), language: value("language") }),
    ...oldFeeds("/feed"),
  ]
  const menus = menusOf(survey, links.site)
  return nodes.pipe(
    Stream.filter((node) => node.name === "item"),
    Stream.mapEffect((item) => Effect.map(readItem(item), (items) => track(text(item, "wp:post_id"), items))),
    Stream.flattenIterable,
    Stream.prepend([...opening, ...menus]),
    Stream.concat(Stream.suspend(() => Stream.fromIterable([...unlinked()]))),
  )
}

export const readWordPress = (files: Reading<ArchivedFile>, options: ReadOptions): Reading<Item> => {
  const nodes = Stream.flatMap(files, channelNodes)
  return Stream.unwrap(Effect.map(surveyExport(nodes), (survey) => readItems(nodes, survey, options)))
}
