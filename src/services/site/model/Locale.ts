/**
 * A locale is a language tag such as `pt-BR`. What is in the site's main language has none, so a site in one language
 * stores nothing about languages, and its addresses have no prefix.
 */
import * as Schema from "effect/Schema"
import type { Settings } from "./Settings.ts"

export const maxLanguages = 50

/** As people type it: in any letter case, and with an underscore for a hyphen. */
export const LanguageTag = Schema.String.check(
  Schema.isMaxLength(35),
  Schema.isPattern(/^[a-z]{2,3}([-_][a-z0-9]+)*$/i, { message: "Expected a tag such as en-GB" }),
)

/** In the letter case of RFC 5646. `Intl` would also replace old tags, such as `tl` by `fil`, and so change addresses. */
export const canonicalTag = (typed: string): string =>
  typed
    .trim()
    .toLowerCase()
    .replaceAll("_", "-")
    .replace(/(?<=-)(?:[a-z]{2}(?=-|$)|[a-z](?=[a-z]{3}(?:-|$)))/g, (letters) => letters.toUpperCase())

export type Languages = Pick<Settings, "language" | "languages">

export const isMainLanguage = (tag: string, { language }: Languages): boolean =>
  canonicalTag(tag) === canonicalTag(language)

/** The locale of what is in this language: undefined for the main one. */
export const localeOf = (tag: string | null | undefined, site: Languages): string | undefined =>
  !tag || isMainLanguage(tag, site) ? undefined : canonicalTag(tag)

/** The same for a reader, who gets the main language in place of one that the site lacks. */
export const knownLocaleOf = (tag: string | null | undefined, { languages }: Languages): string | undefined =>
  languages.find((locale) => locale === canonicalTag(tag ?? ""))

/** The main language first. */
export const localesOf = ({ languages }: Languages): ReadonlyArray<string | undefined> => [undefined, ...languages]

/** How tables and addresses spell a locale. */
export const localeKey = (locale: string | undefined): string => locale?.toLowerCase() ?? ""

/** An address of the main language, in another. */
export const pathIn = (locale: string | undefined, path: string): string =>
  locale === undefined ? path : `/${localeKey(locale)}${path === "/" ? "" : path}`

/** The reverse of `pathIn`. A path that lacks the prefix stays as it is. */
export const withoutPrefix = (locale: string | undefined, path: string): string => {
  const prefix = pathIn(locale, "/")
  return locale !== undefined && `${path}/`.startsWith(`${prefix}/`) ? path.slice(prefix.length) || "/" : path
}

export const menuIdIn = (locale: string | undefined, id: string): string =>
  locale === undefined ? id : `${id}-${localeKey(locale)}`

export const byCanonicalTag = <A>(record: Readonly<Record<string, A>>): Record<string, A> =>
  Object.fromEntries(Object.entries(record).map(([tag, value]) => [canonicalTag(tag), value]))
