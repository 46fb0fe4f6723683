import { assert, describe, it } from "@effect/vitest"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as TestClock from "effect/testing/TestClock"
import * as MemoryBlobs from "../../src/layers/memory/Blobs.ts"
import * as MemoryDatabase from "../../src/layers/memory/Database.ts"
import { host } from "../../src/layers/memory/Engine.ts"
import * as Platform from "../../src/layers/memory/Platform.ts"
import { asInvocation, Seam } from "../../src/layers/memory/Seam.ts"
import { layerSeeded } from "../../src/layers/memory/SecureRandom.ts"
import { Database } from "../../src/layers/sql/Database.ts"
import { Blobs } from "../../src/services/platform/Blobs.ts"
import { blobsContract } from "./blobsContract.ts"
import { databaseContract } from "./databaseContract.ts"
import { engineContract } from "./engineContract.ts"
import { probe } from "./probe.ts"

databaseContract(MemoryDatabase.layer)
blobsContract(MemoryBlobs.layer)
engineContract(Layer.provideMerge(host([probe]), Platform.layer))

const test = (name, body) =>
  it.effect(name, () =>
    Effect.gen(function* () {
      yield* body({ db: yield* Database, blobs: yield* Blobs, seam: yield* Seam })
    }).pipe(Effect.provide(Layer.merge(MemoryDatabase.layer, MemoryBlobs.layer))),
  )

describe("hosted limits that the local runtime lets pass", () => {
  test("a value over 2 MB and a 33rd function argument", function* ({ db }) {
    yield* db.all(db.sql`SELECT length(${"x".repeat(2_000_000)})`)
    yield* Effect.flip(db.all(db.sql`SELECT length(${"x".repeat(2_000_001)})`))
    yield* db.all(db.sql.unsafe(`SELECT json_array(${Array(32).fill(1).join()})`))
    yield* Effect.flip(db.all(db.sql.unsafe(`SELECT json_array(${Array(33).fill(1).join()})`)))
  })

  test("a second write to a key within a second", function* ({ blobs }) {
    yield* blobs.put("hot", "a")
    assert.equal((yield* Effect.flip(blobs.put("hot", "b")))._tag, "KeyBusy")
    yield* TestClock.adjust("1 second")
    yield* blobs.put("hot", "b")
  })

  test("a short page that is not the last", function* ({ blobs }) {
    for (let n = 0; n < 100; n++) yield* blobs.put(`k${n}`, "x")
    const first = yield* blobs.list("k")
    const second = yield* blobs.list("k", first.blobs.at(-1).key)
    assert.deepEqual([first.more, second.more, first.blobs.length + second.blobs.length], [true, false, 100])
  })

  test("the 1,001st query of an invocation", function* ({ db }) {
    const queries = (count) => asInvocation(Effect.replicateEffect(db.all(db.sql`SELECT 1`), count))
    yield* queries(1000)
    assert.include((yield* Effect.flip(queries(1001))).message, "Too many")
  })
})

describe("the seam", () => {
  test("counts a batch as one round trip", function* ({ db, blobs, seam }) {
    const { calls } = yield* seam.record(Effect.andThen(db.read([db.sql`SELECT 1`, db.sql`SELECT 2`]), blobs.get("a")))
    assert.deepEqual(
      calls.map(({ target, operation }) => `${target} ${operation}`),
      ["database batch", "blobs get"],
    )
  })

  test("fails a call before or after it takes effect", function* ({ blobs, seam }) {
    yield* seam.inject((_, index) => ["fail", "lose-reply"][index])
    yield* Effect.flip(blobs.put("refused", "x"))
    yield* Effect.flip(blobs.put("kept", "x"))
    assert.deepEqual(
      (yield* blobs.list("")).blobs.map(({ key }) => key),
      ["kept"],
    )
  })

  test("cuts a crashed invocation off before its finalizers run", function* ({ db, blobs, seam }) {
    yield* seam.inject((_, index) => (index === 0 ? "crash" : undefined))
    const work = db.all(db.sql`SELECT 1`).pipe(Effect.ensuring(Effect.ignore(blobs.put("tidied", "x"))))
    yield* Effect.flip(asInvocation(work))
    assert.isUndefined(yield* blobs.head("tidied"))
  })
})

it.effect("a seed fixes the random ids", () =>
  Effect.gen(function* () {
    const id = (seed) => SecureRandom.use((random) => random.uuidV4()).pipe(Effect.provide(layerSeeded(seed)))
    assert.equal(yield* id(1), yield* id(1))
    assert.notEqual(yield* id(1), yield* id(2))
  }),
)
