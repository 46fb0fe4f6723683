import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { readCountQuery, readQuery } from "../../../lib/site/query/Parameters.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { countDocuments, getPublished, queryDocuments } from "../public/documents.ts"
import { fallbackOrigin } from "../public/origins.ts"
import { unstoredReply } from "../public/replies.ts"
import { search } from "../search/search.ts"

const headers = { "access-control-allow-origin": "*", "x-content-type-options": "nosniff" }

const asPublicJson = <E, R>(result: Effect.Effect<unknown, E, R>) =>
  Effect.flatMap(result, (value) => unstoredReply(JSON.stringify(value), "application/json", headers))

export const published = HttpApiBuilder.group(SiteApi, "public", (handlers) =>
  handlers.handleAll({
    search: ({ query }) => asPublicJson(search(query)),
    list: ({ query }) =>
      asPublicJson(
        Effect.flatMap(Effect.all([Effect.fromResult(readQuery(query)), fallbackOrigin]), (given) =>
          queryDocuments(...given),
        ),
      ),
    get: ({ params, query }) => asPublicJson(getPublished(params.id, query)),
    count: ({ query }) =>
      asPublicJson(Effect.flatMap(Effect.fromResult(readCountQuery(query)), (read) => countDocuments(read))),
  }),
)
