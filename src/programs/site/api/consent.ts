import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { OAuth } from "../../../services/site/agents/OAuth.ts"
import type { Consent } from "../../../services/site/api/ConsentApi.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { createToken } from "../people/tokens.ts"
import { requestOrigin } from "../public/origins.ts"

/** The client chose its name, which history will show. Invisible characters could make it read as another. */
const tidyName = (name: string): string =>
  name
    .replace(/[\p{C}\s]+/gu, " ")
    .slice(0, 60)
    .toWellFormed()
    .trim() || "An agent"

const authorization = Effect.fnUntraced(function* (request: string) {
  const found = yield* (yield* OAuth).authorization(yield* requestOrigin, request)
  return { ...found, client: { ...found.client, name: tidyName(found.client.name) } }
})

const decide = Effect.fn("decideConsent")(function* ({ request, allow }: Consent) {
  const { client, denial, grant } = yield* authorization(request)
  if (allow === null) return { redirectTo: denial }
  const { owner, token } = yield* createToken({ name: client.name, ...allow })
  return { redirectTo: yield* grant(owner, token) }
})

export const consent = HttpApiBuilder.group(SiteApi, "consent", (handlers) =>
  handlers.handleAll({
    client: ({ query }) => Effect.map(authorization(query.request), ({ client }) => client),
    decide: ({ payload }) => decide(payload),
  }),
)
