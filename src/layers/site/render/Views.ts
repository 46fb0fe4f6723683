/** What templates are given. Themes depend on every name here, and docs/templates.md lists them. */
import { capitalize } from "effect/String"
import type { Block } from "../../../lib/site/fields/blocks.ts"
import { htmlToText } from "../../../lib/site/markup/Markup.ts"
import { declaredSettings, themeValuesOf } from "../../../lib/site/packages/ThemeSettings.ts"
import { normalizePath } from "../../../lib/site/Paths.ts"
import { feedPath, indexPageLength, indexPath, offsetOf, pagePath } from "../../../lib/site/public/Address.ts"
import { canonicalOf, coverField, fieldsOf, publicMedia } from "../../../lib/site/public/Summaries.ts"
import { type Collection, titleField } from "../../../services/site/model/Collection.ts"
import type { Menu } from "../../../services/site/model/Navigation.ts"
import { termKindOf } from "../../../services/site/model/Term.ts"
import { describeList, type Globals, type Themed } from "../../../services/site/public/PageData.ts"
import type { RenderContext } from "../../../services/site/public/Renderer.ts"
import { dateView, monthView } from "./DateViews.ts"
import {
  countsView,
  documentsView,
  entriesView,
  entryView,
  neighboursView,
  termView,
  valueView,
  type Viewing,
} from "./EntryViews.ts"
import { Html } from "./Html.ts"
import { pathIn } from "../../../services/site/model/Locale.ts"
import {
  counterpartsOf,
  directionOf,
  isHomePath,
  isLabelled,
  isMultilingual,
  liveLocales,
  nameOf,
  tagOf,
  translatablePage,
} from "../../../lib/site/public/Languages.ts"

type Of<Tag> = Extract<Themed, { _tag: Tag }>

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

const headingTag = /<h([1-6])(?=[^>]* id="([^"]*)")[^>]*>(.*?)<\/h\1>/gs

/** Those that have an id to link to. The HTML is the sanitiser's, so its tags are regular. */
const headingsOf = (html: string) =>
  Array.from(html.matchAll(headingTag), ([, level, id = "", inner = ""]) => ({
    level: Number(level),
    id: htmlToText(id),
    text: htmlToText(inner.replace(/<sup class="footnote-ref">.*?<\/sup>/g, "")),
  }))

const collectionView = ({ globals, translate }: Viewing, { label, listingPath }: Collection) => ({
  title: translate(label),
  url: listingPath && pathIn(globals.locale, listingPath),
})

const documentView = (viewing: Viewing, { entry, linked }: Of<"Document">) => {
  const { globals } = viewing
  const group = { entries: [], linked }
  const collection = globals.collections.get(entry.collection)
  const filled = fieldsOf(entry, globals)
    .map((field) => ({ field, value: valueView(viewing, field, entry, group) }))
    .filter(
      ({ value }) => value !== undefined && value?.valueOf() !== "" && !(Array.isArray(value) && value.length === 0),
    )
  const summary = filled.find(({ field }) => field.name === "summary" && /^(?:long)?text$/i.test(field.type))
  const apart = [collection && titleField(collection), summary?.field, coverField(entry, globals, linked)]
  return {
    ...entryView(viewing, entry, group),
    ...neighboursView(viewing, entry),
    summary: summary?.value,
    listing: collection?.listingPath ? collectionView(viewing, collection) : undefined,
    fields: Object.fromEntries(filled.map(({ field, value }) => [field.name, value])),
    sections: filled
      .filter(({ field }) => !apart.includes(field))
      .map(({ field: { name, label, type }, value }) => ({ name, label: viewing.translate(label), type, value })),
    headings: () => Object.values(viewing.prose(entry, linked)).flatMap(headingsOf),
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

const listingBody = (viewing: Viewing, { list, entries, linked, page, more }: Of<"Listing">): Body => {
  const { globals } = viewing
  const { name: named, description } = describeList(list, globals, linked)
  const home = isHomePath(list)
  const kind = list.id.startsWith("term:") ? termKindOf(list.id.slice("term:".length)) : "collection"
  const name = isLabelled(list) ? viewing.translate(named) : named
  const feed = feedPath(list.path)
  const listing = { kind: home ? "home" : kind, title: name, description, url: list.path, feed }
  const id = list.id.slice(list.id.indexOf(":") + 1)
  const own = kind === "collection" ? { collection: id } : { term: termView(viewing, id, linked, list.locale) }
  return {
    templates: [
      ...(listing.kind === "collection" ? [`listing.collection.${id}`] : []),
      `listing.${listing.kind}`,
      "listing",
    ],
    head: { title: home ? undefined : name, description, path: pagePath(list.path, page), feed },
    variables: {
      listing: { ...listing, ...own },
      entries: entriesView(viewing, { entries, linked }),
      pagination: pagination(page, more, (other) => pagePath(list.path, other)),
    },
  }
}

const monthBody = (viewing: Viewing, index: Of<"Month">): Body => {
  const { month, page } = index
  const [{ name: title }, url] = [monthView(month, viewing.globals.settings), indexPath(index)]
  const entries = documentsView(viewing, { month, limit: indexPageLength.Month, offset: offsetOf(index) })
  return {
    templates: ["listing.month", "listing"],
    head: { title, path: pagePath(url, page) },
    variables: {
      listing: { kind: "month", title, description: "", url },
      entries,
      pagination: pagination(page, entries.more, (other) => pagePath(url, other)),
    },
  }
}

const termsBody = (viewing: Viewing, index: Of<"Terms">): Body => {
  const { kind, page } = index
  const [title, url] = [viewing.translate(capitalize(kind)), indexPath(index)]
  const terms = countsView(viewing, { by: kind, limit: indexPageLength.Terms, offset: offsetOf(index) })
  return {
    templates: [`terms.${kind}`, "terms"],
    head: { title, path: pagePath(url, page) },
    variables: {
      listing: { kind, title, url },
      terms,
      pagination: pagination(page, terms.more, (other) => pagePath(url, other)),
    },
  }
}

const searchBody = ({ query, hits, page, more, problem, locale }: Of<"Search">, { settings }: Globals): Body => ({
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
      (other) => `/search?${new URLSearchParams({ q: query, ...(locale && { locale }), page: `${other}` }).toString()}`,
    ),
  },
})

const bodyOf = (viewing: Viewing, data: Themed): Body => {
  const { globals } = viewing
  switch (data._tag) {
    case "Document": {
      const document = documentView(viewing, data)
      const { title, excerpt, url, image, collection, slug, seo } = document
      const isHome = isHomePath(data.entry)
      return {
        templates: [
          ...(isHome ? ["home"] : []),
          `document.${collection}.${slug}`,
          `document.${collection}`,
          "document",
        ],
        head: {
          title: seo?.title ?? (isHome ? undefined : title),
          description: seo?.description ?? excerpt,
          path: data.preview ? undefined : url,
          image: seo?.image ?? image,
        },
        variables: { document, preview: data.preview },
      }
    }
    case "Listing":
      return listingBody(viewing, data)
    case "Month":
      return monthBody(viewing, data)
    case "Terms":
      return termsBody(viewing, data)
    case "Archive":
      return {
        templates: ["archive"],
        head: { title: viewing.translate("Archive"), path: indexPath(data) },
        variables: {},
      }
    case "Search":
      return searchBody(data, globals)
    case "NotFound":
      return { templates: ["not-found"], head: {}, variables: {} }
  }
}

export const siteView = ({ globals: { settings, locale }, origin }: RenderContext) => ({
  title: settings.title,
  description: settings.description,
  language: settings.language,
  timeZone: settings.timeZone,
  origin,
  direction: directionOf(settings.language),
  home: pathIn(locale, "/"),
  prefix: locale === undefined ? "" : pathIn(locale, "/"),
  search: locale === undefined ? "/search" : `/search?locale=${locale}`,
  locale,
  feed: feedPath(pathIn(locale, "/")),
  homeCollection: settings.homeCollection,
})

const settingsView = (viewing: Viewing, { theme, globals }: RenderContext) => {
  const all = themeValuesOf(declaredSettings(globals.packages.get(theme.id)), globals.settings.themeSettings[theme.id])
  const ids = all.flatMap(({ type, value }) => (type === "media" && typeof value === "string" ? value : []))
  const file = (id: unknown) => () => publicMedia(id, viewing.ask({ _tag: "Details", ids }).linked)
  return Object.fromEntries(all.map(({ name, type, value }) => [name, type === "media" && value ? file(value) : value]))
}

/** The stylesheets of the plugins whose blocks are on the page. */
const pluginStyles = ({ theme, globals }: RenderContext, data: Themed): ReadonlyArray<string> => {
  if (data._tag !== "Document") return []
  const { entry } = data
  const blocks = fieldsOf(entry, globals).flatMap(({ id, type }) =>
    type === "blocks" ? ((entry.values[id] ?? []) as ReadonlyArray<Block>) : [],
  )
  return [...new Set(blocks.flatMap(({ type }) => theme.pluginBlocks?.get(type) ?? []))]
}

/** For a switcher. A language that lacks the page leads to its home page, and another with nothing live is left out. */
const languagesView = (globals: Globals, data: Themed) => {
  if (!isMultilingual(globals)) return []
  const page = translatablePage(data)
  const counterparts = page ? counterpartsOf(page, globals) : []
  return [...new Set([...liveLocales(globals), globals.locale])].map((locale) => {
    const [tag, counterpart] = [tagOf(locale, globals), counterparts.find((each) => each.locale === locale)]
    return {
      tag,
      name: globals.settings.translations[tag]?.name || nameOf(tag),
      url: counterpart?.path ?? pathIn(locale, "/"),
      current: locale === globals.locale,
      translated: counterpart !== undefined,
    }
  })
}

export const viewOf = (viewing: Viewing, context: RenderContext, data: Themed) => {
  const { globals, origin } = context
  const { templates, head, variables } = bodyOf(viewing, data)
  return {
    templates: templates.map((name) => `${name}.liquid`),
    variables: {
      ...variables,
      site: siteView(context),
      settings: settingsView(viewing, context),
      collections: Object.fromEntries(
        Array.from(globals.collections, ([id, collection]) => [id, collectionView(viewing, collection)]),
      ),
      menus: Object.fromEntries(Array.from(globals.menus, ([id, menu]) => [id, menuView(menu, head.path)])),
      page: {
        title: head.title,
        description: head.description || globals.settings.description,
        canonical: head.path && canonicalOf(data._tag === "Document" ? data.entry : { path: head.path }, origin),
        image: head.image ? { ...head.image, url: origin + head.image.url } : undefined,
        feed: head.feed,
        languages: languagesView(globals, data),
        styles: pluginStyles(context, data),
      },
    },
  }
}
