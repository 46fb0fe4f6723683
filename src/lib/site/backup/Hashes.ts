import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { createHash } from "node:crypto"

export const sha256 = (data: string | Uint8Array): string => createHash("sha256").update(data).digest("hex")

/** Uses node:crypto, since Web Crypto cannot hash a stream. */
export const sha256OfStream = <E, R>(bytes: Stream.Stream<Uint8Array, E, R>): Effect.Effect<string, E, R> =>
  Stream.runFold(
    bytes,
    () => createHash("sha256"),
    (hash, chunk) => hash.update(chunk),
  ).pipe(Effect.map((hash) => hash.digest("hex")))

/** Passes the bytes on, and fails at their end unless they have this hash. */
export const requireSha256 = <E, R, Mismatch>(
  bytes: Stream.Stream<Uint8Array, E, R>,
  expected: string,
  mismatch: () => Mismatch,
): Stream.Stream<Uint8Array, E | Mismatch, R> =>
  Stream.suspend(() => {
    const hash = createHash("sha256")
    return Stream.concat(
      Stream.map(bytes, (chunk) => (hash.update(chunk), chunk)),
      Stream.suspend(() => (hash.digest("hex") === expected ? Stream.empty : Stream.fail(mismatch()))),
    )
  })
