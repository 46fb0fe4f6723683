/** Where a generator listed the posts of each tag, category and author. */
import { TermKind } from "../../../../services/site/model/Term.ts"
import { slugify } from "../../Paths.ts"
import type { Term } from "../Items.ts"
import { hugoPattern, hugoSlugger, tidyPath, zolaSlugger } from "./Address.ts"
import { type Facts, table, tableAt, tables } from "./FrontMatter.ts"
import type { Language } from "./Languages.ts"
import type { Generator } from "./Layout.ts"
import { lastPage, type Pagination, paginationOf } from "./Pagination.ts"
import { githubSlug, hyphenate } from "./Slugs.ts"
import type { Survey } from "./Survey.ts"

/** The names of the feeds that each listing had. */
export const feedNames = ({ config }: Language, generator: Generator): Array<string> => {
  if (generator === "hugo") return [`${tableAt(config, "outputFormats", "rss").text("baseName") ?? "index"}.xml`]
  const named = config.list(["feed_filenames", "feed_filename"])
  return generator !== "zola" ? [] : named.length > 0 ? named : ["atom.xml"]
}

/** The taxonomies of Hugo or Zola, by their plural names. */
export const taxonomiesOf = ({ data: { taxonomies } }: Facts, generator: Generator): Array<string> => {
  if (generator === "zola") return tables(taxonomies).flatMap((one) => table(one).text("name") ?? [])
  if (generator !== "hugo") return []
  return taxonomies === undefined ? ["tags", "categories"] : Object.values(table(taxonomies).data).map(String)
}

const singular = { tags: "tag", categories: "category", authors: "author" }

/** The kind of term that a taxonomy is here, if any. Front matter is read under both names. */
export const kindOf = (taxonomy: string): TermKind | undefined =>
  TermKind.literals.find((kind) => kind === taxonomy || singular[kind] === taxonomy)

/** Of a taxonomy of Hugo or Zola, unless Hugo was told to make none. */
export const indexPathOf = (taxonomy: string, { config, prefix }: Language): string | undefined => {
  if (config.list(["disableKinds"]).includes("taxonomy")) return undefined
  const pattern = hugoPattern(config, "taxonomy", taxonomy, `/${taxonomy}`)?.replace(/:\w+/g, taxonomy)
  return tidyPath([prefix, config.text("taxonomy_root") ?? "", pattern ?? taxonomy].join("/"))
}

/** Of the listings of a taxonomy's terms. */
export const termPagination = (taxonomy: string, language: Language, generator: Generator): Pagination | undefined =>
  paginationOf(
    table(tables(language.config.data.taxonomies).find(({ name }) => name === taxonomy)),
    language,
    generator,
  )

export const termPathOf = (
  taxonomy: string,
  name: string,
  { config, prefix }: Language,
  generator: Generator,
): string | undefined => {
  if (generator === "zola")
    return tidyPath(
      [prefix, config.text("taxonomy_root") ?? "", taxonomy, zolaSlugger(config, "taxonomies")(name)].join("/"),
    )
  if (config.list(["disableKinds"]).includes("term")) return undefined
  const slug = hugoSlugger(config)(name)
  const pattern = hugoPattern(config, "term", taxonomy, `/${taxonomy}/${slug}`) ?? `${taxonomy}/:slug`
  return tidyPath(`${prefix}/${pattern.replace(/:sections?/, taxonomy).replace(/:\w+/, () => slug)}`)
}

type Listing = readonly [path: string, pagination?: Pagination | undefined]

const autopage = table({ pagination: { enabled: true } })

/** Those of the plugins jekyll-archives and jekyll-paginate-v2. */
const jekyllListings = ({ kind, name }: Term, language: Language): Array<Listing> => {
  const [archives, autopages] = [tableAt(language.config, "jekyll-archives"), tableAt(language.config, "autopages")]
  const at = (pattern = `/${singular[kind]}/:name/`) => tidyPath(pattern.replace(/:\w+/, hyphenate(name)))
  const listings: Array<Listing> = []
  if (archives.list(["enabled"]).some((enabled) => enabled === kind || enabled === "all"))
    listings.push([at(tableAt(archives, "permalinks").text(singular[kind]))])
  if (autopages.flag("enabled") && tableAt(autopages, kind).flag("enabled") !== false)
    listings.push([at(tableAt(autopages, kind).text("permalink")), paginationOf(autopage, language, "jekyll")])
  return kind === "authors" ? [] : listings
}

/** Those of the plugin jekyll-feed. */
const jekyllFeeds = ({ kind, name }: Term, feed: Facts): Array<string> => {
  if (kind === "tags" && feed.peek("tags"))
    return [`${tidyPath(tableAt(feed, "tags").text("path") ?? "feed/by_tag")}${name}.xml`]
  return kind === "categories" && feed.list(["categories"]).includes(name) ? [`/feed/${name}.xml`] : []
}

/**
 * Gives a term with the addresses of its old listings and feeds, and all of those addresses. Call it once for each post
 * that has the term: each adds the page of the listing that it takes to hold the posts so far.
 */
export const makeTermLocator = ({
  layout: { generator, config, languages },
  paths,
}: Survey): ((term: Term, language: Language) => { readonly term: Term; readonly paths: ReadonlyArray<string> }) => {
  // In Astro and Next.js, a page such as `tag/[name]` lists them.
  const routes = new Set(
    paths.flatMap(
      (path) =>
        /(?<=^(?:src\/)?(?:pages|app)\/)(?:[\w-]+\/)*(?:tags?|categor(?:y|ies)|authors?)\/(?=\[)/.exec(path) ?? [],
    ),
  )
  const listingsOf = (term: Term, language: Language): Array<Listing> => {
    const { kind, name } = term
    if (generator === "jekyll") return jekyllListings(term, language)
    const own = [...routes].filter((route) => kindOf(route.split("/").at(-2) ?? "") === kind)
    return [
      ...taxonomiesOf(language.config, generator).flatMap((taxonomy): Array<Listing> => {
        const path = kindOf(taxonomy) === kind ? termPathOf(taxonomy, name, language, generator) : undefined
        return path === undefined ? [] : [[path, termPagination(taxonomy, language, generator)]]
      }),
      ...own.flatMap((route) => [...new Set([githubSlug(name), name])].map((slug): Listing => [`/${route}${slug}/`])),
    ]
  }
  const postsAt = new Map<string, number>()
  const counted = (path: string) => postsAt.set(path, (postsAt.get(path) ?? 0) + 1).get(path)!
  return (term, language) => {
    const listings = listingsOf(term, language)
    const old = listings.flatMap(([path, pagination]) => [path, ...lastPage(counted(path), path, pagination)])
    const feeds = [
      ...listings.flatMap(([path]) => feedNames(language, generator).map((name) => path + name)),
      ...jekyllFeeds(term, tableAt(config, "feed")),
    ]
    // The main language is at the root here, wherever it was there.
    const prefix = language === languages[0] ? "" : language.prefix
    const aliases = old.filter((path) => path !== `${prefix}/${term.kind}/${slugify(term.name)}/`)
    return {
      term: { ...term, ...(aliases.length > 0 && { aliases }), ...(feeds.length > 0 && { feeds }) },
      paths: [...old, ...feeds],
    }
  }
}
