/** Ghost exports, up to 6.x. */
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { isInstant } from "../../../../services/platform/Instant.ts"
import { counted } from "../../../platform/Counted.ts"
import { readDate } from "../../Dates.ts"
import { escapeText } from "../../markup/Escaping.ts"
import { htmlToMarkdown, plainText } from "../../markup/HtmlToMarkdown.ts"
import { sitemapPath } from "../../public/Address.ts"
import { hiddenHtml, stylesIn } from "../HiddenHtml.ts"
import {
  type Bytes,
  type Entry,
  type Item,
  leftOut,
  type MediaFile,
  oldAddress,
  type Reading,
  type ReadOptions,
  unreadable,
  visibility,
  withFiles,
} from "../Items.ts"
import { decodePath, OldSite, rewriteLinks, splitLink } from "../Links.ts"
import { markerHolds } from "../Markers.ts"
import { isSwitchedOn } from "../Restrictions.ts"
import { listingRedirects, menu, oldFeeds, redirects, settings } from "../Structure.ts"
import { cardHolds } from "./Access.ts"
import { Navigation, Post, type Row, rowsOf } from "./Export.ts"
import { seoOf } from "./Seo.ts"
import { type Survey, surveyExport } from "./Survey.ts"

const instantOf = (time: string | number | null | undefined): Result.Result<number | undefined, string> => {
  if (!time) return Result.succeed(undefined)
  if (typeof time === "number")
    return isInstant(time) ? Result.succeed(time) : Result.fail(`${time} is not a time in milliseconds`)
  return Result.mapBoth(readDate(time), {
    onSuccess: ({ instant }) => instant,
    onFailure: (cause) => `"${time}" ${cause}`,
  })
}

const wordOf = (text: string): string => text.normalize("NFKC").trim().toLowerCase()

const whyWithheld = (post: typeof Post.Type): string | undefined => {
  const status = wordOf(post.status ?? "draft")
  if (status === "draft") return undefined
  if (status === "sent" || post.email_only) return "It is for email only, so it is a draft."
  if (status !== "published" && status !== "scheduled") return `Its status is "${post.status}", so it is a draft.`
  return !post.html && !post.plaintext && hasText(post)
    ? "The export holds no HTML for it, so it is an empty draft."
    : undefined
}

const holdsOf = (post: typeof Post.Type, html: string, { settings: values, styles }: Survey): Array<string> => {
  const readers = wordOf(post.visibility ?? values.get("default_content_visibility") ?? "public")
  return [
    ...(isSwitchedOn(values.get("is_private")) ? ["The site was private."] : []),
    ...(readers === "public" ? markerHolds(html) : [`Its visibility was "${readers}".`]),
    ...cardHolds(post, html),
    ...hiddenHtml(html, [...styles, ...stylesIn(`${post.codeinjection_head} ${post.codeinjection_foot}`)]),
  ]
}

const hasText = ({ mobiledoc, lexical }: typeof Post.Type): boolean =>
  /"(?:text|markdown|html)":"[^"]|\[\],0,"[^"]/.test(`${mobiledoc}${lexical}`)

/** Ghost 1.x keeps its address pattern in the export. Later versions keep it in a file of their own. */
const pathOf = (slug: string, pattern: string, date: number | undefined, zone = "UTC"): string | undefined => {
  const timeZone = Option.getOrElse(DateTime.zoneMakeNamed(zone), () => "UTC")
  const [year, month, day] =
    date === undefined ? [] : DateTime.formatIsoDate(DateTime.makeZonedUnsafe(date, { timeZone })).split("-")
  const tokens: Record<string, string | undefined> = { slug, year, month, day }
  const path = pattern.replace(/:(\w+)/g, (token, name: string) => tokens[name] ?? token)
  return slug === "" || path.includes(":") ? undefined : path
}

const noAddress = "Its files were not copied: the export does not say where the site is."

const timeZoneOf = ({ settings: values }: Survey): string | undefined =>
  values.get("timezone") ?? values.get("active_timezone")

const readPost = (post: typeof Post.Type, site: Survey, { from, now }: ReadOptions): Array<Item> => {
  const source = `${post.type ?? (post.page ? "page" : "post")} "${post.title ?? post.slug}"`
  const withheld = whyWithheld(post)
  const notes = new Set(withheld === undefined ? [] : [withheld])
  const note = (reason: string) => void notes.add(reason)
  const dated = instantOf(post.published_at ?? post.created_at)
  const date = Result.getOrUndefined(dated)
  if (Result.isFailure(dated)) note(`It has no date: ${dated.failure}.`)
  const files: Record<string, string> = {}
  const media: Array<MediaFile> = []
  const uncopied: Array<Item> = []
  const old = new OldSite(from)
  const follow = (link: string, alt?: string): string | undefined => {
    if (link.includes("#/portal")) note("It links to Ghost's sign-up and account forms, which are not here.")
    const inside = link.startsWith("__GHOST_URL__") ? link.slice("__GHOST_URL__".length) || "/" : old.inside(link)
    if (!inside?.startsWith("/content/")) return inside
    if (from === undefined) {
      notes.add(noAddress)
      uncopied.push(oldAddress(decodePath(splitLink(inside)[0]), "file"))
      return inside
    }
    const url =
      from.replace(/\/+$/, "") + splitLink(inside)[0].replace(/\/size\/w\d+(?:h\d+)?(?:\/format\/\w+)?\//, "/")
    const key = (files[url] = decodePath(url.replace(/^https?:\/\//, "")))
    media.push({ _tag: "MediaFile", key, location: { url }, alias: decodePath(splitLink(inside)[0]), alt })
    return url
  }
  const html =
    post.html ||
    (post.plaintext ?? "")
      .split(/\n\s*\n/)
      .map((text) => `<p>${escapeText(text)}</p>`)
      .join("")
  if (!post.html && post.plaintext) notes.add("The export holds no HTML for it, so only its text was kept.")
  if (post.codeinjection_head || post.codeinjection_foot) notes.add("Injected code is not imported.")
  const wasLive = withheld === undefined && wordOf(post.status ?? "") === "published"
  const terms = site.termKeys(String(post.id), post.author_id).flatMap((key) => site.terms.get(key) ?? [])
  const cover = post.feature_image || post.image
  const [slug, isPage] = [post.slug ?? "", wordOf(post.type ?? "") === "page" || Boolean(post.page)]
  const pattern = (isPage ? undefined : site.settings.get("permalinks")) ?? "/:slug/"
  const path = pathOf(slug, pattern, pattern === "/:slug/" ? undefined : date, timeZoneOf(site))
  const holds = [...holdsOf(post, html, site), ...(Result.isFailure(dated) ? [unreadable("date")] : [])]
  const entry: Entry = {
    _tag: "Entry",
    key: `ghost:${post.uuid ?? post.slug ?? post.id}`,
    source,
    collection: isPage ? "pages" : "posts",
    title: post.title ?? "",
    body: rewriteLinks(htmlToMarkdown(html, note), follow),
    summary: post.custom_excerpt || undefined,
    slug,
    path,
    aliases: path && wasLive && !isPage && isSwitchedOn(site.settings.get("amp")) ? [`${path}amp/`] : [],
    ...visibility(withheld === undefined && wordOf(post.status ?? "draft") !== "draft", holds),
    date,
    isScheduled: wordOf(post.status ?? "") === "scheduled",
    updatedAt: Result.getOrUndefined(instantOf(post.updated_at)),
    // Only a published post gave its tags and authors a listing.
    terms: wasLive ? terms : terms.map((term) => ({ ...term, aliases: [], feeds: [] })),
    image: cover ? (follow(cover, post.feature_image_alt ?? undefined) ?? cover) : undefined,
    seo: seoOf(post, site.isHidden, (link) => follow(link) ?? link, note),
    custom: { featured: post.featured ? true : null, imageCaption: plainText(post.feature_image_caption ?? "") },
    files,
  }
  const noteOf = (reason: string): Item => ({
    ...leftOut(source, reason),
    ...(reason === noAddress && { option: "from" }),
  })
  return [...withFiles(entry, media, now), ...(wasLive ? uncopied : []), ...notes.values().map(noteOf)]
}

const unkeptSettings =
  "logo icon cover_image meta_title meta_description codeinjection_head codeinjection_foot ghost_head ghost_foot".split(
    " ",
  )

const aboutSite = (site: Survey): Array<Item> => {
  const { settings: values, counts } = site
  const setting = (...keys: ReadonlyArray<string>) => keys.map((key) => values.get(key)).find(Boolean)
  const navigation = (key: string, id: string): Array<Item> => {
    const links = Option.getOrUndefined(Schema.decodeOption(Navigation)(values.get(key) || "[]"))
    if (links === undefined) return [leftOut(`menu "${id}"`, "It is not a list of labels with addresses.")]
    return menu(
      id,
      links.map(({ label, url }) => ({ label, url: url.replace(/^__GHOST_URL__\/?/, "/"), depth: 0 })),
    )
  }
  return [
    ...settings({
      title: setting("title"),
      description: setting("description"),
      language: setting("locale", "lang", "default_locale", "default_lang")?.replaceAll("_", "-"),
      timeZone: timeZoneOf(site) || undefined,
    }),
    ...listingRedirects(["/"], "/"),
    ...oldFeeds("/rss", "/feed"),
    ...redirects(
      ["posts", "pages", "tags", "authors"].map((name) => `/sitemap-${name}.xml`),
      sitemapPath(),
    ),
    ...navigation("navigation", "main"),
    ...navigation("secondary_navigation", "footer"),
    ...site.termItems,
    ...unkeptSettings.flatMap((key) =>
      setting(key) ? leftOut(`setting "${key}"`, "The site has no such setting.") : [],
    ),
    ...["members", "subscribers", "comments", "snippets", "newsletters"].flatMap((table) => {
      const count = counts.get(table)
      return count === undefined
        ? []
        : leftOut(`${table} (${counted(count, "row")})`, "Only posts and pages are imported.")
    }),
  ]
}

export const readGhost = (bytes: Bytes, options: ReadOptions): Reading<Item> => {
  const rows = rowsOf(bytes)
  const readRow = ({ index, value }: Row, site: Survey): Array<Item> =>
    Result.match(Schema.decodeUnknownResult(Post)(value), {
      onFailure: ({ message }) => [
        leftOut(`row ${index + 1} of posts`, `It was left out: ${message.replace(/\s+/g, " ").slice(0, 300)}`),
      ],
      onSuccess: (post) => readPost({ ...post, ...site.meta.get(String(post.id)) }, site, options),
    })
  return Stream.unwrap(
    Effect.map(surveyExport(rows), (site) =>
      rows.pipe(
        Stream.filter((row) => row.table === "posts"),
        Stream.map((row) => readRow(row, site)),
        Stream.flattenIterable,
        Stream.prepend(aboutSite(site)),
      ),
    ),
  )
}
