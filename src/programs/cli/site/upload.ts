import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Progress } from "../../../services/cli/Progress.ts"
import { siteClient } from "./client.ts"
import { throughOutages } from "./waitForRun.ts"

const inParts = <E, R>(bytes: Stream.Stream<Uint8Array, E, R>, partBytes: number): Stream.Stream<Uint8Array, E, R> =>
  Stream.mapAccum(
    bytes,
    () => ({ chunks: [] as Array<Uint8Array>, size: 0 }),
    ({ chunks, size }, chunk) =>
      size > 0 && size + chunk.length > partBytes
        ? [{ chunks: [chunk], size: chunk.length }, [Buffer.concat(chunks)]]
        : [{ chunks: (chunks.push(chunk), chunks), size: size + chunk.length }, []],
    { onHalt: ({ chunks, size }) => (size > 0 ? [Buffer.concat(chunks)] : []) },
  )

/** Sends the bytes to the site in parts, each of which is sent again if it fails. Gives the upload's id. */
export const upload = Effect.fnUntraced(function* <E, R>(bytes: Stream.Stream<Uint8Array, E, R>, total?: number) {
  const client = yield* siteClient
  const bar = yield* (yield* Progress).bar
  const { id, partBytes } = yield* client.restore.startUpload()
  let [part, done] = [0, 0]
  yield* Stream.runForEach(inParts(bytes, partBytes), (payload) =>
    throughOutages(client.restore.uploadPart({ params: { id, part: ++part }, payload })).pipe(
      Effect.andThen(bar.update({ label: "upload", done: (done += payload.length), total })),
    ),
  )
  return id
}, Effect.scoped)
