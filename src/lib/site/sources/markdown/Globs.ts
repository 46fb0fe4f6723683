/** Each generator's patterns, as tests of a path. */
import * as Glob from "effect/Glob"

export type Matcher = (path: string) => boolean

export const glob = (pattern: string): Matcher => {
  const compiled = Glob.make(pattern, { dot: true })
  return (path) => Glob.match(compiled, path)
}

const unrooted = (pattern: string): string => pattern.trim().replace(/^\.?\/|\/$/g, "")

/** Also matches all that is inside a folder that it names. */
export const withContents = (pattern: string, make = glob): Matcher => {
  const tidy = unrooted(pattern)
  return tidy === "" || tidy === "." ? () => true : anyOf([make(tidy), make(`${tidy}/**`)])
}

export const anyOf =
  (matchers: ReadonlyArray<Matcher>): Matcher =>
  (path) =>
    matchers.some((matches) => matches(path))

/** In Jekyll and Zola, `*` also matches a slash. */
export const looseGlob = (pattern: string): Matcher => {
  const flat = (text: string) => text.replaceAll("/", "\0")
  const matches = glob(flat(pattern.replaceAll("**/", "{,*/}").replaceAll("**", "*")))
  return (path) => matches(flat(path))
}

/** Hugo ignores letter case, and its `**` may be a part of a name. */
export const hugoGlob = (pattern: string): Matcher => {
  const matches = glob(
    pattern
      .toLowerCase()
      .replace(/\*\*(?=[^/},])/g, "**/*")
      .replace(/(?<=[^/{,])\*\*/g, "{*,*/**}"),
  )
  return (path) => matches(path.toLowerCase())
}

/** The lines of a .gitignore. The last line that names a file or folder decides, and nothing inside an ignored folder comes back. */
export const gitIgnore = (lines: ReadonlyArray<string>): Matcher => {
  const rules = lines.map((line) => {
    const pattern = line.replace(/^!/, "")
    const matches = glob((/\/./.test(pattern) ? "" : "**/") + unrooted(pattern))
    return { ignores: pattern === line, onlyFolders: pattern.endsWith("/"), matches }
  })
  const decide = (path: string, isFolder: boolean) =>
    rules.findLast(({ onlyFolders, matches }) => (isFolder || !onlyFolders) && matches(path))?.ignores === true
  const folders = new Map<string, boolean>()
  const isInIgnoredFolder = (path: string): boolean => {
    const folder = path.slice(0, Math.max(0, path.lastIndexOf("/")))
    if (folder !== "" && !folders.has(folder)) folders.set(folder, isInIgnoredFolder(folder) || decide(folder, true))
    return folders.get(folder) === true
  }
  return (path) => isInIgnoredFolder(path) || decide(path, false)
}
