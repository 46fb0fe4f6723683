/** The pages that this isolate has used most recently. */

interface Held {
  readonly version: string
  readonly body: Uint8Array
}

export interface PageMemory {
  held(path: string): Held | undefined
  keep(path: string, page: Held): void
  forget(path: string): void
}

// What zlib gives is a view of a larger buffer, all of which stays in memory.
const bytesOf = (page: Held | undefined): number => page?.body.buffer.byteLength ?? 0

export const makePageMemory = (maxBytes: number): PageMemory => {
  // A Map keeps its keys in the order of insertion, so the first is the least recently used.
  const pages = new Map<string, Held>()
  let bytes = 0
  const forget = (path: string): void => {
    bytes -= bytesOf(pages.get(path))
    pages.delete(path)
  }
  return {
    forget,
    held: (path) => pages.get(path),
    keep: (path, page) => {
      forget(path)
      if (bytesOf(page) >= maxBytes / 8) return
      pages.set(path, page)
      bytes += bytesOf(page)
      for (const oldest of pages.keys()) {
        if (bytes <= maxBytes) break
        forget(oldest)
      }
    },
  }
}
