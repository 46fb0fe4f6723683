/** All that the site gets from Cloudflare, in memory, with the stores for runs and locks on top. */
import * as Layer from "effect/Layer"
import * as SqlPlatform from "../sql/Platform.ts"
import * as Background from "./Background.ts"
import * as Blobs from "./Blobs.ts"
import * as Database from "./Database.ts"
import * as Engine from "./Engine.ts"
import * as Keeper from "./Keeper.ts"
import * as SecureRandom from "./SecureRandom.ts"
import * as Webhooks from "./Webhooks.ts"

export const layerSeeded = (seed: string | number) =>
  Layer.provideMerge(
    SqlPlatform.layer,
    Layer.mergeAll(Background.layer, Engine.layer, Webhooks.layer, Keeper.layer, SecureRandom.layerSeeded(seed)).pipe(
      // Built first, so that they close after the instances that use them.
      Layer.provideMerge([Database.layer, Blobs.layer]),
    ),
  )

export const layer = layerSeeded(0)
