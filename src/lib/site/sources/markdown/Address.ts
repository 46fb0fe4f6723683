/** The address at which each generator publishes a file. */
import * as Predicate from "effect/Predicate"
import { dayMs } from "../../../platform/Durations.ts"
import type { WrittenDate } from "../../Dates.ts"
import { decodePath } from "../Links.ts"
import type { Facts } from "./FrontMatter.ts"
import type { Layout } from "./Layout.ts"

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

export const datedName = /^(\d{4}-\d\d?-\d\d?)[-_](?=.)/

const urlize = (text: string): string =>
  text
    .trim()
    .replace(/\s+/g, "-")
    .replace(/[^\p{L}\p{M}\p{N}._~+/-]/gu, "")
    .toLowerCase()

const hyphenate = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "")

/** A path from the root that ends in a slash, unless it names a file. */
export const tidyPath = (written: string): string => {
  const path = `/${decodePath(written.replace(/^https?:\/\/[^/]+/i, ""))}`
    .replace(/\/index\.html?$/i, "/")
    .replace(/\/{2,}/g, "/")
  return /\/$|\.(?:html?|php|aspx?)$/i.test(path) ? path : `${path}/`
}

const jekyllStyles: Readonly<Record<string, string>> = {
  date: "/:categories/:year/:month/:day/:title:output_ext",
  pretty: "/:categories/:year/:month/:day/:title/",
  ordinal: "/:categories/:year/:y_day/:title:output_ext",
  none: "/:categories/:title:output_ext",
}

type Tokens = Readonly<Record<string, string | undefined>>

const dateTokens = (date: WrittenDate | undefined): Tokens => {
  if (date === undefined) return {}
  const { year, month, day } = date.day
  const padded = (value: number, width = 2) => String(value).padStart(width, "0")
  const dayOfYear = (Date.UTC(year, month - 1, day) - Date.UTC(year, 0, 0)) / dayMs
  return {
    year: String(year),
    short_year: padded(year % 100),
    month: padded(month),
    i_month: String(month),
    day: padded(day),
    i_day: String(day),
    y_day: padded(dayOfYear, 3),
    yearday: String(dayOfYear),
  }
}

/** Nothing if the pattern asks for something that is not known. */
const fill = (pattern: string, tokens: Tokens): string | undefined => {
  let complete = true
  const path = pattern.replace(/:([a-z]+(?:_[a-z]+)?)|\{\{\s*(.*?)\s*\}\}/g, (_, name?: string, liquid?: string) => {
    const value = tokens[name ?? liquid?.replace(/\s+/g, "") ?? ""]
    complete &&= typeof value === "string"
    return value ?? ""
  })
  return complete ? tidyPath(path) : undefined
}

export interface Subject {
  readonly position: FilePosition
  readonly facts: Facts
  readonly title: string
  readonly date: WrittenDate | undefined
  readonly isPost: boolean
}

interface Rule {
  readonly slug: string
  readonly byDefault: string
  readonly pattern?: string | undefined
  readonly tokens: Tokens
}

const jekyll = ({ config }: Layout, { position, facts, isPost }: Subject): Rule => {
  const slug = facts.text("slug") ?? position.name.replace(datedName, "").replace(/\s+/g, "-")
  const style = config.text("permalink") ?? "date"
  const pattern = jekyllStyles[style] ?? style
  const above = position.folders.slice(0, Math.max(0, position.folders.indexOf("_posts")))
  const categories = [...above, ...facts.list(["category"]), ...facts.list(["categories"], /\s+/)]
  const folders = position.folders.filter((folder) => !/^_(?:pages|posts|drafts)$/.test(folder))
  return {
    slug,
    byDefault:
      [...folders.map((folder) => folder.replace(/^_/, "")), slug].join("/") + (pattern.endsWith("/") ? "" : ".html"),
    pattern: isPost ? pattern : undefined,
    tokens: {
      title: slug,
      slug: hyphenate(slug),
      name: hyphenate(slug),
      output_ext: ".html",
      categories: [...new Set(categories.map((name) => name.toLowerCase()))].join("/"),
    },
  }
}

const hugo = ({ config }: Layout, { position, facts, title }: Subject): Rule => {
  const [given, name, [section = ""]] = [facts.text("slug"), urlize(position.name), position.folders]
  const slug = given === undefined ? name : urlize(given)
  const table = config.value("permalinks")
  const patterns = Predicate.hasProperty(table, "page") && Predicate.isObject(table.page) ? table.page : table
  const pattern = Predicate.isObject(patterns) ? patterns[section || "/"] : undefined
  const sections = urlize(position.folders.join("/"))
  return {
    slug,
    byDefault: `${sections}/${slug}`,
    pattern: typeof pattern === "string" ? pattern : undefined,
    tokens: {
      section: urlize(section),
      sections,
      title: urlize(title),
      slug: urlize(given ?? title),
      filename: name,
      contentbasename: name,
      slugorfilename: slug,
      slugorcontentbasename: slug,
    },
  }
}

const byFilePath = ({ generator }: Layout, { position, facts, title }: Subject): Rule => {
  const undated = position.name.replace(datedName, "")
  const own = generator === "zola" ? hyphenate(undated) : generator === "astro" ? urlize(position.name) : position.name
  const slug = facts.text("slug") ?? own.replace(/\s+/g, "-")
  return {
    slug,
    byDefault: [...position.folders, slug].join("/").replace(/\s+/g, "-"),
    tokens: {
      slug,
      "page.fileSlug": undated,
      "page.filePathStem": [...position.folders, undated].join("/"),
      "title|slug": hyphenate(title),
      "title|slugify": hyphenate(title),
      "page.fileSlug|slugify": hyphenate(undated),
    },
  }
}

/** The path that the front matter itself gives. */
export const givenPath = (facts: Facts): string | undefined => {
  const path = facts.isFlag("permalink") ? facts.text("path", "url") : facts.text("path", "permalink", "url")
  // A whole URL under `url` is a link that the post is about.
  return path !== undefined && path === facts.text("url") && /^https?:/i.test(path) ? undefined : path
}

export interface Address {
  readonly path: string
  readonly slug: string
  /** A pattern that could not be followed, so that `path` is not the old address. */
  readonly unfollowed?: string | undefined
}

export const addressOf = (layout: Layout, subject: Subject): Address => {
  const ruleOf = layout.generator === "jekyll" ? jekyll : layout.generator === "hugo" ? hugo : byFilePath
  const rule = ruleOf(layout, subject)
  const given = givenPath(subject.facts)
  const pattern = given ?? rule.pattern
  // An export writes each address out in full, and a colon in it is only a colon.
  if (layout.generator === "pawl" && given !== undefined) return { path: tidyPath(given), slug: rule.slug }
  const filled = pattern === undefined ? undefined : fill(pattern, { ...dateTokens(subject.date), ...rule.tokens })
  const path = filled ?? tidyPath(rule.byDefault)
  const last = path
    .replace(/\/$|\.\w{3,4}$/, "")
    .split("/")
    .at(-1)
  return {
    path,
    slug: subject.facts.text("slug") ?? (last || rule.slug),
    unfollowed: filled === undefined ? pattern : undefined,
  }
}
