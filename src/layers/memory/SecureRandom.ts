import * as SecureRandom from "effect/crypto/SecureRandom"
import * as Layer from "effect/Layer"
import { createCipheriv, hash } from "node:crypto"

/** The same seed gives the same ids and tokens, so that a failure can be replayed. */
export const layerSeeded = (seed: string | number): Layer.Layer<SecureRandom.SecureRandom> =>
  Layer.sync(SecureRandom.SecureRandom, () => {
    const keystream = createCipheriv("aes-256-ctr", hash("sha256", String(seed), "buffer"), new Uint8Array(16))
    return SecureRandom.make((size) => new Uint8Array(keystream.update(new Uint8Array(size))))
  })

export const layer: Layer.Layer<SecureRandom.SecureRandom> = layerSeeded(0)
