/** Ghost exports, 1.x to 5.x. The first pass reads what posts refer to, since those tables come after them. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { isInstant } from "../../../../services/platform/Instant.ts"
import { counted } from "../../../platform/Counted.ts"
import { readDate } from "../../Dates.ts"
import { escapeText } from "../../markup/Escaping.ts"
import { htmlToMarkdown } from "../../markup/HtmlToMarkdown.ts"
import { hiddenHtml, stylesIn } from "../HiddenHtml.ts"
import {
  type Bytes,
  type Entry,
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
import { isSwitchedOn } from "../Restrictions.ts"
import { menu, oldFeeds, settings } from "../Structure.ts"
import { cardHolds } from "./Access.ts"
import { Join, Named, Navigation, Post, PostMeta, type Row, rowsOf, Setting } from "./Export.ts"

const decode = <A>(schema: Schema.Codec<A, unknown>, { table, index, value }: Row): Effect.Effect<A, SourceInvalid> =>
  Effect.mapError(
    Schema.decodeUnknownEffect(schema)(value),
    (error) => new SourceInvalid({ message: `Row ${index + 1} of ${table}: ${error.message}` }),
  )

const survey = Effect.fnUntraced(function* (rows: Reading<Row>) {
  const terms = new Map<string, Term>()
  const joins: Array<typeof Join.Type> = []
  const values = new Map<string, string>()
  const counts = new Map<string, number>()
  const emailOnly = new Set<string>()
  const internalTags = new Set<string>()
  yield* Stream.runForEach(rows, (row) => {
    counts.set(row.table, row.index + 1)
    if (row.table === "posts_tags" || row.table === "posts_authors")
      return Effect.map(decode(Join, row), (join) => joins.push(join))
    if (row.table === "posts_meta")
      return Effect.map(
        decode(PostMeta, row),
        ({ post_id, email_only }) => email_only && emailOnly.add(String(post_id)),
      )
    if (row.table === "settings") {
      return Effect.map(decode(Setting, row), ({ key, value }) =>
        values.set(key, typeof value === "string" ? value : (JSON.stringify(value ?? undefined) ?? "")),
      )
    }
    if (row.table !== "tags" && row.table !== "users") return Effect.void
    const kind = row.table === "tags" ? "tag" : "author"
    return Effect.map(decode(Named, row), ({ id, name, slug, description, bio, visibility: shown }) => {
      if (kind === "tag" && (name.startsWith("#") || shown === "internal")) internalTags.add(name)
      terms.set(`${kind}/${id}`, {
        kind: `${kind}s`,
        name,
        description: description ?? bio ?? undefined,
        aliases: slug ? [`/${kind}/${slug}/`] : [],
      })
    })
  })
  joins.sort((a, b) => (a.sort_order ?? 0) - (b.sort_order ?? 0))
  return {
    terms,
    emailOnly,
    internalTags,
    settings: values,
    styles: ["codeinjection_head", "codeinjection_foot", "ghost_head", "ghost_foot"].flatMap((key) =>
      stylesIn(values.get(key) ?? ""),
    ),
    counts,
    joins: Map.groupBy(joins, (join) => String(join.post_id)),
  }
})

type Survey = Effect.Success<ReturnType<typeof survey>>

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

const whyWithheld = (post: typeof Post.Type, site: Survey): string | undefined => {
  const status = wordOf(post.status ?? "draft")
  if (status === "draft") return undefined
  if (status === "sent" || post.email_only || site.emailOnly.has(String(post.id)))
    return "It is for email only, so it is a draft."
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
const pathOf = (slug: string, pattern: string, date: number | undefined, timeZone: string): string | undefined => {
  const [year, month, day] = date === undefined ? [] : new Date(date).toLocaleDateString("sv", { timeZone }).split("-")
  const tokens: Record<string, string | undefined> = { slug, year, month, day }
  const path = pattern.replace(/:(\w+)/g, (token, name: string) => tokens[name] ?? token)
  return slug === "" || path.includes(":") ? undefined : path
}

const noAddress = "Its files were not copied: the export does not say where the site is."

const readPost = (
  post: typeof Post.Type,
  source: string,
  date: number | undefined,
  site: Survey,
  { from, now }: ReadOptions,
) => {
  const withheld = whyWithheld(post, site)
  const notes = new Set(withheld === undefined ? [] : [withheld])
  const files: Record<string, string> = {}
  const media: Array<MediaFile> = []
  const old = new OldSite(from)
  const follow = (link: string): string | undefined => {
    const inside = link.startsWith("__GHOST_URL__") ? link.slice("__GHOST_URL__".length) || "/" : old.inside(link)
    if (!inside?.startsWith("/content/")) return inside
    if (from === undefined) {
      notes.add(noAddress)
      return inside
    }
    const url =
      from.replace(/\/+$/, "") + splitLink(inside)[0].replace(/\/size\/w\d+(?:h\d+)?(?:\/format\/\w+)?\//, "/")
    const key = (files[url] = decodePath(url.replace(/^https?:\/\//, "")))
    media.push({ _tag: "MediaFile", key, location: { url }, alias: decodePath(splitLink(inside)[0]) })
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
  const joins = site.joins.get(String(post.id)) ?? []
  const authors = joins.flatMap((join) => site.terms.get(`author/${join.author_id}`) ?? [])
  const tags = joins.flatMap((join) => site.terms.get(`tag/${join.tag_id}`) ?? [])
  const [slug, isPage] = [post.slug ?? "", wordOf(post.type ?? "") === "page" || Boolean(post.page)]
  const pattern = (isPage ? undefined : site.settings.get("permalinks")) ?? "/:slug/"
  const timeZone = site.settings.get("timezone") ?? site.settings.get("active_timezone") ?? "UTC"
  const entry: Entry = {
    _tag: "Entry",
    key: `ghost:${post.uuid ?? post.slug ?? post.id}`,
    source,
    collection: isPage ? "pages" : "posts",
    title: post.title ?? "",
    body: rewriteLinks(
      htmlToMarkdown(html, (reason) => notes.add(reason)),
      follow,
    ),
    summary: post.custom_excerpt || undefined,
    slug,
    path: pathOf(slug, pattern, pattern === "/:slug/" ? undefined : date, timeZone),
    aliases: [],
    ...visibility(withheld === undefined && wordOf(post.status ?? "draft") !== "draft", holdsOf(post, html, site)),
    date,
    isScheduled: wordOf(post.status ?? "") === "scheduled",
    updatedAt: Result.getOrUndefined(instantOf(post.updated_at)),
    terms: [
      ...tags.filter((tag) => !site.internalTags.has(tag.name)),
      ...(authors.length > 0 ? authors : [site.terms.get(`author/${post.author_id}`) ?? []].flat()),
    ],
    image: post.feature_image ? (follow(post.feature_image) ?? post.feature_image) : undefined,
    files,
  }
  const noteOf = (reason: string): Item => ({
    ...leftOut(source, reason),
    ...(reason === noAddress && { option: "from" }),
  })
  return [...withFiles(entry, media, now), ...notes.values().map(noteOf)]
}

const aboutSite = ({ settings: values, counts, internalTags }: Survey): Array<Item> => {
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
      language: setting("locale", "lang", "default_locale"),
      timeZone: setting("timezone", "active_timezone"),
    }),
    ...oldFeeds("/rss"),
    ...navigation("navigation", "main"),
    ...navigation("secondary_navigation", "footer"),
    ...internalTags.values().map((name) => leftOut(`tag "${name}"`, "It is internal, and tags here are public.")),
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
  const readRow = Effect.fnUntraced(function* (row: Row, site: Survey) {
    const post = yield* decode(Post, row)
    const source = `${post.type ?? (post.page ? "page" : "post")} "${post.title ?? post.slug}"`
    const date = instantOf(post.published_at ?? post.created_at)
    if (Result.isFailure(date)) return yield* new SourceInvalid({ message: `${source}: its date ${date.failure}` })
    return readPost(post, source, date.success, site, options)
  })
  return Stream.unwrap(
    Effect.map(survey(rows), (site) =>
      rows.pipe(
        Stream.filter((row) => row.table === "posts"),
        Stream.mapEffect((row) => readRow(row, site)),
        Stream.flattenIterable,
        Stream.prepend(aboutSite(site)),
      ),
    ),
  )
}
