import { concatUint8Arrays } from "uint8array-extras"

export type Chunks = AsyncGenerator<Uint8Array, void>

export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length)

/** The name of a chunk, box or segment. */
export const tagAt = (bytes: Uint8Array, offset: number, length = 4): string =>
  String.fromCharCode(...bytes.subarray(offset, offset + length))

export const bytesOf = (tag: string): Uint8Array => new TextEncoder().encode(tag)

/** Reads a file front to back, holding only what was asked for. At the file's end, each method gives what is left. */
export class ByteReader {
  /** How many bytes have been taken. */
  offset = 0
  #pending: Uint8Array = new Uint8Array()
  readonly #source: AsyncIterator<Uint8Array> | Iterator<Uint8Array>

  constructor(source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>) {
    this.#source = Symbol.asyncIterator in source ? source[Symbol.asyncIterator]() : source[Symbol.iterator]()
  }

  /** At least `length` bytes, and whatever else has arrived, without taking them. */
  async ahead(length: number): Promise<Uint8Array> {
    const chunks = [this.#pending]
    for (let held = this.#pending.length; held < length;) {
      const next = await this.#source.next()
      if (next.done) break
      chunks.push(next.value)
      held += next.value.length
    }
    if (chunks.length > 1) this.#pending = concatUint8Arrays(chunks)
    return this.#pending
  }

  async take(length: number): Promise<Uint8Array> {
    const bytes = (await this.ahead(length)).subarray(0, length)
    this.#pending = this.#pending.subarray(bytes.length)
    this.offset += bytes.length
    return bytes
  }

  async *copy(length = Infinity): Chunks {
    for (const end = this.offset + length; this.offset < end;) {
      const arrived = (await this.ahead(1)).length
      if (arrived === 0) return
      yield await this.take(Math.min(arrived, end - this.offset))
    }
  }

  /** As many bytes as it takes, for formats in which nothing may move: `start` if it fits, then `filler`. */
  async *overwrite(length: number, filler = 0, start: Uint8Array = new Uint8Array()): Chunks {
    const kept = start.length <= length ? start.length : 0
    yield start.subarray(0, (await this.take(kept)).length)
    for await (const chunk of this.copy(length - kept)) yield new Uint8Array(chunk.length).fill(filler)
  }

  async skip(length: number): Promise<void> {
    const chunks = this.copy(length)
    while (!(await chunks.next()).done);
  }
}
