/** What templates are given. Themes depend on every name here, and docs/publishing.md lists them. */
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import type { Block } from "../../../lib/site/fields/blocks.ts"
import { fieldTypes } from "../../../lib/site/fields/FieldTypes.ts"
import { normalizePath } from "../../../lib/site/Paths.ts"
import { feedPath, hrefOf, pagePath } from "../../../lib/site/public/Address.ts"
import { coverField, fieldsOf, publicLink, publicSummary, publicValue } from "../../../lib/site/public/Summaries.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { type Field, titleField } from "../../../services/site/model/Collection.ts"
import type { Menu } from "../../../services/site/model/Navigation.ts"
import type { Settings } from "../../../services/site/model/Settings.ts"
import { termKindOf } from "../../../services/site/model/Term.ts"
import {
  describeList,
  type Entry,
  type Globals,
  type Linked,
  type Themed,
} from "../../../services/site/public/PageData.ts"
import type { RenderContext } from "../../../services/site/public/Renderer.ts"
import { Html } from "./Templates.ts"

type Of<Tag> = Extract<Themed, { _tag: Tag }>

const formats = new Map<string, Intl.DateTimeFormat>()

const dateView = (millis: number, { language, timeZone }: Settings, timeStyle?: "short") => {
  const key = `${language} ${timeZone} ${timeStyle}`
  const options = { dateStyle: "long", timeStyle, timeZone } as const
  const format =
    formats.get(key) ??
    Result.getOrElse(
      Result.try(() => new Intl.DateTimeFormat([language, "en"], options)),
      () => new Intl.DateTimeFormat("en", options),
    )
  formats.set(key, format)
  return { iso: formatInstant(millis), text: format.format(millis) }
}

interface MenuLink {
  readonly label: string
  readonly url: string
  readonly current: boolean
  readonly children: Array<MenuLink>
}

const menuView = ({ items }: Menu, path: string | undefined): Array<MenuLink> => {
  const top: Array<MenuLink> = []
  let open: Array<{ depth: number; link: MenuLink }> = []
  for (const { label, url, depth = 0 } of items) {
    const link = {
      label,
      url,
      current: path !== undefined && url.startsWith("/") && normalizePath(url) === path,
      children: [],
    }
    open = open.filter((ancestor) => ancestor.depth < depth)
    const siblings = open.at(-1)?.link.children ?? top
    siblings.push(link)
    open.push({ depth, link })
  }
  return top
}

const entryView = (entry: Entry, globals: Globals, linked: Linked) => ({
  ...publicSummary(entry, globals, linked),
  date: dateView(entry.date, globals.settings),
})

const documentView = ({ entry, linked }: Of<"Document">, globals: Globals, prose: Record<string, string>) => {
  const valueOf = (field: Field): Schema.Json | Html | undefined => {
    const value = publicValue(field, entry, linked)
    if (value === undefined) return undefined
    if (Object.hasOwn(prose, field.name)) return new Html(prose[field.name] ?? "")
    return fieldTypes[field.type].forTheme?.(value, { time: (at) => dateView(at, globals.settings, "short") }) ?? value
  }
  const collection = globals.collections.get(entry.collection)
  const filled = fieldsOf(entry, globals)
    .map((field) => ({ field, value: valueOf(field) }))
    .filter(
      ({ value }) => value !== undefined && value?.valueOf() !== "" && !(Array.isArray(value) && value.length === 0),
    )
  const summary = filled.find(({ field }) => field.name === "summary" && /^(?:long)?text$/i.test(field.type))
  const apart = [collection && titleField(collection), summary?.field, coverField(entry, globals, linked)]
  return {
    ...entryView(entry, globals, linked),
    summary: summary?.value,
    parent: publicLink(entry.parent, linked),
    listing: collection?.listingPath ? { title: collection.label, url: collection.listingPath } : undefined,
    fields: Object.fromEntries(filled.map(({ field, value }) => [field.name, value])),
    sections: filled
      .filter(({ field }) => !apart.includes(field))
      .map(({ field: { name, label, type }, value }) => ({ name, label, type, value })),
  }
}

const pagination = (page: number, more: boolean, link: (page: number) => string) => ({
  page,
  previous: page > 1 ? link(page - 1) : undefined,
  next: more ? link(page + 1) : undefined,
})

interface Head {
  readonly title?: string
  readonly description?: string
  /** A page without a path is not to be indexed by search engines. */
  readonly path?: string
  readonly image?: { readonly url: string; readonly alt: string } | null
  readonly feed?: string
}

interface Body {
  /** The first that the theme has is used. */
  readonly templates: ReadonlyArray<string>
  readonly head: Head
  readonly variables: object
}

const listingBody = ({ list, entries, linked, page, more }: Of<"Listing">, globals: Globals): Body => {
  const { name, description } = describeList(list, globals, linked)
  const home = list.path === "/"
  const kind = list.id.startsWith("term:") ? termKindOf(list.id.slice("term:".length)) : "collection"
  const feed = feedPath(list.path)
  const listing = { kind: home ? "home" : kind, title: name, description, url: list.path, feed }
  return {
    templates: [`listing.${listing.kind}`, "listing"],
    head: { title: home ? undefined : name, description, path: pagePath(list.path, page), feed },
    variables: {
      listing,
      entries: entries.map((entry) => entryView(entry, globals, linked)),
      pagination: pagination(page, more, (other) => pagePath(list.path, other)),
    },
  }
}

const searchBody = ({ query, hits, page, more, problem }: Of<"Search">, { settings }: Globals): Body => ({
  templates: ["search"],
  head: {},
  variables: {
    search: { query, problem },
    hits: hits.map(({ path, snippet, date, ...hit }) => ({
      ...hit,
      url: path,
      date: dateView(date, settings),
      snippet: new Html(snippet),
    })),
    pagination: pagination(
      page,
      more,
      (other) => `/search?${new URLSearchParams({ q: query, page: `${other}` }).toString()}`,
    ),
  },
})

const bodyOf = (data: Themed, globals: Globals, prose: Record<string, string>): Body => {
  switch (data._tag) {
    case "Document": {
      const document = documentView(data, globals, prose)
      const { title, excerpt, url, image, collection } = document
      return {
        templates: [`document.${collection}`, "document"],
        head: { title, description: excerpt, path: data.preview ? undefined : url, image },
        variables: { document, preview: data.preview },
      }
    }
    case "Listing":
      return listingBody(data, globals)
    case "Search":
      return searchBody(data, globals)
    case "NotFound":
      return { templates: ["not-found"], head: {}, variables: {} }
  }
}

export const siteView = ({ globals: { settings }, origin }: RenderContext) => ({
  title: settings.title,
  description: settings.description,
  language: settings.language,
  timeZone: settings.timeZone,
  origin,
  feed: feedPath("/"),
})

/** The stylesheets of the plugins whose blocks are on the page. */
const pluginStyles = ({ theme, globals }: RenderContext, data: Themed): ReadonlyArray<string> => {
  if (data._tag !== "Document") return []
  const { entry } = data
  const blocks = fieldsOf(entry, globals).flatMap(({ id, type }) =>
    type === "blocks" ? ((entry.values[id] ?? []) as ReadonlyArray<Block>) : [],
  )
  return [...new Set(blocks.flatMap(({ type }) => theme.pluginBlocks?.get(type) ?? []))]
}

export const viewOf = (context: RenderContext, data: Themed, prose: Record<string, string>) => {
  const { globals, origin } = context
  const { templates, head, variables } = bodyOf(data, globals, prose)
  return {
    templates: templates.map((name) => `${name}.liquid`),
    variables: {
      ...variables,
      site: siteView(context),
      menus: Object.fromEntries(Array.from(globals.menus, ([id, menu]) => [id, menuView(menu, head.path)])),
      page: {
        title: head.title,
        description: head.description || globals.settings.description,
        canonical: head.path && origin + hrefOf(head.path),
        image: head.image ? { ...head.image, url: origin + head.image.url } : undefined,
        feed: head.feed,
        styles: pluginStyles(context, data),
      },
    },
  }
}
