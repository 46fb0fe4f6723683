import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Output } from "../../../services/cli/Output.ts"
import { Seeded } from "../../../services/site/ExampleSite.ts"
import { siteClient } from "./client.ts"
import { waitForRun } from "./waitForRun.ts"

export const seedExample = Effect.gen(function* () {
  const { runId } = yield* (yield* siteClient).exampleSite.seed()
  return yield* waitForRun(runId, Seeded)
})

export const seed = Command.make(
  "seed",
  {},
  Effect.fnUntraced(function* () {
    const output = yield* Output
    const seeded = yield* seedExample
    const rows = Object.entries(seeded).map(([kind, count]) => [`New ${kind}`, String(count)])
    yield* output.result(seeded, output.table([], rows))
  }),
).pipe(Command.withDescription("Add the example site. What the site already has stays as it is"))
