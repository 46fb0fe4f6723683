/** What one file's front matter and position say about it. */
import { posix } from "node:path"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { readDate, type WrittenDate } from "../../Dates.ts"
import { type Entry, Native, unreadable } from "../Items.ts"
import { addressOf, datedName, type FilePosition, givenPath, positionOf, tidyPath } from "./Address.ts"
import { customOf, seoOf, termsOf } from "./Fields.ts"
import { type Facts, tableAt } from "./FrontMatter.ts"
import { type Language, localeOf } from "./Languages.ts"
import { type Layout, type Place, postFolder } from "./Layout.ts"
import { type MenuRow, menuRowsOf } from "./Menus.ts"
import { type Pagination, paginationOf } from "./Pagination.ts"
import type { Head } from "./Scan.ts"
import { expiryOf, frontMatterHolds, isUnbuilt, isWithheld } from "./Visibility.ts"

export interface Page {
  entry: Omit<Entry, "body" | "files" | "held"> & { readonly path: string }
  /** Its path in the site, without language or extension. */
  readonly stem: string
  readonly language: Language
  /** What its translations share, if not their stem. */
  translationKey: string | undefined
  /** Reasons to hold it, if it is otherwise public. */
  readonly holds: ReadonlyArray<string>
  /** For the report. */
  readonly notes: ReadonlyArray<string>
  readonly expiresAt: number | undefined
  readonly runsTemplates: boolean
  /** False if Hugo was told not to serve the files beside it. */
  readonly publishesFiles: boolean
  readonly titleIsHeading: boolean
  readonly menus: ReadonlyArray<MenuRow>
  readonly pagination: Pagination | undefined
}

/** A file that is no document, though the old site may have answered at its address. */
export interface NoDocument {
  readonly source: string
  readonly reason: string
  /** Absent if the old site did not publish it. */
  readonly path?: string | undefined
  readonly aliases: ReadonlyArray<string>
  /** Where it sent its visitors. */
  readonly redirectsTo?: string | undefined
  readonly stem: string
  readonly language: Language
  readonly menus: ReadonlyArray<MenuRow>
  readonly pagination: Pagination | undefined
}

export const isPost = ({ entry }: Page): boolean => (entry.fallbackCollection ?? entry.collection) === "posts"

const projectFile = /^(?:readme|licen[cs]e|contributing|changelog|code.of.conduct|security)\b/i
const dateNames = [
  "publishDate",
  "pubDate",
  "pubDatetime",
  "publishedAt",
  "publishedDate",
  "datePublished",
  "date",
  "created",
  "added",
]
const updateNames = ["updated", "lastmod", "updatedDate", "updatedAt", "modified", "modDatetime", "lastModifiedAt"]
const imageNames = ["image", "cover", "coverImage", "heroImage", "featuredImage", "featureImage", "thumbnail", "images"]

const dateOf = (facts: Facts, position: FilePosition, { config, generator }: Layout): WrittenDate | undefined => {
  const timeZone = config.text("timeZone")
  // Hugo's configuration may give the date from which a file is published another name.
  const own = tableAt(config, "frontmatter")
    .list(["publishDate"])
    .filter((name) => !facts.isFlag(name))
  const written = facts.date([...own, ...dateNames, ...(facts.isFlag("published") ? [] : ["published"])], timeZone)
  if (written !== undefined) return written
  const path = givenPath(facts, generator) ?? [...position.folders, position.name].join("/")
  const implied = datedName.exec(`${position.name}-.`)?.[1] ?? /(?:^|\/)(\d{4}\/\d\d\/\d\d)\//.exec(path)?.[1]
  return implied === undefined
    ? undefined
    : Result.getOrUndefined(Result.orElse(readDate(implied, timeZone), () => readDate(implied)))
}

/** Of several pictures the first is the cover, and the list stays a custom value. */
const imageOf = (facts: Facts): string | undefined => {
  const name = imageNames.find((one) => facts.peek(one) !== undefined) ?? "image"
  return [facts.peek(name)].flat().length > 1 ? facts.peekText(name) || undefined : facts.text(name)
}

const nativeOf = (facts: Facts): Native | undefined => {
  if (facts.peek("pawl") === undefined) return undefined
  const native = Schema.decodeUnknownResult(Native)(facts.value("pawl"))
  if (Result.isFailure(native)) facts.problems.push(`pawl: ${native.failure.message}`)
  return Result.getOrUndefined(native)
}

export interface Site {
  readonly layout: Layout
  readonly hasPostFolder: boolean
  readonly now: number
}

const isPostFile = (
  facts: Facts,
  position: FilePosition,
  isDated: boolean,
  { layout, hasPostFolder }: Site,
): boolean => {
  const name = ["type", "layout"].find((name) => /^(?:page|post)$/i.test(facts.peekText(name)))
  const declared = name && facts.text(name)?.toLowerCase()
  if (declared === "page" || position.folders.some((folder) => /^_?pages$/i.test(folder))) return false
  if (declared === "post" || position.folders.some((folder) => postFolder.test(folder))) return true
  if (postFolder.test(layout.root.slice(0, -1)) && !hasPostFolder) return true
  // Hugo dates every new file, so if there is a folder of posts, a dated file outside it is not a post.
  return isDated && !(hasPostFolder && position.folders.length === 0)
}

/** A generator's own collections and sections are wanted as collections here, apart from its posts and pages. */
const collectionOf = (
  facts: Facts,
  { mount }: Place,
  { folders }: FilePosition,
  layout: Layout,
  usual: string,
): Pick<Entry, "collection" | "fallbackCollection"> => {
  const { generator, framework } = layout
  const isName = (name: unknown): name is string => typeof name === "string" && /^[a-z][\w-]*$/i.test(name)
  if (isName(facts.peek("collection"))) return { collection: facts.text("collection")! }
  const [top = ""] = folders
  const isOwn =
    generator === "jekyll" ? top.startsWith("_") : generator !== "pawl" && (generator !== "unknown" || framework)
  const name = (mount.collection ?? (isOwn && generator !== "astro" ? top : "")).replace(/^_/, "").toLowerCase()
  return isName(name) && name !== "pages" && !postFolder.test(name) && !/^[a-z]{2}(?:-|$)/.test(name)
    ? { collection: name, fallbackCollection: usual }
    : { collection: usual }
}

/** Hugo reads an alias without a first slash as relative to the page's folder, and others as below its language. */
const aliasesOf = (facts: Facts, path: string, { prefix }: Language, { generator }: Layout): Array<string> =>
  facts.list(["aliases", "alias", "redirectFrom"]).flatMap((alias) => {
    const isRelative = alias.startsWith(".") || (generator === "hugo" && !/^(?:\/|https?:)/.test(alias))
    const whole = tidyPath(isRelative ? posix.join(path, "..", alias) : alias)
    return generator === "hugo" && !whole.startsWith(`${prefix}/`) ? [prefix + whole, whole] : whole
  })

/** Hugo keeps the title and text of a tag's listing in `tags/NAME/_index.md`, and some Astro sites in a collection. */
const describesTerm = ({ below, mount }: Place): boolean =>
  /^(?:tags|categories)\//.test(below) && (mount.collection !== undefined || below.includes("/_index."))

export const describe = (source: string, place: Place, head: Head, facts: Facts, site: Site): Page | NoDocument => {
  const { layout } = site
  const { generator, config } = layout
  const { below, language } = place
  const position = positionOf(below)
  const stem = [...position.folders, position.name].join("/")
  const isSection = /(?:^|\/)_index\.\w+$/.test(below)
  const native = nativeOf(facts)
  // An exported draft may have no title, and is not to be given one.
  const given = facts.text("title") ?? (native && "")
  const date = dateOf(facts, position, layout)
  const title = given ?? head.heading ?? position.name.replace(datedName, "").replace(/[-_]+/g, " ")
  const isPost = !isSection && isPostFile(facts, position, date !== undefined, site)
  const { path, slug, alias, doubt } = addressOf(layout, { ...place, position, facts, title, date, isPost, isSection })
  const aliases = [...aliasesOf(facts, path, language, layout), ...(alias === undefined ? [] : [alias])]
  const isPublic = !isWithheld(facts, layout, site.now) && !isUnbuilt(layout, below, head.data !== undefined || isPost)
  const menus = isPublic ? menuRowsOf(facts, title, path, generator) : []
  const mayList = isSection || generator === "jekyll" || generator === "eleventy"
  const pagination = mayList ? paginationOf(facts, language, generator) : undefined
  const redirectsTo = facts.text("redirect_to")
  const whyNot = (): string | undefined => {
    if (!head.isMarkdown) return doubt === undefined ? "It is not Markdown." : `It is not Markdown. ${doubt}.`
    if (redirectsTo !== undefined && isPublic) return "It only sent visitors elsewhere, so it is a redirect."
    if (path === `${language.prefix}/` && !native) return "The home page is made by the theme."
    if ((isSection && !head.hasBody) || describesTerm(place))
      return "It describes a section, and is not a post or a page."
    if (head.data === undefined && projectFile.test(position.name))
      return "It is about the project, and has no front matter."
    return given === undefined && !head.hasBody ? "It has neither a title nor any text." : undefined
  }
  const reason = whyNot()
  const problems = [...(head.problem === undefined ? [] : [head.problem]), ...facts.problems]
  if (reason !== undefined) {
    const wasServed = isPublic && doubt === undefined && (head.data !== undefined || !head.isMarkdown || isSection)
    return {
      source,
      reason: [reason, ...problems].join(" "),
      path: wasServed ? path : undefined,
      aliases: wasServed ? aliases : [],
      redirectsTo,
      stem,
      language,
      menus,
      pagination,
    }
  }
  const summary = facts.text("summary", "description", "excerpt")
  // `language` may be that of a post's code, such as `ts`, so it counts only in a folder of languages.
  const names = ["lang", "locale", ...(/^(?:lang|locales?|i18n)\//.test(below) ? ["language"] : [])]
  const written = names.find((name) => localeOf(facts.peekText(name)))
  const entry: Page["entry"] = {
    _tag: "Entry",
    key: native?.id ?? path,
    source,
    ...collectionOf(facts, place, position, layout, isPost ? "posts" : "pages"),
    title,
    summary,
    slug,
    path,
    aliases,
    isPublic,
    date: date?.instant,
    updatedAt: facts.date(updateNames, config.text("timeZone"))?.instant,
    terms: termsOf(facts, generator),
    image: imageOf(facts),
    locale: layout.languages.length > 1 ? language.locale : localeOf(written && facts.text(written)),
    seo: seoOf(facts, summary),
    native,
  }
  const holds = [
    ...frontMatterHolds(facts),
    head.doubt ?? [],
    problems.length > 0 ? unreadable("front matter") : [],
  ].flat()
  const translationKey = facts.text("translationKey", "lang-ref", "translationId", ...(written ? ["ref"] : []))
  return {
    entry: { ...entry, custom: customOf(facts) },
    stem,
    language,
    translationKey,
    holds: native && problems.length === 0 ? [] : holds,
    notes: [
      ...[...new Set([...problems, ...facts.problems])].map(
        (problem) => `Mend its front matter and import again: ${problem}`,
      ),
      ...(doubt === undefined ? [] : [`${doubt}, so its old address is not known. It is at ${path}.`]),
    ],
    expiresAt: expiryOf(facts, layout),
    runsTemplates:
      facts.peek("render_with_liquid") !== false && !/^(?:md|false)$/.test(facts.peekText("templateEngineOverride")),
    publishesFiles: tableAt(facts, "build").flag("publishResources") !== false,
    titleIsHeading: given === undefined && head.heading !== undefined,
    menus,
    pagination,
  }
}
