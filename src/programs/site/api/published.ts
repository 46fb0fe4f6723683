import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { getPublished, listPublished } from "../public/documents.ts"
import { unstoredReply } from "../public/replies.ts"
import { search } from "../search/search.ts"

const headers = { "access-control-allow-origin": "*", "x-content-type-options": "nosniff" }

const asPublicJson = <E, R>(result: Effect.Effect<unknown, E, R>) =>
  Effect.flatMap(result, (value) => unstoredReply(JSON.stringify(value), "application/json", headers))

export const published = HttpApiBuilder.group(SiteApi, "public", (handlers) =>
  handlers.handleAll({
    search: ({ query }) => asPublicJson(search(query)),
    list: ({ query }) => asPublicJson(listPublished(query)),
    get: ({ params }) => asPublicJson(getPublished(params.id)),
  }),
)
