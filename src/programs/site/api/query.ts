import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { countAsEditor, queryAsEditor } from "../documents/query.ts"

export const query = HttpApiBuilder.group(SiteApi, "query", (handlers) =>
  handlers.handleAll({
    documents: ({ payload }) => queryAsEditor(payload),
    counts: ({ payload }) => countAsEditor(payload),
  }),
)
