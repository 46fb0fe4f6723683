/** Which generator a folder was kept for, and so where its content and files are. */
import * as Predicate from "effect/Predicate"
import { exportMarker, isMarkdown, markerName } from "../FileNames.ts"
import { type Data, Facts, tables } from "./FrontMatter.ts"

export type Generator = "hugo" | "jekyll" | "zola" | "astro" | "eleventy" | "pawl" | "unknown"

export interface Layout {
  readonly generator: Generator
  /** The archive's one top folder, with its slash, if it has one. */
  readonly root: string
  /** Addresses are made from a file's path below the first of these that holds it. */
  readonly contentRoots: ReadonlyArray<string>
  /** Where a link that starts with a slash is looked for. */
  readonly fileRoots: ReadonlyArray<string>
  readonly config: Facts
}

const topFolder = (paths: ReadonlySet<string>): string => {
  const tops = new Set(paths.values().map((path) => path.slice(0, path.indexOf("/") + 1)))
  return tops.size === 1 ? ([...tops][0] ?? "") : ""
}

const formats = ["toml", "yaml", "yml", "json"]

const configPaths = ["", "config/_default/"].flatMap((folder) =>
  ["hugo", "zola", "config", "_config"].flatMap((name) => formats.map((format) => `${folder}${name}.${format}`)),
)

/** Hugo merges the files of its `config` folder over the site's own. A file named after a key holds that key's value. */
const withConfigFolder = (
  settings: Data,
  names: ReadonlyArray<string>,
  read: (name: string) => Data | undefined,
): Data => {
  const merged: Record<string, unknown> = { ...settings }
  for (const environment of ["_default", "production"]) {
    for (const key of ["config", "hugo", "module", "languages", "cascade", "frontmatter"]) {
      for (const values of tables(formats.map((format) => read(`config/${environment}/${key}.${format}`)))) {
        const part = key === "config" || key === "hugo" ? values : { [key]: values[key] ?? values }
        for (const [name, value] of Object.entries(part)) {
          const before = merged[name]
          merged[name] = Predicate.isObject(before) && Predicate.isObject(value) ? { ...before, ...value } : value
        }
      }
    }
  }
  // `languages.fr.toml` holds the settings of one language.
  for (const name of names) {
    const language = /^config\/(?:_default|production)\/languages\.([\w-]+)\.\w+$/.exec(name)?.[1]
    if (language === undefined) continue
    const languages = tables(merged.languages)[0]
    merged.languages = { ...languages, [language]: { ...tables(languages?.[language])[0], ...read(name) } }
  }
  return merged
}

export const detectLayout = (paths: ReadonlySet<string>, data: (path: string) => Data | undefined): Layout => {
  const root = topFolder(paths)
  const some = (test: (path: string) => boolean) => paths.values().some(test)
  const holds = (folder: string) => some((path) => path.startsWith(root + folder) && isMarkdown(path))
  const marked = (name: string) => some((path) => markerName.test(path) && path.startsWith(root + name))
  const configFile = configPaths.find((name) => paths.has(root + name))
  const settings = withConfigFolder(
    (configFile === undefined ? undefined : data(root + configFile)) ?? {},
    [...paths].map((path) => path.slice(root.length)),
    (name) => data(root + name),
  )
  const config = new Facts(settings)
  const layout = (generator: Generator, contentRoots: ReadonlyArray<string>, fileRoots: ReadonlyArray<string>) => ({
    generator,
    root,
    contentRoots: contentRoots.map((folder) => root + folder),
    fileRoots: [...fileRoots, ...contentRoots, ""].map((folder) => root + folder),
    config,
  })
  if (paths.has(root + exportMarker)) return layout("pawl", ["content/"], ["static/"])
  if (marked("astro.")) {
    return layout("astro", ["src/content/docs/", "src/content/", "src/pages/", "src/data/"], ["public/"])
  }
  if (marked(".eleventy.") || marked("eleventy.")) {
    return layout("eleventy", [["content/", "src/"].find(holds) ?? ""], ["public/"])
  }
  if (configFile?.startsWith("_") || some((path) => /(?:^|\/)_posts\//.test(path))) return layout("jekyll", [""], [])
  const content = `${config.text("contentDir") ?? "content"}/`
  if (configFile !== undefined && holds(content)) {
    return layout(Predicate.hasProperty(settings, "base_url") ? "zola" : "hugo", [content], ["static/", "assets/"])
  }
  return layout("unknown", [""], ["static/", "public/"])
}

/** The file's path below its content root. Nothing for what belongs to themes, build output and the like. */
export const contentPath = ({ generator, contentRoots }: Layout, path: string): string | undefined => {
  const root = contentRoots.find((folder) => path.startsWith(folder))
  const below = root === undefined ? undefined : path.slice(root.length)
  const machinery = /^(?:_site|_includes|_layouts|_data|vendor)\//
  return (generator === "jekyll" || generator === "eleventy") && machinery.test(below ?? "") ? undefined : below
}
