/**
 * An undo may bring back an edition in a language that its document has left. The site may have dropped that language
 * meanwhile, or another translation may have it.
 */
import * as Effect from "effect/Effect"
import * as Equal from "effect/Equal"
import { languageOf } from "../../../services/site/model/Document.ts"
import { localeKey } from "../../../services/site/model/Locale.ts"
import { problemWith } from "../../../services/site/releases/Problems.ts"
import type { Released } from "../../../services/site/releases/Releases.ts"
import { Translations } from "../../../services/site/Translations.ts"
import { readLanguages } from "../documents/language.ts"

const ifLeft = (part: Released<"document">) => {
  const [former, { draft, live }] = [part.before!.live, part.current!]
  if (former === null) return []
  const isHeld = [draft, live ?? draft].some((edition) => Equal.equals(languageOf(edition), languageOf(former)))
  const membership = { id: part.id, group: former.translationOf ?? part.id, locale: localeKey(former.locale) }
  return isHeld ? [] : [{ part, tag: former.locale, membership }]
}

/** Gives a problem for each document that cannot go back, and what the commit needs to be sure of the rest. */
export const checkFormerLanguages = Effect.fnUntraced(function* (documents: ReadonlyArray<Released<"document">>) {
  const returning = documents.flatMap(ifLeft)
  if (returning.length === 0) return { problems: [], assumes: [], guards: [] }
  const [site, translations] = [yield* readLanguages, yield* Translations]
  const clashing = new Set(yield* translations.clashing(returning.map(({ membership }) => membership)))
  const problems = returning.flatMap(({ part, tag }) => {
    if (tag !== undefined && !site.languages.includes(tag))
      return problemWith(part, "changed-since", `It was in ${tag}, which the site no longer has.`)
    const message = `It was in ${tag ?? site.language}, which another of its translations now has.`
    return clashing.has(part.id) ? problemWith(part, "changed-since", message) : []
  })
  const free = returning.flatMap(({ membership }) => (clashing.has(membership.id) ? [] : membership))
  return { problems, assumes: site.assumes, guards: translations.requireAlone(free) }
})
