/** Every store of the site, over whichever database and blobs are provided. */
import * as Layer from "effect/Layer"
import * as Commits from "../sql/site/Commits.ts"
import * as Contents from "../sql/site/Contents.ts"
import * as Documents from "../sql/site/Documents.ts"
import * as Entities from "../sql/site/Entities.ts"
import * as MediaLibrary from "../sql/site/MediaLibrary.ts"

export const layer = Layer.mergeAll(
  // One line for each store.
  Commits.layer,
  Contents.layer,
  Documents.layer,
  Entities.layer,
  MediaLibrary.layer,
)
