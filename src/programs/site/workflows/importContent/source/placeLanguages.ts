/** The locale and the original that each entry of a part gets. */
import * as Effect from "effect/Effect"
import type { Entry } from "../../../../../lib/site/sources/Items.ts"
import { isSameLanguage } from "../../../../../lib/site/sources/Locales.ts"
import { documentId, originalId } from "../../../../../lib/site/sources/Placement.ts"
import { Imports } from "../../../../../services/site/Imports.ts"
import { type Language, languageOf } from "../../../../../services/site/model/Document.ts"
import { canonicalTag, localeKey } from "../../../../../services/site/model/Locale.ts"
import { readLanguages } from "../../../documents/language.ts"

/** A part without languages reads nothing. */
export const placeLanguages = Effect.fnUntraced(function* (entries: ReadonlyArray<Entry>) {
  const groups = [...new Set(entries.flatMap((entry) => originalId(entry) ?? []))]
  if (groups.length === 0 && entries.every(({ locale }) => locale === undefined))
    return { assumes: [], place: (_: Entry, __: (reason: string) => void): Language => ({}) }
  const [site, members] = yield* Effect.all([readLanguages, (yield* Imports).translations(groups)], { concurrency: 2 })
  const localeOf = ({ locale }: Entry) => site.languages.find((own) => own === canonicalTag(locale ?? ""))
  const incoming = new Set(entries.map(documentId))
  /** Who has each language in each group. What this part writes takes the place of what is stored. */
  const holders = new Map<string, string>([
    ...members
      .filter(({ id }) => !incoming.has(id))
      .map(({ id, group, locale }) => [`${group} ${locale}`, id] as const),
    ...entries
      .filter((entry) => originalId(entry) === undefined)
      .map((entry) => [`${documentId(entry)} ${localeKey(localeOf(entry))}`, documentId(entry)] as const),
  ])
  const place = (entry: Entry, note: (reason: string) => void): Language => {
    const [id, locale, translationOf] = [documentId(entry), localeOf(entry), originalId(entry)]
    if (entry.locale !== undefined && locale === undefined && !isSameLanguage(entry.locale, site.language))
      note(`The site cannot have its language, so it is in the main one: ${entry.locale}`)
    if (translationOf === undefined) return languageOf({ locale })
    const key = `${translationOf} ${localeKey(locale)}`
    const isFree = (holders.get(key) ?? id) === id && translationOf !== id
    if (isFree) holders.set(key, id)
    else note("Its original has another translation into its language, so it stands alone.")
    return languageOf({ locale, translationOf: isFree ? translationOf : undefined })
  }
  return { assumes: site.assumes, place }
})
