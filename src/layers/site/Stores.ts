/** Every store of the site, over whichever database and blobs are provided. */
import * as Layer from "effect/Layer"
import * as ApiTokens from "../sql/site/ApiTokens.ts"
import * as Commits from "../sql/site/Commits.ts"
import * as Contents from "../sql/site/Contents.ts"
import * as Documents from "../sql/site/Documents.ts"
import * as Entities from "../sql/site/Entities.ts"
import * as MediaLibrary from "../sql/site/MediaLibrary.ts"
import * as People from "../sql/site/People.ts"
import * as SignIns from "../sql/site/SignIns.ts"

export const layer = Layer.mergeAll(
  // One line for each store.
  ApiTokens.layer,
  Commits.layer,
  Contents.layer,
  Documents.layer,
  Entities.layer,
  MediaLibrary.layer,
  People.layer,
  SignIns.layer,
)
