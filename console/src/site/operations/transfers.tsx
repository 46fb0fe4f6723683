/** Large files go up and come down in parts, so that a dropped connection costs one part. */
import { Group, Progress, Stack, Text } from "@mantine/core"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import { useState } from "react"
import { isTransient } from "../../shell/requests.ts"
import { formatBytes } from "../../shell/words.ts"
import { site } from "../api.ts"

/** Smaller than the site takes, so that the bar moves on a slow line. The site takes 10,000 parts. */
const partBytesFor = (size: number): number => Math.max(8 * 2 ** 20, Math.ceil(size / 10_000))

export const throughOutages = <A, E>(call: Effect.Effect<A, E>): Effect.Effect<A, E> =>
  Effect.retry(call, { while: isTransient, times: 5, schedule: Schedule.exponential("500 millis") })

export const bytesOf = (blob: Blob): Effect.Effect<Uint8Array, Error> =>
  Effect.tryPromise({
    try: async () => new Uint8Array(await blob.arrayBuffer()),
    catch: (cause) => new Error("The file could not be read. Has it changed since you chose it?", { cause }),
  })

/** The browser may keep a blob on disk, so the bytes need not fit in memory. */
export const blobOf = <E,>(bytes: Stream.Stream<Uint8Array, E>): Effect.Effect<Blob, E> =>
  Stream.chunks(bytes).pipe(
    Stream.map((chunks) => new Blob([...chunks] as Array<BlobPart>)),
    Stream.runCollect,
    Effect.map((blobs) => new Blob(blobs)),
  )

/** `upload` gives the upload's id, and `bar` shows how far it has come. */
export const useUpload = () => {
  const [sent, setSent] = useState<{ done: number; total: number }>()
  const upload = Effect.fnUntraced(
    function* (blob: Blob) {
      if (blob.size === 0) return yield* Effect.fail(new Error("The file is empty."))
      const { id } = yield* site.restore.startUpload()
      const partBytes = partBytesFor(blob.size)
      for (let done = 0, part = 1; done < blob.size; done += partBytes, part++) {
        setSent({ done, total: blob.size })
        const payload = yield* bytesOf(blob.slice(done, done + partBytes))
        yield* throughOutages(site.restore.uploadPart({ params: { id, part }, payload }))
      }
      return id
    },
    Effect.ensuring(Effect.sync(() => setSent(undefined))),
  )
  const bar = sent && (
    <Stack gap={6}>
      <Group justify="space-between">
        <Text size="sm">Uploading. Keep this page open.</Text>
        <Text size="xs" c="dimmed">
          {formatBytes(sent.done)} of {formatBytes(sent.total)}
        </Text>
      </Group>
      <Progress aria-label="Upload" animated value={Math.max(4, (100 * sent.done) / sent.total)} />
    </Stack>
  )
  return { upload, bar }
}
