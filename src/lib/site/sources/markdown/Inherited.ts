/** Front matter that a file gets from its folders and its site's configuration. Some of it keeps the file private. */
import { eleventyDataEndings } from "../FileNames.ts"
import { type Data, Facts, table, tables } from "./FrontMatter.ts"
import { hugoGlob, looseGlob, withContents } from "./Globs.ts"
import type { Layout } from "./Layout.ts"

/** The rule with the longer path wins, whatever their order. */
const jekyllDefaults = ({ config, root }: Layout, path: string): Array<Data> => {
  const type = /(?:^|\/)_([^/]+)\//.exec(path)?.[1] ?? "pages"
  return tables(config.value("defaults"))
    .map(({ scope, values }) => ({ scope: table(scope), values }))
    .filter(({ scope }) => (scope.text("type") ?? type) === type)
    .map(({ scope, values }) => ({
      pattern: scope.text("path") ?? "",
      isTyped: scope.text("type") !== undefined,
      values,
    }))
    .filter(({ pattern }) => withContents(pattern, looseGlob)(path.slice(root.length)))
    .toSorted((a, b) => a.pattern.length - b.pattern.length || Number(a.isTyped) - Number(b.isTyped))
    .flatMap(({ values }) => tables(values))
}

/** A rule of Hugo's `cascade` may be meant for some pages only. Of the rules in one list, the first wins. */
const cascades = (cascade: unknown, address: string, kind: string): Array<Data> =>
  tables(cascade)
    .flatMap(({ target, _target, params, ...values }): Array<Data> => {
      const wanted = table(target ?? _target)
      const applies = Object.entries({ path: address, kind, environment: "production" }).every(([name, value]) => {
        const pattern = wanted.text(name)
        return pattern === undefined || hugoGlob(pattern)(value)
      })
      return applies ? [{ ...tables(params)[0], ...values }] : []
    })
    .toReversed()

export interface Inherited {
  /** Outermost first. */
  readonly defaults: ReadonlyArray<Data>
  /** A section or a bundle that holds it is a draft. */
  readonly isDraft: boolean
}

/** `dataAt` gives a data file's values, or a Markdown file's front matter. */
export const inheritedBy = (path: string, layout: Layout, dataAt: (path: string) => Data | undefined): Inherited => {
  const { config, contentRoots, generator } = layout
  // The language is not a part of a file's address, and each language has its own section files.
  const [, language = ""] = /(\.[a-z]{2}(?:-\w+)?)\.\w+$/i.exec(path) ?? []
  const languages = [language, "", `.${config.text("defaultContentLanguage") ?? "en"}`]
  const indexIn = (folder: string, name: string) =>
    languages
      .values()
      .flatMap((suffix) => [".md", ".markdown"].map((extension) => dataAt(folder + name + suffix + extension)))
      .find((data) => data !== undefined)
  const address = `/${path
    .slice(contentRoots[0]?.length)
    .replace(/\.\w+$/, "")
    .slice(0, -language.length || undefined)}`.replace(/\/_?index$/, "")
  const kind = /\/_index\./.test(path) ? "section" : "page"
  const dataBeside = (stem: string) => tables(eleventyDataEndings.map((ending) => dataAt(stem + ending)))
  const defaults = [...jekyllDefaults(layout, path), ...cascades(config.value("cascade"), address, kind)]
  let [folder, isDraft] = ["", false]
  for (const name of path.split("/").slice(0, -1)) {
    folder += `${name}/`
    // Eleventy gives the values in `posts/posts.json` to every file in `posts`.
    defaults.push(...dataBeside(folder + name))
    const section = indexIn(folder, "_index")
    defaults.push(...cascades(section && new Facts(section).value("cascade"), address, kind))
    const own = section ?? (contentRoots.includes(folder) ? undefined : indexIn(folder, "index"))
    isDraft ||= own !== undefined && ["draft", "headless"].some((flag) => new Facts(own).flag(flag))
  }
  if (generator !== "hugo") defaults.push(...dataBeside(path.replace(/\.\w+$/, "")))
  return { defaults, isDraft }
}
