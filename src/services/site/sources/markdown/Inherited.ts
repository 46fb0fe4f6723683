/** Front matter that a file gets from its folders and its site's configuration. Some of it keeps the file private. */
import * as Glob from "effect/Glob"
import * as Predicate from "effect/Predicate"
import { ignoreFile } from "../FileNames.ts"
import { type Data, Facts } from "./FrontMatter.ts"
import type { Layout } from "./Layout.ts"

const tables = (value: unknown): Array<Data> => [value].flat().filter(Predicate.isObject)

/** Whether a pattern in Jekyll's configuration or Eleventy's ignore file names the file or a folder that holds it. */
export const covers = (pattern: string, path: string): boolean => {
  const tidy = pattern.replace(/^\.?\/|\/$/g, "")
  return tidy === "" || [tidy, `${tidy}/**`].some((glob) => Glob.match(Glob.make(glob), path))
}

const jekyllDefaults = ({ config, root }: Layout, path: string): Array<Data> => {
  const type = /(?:^|\/)_([^/]+)\//.exec(path)?.[1] ?? "pages"
  return tables(config.value("defaults")).flatMap(({ scope, values }) => {
    const within = new Facts(tables(scope)[0] ?? {})
    const applies = (within.text("type") ?? type) === type && covers(within.text("path") ?? "", path.slice(root.length))
    return applies ? tables(values) : []
  })
}

/** A rule of Hugo's `cascade` may be meant for some pages only. Its target is read as far as its path. */
const cascades = (cascade: unknown, address: string): Array<Data> =>
  tables(cascade).flatMap(({ target, _target, ...values }): Array<Data> => {
    const pattern = new Facts(tables(target ?? _target)[0] ?? {}).text("path")
    return pattern === undefined || Glob.match(Glob.make(pattern.toLowerCase()), address.toLowerCase()) ? [values] : []
  })

export interface Inherited {
  /** Outermost first. */
  readonly defaults: ReadonlyArray<Data>
  /** A section or a bundle that holds it is a draft, or Eleventy is told to ignore it. */
  readonly isDraft: boolean
}

/** `dataAt` gives a data file's values, or a Markdown file's front matter. */
export const inheritedBy = (path: string, layout: Layout, dataAt: (path: string) => Data | undefined): Inherited => {
  const address = `/${path.slice(layout.contentRoots[0]?.length).replace(/(?:\/_?index)?\.\w+$/, "")}`
  const defaults = [...jekyllDefaults(layout, path), ...cascades(layout.config.value("cascade"), address)]
  const isIgnoredFrom = (folder: string) =>
    new Facts(dataAt(folder + ignoreFile) ?? {})
      .list(["patterns"])
      .some((pattern) => covers(pattern, path.slice(folder.length)))
  let [folder, isDraft] = ["", isIgnoredFrom("")]
  for (const name of path.split("/").slice(0, -1)) {
    folder += `${name}/`
    // Eleventy gives the values in `posts/posts.json` to every file in `posts`.
    defaults.push(...tables([dataAt(`${folder}${name}.json`), dataAt(`${folder}${name}.11tydata.json`)]))
    isDraft ||= isIgnoredFrom(folder)
    const section = dataAt(`${folder}_index.md`)
    defaults.push(...cascades(section?.cascade, address))
    const own = section ?? (layout.contentRoots.includes(folder) ? undefined : dataAt(`${folder}index.md`))
    isDraft ||= own !== undefined && ["draft", "headless"].some((flag) => new Facts(own).flag(flag))
  }
  defaults.push(...tables(dataAt(path.replace(/\.\w+$/, ".11tydata.json"))))
  return { defaults, isDraft }
}
