import { Digest } from "effect/crypto/Digest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { hash } from "node:crypto"

/** WebCrypto answers from another thread, in an order that no seed could replay. */
export const layer: Layer.Layer<Digest> = Layer.succeed(Digest, {
  digest: ({ name }, data) => Effect.sync(() => new Uint8Array(hash(name, data, "buffer"))),
  digestHex: ({ name }, data) => Effect.sync(() => hash(name, data)),
})
