/**
 * Passwords under scrypt. Hosted Workers have no Argon2 and stop PBKDF2 at 100,000 rounds, but allow scrypt while
 * N × r × p is at most 2^20. A hash holds its own salt and costs, so it works in any deployment.
 */
import { scryptSync } from "node:crypto"
import * as Mac from "effect/crypto/Mac"
import { Password } from "effect/crypto/Password"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"

export interface Cost {
  readonly ln: number
  readonly r: number
  readonly p: number
}

/** The one of OWASP's equivalent settings that takes 16 MiB, out of a Worker's 128. */
export const productionCost: Cost = { ln: 14, r: 8, p: 5 }

const phcString = /^\$scrypt\$ln=(\d+),r=(\d+),p=(\d+)\$([\w+/]+)\$[\w+/]+$/

const unpadded = (bytes: Uint8Array): string => Buffer.from(bytes).toString("base64").replaceAll("=", "")

const prefixOf = ({ ln, r, p }: Cost): string => `$scrypt$ln=${ln},r=${r},p=${p}$`

const hashOf = (password: string | Redacted.Redacted, salt: Uint8Array, cost: Cost): string => {
  // Keyboards differ in how they spell the same letter.
  const text = (typeof password === "string" ? password : Redacted.value(password)).normalize("NFKC")
  const key = scryptSync(text, salt, 32, { N: 2 ** cost.ln, r: cost.r, p: cost.p })
  return `${prefixOf(cost)}${unpadded(salt)}$${unpadded(key)}`
}

export const layer = (cost: Cost): Layer.Layer<Password, never, SecureRandom> =>
  Layer.effect(
    Password,
    Effect.map(SecureRandom, (random) =>
      Password.of({
        hash: (password) => Effect.map(random.randomBytes(16), (salt) => hashOf(password, salt, cost)),
        verify: (password, stored) =>
          Effect.sync(() => {
            const [, ln, r, p, salt] = phcString.exec(stored) ?? []
            if (salt === undefined) return false
            const tried = hashOf(password, Buffer.from(salt, "base64"), { ln: Number(ln), r: Number(r), p: Number(p) })
            return Mac.timingSafeEqual(Buffer.from(tried), Buffer.from(stored))
          }),
        needsRehash: (stored) => Effect.succeed(!stored.startsWith(prefixOf(cost))),
      }),
    ),
  )
