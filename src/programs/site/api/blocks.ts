import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { Entities } from "../../../services/site/Entities.ts"
import { builtInBlocks } from "../../../services/site/model/Blocks.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"

export const blocks = HttpApiBuilder.group(SiteApi, "blocks", (handlers) =>
  handlers.handleAll({
    list: Effect.fnUntraced(function* () {
      const packages = yield* (yield* Entities).list("package")
      return {
        blocks: [...builtInBlocks, ...packages.flatMap(({ state }) => (state.enabled ? state.manifest.blocks : []))],
      }
    }),
  }),
)
