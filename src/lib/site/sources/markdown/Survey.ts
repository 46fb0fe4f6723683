/**
 * The first pass over a folder reads all but the bodies: a link can be resolved only once every address is known,
 * and a mistake in any file should be told before anything is written.
 */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import type { StorageError } from "../../../../services/platform/StorageError.ts"
import { counted } from "../../../platform/Counted.ts"
import { sha256OfStream } from "../../backup/Hashes.ts"
import {
  isCode,
  isDataFile,
  isExportedData,
  isIgnoreFile,
  isMarkdown,
  isMediaName,
  isOtherContent,
  mayBeDataFile,
  shortcodeName,
} from "../FileNames.ts"
import { type Bytes, type LeftOut, leftOut, type Reading, type ReadOptions, SourceInvalid } from "../Items.ts"
import { type ArchivedFile, kept, notUtf8, readWhole } from "../Streams.ts"
import { positionOf } from "./Address.ts"
import { type Code, readCode } from "./Code.ts"
import { type Data, Facts, parseData } from "./FrontMatter.ts"
import { hasUnreadFlag, splitFile } from "./Head.ts"
import { folderHolds } from "./Holds.ts"
import { ignoreRules } from "./Ignored.ts"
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
  /** For the shortcodes that the folder defines, whether each always shows the text that it encloses. */
  readonly shortcodes: ReadonlyMap<string, boolean>
  /** Why the generator did not publish a picture or a download. */
  whyIgnored(path: string): string | undefined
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
      doubt:
        head?.format === "script"
          ? "Its front matter is JavaScript, which is not run here."
          : hasUnreadFlag({ head, body })
            ? "Its text starts with what looks like a draft flag, in front matter that was not understood."
            : undefined,
    })),
  )

const readData = (path: string, text: string): Result.Result<Data, string> =>
  isIgnoreFile(path)
    ? Result.succeed({ patterns: text.match(/^[ \t]*[^#\s].*/gm) ?? [] })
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

/** Scripts and data that matter are written by hand. A larger file is a bundle or a data set, of which only the start is read. */
const maxSideFileBytes = 256 * 1024

const readSideFile = (file: ArchivedFile, use: (text: string) => void) =>
  file.bytes.pipe(
    Stream.limitBytes(maxSideFileBytes, (): Bytes => Stream.empty),
    Stream.mkUint8Array,
    Effect.map((bytes) => use(new TextDecoder().decode(bytes))),
  )

const mayHide = /permalink|draft|publish|exclude|private|hidden|unlisted/i

const scan = Effect.fnUntraced(function* (files: Reading<ArchivedFile>) {
  const paths = new Set<string>()
  const hashes = new Map<string, string>()
  const heads = new Map<string, Result.Result<Head, string>>()
  const dataFiles = new Map<string, Result.Result<Data, string>>()
  const code = new Map<string, Code>()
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
    if (isCode(path)) return readSideFile(file, (text) => code.set(path, kept(readCode(path, text))))
    if (!isMarkdown(path) && !isDataFile(path)) {
      if (!mayBeDataFile(path) || isExportedData(path)) return Effect.void
      return readSideFile(file, (text) => {
        const data = mayHide.test(text) ? readData(path, text) : undefined
        if (data !== undefined && Result.isSuccess(data)) dataFiles.set(path, data)
      })
    }
    return Effect.map(readText(file), (text) =>
      isMarkdown(path)
        ? heads.set(path, Result.flatMap(text, readHead))
        : dataFiles.set(
            path,
            Result.flatMap(text, (data) => readData(path, data)),
          ),
    )
  })
  return { paths, hashes, heads, dataFiles, code }
})

export const surveyFolder = Effect.fn("surveyFolder")(function* (
  files: Reading<ArchivedFile>,
  { now }: ReadOptions,
): Effect.fn.Return<Survey, SourceInvalid | StorageError> {
  const { paths, hashes, heads, dataFiles, code: allCode } = yield* scan(files)
  const problems = new Set<string>()
  // A broken file matters only if the site is made from it.
  const use = <A>(path: string, read: Result.Result<A, string> | undefined): A | undefined => {
    if (read !== undefined && Result.isFailure(read)) problems.add(`${path}: ${read.failure}`)
    return read && Result.getOrUndefined(read)
  }
  const layout = detectLayout(paths, (path) => use(path, dataFiles.get(path)))
  const inPostFolder = (path: string) =>
    positionOf(contentPath(layout, path) ?? "").folders.some((name) => postFolder.test(name))
  const folder = { layout, now, hasPostFolder: heads.keys().some(inPostFolder) }
  const inSite = (path: string) => path.slice(layout.root.length)
  const code = new Map(allCode.entries().map(([path, found]) => [inSite(path), found]))
  const dataAt = (name: string) => use(layout.root + name, dataFiles.get(layout.root + name))
  const rules = ignoreRules({ layout, code, paths: [...paths].map(inSite), dataAt })
  const holdsOf = folderHolds({
    generator: layout.generator,
    code,
    heads: [...heads].map(([path, head]) => [inSite(path), Result.getOrUndefined(head)?.data ?? {}]),
  })
  const pages = new Map<string, Page>()
  const left: Array<LeftOut> = []
  const unused = new Map<string, number>()
  for (const path of paths) {
    const [source, below] = [inSite(path), contentPath(layout, path)]
    if (below === undefined) continue
    if (isOtherContent(path)) left.push(leftOut(source, "It is not Markdown."))
    const read = heads.get(path)
    if (read === undefined) continue
    const matching = rules.filter(({ matches }) => matches(source))
    const ignored = matching.find(({ isDoubtful }) => !isDoubtful)?.reason
    if (ignored !== undefined && Result.isFailure(read)) {
      left.push(leftOut(source, `${ignored}, and it cannot be read: ${read.failure}`))
      continue
    }
    const head = use(path, read)
    if (head === undefined) continue
    const { defaults, isDraft } = inheritedBy(
      path,
      layout,
      (name) =>
        use(name, dataFiles.get(name)) ?? (ignored === undefined ? use(name, heads.get(name))?.data : undefined),
    )
    const facts = new Facts(Object.assign({}, ...defaults, head.data, isDraft && { draft: true }))
    const page = describe(source, below, head, facts, folder)
    if (ignored === undefined) for (const problem of facts.problems) problems.add(`${path}: ${problem}`)
    if (typeof page === "string") left.push(leftOut(source, page))
    else {
      const holds = page.native
        ? []
        : [...page.holds, ...matching.map(({ reason }) => reason), ...holdsOf(source, facts)]
      if (ignored !== undefined && page.isPublic) left.push(leftOut(source, `${ignored}, so it is a draft.`))
      pages.set(path, { ...page, isPublic: page.isPublic && ignored === undefined, holds })
      for (const name of facts.unused()) unused.set(name, (unused.get(name) ?? 0) + 1)
    }
  }
  if (problems.size > 0) return yield* refuse([...problems])
  for (const [name, count] of unused) {
    left.push(leftOut(`front matter "${name}" in ${counted(count, "file")}`, "No field here stands for it."))
  }
  const shortcodes = new Map(
    code.entries().map(([path, { showsEnclosed }]) => [shortcodeName(path) ?? "", showsEnclosed]),
  )
  const whyIgnored = (path: string) =>
    rules.find(({ coversMedia, matches }) => coversMedia && matches(inSite(path)))?.reason
  return { layout, paths, hashes, pages: withParents(pages), shortcodes, whyIgnored, leftOut: left }
})
