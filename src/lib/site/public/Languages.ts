/** The site as the readers of one language see it, and where a page is in the others. */
import * as Result from "effect/Result"
import { localeKey, menuIdIn, pathIn, withoutPrefix } from "../../../services/site/model/Locale.ts"
import type { Settings } from "../../../services/site/model/Settings.ts"
import type { Globals, List, SitemapEntry, Themed } from "../../../services/site/public/PageData.ts"
import { normalizePath } from "../Paths.ts"
import { hrefOf, indexPath } from "./Address.ts"

/** Empty if `Intl` does not take the tag. */
export const scriptOf = (tag: string): string =>
  Result.getOrElse(
    Result.try(() => new Intl.Locale(tag).maximize().script ?? ""),
    () => "",
  )

export const directionOf = (tag: string): "ltr" | "rtl" =>
  ["Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm", "Rohg"].includes(scriptOf(tag)) ? "rtl" : "ltr"

/** What the language calls itself. */
export const nameOf = (tag: string): string =>
  Result.getOrElse(
    Result.try(() => {
      const name = new Intl.DisplayNames([tag, "en"], { type: "language" }).of(tag) ?? tag
      return name.replace(/^./u, (letter) => letter.toLocaleUpperCase(tag))
    }),
    () => tag,
  )

export const isMultilingual = ({ settings }: Globals): boolean => settings.languages.length > 0

export const tagOf = (locale: string | undefined, { settings, mainLanguage }: Globals): string =>
  locale ?? mainLanguage ?? settings.language

/** With this language's title and description, where it has its own. */
export const settingsIn = (locale: string | undefined, settings: Settings): Settings => {
  if (locale === undefined) return settings
  const { title, description } = settings.translations[locale] ?? {}
  return {
    ...settings,
    language: locale,
    title: title || settings.title,
    description: description || settings.description,
  }
}

/** With this language's settings and menus. */
export const globalsIn = (locale: string | undefined, globals: Globals): Globals => {
  if (locale === undefined) return globals
  const { settings, menus } = globals
  const suffix = menuIdIn(locale, "")
  const own = Array.from(menus).flatMap(([id, menu]) =>
    id.endsWith(suffix) ? [[id.slice(0, -suffix.length), menu] as const] : [],
  )
  // A menu that has no translation still keeps a reader in their language, wherever that has the page.
  const listings = listingPaths(globals)
  const relinked = (url: string): string => {
    const path = (url.startsWith("/") && normalizePath(url)) || ""
    if (listings.includes(path)) return hrefOf(pathIn(locale, path))
    const translation = globals.translatedLinks.get(url)?.[locale]
    return translation === undefined ? url : url.replace(/^[^?#]*/, () => hrefOf(translation))
  }
  const shared = Array.from(
    menus,
    ([id, { items }]) => [id, { items: items.map((item) => ({ ...item, url: relinked(item.url) })) }] as const,
  )
  return {
    ...globals,
    locale,
    mainLanguage: settings.language,
    settings: settingsIn(locale, settings),
    menus: new Map([...shared, ...own]),
  }
}

export const localeOfPage = (data: Themed): string | undefined =>
  data._tag === "Document" ? data.entry.locale : data._tag === "Listing" ? data.list.locale : data.locale

export const isHomePath = ({ path, locale }: Pick<SitemapEntry, "path" | "locale">): boolean =>
  path === pathIn(locale, "/")

/** Whether a list goes by its collection's label, which is translated as a theme's words are. */
export const isLabelled = (list: List): boolean => list.id.startsWith("collection:") && !isHomePath(list)

/** The main language, and the others that have anything live. */
export const liveLocales = ({ settings, liveLanguages }: Globals): ReadonlyArray<string | undefined> => [
  undefined,
  ...settings.languages.filter((tag) => liveLanguages?.has(tag)),
]

export const listingPaths = ({ collections }: Globals): ReadonlyArray<string> => [
  ...new Set(["/", ...Array.from(collections.values(), ({ listingPath }) => listingPath ?? "/")]),
]

/**
 * The page itself and its live translations, one for each language. The home page and the listing of a collection are
 * in every language, and other lists in those where they have anything.
 */
export const counterpartsOf = (page: SitemapEntry, globals: Globals): ReadonlyArray<SitemapEntry> => {
  const path = withoutPrefix(page.locale, page.path)
  const isEverywhere = pathIn(page.locale, path) === page.path && listingPaths(globals).includes(path)
  const locales = isEverywhere ? liveLocales(globals) : (page.languages ?? []).map((tag) => tag || undefined)
  const listings = locales.map((locale) => ({ locale, path: pathIn(locale, path) }))
  const all: ReadonlyArray<SitemapEntry> = [...listings, ...(page.translations ?? []), page]
  const byLocale = new Map(all.map((each) => [localeKey(each.locale), each]))
  return [...byLocale.keys()].toSorted().map((key) => byLocale.get(key)!)
}

/**
 * Undefined for a page that has no counterparts. A month, or a later page, shows other documents in each language, and to
 * find which languages have a list of terms would take a look at every term.
 */
export const translatablePage = (data: Themed): SitemapEntry | undefined => {
  if (data._tag === "Document") return data.entry
  if ("page" in data && data.page > 1) return undefined
  if (data._tag === "Listing") return data.list
  return data._tag === "Archive" ? { ...data, path: indexPath(data) } : undefined
}
