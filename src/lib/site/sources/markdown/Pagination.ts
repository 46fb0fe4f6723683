/** The addresses at which a generator put the later pages of a listing. */
import { tidyPath } from "./Address.ts"
import { type Facts, tableAt } from "./FrontMatter.ts"
import type { Language } from "./Languages.ts"
import type { Generator } from "./Layout.ts"

export interface Pagination {
  /** Below the listing's folder. It has `:num` for the number, or ends in `*`, which stands for them all. */
  readonly pattern: string
  readonly size: number
  /** The lowest number that is in an address. */
  readonly first: number
}

/** `/page/1/` and on. Zola may have no word before the number, and a wildcard would then take the whole folder. */
const below = (word: string, size = 1): Pagination =>
  word === "" ? { pattern: ":num", size, first: 1 } : { pattern: `${word}/*`, size: Infinity, first: 1 }

/** `own` is the listing's front matter, or its taxonomy's settings. */
export const paginationOf = (own: Facts, { config }: Language, generator: Generator): Pagination | undefined => {
  const [given, general] = [tableAt(own, "pagination"), tableAt(config, "pagination")]
  const paginateBy = Number(own.peek("paginate_by"))
  if (paginateBy > 0)
    return below(own.data.paginate_path === "" ? "" : own.peekText("paginate_path") || "page", paginateBy)
  switch (generator) {
    // Hugo's templates decide which listings have pages, and of what length. Content alone may be Hugo's.
    case "hugo":
    case "unknown":
      return below(general.text("path") ?? config.text("paginatePath") ?? "page")
    // The plugin jekyll-paginate-v2.
    case "jekyll": {
      const setting = (name: string) => given.text(name) ?? general.text(name)
      return given.flag("enabled")
        ? { pattern: setting("permalink") ?? "page:num", size: Number(setting("per_page")) || 10, first: 2 }
        : undefined
    }
    case "eleventy":
      return given.peek("data") === undefined ? undefined : below("", Number(given.text("size")) || 1)
    default:
      return undefined
  }
}

const pageAt = (number: number, path: string, { pattern, first }: Pagination): Array<string> => {
  const address = tidyPath(path.replace(/[^/]*$/, "") + pattern.replace(":num", String(number)))
  return number < first ? [] : [address.replace(/\*\/$/, "*")]
}

const pageCount = (posts: number, { size }: Pagination): number => Math.max(1, Math.ceil(posts / Math.max(1, size)))

/** Of the listing at `path`, if it has so many posts. */
export const laterPages = (posts: number, path: string, pagination: Pagination | undefined): Array<string> =>
  pagination === undefined
    ? []
    : Array.from({ length: pageCount(posts, pagination) }, (_, index) => pageAt(index + 1, path, pagination)).flat()

/** The last of `laterPages`, if there are any. */
export const lastPage = (posts: number, path: string, pagination: Pagination | undefined): Array<string> =>
  pagination === undefined ? [] : pageAt(pageCount(posts, pagination), path, pagination)
