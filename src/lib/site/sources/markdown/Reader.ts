/** The second pass over a folder: reads each body, and points its links at what the survey found. */
import { posix } from "node:path"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import { formatInstant } from "../../../../services/platform/Instant.ts"
import type { StorageError } from "../../../../services/platform/StorageError.ts"
import { sha256 } from "../../backup/Hashes.ts"
import { exportedItems } from "../Exported.ts"
import { exportedMediaId, exportedMediaList, isExportedData, isMarkdown, isMediaName } from "../FileNames.ts"
import {
  type Item,
  leftOut,
  type MediaFile,
  type Reading,
  type ReadOptions,
  SourceInvalid,
  visibility,
  withFiles,
} from "../Items.ts"
import { decodePath, leavesSite, rewriteLinks, splitLink } from "../Links.ts"
import { expiryNote } from "../Restrictions.ts"
import type { ArchivedFile } from "../Streams.ts"
import { menu, oldFeeds, settings } from "../Structure.ts"
import { positionOf } from "./Address.ts"
import { removeComments, templateHolds } from "./Comments.ts"
import { Facts } from "./FrontMatter.ts"
import { splitFile } from "./Head.ts"
import type { Generator } from "./Layout.ts"
import type { Page } from "./Page.ts"
import { dropScript, expandShortcodes } from "./Shortcodes.ts"
import { firstHeading, readText, type Survey } from "./Survey.ts"

/** A path in the archive, which `..` cannot leave. */
const join = (folder: string, relative: string): string => posix.resolve(`/${folder}/${relative}`).slice(1)

/** One spelling for `a/b.md`, `a/b/index.md` and `a/b`. */
const stem = (path: string): string => path.replace(/(?:\/_?index)?\.(?:md|mdx|markdown)$/i, "").toLowerCase()

const makeFinder = ({ layout, pages, paths }: Survey) => {
  const byStem = new Map(pages.entries().map(([file, page]) => [stem(file), page]))
  const byName = new Map(pages.entries().map(([file, page]) => [positionOf(file).name.toLowerCase(), page]))
  // People on macOS and Windows write links in any letter case, and they work.
  const files = new Map(paths.values().map((path) => [path.toLowerCase(), path]))
  return {
    page(from: string, link: string): Page | undefined {
      const path = link.replace(/^@\//, "")
      const roots = [...layout.contentRoots, layout.root]
      const folders = path === link ? [join(from, ".."), ...roots] : [...roots, join(from, "..")]
      const found = folders.map((folder) => byStem.get(stem(join(folder, path)))).find((page) => page !== undefined)
      // Hugo's `ref` and Jekyll's `post_url` may give the name alone.
      return found ?? (path === link ? undefined : byName.get(stem(path).split("/").at(-1) ?? ""))
    },
    file(from: string, page: Page, link: string): string | undefined {
      const beside = link.startsWith("/") ? [] : [join(from, `../${link}`)]
      const address = link.startsWith("/") ? link : join(page.path, link)
      const aliased = /^[@~]\//.test(link) ? [join(layout.root, `src/${link.slice(2)}`)] : []
      return [...beside, ...aliased, ...layout.fileRoots.flatMap((root) => [join(root, address), join(root, link)])]
        .map((path) => (paths.has(path) ? path : files.get(path.toLowerCase())))
        .find((path) => path !== undefined)
    },
  }
}

/** Where each generator, or its starter, puts the feed. Jekyll's is where Pawl's is. */
const feeds: Partial<Record<Generator, ReadonlyArray<string>>> = {
  hugo: ["/index.xml"],
  zola: ["/atom.xml", "/rss.xml"],
  astro: ["/rss.xml"],
  eleventy: ["/feed/feed.xml"],
}

/** Hugo's configuration lists each menu's items, with their weights and parents. */
const menusIn = (config: Facts): Array<Item> => {
  const menus = config.value("menus", "menu")
  return Object.entries(Predicate.isObject(menus) ? menus : {}).flatMap(([name, rows]) => {
    const weight = (row: Facts) => Number(row.text("weight") ?? 0)
    const listed = (Array.isArray(rows) ? rows : []).filter(Predicate.isObject).map((row) => new Facts(row))
    const below = Map.groupBy(
      listed.toSorted((a, b) => weight(a) - weight(b)),
      (row) => row.text("parent"),
    )
    const linksUnder = (parent: string | undefined, depth: number): Parameters<typeof menu>[1] => {
      const level = below.get(parent) ?? []
      below.delete(parent)
      return level.flatMap((row) => {
        const [label = "", written = "#"] = [row.text("name", "title"), row.text("url", "pageRef")]
        const url = leavesSite(written) || /^[/#]/.test(written) ? written : `/${written}`
        return [{ label, url, depth }, ...linksUnder(row.text("identifier") ?? label, depth + 1)]
      })
    }
    const links = linksUnder(undefined, 0)
    const orphans = [...below.values()].flat().map((row) => row.text("name", "title"))
    return [
      ...menu(name, links),
      ...orphans.map((label) => leftOut(`menu "${name}"`, `The item "${label}" has a parent that is not in the menu.`)),
    ]
  })
}

const readExportedData = (file: ArchivedFile, { layout, paths }: Survey) =>
  Effect.flatMap(readText(file), (text) =>
    Effect.fromResult(Result.flatMap(text, (json) => exportedItems(json, layout.root, paths))).pipe(
      Effect.mapError((problem) => new SourceInvalid({ message: `${file.path}: ${problem}` })),
    ),
  )

/** An upload that does not name its folder is identified by things that stay the same as a site grows. */
const originOf = ({ layout, pages }: Survey, { folder }: ReadOptions): string => {
  const firstDate = pages.values().reduce((first, { date = Infinity }) => Math.min(first, date), Infinity)
  return sha256(folder ?? [layout.root, layout.config.text("title"), firstDate].join("\n")).slice(0, 16)
}

export const readMarkdown = (archive: Reading<ArchivedFile>, survey: Survey, options: ReadOptions): Reading<Item> =>
  Stream.suspend(() => {
    const { config, generator, root } = survey.layout
    const { paths } = survey
    const find = makeFinder(survey)
    const origin = originOf(survey, options)
    const keyOf = (file: string) => exportedMediaId(file) ?? `${file.slice(root.length)} ${survey.hashes.get(file)}`

    const readPage = (from: string, page: Page, text: string): Array<Item> => {
      const { titleIsHeading, unfollowed, expiresAt, runsTemplates, holds: foundHolds, ...entry } = page
      const holds = new Set(foundHolds)
      const hold = (reason: string) => void holds.add(reason)
      const notes = new Set<string>()
      const note = (reason: string) => void notes.add(reason)
      const files: Record<string, string> = {}
      const media: Array<MediaFile> = []
      const follow = (link: string): string | undefined => {
        const [written, rest] = splitLink(link)
        if (written === "" || leavesSite(written)) return undefined
        const path = decodePath(written)
        if (isMediaName(path)) {
          const file = find.file(from, page, path)
          if (file === undefined && !options.media) return undefined
          if (file === undefined) return note(`The file ${path} is not in the folder, so its link was left as it is.`)
          const ignored = page.isPublic ? survey.whyIgnored(file) : undefined
          if (ignored !== undefined) return note(`The file ${path} was not copied. ${ignored}.`)
          const key = (files[link] = keyOf(file))
          const alias = path.startsWith("/") ? path : `/${join(page.path, path)}`
          return void media.push({ _tag: "MediaFile", key, id: exportedMediaId(file), alias, location: { path: file } })
        }
        if (page.native || (!path.startsWith("@/") && !isMarkdown(path))) return undefined
        const target = find.page(from, path)
        return target === undefined ? note(`The link ${path} leads to no post or page.`) : target.path + rest
      }
      let body = Result.getOrThrow(splitFile(text)).body
      if (titleIsHeading) body = body.replace(firstHeading, "")
      const dialect = { generator, isMdx: /\.mdx$/i.test(from), runsTemplates, shortcodes: survey.shortcodes }
      // An exported document comes back exactly as it was.
      const clean = (markdown: string) => (page.native ? markdown : removeComments(markdown, dialect, { note, hold }))
      body = clean(body)
      if (dialect.isMdx) body = dropScript(body, note)
      if (!page.native) templateHolds(body, dialect, hold)
      const [title, summary] = [
        page.titleIsHeading ? clean(page.title).trim() : page.title,
        page.summary && clean(page.summary),
      ]
      if (expiresAt !== undefined && page.isPublic) note(expiryNote(formatInstant(expiresAt)))
      if (generator !== "pawl") {
        body = expandShortcodes(body.trimEnd(), generator !== "hugo" && generator !== "zola", note).replace(
          /.$/,
          "$&\n",
        )
      }
      body = rewriteLinks(body, follow)
      if (page.image !== undefined) follow(page.image)
      if (unfollowed !== undefined)
        note(`The address pattern ${unfollowed} is not understood, so it is at ${page.path}.`)
      // An export describes its files in a list of their own.
      const own =
        generator === "pawl"
          ? media.filter(({ id }) => id === undefined || !paths.has(root + exportedMediaList))
          : media
      const whole = { ...entry, ...visibility(page.isPublic, holds), title, summary, body, files }
      return [
        ...withFiles({ ...whole, origin: page.native ? undefined : origin }, own, options.now),
        ...notes.values().map((reason) => leftOut(page.source, reason)),
      ]
    }

    const site = settings({ title: config.text("title"), description: config.text("description") })
    return archive.pipe(
      Stream.mapEffect((file): Effect.Effect<ReadonlyArray<Item>, SourceInvalid | StorageError> => {
        if (generator === "pawl" && isExportedData(file.path)) return readExportedData(file, survey)
        const page = survey.pages.get(file.path)
        if (page === undefined) return Effect.succeed([])
        return Effect.map(readText(file), (text) => readPage(file.path, page, Result.getOrThrow(text)))
      }),
      Stream.flattenIterable,
      Stream.prepend([...site, ...oldFeeds(...(feeds[generator] ?? [])), ...menusIn(config), ...survey.leftOut]),
    )
  })
