/** Adds what the site lacks of the example. Each step is one commit, and leaves alone whatever is already there. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { step } from "../../../../services/platform/Steps.ts"
import { SeedExampleSite } from "../../../../services/site/ExampleSite.ts"
import { inChunks } from "../../../platform/inChunks.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { indexQueued } from "../../search/indexing.ts"
import { defineCollections, nameTheSite, storePictures, writeDocuments } from "./steps.ts"

export const seedExampleSite = implementWorkflow(
  SeedExampleSite,
  Effect.fn("seedExampleSite")(function* () {
    const counted = { result: Schema.Int }
    const seeded = {
      collections: yield* step("define collections", defineCollections, counted),
      pictures: yield* step("store pictures", storePictures, counted),
      documents: yield* step("write documents", writeDocuments, counted),
    }
    yield* step("add menus and settings", nameTheSite)
    yield* inChunks("index for search", indexQueued)
    return seeded
  }),
)
