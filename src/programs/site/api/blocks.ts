import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { builtInBlocks } from "../../../services/site/model/Blocks.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"

export const blocks = HttpApiBuilder.group(SiteApi, "blocks", (handlers) =>
  handlers.handleAll({ list: () => Effect.succeed({ blocks: builtInBlocks }) }),
)
