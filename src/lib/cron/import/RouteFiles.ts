/** Which source file serves a path, in Next.js and as a plain Vercel function. */

export const routeFolders = ["app", "src/app", "pages", "src/pages", "api"]

const extensions = ["ts", "js", "tsx", "mjs", "py", "go", "rb"]

/** The names that the file would most likely have, for when the source is not at hand. */
export const likelyRouteFiles = (path: string): Array<string> => {
  const route = path.replace(/\/?(?:\?.*)?$/, "")
  const stems = ["", "src/"].flatMap((src) => [
    `${src}app${route}/route`,
    `${src}pages${route}`,
    `${src}pages${route}/index`,
  ])
  return [...stems, route.slice(1), `${route.slice(1)}/index`].flatMap((stem) =>
    extensions.map((extension) => `${stem}.${extension}`),
  )
}

/** The segments of the route that a file serves. A route group, such as `(admin)`, is no part of the URL. */
const segmentsOf = (file: string): Array<string> | undefined => {
  const [, stem = "", extension = ""] = /^(.*)\.(\w+)$/.exec(file) ?? []
  if (!extensions.includes(extension)) return undefined
  const inAppRouter = /^(?:src\/)?app\/(.*\/)?route$/.exec(stem)
  if (inAppRouter) return (inAppRouter[1] ?? "").split("/").filter((segment) => !/^(?:\(.*\))?$/.test(segment))
  return /^(?:(?:src\/)?pages\/|(?=api\/))(.*?)(?:\/index)?$/.exec(stem)?.[1]?.split("/")
}

/** Sorts before that of a less specific route, as a router prefers them. Undefined if the route does not match. */
const rankOf = (
  [segment, ...rest]: ReadonlyArray<string>,
  [wanted, ...further]: ReadonlyArray<string>,
): string | undefined => {
  if (segment?.startsWith("[[...")) return "3"
  if (segment === undefined || wanted === undefined) return segment === wanted ? "" : undefined
  if (segment.startsWith("[...")) return "2"
  const own = segment === wanted ? "0" : segment.startsWith("[") ? "1" : undefined
  const later = own && rankOf(rest, further)
  return later === undefined ? undefined : `${own}${later}`
}

export const routeFileFinder = (files: Iterable<string>): ((path: string) => string | undefined) => {
  const routes = Array.from(files, (file) => ({ file, segments: segmentsOf(file) }))
  return (path) => {
    const wanted = path.replace(/\?.*/, "").split("/").filter(Boolean)
    const matches = routes.flatMap(({ file, segments }) => {
      const rank = segments && rankOf(segments, wanted)
      return rank === undefined ? [] : [{ file, rank }]
    })
    return matches.toSorted((a, b) => a.rank.localeCompare(b.rank))[0]?.file
  }
}
