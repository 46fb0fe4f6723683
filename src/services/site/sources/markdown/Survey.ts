/**
 * The first pass over a folder reads all but the bodies: a link can be resolved only once every address is known,
 * and a mistake in any file should be told before anything is written.
 */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { StorageError } from "../../../platform/StorageError.ts"
import { sha256OfStream } from "../../backup/Hashes.ts"
import { readDate, type WrittenDate } from "../Dates.ts"
import { isDataFile, isMarkdown, isMediaName, isOtherContent } from "../FileNames.ts"
import {
  counted,
  type Entry,
  type LeftOut,
  leftOut,
  Native,
  type Term,
  type Reading,
  type ReadOptions,
  SourceInvalid,
} from "../Items.ts"
import { type ArchivedFile, kept, notUtf8, readWhole } from "../Streams.ts"
import { addressOf, datedName, givenPath, type Place, placeOf, tidyPath } from "./Address.ts"
import { type Data, Facts, parseData, splitFile } from "./FrontMatter.ts"
import { contentPath, detectLayout, inheritedFiles, type Generator, type Layout } from "./Layout.ts"

const maxTextFileBytes = 8 * 2 ** 20

/** The survey holds about 1.5 KB for each, and a Worker has 128 MB. */
const maxMarkdownFiles = 40_000

export interface Page extends Omit<Entry, "body" | "files"> {
  readonly path: string
  readonly titleIsHeading: boolean
  /** An address pattern that could not be followed. */
  readonly unfollowed: string | undefined
}

export interface Survey {
  readonly layout: Layout
  readonly paths: ReadonlySet<string>
  /** Of each media file, so that a new picture under an old name is a new file. */
  readonly hashes: ReadonlyMap<string, string>
  /** By the path of their file. */
  readonly pages: ReadonlyMap<string, Page>
  readonly leftOut: ReadonlyArray<LeftOut>
}

interface Head {
  readonly data: Data | undefined
  readonly heading: string | undefined
  readonly hasBody: boolean
}

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false })

export const readText = (
  file: ArchivedFile,
): Effect.Effect<Result.Result<string, string>, SourceInvalid | StorageError> =>
  Effect.map(readWhole(file, maxTextFileBytes), (bytes) =>
    Result.try({ try: () => utf8.decode(bytes), catch: () => `it ${notUtf8}` }),
  )

export const firstHeading = /^# +(.+)\n*/

const readHead = (text: string): Result.Result<Head, string> =>
  Result.flatMap(splitFile(text), ({ head, body }) =>
    Result.map(head ? parseData(kept(head.text), head.format, head.firstLine) : Result.succeed(undefined), (data) => ({
      data,
      heading: kept(firstHeading.exec(body)?.[1]?.trim()),
      hasBody: /\S/.test(body),
    })),
  )

const postFolder = /^_?(?:posts?|blog|articles|news|drafts)$/i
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
// These choose how a generator draws a page, which is the theme's work here.
const drawingNames = ["layout", "template", "weight", "toc", "templateEngineOverride", "eleventyNavigation"]

const dateOf = (facts: Facts, place: Place, timeZone: string | undefined): WrittenDate | undefined => {
  const written = facts.date(facts.isFlag("published") ? dateNames : [...dateNames, "published"], timeZone)
  const path = givenPath(facts) ?? [...place.folders, place.name].join("/")
  const implied = datedName.exec(place.name)?.[1] ?? /(?:^|\/)(\d{4}\/\d\d\/\d\d)\//.exec(path)?.[1]
  return written ?? (implied === undefined ? undefined : Result.getOrUndefined(readDate(implied, timeZone)))
}

const isWithheld = (facts: Facts, folders: ReadonlyArray<string>): boolean =>
  [
    ["draft", "private", "headless"].some((name) => facts.flag(name)),
    ["published", "publish", "render", "permalink"].some((name) => facts.isFlag(name) && facts.flag(name) === false),
    !/^(?:publish(?:ed)?|public|live|scheduled|future)$/i.test(facts.text("status", "visibility") ?? "public"),
    facts.text("password") !== undefined,
    folders.some((folder) => /^_?drafts$/i.test(folder)),
  ].includes(true)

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

const isPostFile = (facts: Facts, place: Place, isDated: boolean, { layout, hasPostFolder }: Folder): boolean => {
  const declared = facts.text("type", "layout")?.toLowerCase()
  if (declared === "page" || place.folders.some((folder) => /^_?pages$/i.test(folder))) return false
  if (declared === "post" || place.folders.some((folder) => postFolder.test(folder))) return true
  if (postFolder.test(layout.root.slice(0, -1)) && !hasPostFolder) return true
  // Hugo dates every new file, so beside a folder of posts a date does not make one.
  return isDated && !(hasPostFolder && place.folders.length === 0)
}

/** A page, or why the file is not one. */
const describe = (source: string, below: string, head: Head, facts: Facts, folder: Folder): Page | string => {
  const { generator, config, root } = folder.layout
  const place = placeOf(below)
  const isSection = /(?:^|\/)_index\.\w+$/.test(below)
  const native = nativeOf(facts)
  // An exported draft may have no title, and is not to be given one.
  const given = facts.text("title") ?? (native && "")
  if (place.name === "" && givenPath(facts) === undefined) return "The home page is made by the theme."
  if (isSection && !head.hasBody) return "It describes a section, and is not a post or a page."
  if (head.data === undefined && projectFile.test(place.name))
    return "It is about the project, and has no front matter."
  if (given === undefined && !head.hasBody) return "It has neither a title nor any text."
  const timeZone = config.text("timeZone")
  const date = dateOf(facts, place, timeZone)
  const title = given ?? head.heading ?? place.name.replace(datedName, "").replace(/[-_]+/g, " ")
  const isPost = !isSection && isPostFile(facts, place, date !== undefined, folder)
  const { path, slug, unfollowed } = addressOf(folder.layout, { place, facts, title, date, isPost })
  if (path === "/") return "The home page is made by the theme."
  const expired = (facts.date(["expiryDate", "unpublishDate"], timeZone)?.instant ?? Infinity) <= folder.now
  const unbuilt =
    (generator === "astro" && /(?:^|\/)_/.test(below)) || (generator === "jekyll" && !isPost && !head.data)
  facts.value(...drawingNames)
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
    isPublic: !isWithheld(facts, [root.slice(0, -1), ...place.folders]) && !expired && !unbuilt,
    date: date?.instant,
    updatedAt: facts.date(updateNames, timeZone)?.instant,
    terms: termsOf(facts, generator),
    image: facts.text(...imageNames),
    native,
  }
}

/** A page whose address is directly below another page's is its child. */
const withParents = (pages: ReadonlyMap<string, Page>): Map<string, Page> => {
  const isPlainPage = ({ collection, native }: Page) => collection === "pages" && native === undefined
  const keys = new Map(
    pages
      .values()
      .filter(isPlainPage)
      .map(({ path, key }) => [path, key]),
  )
  const parentOf = (page: Page) => (isPlainPage(page) ? keys.get(page.path.replace(/[^/]+\/?$/, "")) : undefined)
  return new Map(pages.entries().map(([file, page]) => [file, { ...page, parent: parentOf(page) }]))
}

const shownProblems = 20

const refuse = (problems: ReadonlyArray<string>): SourceInvalid => {
  const more = problems.length - shownProblems
  const lines = [...problems.slice(0, shownProblems), ...(more > 0 ? [`and ${more} more`] : [])]
  return new SourceInvalid({ message: `Nothing was imported. Mend these and import again:\n${lines.join("\n")}` })
}

const scan = Effect.fnUntraced(function* (files: Reading<ArchivedFile>) {
  const paths = new Set<string>()
  const hashes = new Map<string, string>()
  const heads = new Map<string, Result.Result<Head, string>>()
  const dataFiles = new Map<string, Result.Result<Data, string>>()
  yield* Stream.runForEach(files, (file) => {
    const { path } = file
    paths.add(path)
    if (heads.size > maxMarkdownFiles) {
      return new SourceInvalid({
        message: `The folder has more than ${maxMarkdownFiles} Markdown files. Import it in parts`,
      })
    }
    if (isMediaName(path)) {
      return Effect.map(sha256OfStream(file.bytes), (hash) => hashes.set(path, hash.slice(0, 16)))
    }
    if (!isMarkdown(path) && !isDataFile(path)) return Effect.void
    return Effect.map(readText(file), (text) =>
      isMarkdown(path)
        ? heads.set(path, Result.flatMap(text, readHead))
        : dataFiles.set(
            path,
            Result.flatMap(text, (data) => parseData(data, path.endsWith(".toml") ? "toml" : "yaml")),
          ),
    )
  })
  return { paths, hashes, heads, dataFiles }
})

export const surveyFolder = Effect.fn("surveyFolder")(function* (
  files: Reading<ArchivedFile>,
  { now }: ReadOptions,
): Effect.fn.Return<Survey, SourceInvalid | StorageError> {
  const { paths, hashes, heads, dataFiles } = yield* scan(files)
  const problems = new Set<string>()
  // A broken file matters only if the site is made from it.
  const use = <A>(path: string, read: Result.Result<A, string> | undefined): A | undefined => {
    if (read !== undefined && Result.isFailure(read)) problems.add(`${path}: ${read.failure}`)
    return read && Result.getOrUndefined(read)
  }
  const layout = detectLayout(paths, (path) => use(path, dataFiles.get(path)))
  const inPostFolder = (path: string) =>
    placeOf(contentPath(layout, path) ?? "").folders.some((name) => postFolder.test(name))
  const folder = { layout, now, hasPostFolder: heads.keys().some(inPostFolder) }
  const pages = new Map<string, Page>()
  const left: Array<LeftOut> = []
  const unused = new Map<string, number>()
  for (const path of paths) {
    const [source, below] = [path.slice(layout.root.length), contentPath(layout, path)]
    if (below === undefined) continue
    if (isOtherContent(path)) left.push(leftOut(source, "It is not Markdown."))
    const head = use(path, heads.get(path))
    if (head === undefined) continue
    const inherited = inheritedFiles(path).map((name) => use(name, dataFiles.get(name)))
    const facts = new Facts(Object.assign({}, ...inherited, head.data))
    const page = describe(source, below, head, facts, folder)
    for (const problem of facts.problems) problems.add(`${path}: ${problem}`)
    if (typeof page === "string") left.push(leftOut(source, page))
    else {
      pages.set(path, page)
      for (const name of facts.unused()) unused.set(name, (unused.get(name) ?? 0) + 1)
    }
  }
  if (problems.size > 0) return yield* refuse([...problems])
  for (const [name, count] of unused) {
    left.push(leftOut(`front matter "${name}" in ${counted(count, "file")}`, "No field here stands for it."))
  }
  return { layout, paths, hashes, pages: withParents(pages), leftOut: left }
})
