import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { Runs } from "../../../services/platform/Runs.ts"
import { SeedExampleSite } from "../../../services/site/ExampleSite.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { requester } from "../commit.ts"

export const exampleSite = HttpApiBuilder.group(SiteApi, "exampleSite", (handlers) =>
  handlers.handleAll({
    seed: Effect.fnUntraced(function* () {
      const runs = yield* Runs
      const runId = yield* (
        runs
          .start(SeedExampleSite, {}, yield* requester, runs.noneUnfinished(SeedExampleSite))
          // A second click follows the run that the first one started.
          .pipe(Effect.catchTag("GuardFailed", ({ detail }) => Effect.succeed(detail)))
      )
      return { runId }
    }),
  }),
)
