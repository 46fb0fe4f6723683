import * as Effect from "effect/Effect"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import { limits } from "../../../services/site/model/Limits.ts"
import { Published } from "../../../services/site/public/Published.ts"
import { SearchIndex } from "../../../services/site/search/SearchIndex.ts"
import { fallbackOrigin } from "../public/origins.ts"
import { renderThemed } from "../public/rendering.ts"
import { htmlType, pageHeaders, unstoredReply } from "../public/replies.ts"
import { knownLocaleOf } from "../../../services/site/model/Locale.ts"

const hitsPerPage = 10

export const searchResults = Effect.fnUntraced(function* (link: string) {
  const parameters = new URLSearchParams(/\?.*/.exec(link)?.[0])
  const typed = parameters.get("q")?.trim() ?? ""
  const problem = typed.length > limits.queryLength ? `A search may have ${limits.queryLength} characters.` : undefined
  const query = problem ? "" : typed
  const page = Number(/^[1-9]\d{0,4}$/.exec(parameters.get("page") ?? "")?.[0] ?? 1)
  const asked = parameters.get("locale") ?? ""
  const index = yield* SearchIndex
  const searchIn = (locale: string) =>
    index.search(query, { offset: (page - 1) * hitsPerPage, limit: hitsPerPage + 1, locale })
  const [{ globals }, inAsked] = yield* Effect.all([(yield* Published).surroundings([]), searchIn(asked)], {
    concurrency: 2,
  })
  const locale = knownLocaleOf(asked, globals.settings)
  // For a language that the site lacks, the page is in the main one, and so are its hits.
  const found = asked !== "" && locale === undefined ? yield* searchIn("") : inAsked
  const results = { locale, query, problem, page, hits: found.slice(0, hitsPerPage), more: found.length > hitsPerPage }
  return { globals, data: { _tag: "Search", ...results } as const }
})

export const searchPage = Effect.fn("searchPage")(function* (link: string) {
  const { globals, data } = yield* searchResults(link)
  const html = yield* renderThemed(globals, data, yield* fallbackOrigin)
  return data.problem
    ? HttpServerResponse.text(html, { status: 400, contentType: htmlType, headers: pageHeaders })
    : yield* unstoredReply(html, htmlType, pageHeaders)
})
