import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Struct from "effect/Struct"
import { readCountQuery, readQuery } from "../../../lib/site/query/Parameters.ts"
import { Reading } from "../../../services/site/api/Reading.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { countDocuments, getPublished, queryDocuments } from "../public/documents.ts"
import { fallbackOrigin } from "../public/origins.ts"
import { publicJson } from "../public/publicJson.ts"
import { search } from "../search/search.ts"

const withoutReading = <Given extends Reading>(given: Given): Omit<Given, keyof Reading> =>
  Struct.omit(given, Struct.keys(Reading.fields))

export const published = HttpApiBuilder.group(SiteApi, "public", (handlers) =>
  handlers.handleAll({
    search: ({ query }) => publicJson({}, search(query)),
    list: Effect.fnUntraced(function* ({ query }) {
      const wanted = yield* Effect.fromResult(readQuery(withoutReading(query)))
      return yield* publicJson(query, queryDocuments(wanted, yield* fallbackOrigin))
    }),
    get: ({ params, query }) => publicJson(query, getPublished(params.id, withoutReading(query))),
    count: Effect.fnUntraced(function* ({ query }) {
      const wanted = yield* Effect.fromResult(readCountQuery(withoutReading(query)))
      return yield* publicJson(query, countDocuments(wanted))
    }),
  }),
)
