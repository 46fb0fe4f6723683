import { pipeline, Readable } from "node:stream"
import { createGunzip } from "node:zlib"
import * as Stream from "effect/Stream"

/** Reads every member of a gzip file, where DecompressionStream stops after one. `onError` also gets the source's errors. */
export const gunzipStream = <E>(
  packed: Stream.Stream<Uint8Array, unknown>,
  onError: (cause: unknown) => E,
): Stream.Stream<Uint8Array, E> =>
  Stream.suspend(() => {
    const source = Readable.from(Stream.toAsyncIterable(packed), { objectMode: false })
    // A failure also destroys the last stream, whose reader reports it.
    return Stream.fromAsyncIterable<Uint8Array, E>(
      pipeline(source, createGunzip({ chunkSize: 2 ** 18 }), () => {}),
      onError,
    )
  })
