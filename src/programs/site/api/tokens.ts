import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { createToken, listTokens, revokeToken } from "../people/tokens.ts"

export const tokens = HttpApiBuilder.group(SiteApi, "tokens", (handlers) =>
  handlers.handleAll({
    list: () => Effect.map(listTokens, (listed) => ({ tokens: listed })),
    create: ({ payload }) => createToken(payload),
    revoke: ({ params }) => revokeToken(params.id),
  }),
)
