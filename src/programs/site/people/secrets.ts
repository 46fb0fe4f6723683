/** The secrets in cookies, links and API tokens. Each has 256 random bits, so a quick hash is enough to store it. */
import * as Mac from "effect/crypto/Mac"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Hex from "effect/encoding/Hex"
import * as Redacted from "effect/Redacted"
import { sha256 } from "../../../lib/site/backup/Hashes.ts"
import { SiteConfig } from "../../../services/site/SiteConfig.ts"

const encoder = new TextEncoder()

export const newSecret = Effect.fnUntraced(function* (prefix = "") {
  const secret = prefix + Hex.encode(yield* (yield* SecureRandom).randomBytes(32))
  return { secret, hash: sha256(secret) }
})

export const isSameSecret = (a: string, b: string): boolean => Mac.timingSafeEqual(encoder.encode(a), encoder.encode(b))

export const isAdminToken = (secret: string): Effect.Effect<boolean, never, SiteConfig> =>
  SiteConfig.useSync(({ adminToken }) => adminToken !== undefined && isSameSecret(secret, Redacted.value(adminToken)))

export const adminTokenHash = SiteConfig.useSync(({ adminToken }) =>
  sha256(adminToken ? Redacted.value(adminToken) : ""),
)
