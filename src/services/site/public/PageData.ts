/** What pages are made from. */
import type { Index } from "../../../lib/site/public/Address.ts"
import type { Collection } from "../model/Collection.ts"
import type { Values } from "../model/Content.ts"
import type { Language } from "../model/Document.ts"
import type { Media } from "../model/Media.ts"
import type { Menu } from "../model/Navigation.ts"
import type { Package } from "../model/Package.ts"
import type { Seo } from "../model/Seo.ts"
import type { Settings } from "../model/Settings.ts"
import { type Term, termIn } from "../model/Term.ts"
import { pathIn } from "../model/Locale.ts"

/** What every page may show. One stamp covers it all. */
export interface Globals {
  readonly settings: Settings
  readonly menus: ReadonlyMap<string, Menu>
  /** The links in menus whose path is that of something which is not live. Their host may be another site's. */
  readonly withdrawnLinks: ReadonlySet<string>
  /** Likewise those whose path is that of a document in the main language, with its live translations' paths by locale. */
  readonly translatedLinks: ReadonlyMap<string, Readonly<Record<string, string>>>
  readonly collections: ReadonlyMap<string, Collection>
  readonly packages: ReadonlyMap<string, Package>
  /** Those of `settings.languages` that a live document has. */
  readonly liveLanguages?: ReadonlySet<string>
  /** After `globalsIn`, which puts this in the place of `settings.language`. */
  readonly locale?: string
  readonly mainLanguage?: string
}

export interface DocumentLink {
  readonly path: string
  readonly title: string
  readonly excerpt: string
}

/** What some documents name, by id. A document is here only while it is live. */
export interface Linked {
  readonly terms: ReadonlyMap<string, Term>
  readonly media: ReadonlyMap<string, Media>
  readonly documents: ReadonlyMap<string, DocumentLink>
}

export interface Translation {
  readonly id: string
  readonly locale?: string | undefined
  readonly path: string
  readonly title: string
  readonly seo?: Seo | undefined
}

export interface Entry extends DocumentLink, Language {
  /** The same document in other languages, where it is live. */
  readonly translations?: ReadonlyArray<Translation> | undefined
  readonly id: string
  readonly collection: string
  readonly slug: string
  readonly date: number
  readonly publishedAt: number
  readonly terms: ReadonlyArray<string>
  readonly parent: string | null
  readonly seo?: Seo | undefined
  /** Those of the fields that were asked for, and of media fields. */
  readonly values: Values
}

export interface List {
  /** `collection:<id>` or `term:<id>`. */
  readonly id: string
  readonly path: string
  readonly locale?: string
  /** Those in which a term has anything live, with "" for the main one. */
  readonly languages?: ReadonlyArray<string>
}

export interface Hit {
  /** Only on a site in several languages. */
  readonly locale?: string
  readonly id: string
  readonly path: string
  readonly title: string
  readonly collection: string
  readonly date: number
  /** HTML: escaped text, with `<mark>` around the words that were asked for. */
  readonly snippet: string
}

interface Entries {
  readonly list: List
  readonly entries: ReadonlyArray<Entry>
  readonly linked: Linked
}

/** The pages that a theme renders. */
export type Themed =
  | { readonly _tag: "Document"; readonly entry: Entry; readonly linked: Linked; readonly preview?: boolean }
  | ({ readonly _tag: "Listing"; readonly page: number; readonly more: boolean } & Entries)
  | {
      readonly _tag: "Search"
      readonly locale?: string | undefined
      readonly query: string
      readonly hits: ReadonlyArray<Hit>
      readonly page: number
      readonly more: boolean
      /** Why the query was refused. */
      readonly problem?: string
    }
  | Index
  | { readonly _tag: "NotFound"; readonly locale?: string }

export type FeedData = { readonly _tag: "Feed" } & Entries

export interface SitemapEntry extends Pick<List, "languages"> {
  readonly path: string
  readonly locale?: string | undefined
  readonly translations?: ReadonlyArray<Translation> | undefined
  readonly publishedAt?: number
  readonly seo?: Seo | undefined
}

export type PageData =
  | Themed
  | FeedData
  | {
      readonly _tag: "Sitemap"
      readonly entries: ReadonlyArray<SitemapEntry>
      readonly first: boolean
      /** The addresses of listings at which a document answers instead. */
      readonly taken: ReadonlyArray<string>
    }
  | { readonly _tag: "SitemapIndex"; readonly files: ReadonlyArray<number> }
  | { readonly _tag: "RootFile"; readonly path: string; readonly text: string }

/** The name and description of a list. The home page has the site's. */
export const describeList = (
  { id, path, locale }: List,
  { settings, collections }: Globals,
  { terms }: Linked,
): Term => {
  const name = id.slice(id.indexOf(":") + 1)
  if (path === pathIn(locale, "/")) return { name: settings.title, description: settings.description }
  const term = terms.get(name)
  return term ? termIn(locale, term) : { name: collections.get(name)?.label ?? name, description: "" }
}
