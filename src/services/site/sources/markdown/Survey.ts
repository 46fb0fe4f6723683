/**
 * The first pass over a folder reads all but the bodies: a link can be resolved only once every address is known,
 * and a mistake in any file should be told before anything is written.
 */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import type { StorageError } from "../../../platform/StorageError.ts"
import { sha256OfStream } from "../../backup/Hashes.ts"
import { ignoreFile, isDataFile, isMarkdown, isMediaName, isOtherContent } from "../FileNames.ts"
import { counted } from "../../../platform/Counted.ts"
import { type LeftOut, leftOut, type Reading, type ReadOptions, SourceInvalid } from "../Items.ts"
import { type ArchivedFile, kept, notUtf8, readWhole } from "../Streams.ts"
import { placeOf } from "./Address.ts"
import { type Data, Facts, parseData, splitFile } from "./FrontMatter.ts"
import { inheritedBy } from "./Inherited.ts"
import { contentPath, detectLayout, type Layout } from "./Layout.ts"
import { describe, type Head, type Page, postFolder } from "./Page.ts"

const maxTextFileBytes = 8 * 2 ** 20

/** The survey holds about 1.5 KB for each, and a Worker has 128 MB. */
const maxMarkdownFiles = 40_000

export interface Survey {
  readonly layout: Layout
  readonly paths: ReadonlySet<string>
  /** Of each media file, so that a new picture under an old name is a new file. */
  readonly hashes: ReadonlyMap<string, string>
  /** By the path of their file. */
  readonly pages: ReadonlyMap<string, Page>
  readonly leftOut: ReadonlyArray<LeftOut>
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

const readData = (path: string, text: string): Result.Result<Data, string> =>
  path.endsWith(ignoreFile)
    ? Result.succeed({ patterns: text.match(/^[^#!\s].*/gm) ?? [] })
    : parseData(text, path.endsWith(".toml") ? "toml" : "yaml")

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
            Result.flatMap(text, (data) => readData(path, data)),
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
    const { defaults, isDraft } = inheritedBy(
      path,
      layout,
      (name) => use(name, dataFiles.get(name)) ?? use(name, heads.get(name))?.data,
    )
    const facts = new Facts(Object.assign({}, ...defaults, head.data, isDraft && { draft: true }))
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
