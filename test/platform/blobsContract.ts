import { assert, describe, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Blobs } from "../../src/services/platform/Blobs.ts"

const partBytes = 5 * 1024 * 1024

/** What R2 does, locally and hosted. Runs against the stand-in and against workerd. */
export const blobsContract = (layer) => {
  const test = (name, body) =>
    it.effect(name, () =>
      Effect.gen(function* () {
        yield* body(yield* Blobs)
      }).pipe(Effect.provide(layer)),
    )

  const upload = Effect.fnUntraced(function* (blobs, key, sizes) {
    const started = yield* blobs.startUpload(key, { kind: "archive" })
    const parts = yield* Effect.forEach(sizes, (size, n) => blobs.uploadPart(started, n + 1, new Uint8Array(size)))
    return blobs.finishUpload(started, parts)
  })

  describe("Blobs", () => {
    test("keeps text with its metadata until it is deleted", function* (blobs) {
      yield* blobs.put("note", "héllo", { type: "text/plain" })
      assert.deepInclude(yield* blobs.head("note"), { key: "note", size: 6, metadata: { type: "text/plain" } })
      assert.equal(yield* (yield* blobs.get("note")).text, "héllo")
      yield* blobs.delete(["note", "never-there"])
      assert.isUndefined(yield* blobs.get("note"))
      assert.isUndefined(yield* blobs.head("note"))
    })

    test("reads a range, gives the whole size, and reads a body once", function* (blobs) {
      yield* blobs.put("digits", "0123456789")
      const blob = yield* blobs.get("digits", { offset: 2, length: 3 })
      assert.equal(blob.size, 10)
      assert.equal(yield* blob.text, "234")
      yield* Effect.flip(blob.bytes)
      assert.equal(yield* (yield* blobs.get("digits", { offset: 8, length: 9 })).text, "89")
      yield* Effect.flip(blobs.get("digits", { offset: 11 }))
    })

    test("stores a stream of the stated length", function* (blobs) {
      yield* blobs.put("streamed", { stream: new Blob(["abc"]).stream(), size: 3 })
      assert.deepEqual(yield* (yield* blobs.get("streamed")).bytes, new Uint8Array([97, 98, 99]))
    })

    test("refuses an over-long key and over-large metadata", function* (blobs) {
      yield* Effect.flip(blobs.put("k".repeat(1025), "x"))
      yield* Effect.flip(blobs.put("meta", "x", { note: "m".repeat(8193) }))
    })

    test("lists in byte order from after a key", function* (blobs) {
      for (const key of ["list/😀", "list/b", "list/\uffee", "list/a", "listed"]) yield* blobs.put(key, "x")
      const page = yield* blobs.list("list/", "list/a")
      assert.deepEqual(
        page.blobs.map(({ key }) => key),
        ["list/b", "list/\uffee", "list/😀"],
      )
      assert.isFalse(page.more)
    })

    test("joins equal parts, once", function* (blobs) {
      const finish = yield* upload(blobs, "joined", [partBytes, 7])
      yield* finish
      assert.deepInclude(yield* blobs.head("joined"), { size: partBytes + 7, metadata: { kind: "archive" } })
      assert.include((yield* Effect.flip(finish)).message, "10024")
    })

    test("refuses small parts and a larger last part", function* (blobs) {
      assert.include((yield* Effect.flip(yield* upload(blobs, "small", [9, 9]))).message, "10011")
      assert.include((yield* Effect.flip(yield* upload(blobs, "odd", [partBytes, partBytes + 1]))).message, "10048")
    })
  })
}
