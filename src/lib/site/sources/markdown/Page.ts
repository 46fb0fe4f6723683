/** What one file's front matter and position say about it. */
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { readDate, type WrittenDate } from "../../Dates.ts"
import { type Entry, Native, type Term } from "../Items.ts"
import { addressOf, datedName, type FilePosition, givenPath, positionOf, tidyPath } from "./Address.ts"
import { type Data, type Facts, table } from "./FrontMatter.ts"
import type { Generator, Layout } from "./Layout.ts"
import { expiryOf, frontMatterHolds, isUnbuilt, isWithheld } from "./Visibility.ts"

export interface Page extends Omit<Entry, "body" | "files" | "held"> {
  /** Reasons to hold it, if it is otherwise public. */
  readonly holds: ReadonlyArray<string>
  readonly expiresAt: number | undefined
  readonly runsTemplates: boolean
  readonly path: string
  readonly titleIsHeading: boolean
  /** An address pattern that could not be followed. */
  readonly unfollowed: string | undefined
}

export interface Head {
  readonly data: Data | undefined
  readonly heading: string | undefined
  readonly hasBody: boolean
  /** Why its front matter may say more than was read. */
  readonly doubt: string | undefined
}

export const postFolder = /^_?(?:posts?|blog|articles|news|drafts)$/i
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
]
const updateNames = ["updated", "lastmod", "updatedDate", "updatedAt", "modified", "modDatetime", "lastModifiedAt"]
const imageNames = ["image", "cover", "coverImage", "heroImage", "featuredImage", "featureImage", "thumbnail", "images"]
// These choose how a generator renders a page, which is the theme's work here.
const layoutNames = ["layout", "template", "weight", "toc", "templateEngineOverride", "eleventyNavigation"]

const dateOf = (facts: Facts, position: FilePosition, config: Facts): WrittenDate | undefined => {
  const timeZone = config.text("timeZone")
  // Hugo's configuration may give the date from which a file is published another name.
  const own = table(config.value("frontmatter"))
    .list(["publishDate"])
    .filter((name) => !facts.isFlag(name))
  const written = facts.date([...own, ...dateNames, ...(facts.isFlag("published") ? [] : ["published"])], timeZone)
  const path = givenPath(facts) ?? [...position.folders, position.name].join("/")
  const implied = datedName.exec(position.name)?.[1] ?? /(?:^|\/)(\d{4}\/\d\d\/\d\d)\//.exec(path)?.[1]
  return written ?? (implied === undefined ? undefined : Result.getOrUndefined(readDate(implied, timeZone)))
}

const termsOf = (facts: Facts, generator: Generator): Array<Term> => {
  const separator = generator === "jekyll" ? /\s*,\s*|\s+/ : /,/
  // Eleventy marks its posts with a tag.
  const tags = facts
    .list(["tags", "tag"], separator)
    .filter((name) => generator !== "eleventy" || !/^posts?$/.test(name))
  return [
    ...tags.map((name): Term => ({ kind: "tags", name })),
    ...facts.list(["categories", "category"], separator).map((name): Term => ({ kind: "categories", name })),
    ...facts.list(["authors", "author"]).map((name): Term => ({ kind: "authors", name })),
  ]
}

const nativeOf = (facts: Facts): Native | undefined => {
  const native = Schema.decodeUnknownResult(Schema.UndefinedOr(Native))(facts.value("pawl"))
  if (Result.isFailure(native)) facts.problems.push(`pawl: ${native.failure.message}`)
  return Result.getOrUndefined(native)
}

interface Folder {
  readonly layout: Layout
  readonly hasPostFolder: boolean
  readonly now: number
}

const isPostFile = (
  facts: Facts,
  position: FilePosition,
  isDated: boolean,
  { layout, hasPostFolder }: Folder,
): boolean => {
  const declared = facts.text("type", "layout")?.toLowerCase()
  if (declared === "page" || position.folders.some((folder) => /^_?pages$/i.test(folder))) return false
  if (declared === "post" || position.folders.some((folder) => postFolder.test(folder))) return true
  if (postFolder.test(layout.root.slice(0, -1)) && !hasPostFolder) return true
  // Hugo dates every new file, so if there is a folder of posts, a dated file outside it is not a post.
  return isDated && !(hasPostFolder && position.folders.length === 0)
}

/** A page, or why the file is not one. */
export const describe = (source: string, below: string, head: Head, facts: Facts, folder: Folder): Page | string => {
  const { generator, config } = folder.layout
  const position = positionOf(below)
  const isSection = /(?:^|\/)_index\.\w+$/.test(below)
  const native = nativeOf(facts)
  // An exported draft may have no title, and is not to be given one.
  const given = facts.text("title") ?? (native && "")
  if (position.name === "" && givenPath(facts) === undefined) return "The home page is made by the theme."
  if (isSection && !head.hasBody) return "It describes a section, and is not a post or a page."
  if (head.data === undefined && projectFile.test(position.name))
    return "It is about the project, and has no front matter."
  if (given === undefined && !head.hasBody) return "It has neither a title nor any text."
  const timeZone = config.text("timeZone")
  const date = dateOf(facts, position, config)
  const title = given ?? head.heading ?? position.name.replace(datedName, "").replace(/[-_]+/g, " ")
  const isPost = !isSection && isPostFile(facts, position, date !== undefined, folder)
  const { path, slug, unfollowed } = addressOf(folder.layout, { position, facts, title, date, isPost })
  if (path === "/" && !native) return "The home page is made by the theme."
  const isHidden =
    isWithheld(facts, folder.layout, folder.now) || isUnbuilt(folder.layout, below, head.data !== undefined || isPost)
  facts.value(...layoutNames)
  return {
    _tag: "Entry",
    key: native?.id ?? path,
    source,
    collection: facts.text("collection")?.match(/^[a-z][\w-]*$/i)?.[0] ?? (isPost ? "posts" : "pages"),
    title,
    titleIsHeading: given === undefined && head.heading !== undefined,
    summary: facts.text("summary", "description", "excerpt"),
    slug,
    path,
    unfollowed,
    // Hugo reads an alias that starts with a dot as relative to the page's folder.
    aliases: facts
      .list(["aliases", "alias", "redirectFrom"])
      .map((alias) =>
        tidyPath(alias.startsWith(".") ? new URL(alias, `file://${path.replace(/\/$/, "")}`).pathname : alias),
      ),
    isPublic: !isHidden,
    holds: native ? [] : [...frontMatterHolds(facts), ...(head.doubt === undefined ? [] : [head.doubt])],
    expiresAt: expiryOf(facts, folder.layout),
    runsTemplates:
      facts.text("render_with_liquid") !== "false" &&
      !/^(?:md|false)$/.test(facts.text("templateEngineOverride") ?? ""),
    date: date?.instant,
    updatedAt: facts.date(updateNames, timeZone)?.instant,
    terms: termsOf(facts, generator),
    image: facts.text(...imageNames),
    native,
  }
}
