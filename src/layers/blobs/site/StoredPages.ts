/** Pages in R2, with the most recently used also in the isolate's memory. */
import * as Effect from "effect/Effect"
import * as Fnv1a from "effect/encoding/Fnv1a"
import * as Layer from "effect/Layer"
import { Blobs } from "../../../services/platform/Blobs.ts"
import { pagesPrefix, StoredPages } from "../../../services/site/public/StoredPages.ts"

const defaultMemoryBytes = 24 * 1024 * 1024

// A key may have 1,024 bytes. Two paths with one hash would only take turns, since their versions differ.
const maxPathLength = 300

const keyOf = (path: string): string => {
  if (path === "/") return `${pagesPrefix}page/1`
  return pagesPrefix + (path.length > maxPathLength ? `_pawl/${Fnv1a.hash64(path).toString(36)}` : path.slice(1))
}

/** A Map keeps its keys in the order of insertion, so the first is the least recently used. */
const makeMemory = (maxBytes: number) => {
  const pages = new Map<string, { readonly version: string; readonly body: Uint8Array }>()
  let bytes = 0
  const forget = (path: string): void => {
    bytes -= pages.get(path)?.body.length ?? 0
    pages.delete(path)
  }
  const keep = (path: string, version: string, body: Uint8Array): Uint8Array => {
    forget(path)
    if (body.length >= maxBytes / 8) return body
    pages.set(path, { version, body })
    bytes += body.length
    for (const oldest of pages.keys()) {
      if (bytes <= maxBytes) break
      forget(oldest)
    }
    return body
  }
  const recall = (path: string, version: string): Uint8Array | undefined => {
    const page = pages.get(path)
    return page?.version === version ? keep(path, version, page.body) : undefined
  }
  return { forget, keep, recall }
}

export const layer = (memoryBytes = defaultMemoryBytes): Layer.Layer<StoredPages, never, Blobs> =>
  Layer.effect(
    StoredPages,
    Effect.map(Blobs, (blobs) => {
      const memory = makeMemory(memoryBytes)
      const fetch = Effect.fnUntraced(function* (path: string, version: string) {
        const blob = yield* blobs.get(keyOf(path))
        if (blob?.metadata.version === version) return memory.keep(path, version, yield* blob.bytes)
        if (blob) yield* Effect.ignore(Effect.tryPromise(() => blob.stream.cancel()))
        return undefined
      })
      return StoredPages.of({
        get: (path, version) =>
          Effect.suspend(() => {
            const body = memory.recall(path, version)
            return body ? Effect.succeed(body) : fetch(path, version)
          }),
        put: (path, version, body) =>
          Effect.suspend(() => blobs.put(keyOf(path), memory.keep(path, version, body), { version })).pipe(
            // Whoever next finds the page stale draws it and writes it.
            Effect.catchTag("KeyBusy", () => Effect.void),
          ),
        remove: (path) =>
          Effect.andThen(
            Effect.sync(() => memory.forget(path)),
            blobs.delete([keyOf(path)]),
          ),
      })
    }),
  )
