/** The secrets in cookies, links and API tokens. Each has 256 random bits, so a quick hash is enough to store it. */
import * as Digest from "effect/crypto/Digest"
import * as Mac from "effect/crypto/Mac"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Hex from "effect/encoding/Hex"
import * as Redacted from "effect/Redacted"
import { SiteConfig } from "../../../services/site/SiteConfig.ts"

const encoder = new TextEncoder()

export const hashOf = (secret: string): Effect.Effect<string, never, Digest.Digest> =>
  Digest.Digest.use((digest) => digest.digestHex(Digest.sha256, encoder.encode(secret)))

export const newSecret = Effect.fnUntraced(function* (prefix = "") {
  const secret = prefix + Hex.encode(yield* (yield* SecureRandom).randomBytes(32))
  return { secret, hash: yield* hashOf(secret) }
})

export const isSameSecret = (a: string, b: string): boolean => Mac.timingSafeEqual(encoder.encode(a), encoder.encode(b))

export const isAdminToken = (secret: string): Effect.Effect<boolean, never, SiteConfig> =>
  SiteConfig.useSync(({ adminToken }) => adminToken !== undefined && isSameSecret(secret, Redacted.value(adminToken)))
