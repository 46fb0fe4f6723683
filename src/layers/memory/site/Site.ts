/** All that the site's programs need, with nothing outside the process. */
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { SiteConfig } from "../../../services/site/SiteConfig.ts"
import * as Stores from "../../site/Stores.ts"
import * as Background from "../Background.ts"
import * as Blobs from "../Blobs.ts"
import * as Database from "../Database.ts"
import * as SecureRandom from "../SecureRandom.ts"

export const adminToken = "in-memory-admin-token-0123456789abcdef"
export const origin = "https://site.example"

export const layer = Stores.layer.pipe(
  Layer.provideMerge([
    // One line for each stand-in.
    Background.layer,
    Blobs.layer,
    Database.layer,
    SecureRandom.layer,
    Layer.succeed(SiteConfig, { adminToken: Redacted.make(adminToken), origin, local: false }),
  ]),
)
