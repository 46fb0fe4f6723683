/** The links that a page would show for a value. They are read from its HTML, so that code samples hold none. */
import * as Result from "effect/Result"
import { Parser } from "htmlparser2"
import type * as Schema from "effect/Schema"
import { type Collection, publicFields } from "../../../services/site/model/Collection.ts"
import type { Values } from "../../../services/site/model/Content.ts"
import type { Block } from "../fields/blocks.ts"
import type { FieldType } from "../fields/FieldTypes.ts"
import { siteMarkdown } from "../markup/Dialect.ts"
import { htmlWithinLimits, limited } from "../markup/MarkupLimits.ts"
import { withinSite } from "../Paths.ts"
import { hrefOf } from "../public/Address.ts"

const toHtml = limited(siteMarkdown())

/** Markup that is past a limit is shown as text. */
const linksInHtml = (html: Result.Result<string, string>): ReadonlyArray<string> => {
  const links: Array<string> = []
  const onattribute = (name: string, value: string) => {
    if (name === "href" || name === "src" || name === "poster") links.push(value.trim())
  }
  new Parser({ onattribute }).end(Result.getOrElse(html, () => ""))
  return links
}

const linksInBlock = ({ data }: Block): ReadonlyArray<string> =>
  Object.entries(data).flatMap(([name, value]) => {
    if (typeof value !== "string") return []
    if (name === "text" || name === "html") return linksIn(name === "html" ? "html" : "markdown", value)
    return /^(?:https?:\/)?\/\S*$/.test(value) ? value : []
  })

export const linksIn = (type: FieldType, value: Schema.Json): ReadonlyArray<string> => {
  if (type === "blocks") return (value as ReadonlyArray<Block>).flatMap(linksInBlock)
  if (typeof value !== "string") return []
  if (type === "markdown") return linksInHtml(toHtml(value))
  if (type === "html") return linksInHtml(htmlWithinLimits(value))
  return type === "url" ? [value] : []
}

/** Each link of a document's public fields, with the field's name. */
export const linksInFields = (
  collection: Collection,
  values: Values,
): ReadonlyArray<readonly [link: string, field: string]> =>
  publicFields(collection).flatMap(({ id, name, type }) =>
    values[id] === undefined ? [] : Array.from(new Set(linksIn(type, values[id])), (link) => [link, name] as const),
  )

/** What a browser at `path` would ask this site for, or undefined if the link leads elsewhere or stays on its page. */
export const localLink = (link: string, path: string, origins: ReadonlyArray<string>): string | undefined => {
  const url = link === "" || link.startsWith("#") ? null : URL.parse(link, origins.at(-1) + hrefOf(path))
  const local = url ? withinSite(url.href.replace(/#.*/, ""), origins) : ""
  return local.startsWith("/") ? local : undefined
}
