/** The address at which each generator publishes a file. */
import * as DateTime from "effect/DateTime"
import * as Option from "effect/Option"
import { dayMs } from "../../../platform/Durations.ts"
import type { WrittenDate } from "../../Dates.ts"
import { decodePath } from "../Links.ts"
import { type Facts, table, tableAt, tables } from "./FrontMatter.ts"
import { hugoGlob } from "./Globs.ts"
import type { Generator, Layout, Place } from "./Layout.ts"
import {
  githubSlug,
  hugoPath,
  hyphenate,
  jekyllTitle,
  needsTransliteration,
  type Slugger,
  withoutAccents,
  zolaSlug,
} from "./Slugs.ts"
import { evaluate } from "./Variables.ts"

export interface FilePosition {
  /** Below the content root, without a bundle's own folder. */
  readonly folders: ReadonlyArray<string>
  /** Of the file or its bundle, without extension. Empty for the home page. */
  readonly name: string
}

export const positionOf = (contentPath: string): FilePosition => {
  const folders = contentPath.replace(/\.[^./]+$/, "").split("/")
  if (/^_?index$/i.test(folders.at(-1) ?? "")) folders.pop()
  return { name: folders.pop() ?? "", folders }
}

export const datedName = /^(\d{4}-\d\d?-\d\d?)(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d))?[-_](?=.)/

/** A path from the root that ends in a slash, unless it names a file. */
export const tidyPath = (written: string): string => {
  const path = `/${decodePath(written.replace(/^https?:\/\/[^/]+/i, ""))}`
    .replace(/\/index\.html?$/i, "/")
    .replace(/\/{2,}/g, "/")
  return /\/$|\.(?:html?|php|aspx?)$/i.test(path) ? path : `${path}/`
}

type Tokens = Readonly<Record<string, string | undefined>>

const padded = (value: number, width = 2): string => String(value).padStart(width, "0")

/** Jekyll's names, Hugo's, and the parts of Go's layout for dates. */
const dateTokens = (written: WrittenDate["day"] | undefined): Tokens => {
  if (written === undefined) return {}
  const { year, month, day } = written
  const date = new Date(Date.UTC(year, month - 1, day))
  const dayOfYear = (date.getTime() - Date.UTC(year, 0, 0)) / dayMs
  const monthName = "January February March April May June July August September October November December".split(" ")[
    month - 1
  ]!
  const dayName = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ")[date.getUTCDay()]!
  const names = {
    "year 2006": String(year),
    "short_year 06": padded(year % 100),
    "month 01": padded(month),
    "i_month 1": String(month),
    "long_month monthname January": monthName,
    "short_month Jan": monthName.slice(0, 3),
    "day 02": padded(day),
    "i_day 2": String(day),
    "long_day weekdayname": dayName,
    short_day: dayName.slice(0, 3),
    weekday: String(date.getUTCDay()),
    y_day: padded(dayOfYear, 3),
    yearday: String(dayOfYear),
  }
  return Object.fromEntries(
    Object.entries(names).flatMap(([all, value]) => all.split(" ").map((name) => [name, value])),
  )
}

export interface Subject extends Place {
  readonly position: FilePosition
  readonly facts: Facts
  readonly title: string
  readonly date: WrittenDate | undefined
  readonly isPost: boolean
  readonly isSection: boolean
}

interface Rule {
  readonly slug: string
  readonly byDefault: string
  readonly pattern?: string | undefined
  readonly tokens?: Tokens
  /** The last step, for an address that the front matter does not give. */
  readonly finish?: Slugger
  /** Why `byDefault` may not be the old address. */
  readonly doubt?: string | undefined
}

const jekyllStyles: Tokens = {
  date: "/:categories/:year/:month/:day/:title:output_ext",
  pretty: "/:categories/:year/:month/:day/:title/",
  ordinal: "/:categories/:year/:y_day/:title:output_ext",
  weekdate: "/:categories/:year/W:week/:short_day/:title:output_ext",
  none: "/:categories/:title:output_ext",
}

/** Jekyll makes an address from the time in the site's zone, however the date was written. */
export const jekyllDate = (date: Pick<WrittenDate, "instant"> | undefined, timeZone: string | undefined): Tokens => {
  const zoned = date && Option.getOrUndefined(DateTime.makeZoned(date.instant, { timeZone: timeZone ?? "UTC" }))
  if (zoned === undefined) return {}
  const { hour, minute, second, ...day } = DateTime.toParts(zoned)
  return { ...(timeZone && dateTokens(day)), hour: padded(hour), minute: padded(minute), second: padded(second) }
}

const jekyll = ({ below, position, facts, date, isPost, language: { config } }: Subject): Rule => {
  const stem = below.replace(/\.[^./]+$/, "")
  const slug = jekyllTitle(facts.text("slug") ?? position.name.replace(datedName, ""))
  const style = config.text("permalink") ?? "date"
  const pattern = jekyllStyles[style] ?? style
  const [, above = "", collection, inside = stem] = /^(.*?)(?:^|\/)_([^/]+)\/(.*)$/.exec(stem) ?? []
  const settings = tableAt(config, "collections", collection ?? "")
  // A page follows the pattern of posts only in whether it ends with a slash.
  const extension = /\.(?:xml|json|txt|atom|rss)$/.exec(below)?.[0]
  const ending = extension ?? (pattern.endsWith("/") || /(?:^|\/)index$/.test(stem) ? "" : ".html")
  const categories = [...above.split("/"), ...facts.list(["category"]), ...facts.list(["categories"], /\s+/)]
  const folders = position.folders.filter((folder) => !/^_(?:pages|posts|drafts)$/.test(folder))
  const isOfPosts = collection === "posts" || collection === "drafts" || (isPost && config.entries().length === 0)
  return {
    slug,
    byDefault:
      [...folders.map((folder) => folder.replace(/^_/, "")), isOfPosts ? slug : position.name].join("/") + ending,
    pattern: settings.text("permalink") ?? (isOfPosts ? pattern : undefined),
    tokens: {
      ...jekyllDate(date, config.text("timezone")),
      title: slug,
      slug: hyphenate(slug),
      name: hyphenate(isOfPosts ? position.name.replace(datedName, "") : (stem.split("/").at(-1) ?? "")),
      basename: position.name,
      collection,
      path: collection === undefined ? position.folders.join("/") : inside,
      output_ext: ".html",
      categories: [...new Set(categories.map((name) => name.toLowerCase()))].join("/"),
      slugified_categories: [...new Set(categories.map(hyphenate))].join("/"),
    },
  }
}

export const hugoSlugger =
  (config: Facts): Slugger =>
  (text) => {
    const path = hugoPath(config.flag("removePathAccents") ? withoutAccents(text) : text)
    return config.flag("disablePathToLower") ? path : path.toLowerCase()
  }

/** Patterns are by kind of page and then by section, by section alone, or in a list of which the first that fits counts. */
export const hugoPattern = (config: Facts, kind: string, section: string, path: string): string | undefined => {
  const all = config.peek("permalinks")
  if (Array.isArray(all)) {
    const fits = (rule: Facts) =>
      Object.entries({ kind, path }).every(([name, value]) =>
        hugoGlob(tableAt(rule, "target").text(name) ?? "**")(value),
      )
    return tables(all).map(table).find(fits)?.text("pattern")
  }
  const pattern =
    tableAt(table(all), kind).peek(section) ??
    (kind === "page" || kind === "term" ? table(all).peek(section) : undefined)
  return typeof pattern === "string" ? pattern : undefined
}

const hugo = ({ position, facts, title, isSection, language: { config, prefix } }: Subject): Rule => {
  const urlize = hugoSlugger(config)
  const folders = isSection ? [...position.folders, position.name] : position.folders
  const [section = ""] = folders
  const takesDateFromName = tableAt(config, "frontmatter")
    .list(["date"])
    .some((name) => /^:filename$/i.test(name))
  const fromName = takesDateFromName && datedName.test(position.name) ? position.name.replace(datedName, "") : undefined
  const given = isSection ? undefined : (facts.text("slug") ?? fromName)
  const [name, slug] = [urlize(position.name), urlize(given ?? position.name)]
  const sections = folders.map(urlize)
  const ugly = config.peek("uglyURLs")
  const isUgly = !isSection && (ugly === true || table(ugly).peek(section) === true)
  const pattern = hugoPattern(
    config,
    isSection ? "section" : "page",
    section || "/",
    `/${[...position.folders, position.name].join("/")}`,
  )
  return {
    slug,
    byDefault: [...position.folders.map(urlize), slug].join("/"),
    // `:sections[1:]` is a slice.
    pattern: pattern?.replace(
      /:sections\[(\d*|last)(:?)(\d*|last)\]/g,
      (_, from: string, colon: string, to: string) => {
        const [start, end] = [from, to].map((index) =>
          index === "last" ? sections.length - 1 : index ? Number(index) : undefined,
        )
        return sections.slice(start, colon ? end : (start ?? 0) + 1).join("/")
      },
    ),
    tokens: {
      section: urlize(section),
      sections: sections.join("/"),
      title: urlize(title),
      slug: urlize(given ?? title),
      filename: name,
      contentbasename: name,
      slugorfilename: slug,
      slugorcontentbasename: slug,
    },
    finish: (path) => `${prefix}/${urlize(isUgly ? path.replace(/(?:\/|\.html)?$/, ".html") : path)}`,
  }
}

export const zolaSlugger = (config: Facts, of: "paths" | "taxonomies"): Slugger => {
  const strategy = tableAt(config, "slugify").text(of) ?? "on"
  return strategy === "on"
    ? zolaSlug
    : (text) => (strategy === "safe" ? text.replace(/[<>:"/\\|?*]|[ .]+$/g, "") : text)
}

const zola = ({ position, facts, isSection, language: { config, prefix } }: Subject): Rule => {
  const keepsDate = tableAt(config, "slugify").flag("paths_keep_dates")
  const name = facts.text("slug") ?? (keepsDate ? position.name : position.name.replace(datedName, ""))
  const slugger = zolaSlugger(config, "paths")
  const slug = isSection ? position.name : slugger(name)
  return {
    slug,
    byDefault: [prefix, ...position.folders, slug].join("/"),
    doubt:
      !isSection && slugger === zolaSlug && needsTransliteration(name)
        ? "Zola spelled its name in Latin letters"
        : undefined,
  }
}

/** `a/a.md` is at `/a/`, like `a/index.md`. */
const eleventy = ({ below, position: { folders, name } }: Subject): Rule => ({
  slug: name,
  byDefault: [...folders, ...(name === folders.at(-1) && !/\/index\.\w+$/.test(below) ? [] : [name])].join("/"),
})

const astro = ({ position, facts, mount }: Subject): Rule => {
  const slugger: Slugger = mount.collection === undefined ? (name) => name : githubSlug
  const slug = facts.text("slug")
  const inside = [...position.folders, position.name].join("/").slice(mount.at.length)
  // In a collection, `slug` stands for all of the path below the collection's folder.
  return {
    slug: slug ?? slugger(position.name),
    byDefault: mount.at + (slug ?? inside.split("/").map(slugger).join("/")),
  }
}

/** In Next.js and SvelteKit, `a/page.mdx` is at `/a/`, and a folder in brackets only groups pages. */
const byFilePath = ({ position, facts, language }: Subject, { framework }: Layout): Rule => {
  const parts = [...position.folders, position.name]
  const kept = framework
    ? parts.filter((part, index) => !/^\(.*\)$/.test(part) && !(/^\+?page$/.test(part) && index === parts.length - 1))
    : parts
  const slug = facts.text("slug") ?? kept.at(-1)?.replace(/\s+/g, "-") ?? ""
  const folders = slug.startsWith("/") ? [] : kept.slice(0, -1)
  return { slug, byDefault: [language.prefix, ...folders, slug].join("/").replace(/\s+/g, "-") }
}

const rules: Record<Generator, (subject: Subject, layout: Layout) => Rule> = {
  jekyll,
  hugo,
  zola,
  eleventy,
  astro,
  pawl: byFilePath,
  unknown: byFilePath,
}

/** Nothing if the pattern asks for something that is not known. */
const fill = (pattern: string, { slug, tokens }: Rule, { below, facts, title, date }: Subject): string | undefined => {
  if (!/[:{]/.test(pattern)) return pattern
  const values: Tokens = { ...dateTokens(date?.day), slug, ...tokens }
  const undated = positionOf(below.replace(/(?<=^|\/)\d{4}-\d\d-\d\d-(?=[^/]+$)/, ""))
  const fileSlug = undated.name.replace(datedName, "")
  const filePathStem = `/${below.replace(/(?:\d{4}-\d\d-\d\d-)?([^/]+)\.\w+$/, "$1")}`
  const day = date && new Date(date.instant)
  const scope = {
    ...facts.data,
    title,
    date: day,
    page: { fileSlug, filePathStem, date: day, outputFileExtension: "html" },
  }
  let isComplete = !pattern.includes("{%")
  const path = pattern.replace(
    /\{\{([^{}]{1,500})\}\}|:([a-zA-Z]+(?:_[a-z]+)?|\d+)/g,
    (_, expression?: string, name = "") => {
      const value = expression === undefined ? values[name] : evaluate(expression, scope, "eleventy")
      isComplete &&= typeof value === "string"
      return value ?? ""
    },
  )
  return isComplete ? path : undefined
}

const ownPathNames: Partial<Record<Generator, string>> = {
  hugo: "url",
  zola: "path",
  jekyll: "permalink",
  eleventy: "permalink",
}

/** The name under which the front matter gives a path. The generator's own name for that comes first. */
const pathNameIn = (facts: Facts, generator: Generator): string | undefined =>
  [ownPathNames[generator] ?? "path", "path", "permalink", "url"].find((name) => {
    const value = facts.peek(name)
    // A whole URL under `url` is a link that the post is about.
    return (
      /^(?:string|number)$/.test(typeof value) &&
      !facts.isFlag(name) &&
      !(name === "url" && /^https?:/i.test(String(value)))
    )
  })

export const givenPath = (facts: Facts, generator: Generator): string | undefined => {
  const name = pathNameIn(facts, generator)
  const computed = generator === "eleventy" ? tableAt(facts, "eleventyComputed") : undefined
  return (computed?.isFlag("permalink") ? undefined : computed?.text("permalink")) ?? (name && facts.text(name))
}

export interface Address {
  readonly path: string
  readonly slug: string
  /** Where the generator put it, if the front matter gives a path under a name that the generator does not read. */
  readonly alias?: string | undefined
  /** Why `path` may not be the old address. */
  readonly doubt?: string | undefined
}

export const addressOf = (layout: Layout, subject: Subject): Address => {
  const { generator } = layout
  const { facts, language } = subject
  const rule = rules[generator](subject, layout)
  const given = givenPath(facts, generator)
  // An export writes each address out in full, and a colon in it is only a colon.
  if (generator === "pawl" && given !== undefined) return { path: tidyPath(given), slug: rule.slug }
  const fromRule = () => {
    const filled = rule.pattern && fill(rule.pattern, rule, subject)
    const path = filled ?? rule.byDefault
    const doubt = rule.pattern && !filled ? `The address pattern ${rule.pattern} is not understood` : rule.doubt
    return { path: tidyPath(rule.finish?.(path) ?? path), doubt }
  }
  const filled = given && fill(given.replace(/^https?:\/\/[^/]+/i, ""), rule, subject)
  // Hugo puts a `url` without a first slash below the language.
  const { path, doubt } = filled
    ? {
        path: tidyPath(generator === "hugo" && !filled.startsWith("/") ? `${language.prefix}/${filled}` : filled),
        doubt: undefined,
      }
    : { ...fromRule(), ...(given && { doubt: `The address pattern ${given} is not understood` }) }
  const ownName = ownPathNames[generator]
  const isForeign = filled && ownName !== undefined && (pathNameIn(facts, generator) ?? ownName) !== ownName
  const last = path
    .replace(/\/$|\.\w{3,4}$/, "")
    .split("/")
    .at(-1)
  return {
    path,
    slug: facts.text("slug") ?? (last || rule.slug),
    alias: isForeign ? fromRule().path : undefined,
    doubt,
  }
}
