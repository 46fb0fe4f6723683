import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { orUnavailable } from "../../platform/answer.ts"
import { createToken, listTokens, revokeToken } from "../people/tokens.ts"

export const tokens = HttpApiBuilder.group(SiteApi, "tokens", (handlers) =>
  handlers.handleAll({
    list: () => orUnavailable(Effect.map(listTokens, (listed) => ({ tokens: listed }))),
    create: ({ payload }) => orUnavailable(createToken(payload)),
    revoke: ({ params }) => orUnavailable(revokeToken(params.id)),
  }),
)
