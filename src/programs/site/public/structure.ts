/** Settings, menus, terms and redirects, as far as visitors can see them. */
import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { publicMedia } from "../../../lib/site/public/Summaries.ts"
import { missing } from "../../../services/platform/Refusals.ts"
import { publicSettings, type PublicTerm } from "../../../services/site/api/HeadlessApi.ts"
import { pageOf } from "../../../services/site/api/Paging.ts"
import { termIn, type TermKind } from "../../../services/site/model/Term.ts"
import { Published } from "../../../services/site/public/Published.ts"
import { askOne } from "./documents.ts"
import { fallbackOrigin } from "./origins.ts"
import { withVisibleMenus } from "./rendering.ts"
import { knownLocaleOf, pathIn } from "../../../services/site/model/Locale.ts"
import { globalsIn } from "../../../lib/site/public/Languages.ts"
import type { CountQuery } from "../../../services/site/public/Query.ts"

const readGlobals = Published.use((published) => Effect.map(published.surroundings([]), ({ globals }) => globals))

/** With the title and the description in this language. `language` stays the main one. */
export const readPublicSettings = Effect.fn("readPublicSettings")(function* (tag: string | undefined) {
  const globals = yield* readGlobals
  const { settings } = globalsIn(knownLocaleOf(tag, globals.settings), globals)
  return {
    ...Struct.pick(settings, publicSettings),
    language: globals.settings.language,
    origin: settings.origin || (yield* fallbackOrigin),
  }
})

/** The console offers these on every site, so they are there, and empty, before anyone has saved them. */
const standardMenus = ["main", "footer"]

export const readPublicMenu = Effect.fn("readPublicMenu")(function* (id: string, tag: string | undefined) {
  const globals = withVisibleMenus(yield* readGlobals, yield* fallbackOrigin)
  const menu = globalsIn(knownLocaleOf(tag, globals.settings), globals).menus.get(id)
  if (menu === undefined && !standardMenus.includes(id)) return yield* missing("menu", id)
  return { id, items: (menu?.items ?? []).map(({ label, url, depth = 0 }) => ({ label, url, depth })) }
})

/** Only those that a live document has, or the tags of drafts would show. */
export const listPublicTerms = Effect.fn("listPublicTerms")(function* (
  by: TermKind,
  asked: Pick<CountQuery, "after" | "locale">,
) {
  const { answer, globals } = yield* askOne({ _tag: "Counts", query: { by, ...asked } })
  const locale = knownLocaleOf(asked.locale, globals.settings)
  const found = answer.counts.flatMap(({ key, count }) => {
    const term = answer.linked.terms.get(key)
    return term ? [{ id: key, count, term }] : []
  })
  const pictures = found.flatMap(({ term }) => term.picture ?? [])
  const { linked } = pictures.length === 0 ? answer : yield* (yield* Published).surroundings(pictures)
  const terms = found.map(({ id, count, term }): typeof PublicTerm.Type => {
    const { name, description, body = "", parent = null } = termIn(locale, term)
    return {
      id,
      name,
      url: pathIn(locale, `/${id}`),
      description,
      body,
      parent,
      picture: publicMedia(term.picture, linked) ?? null,
      count,
    }
  })
  return { terms, next: answer.next }
})

const redirectsPerPage = 2_000

export const listPublicRedirects = Effect.fn("listPublicRedirects")(function* (after = "") {
  const found = yield* (yield* Published).redirects({ after, limit: redirectsPerPage + 1 })
  const { rows, next } = pageOf(found, redirectsPerPage, ({ from }) => from)
  return { redirects: rows, next }
})
