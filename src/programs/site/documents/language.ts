/** Which language a draft is in, and what it translates. */
import * as Effect from "effect/Effect"
import { GuardFailed, type Write } from "../../../services/platform/Batch.ts"
import { Conflict, invalid } from "../../../services/platform/Refusals.ts"
import type { Edits } from "../../../services/site/api/DocumentsApi.ts"
import { Outdated } from "../../../services/site/Commits.ts"
import { Entities } from "../../../services/site/Entities.ts"
import { type Language, languageOf } from "../../../services/site/model/Document.ts"
import type { Entity, EntityRef } from "../../../services/site/model/Entity.ts"
import { localeKey, localeOf } from "../../../services/site/model/Locale.ts"
import { settingsOf } from "../../../services/site/model/Settings.ts"
import { Translations } from "../../../services/site/Translations.ts"

/** The site's languages, and the versions that a commit which relies on them must assume. */
export const readLanguages = Effect.gen(function* () {
  const ids = ["language", "languages"]
  const stored = yield* (yield* Entities).getMany("setting", ids)
  const { language, languages } = settingsOf(stored.values())
  const assumes = ids.map((id): EntityRef => stored.get(id) ?? { type: "setting", id, version: 0 })
  return { language, languages, assumes }
})

/** Another writer has changed the group since it was checked. Checking again says how. */
export const asOutdated = <E>(error: E): E | Outdated =>
  error instanceof GuardFailed && error.guard === "translations" ? new Outdated({ entity: "translation" }) : error

/** The locale must be one of the site's, and no other document of the group may have it. */
export const checkLanguage = Effect.fnUntraced(function* (
  id: string,
  { locale, translationOf = id }: Language,
  site: Effect.Success<typeof readLanguages>,
) {
  const translations = yield* Translations
  if (locale !== undefined && !site.languages.includes(locale)) {
    const known = [site.language, ...site.languages].join(", ")
    return yield* invalid(["locale"], `The site has no language ${locale}. It has ${known}. Add it in the settings.`)
  }
  const members = yield* translations.membersOf(translationOf)
  const twin = members.find((member) => member.id !== id && member.locale === localeKey(locale))
  if (twin) {
    const message = `It is in ${locale ?? site.language} already, as the document ${twin.id}. Edit that, or move it to the trash.`
    return yield* new Conflict({ message, path: ["locale"] })
  }
  return translations.requireAlone([{ id, group: translationOf, locale: localeKey(locale) }])
})

/** A translation of a translation joins the same group, so that groups have no chains. */
const joined = Effect.fnUntraced(function* ({ id, state }: Entity<"document">, named: string) {
  const [entities, translations] = [yield* Entities, yield* Translations]
  const refuse = (message: string) => invalid(["translationOf"], message)
  const source = yield* entities.get("document", named)
  // One answer for both, or a token that is limited to collections could learn of documents in others.
  if (source?.state.collection !== state.collection || source.state.trashed)
    return yield* refuse(`The original must be a document in ${state.collection}, and not in the trash.`)
  const group = source.state.draft.translationOf ?? source.id
  if (group === id) return yield* refuse("A document cannot be a translation of itself, or of its own translation.")
  if ((yield* translations.membersOf(id)).some((member) => member.id !== id))
    return yield* refuse("It has translations of its own, so it cannot become one.")
  const translatedFrom = group === source.id ? source.version : source.state.translatedFrom
  return { group, translatedFrom, source, guard: translations.requireAlone([{ id, group: id }]) }
})

interface EditedLanguage {
  readonly language: Language
  readonly translatedFrom: number | undefined
  readonly assumes: ReadonlyArray<EntityRef>
  readonly guards: Write
}

/** Edits that leave both as they are read nothing. */
export const editedLanguage = Effect.fnUntraced(function* (document: Entity<"document">, edits: Edits) {
  const { draft, translatedFrom } = document.state
  const same: EditedLanguage = { language: languageOf(draft), translatedFrom, assumes: [], guards: [] }
  const { locale: tag = draft.locale, translationOf: named = draft.translationOf } = edits
  if ((tag ?? undefined) === draft.locale && (named ?? undefined) === draft.translationOf) return same

  const site = yield* readLanguages
  const join =
    named === null || named === undefined || named === draft.translationOf ? undefined : yield* joined(document, named)
  const language = languageOf({ locale: localeOf(tag, site), translationOf: join?.group ?? named ?? undefined })
  const edited: EditedLanguage = {
    language,
    translatedFrom: language.translationOf === draft.translationOf ? translatedFrom : join?.translatedFrom,
    assumes: [...site.assumes, ...(join ? [join.source] : [])],
    guards: [...(yield* checkLanguage(document.id, language, site)), ...(join?.guard ?? [])],
  }
  return edited
})
