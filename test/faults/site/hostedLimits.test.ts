/** The stand-ins refuse what hosted Cloudflare would. test/platform/standIns.test.ts has the limits on D1. */
import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { BackgroundWork } from "../../../src/layers/memory/Background.ts"
import { tendRuns } from "../../../src/programs/platform/tendRuns.ts"
import { Background } from "../../../src/services/platform/Background.ts"
import { Blobs } from "../../../src/services/platform/Blobs.ts"
import { Instances } from "../../../src/services/platform/Instances.ts"
import { step } from "../../../src/services/platform/Steps.ts"
import { nothing, test } from "../../platform/harness.ts"

test("the 101st instance in a second is refused, and the keeper starts it later", function* ({ engine, runs, host }) {
  const { definition } = yield* host(nothing)
  const ids = yield* Effect.replicateEffect(runs.start(definition, null, { actor: "ada" }), 101)
  yield* engine.settle
  expect([engine.instances.size, (yield* runs.get(ids[100])).status]).toEqual([100, "queued"])
  yield* TestClock.adjust("5 seconds")
  yield* tendRuns.run
  expect((yield* engine.finish(ids[100])).status).toBe("complete")
})

test("an instance needs a valid id, and params of 1 MiB at most", function* ({ host }) {
  const [{ definition }, instances] = [yield* host(nothing), yield* Instances]
  const refusal = (payload) => Effect.flip(instances.create(definition.name, { runId: "a", attempt: 1, ...payload }))
  expect((yield* refusal({ runId: "a.b" })).message).toContain("id is not valid")
  expect((yield* refusal({ params: "x".repeat(2 ** 20) })).message).toContain("too large")
})

test("a step's timeout is 30 minutes at most", function* ({ engine, start }) {
  const id = yield* start(function* () {
    yield* step("wait", Effect.void, { timeout: "30 minutes" })
  })
  yield* engine.settle
  expect(engine.instances.get(`${id}-1`).error).toContain("30 minutes at most")
})

test("work in the background is ended after 30 seconds", function* () {
  const [background, finished] = [yield* Background, []]
  for (const seconds of [29, 31])
    yield* background.run(
      Effect.delay(
        Effect.sync(() => finished.push(seconds)),
        `${seconds} seconds`,
      ),
    )
  yield* TestClock.adjust("1 minute")
  yield* (yield* BackgroundWork).settle
  expect(finished).toEqual([29])
})

test("a key of over 1,024 bytes cannot be read, and an upload cannot end on a busy key", function* () {
  const blobs = yield* Blobs
  expect((yield* Effect.flip(blobs.get("音".repeat(342)))).message).toContain("10020")
  const upload = yield* blobs.startUpload("hot")
  const part = yield* blobs.uploadPart(upload, 1, new Uint8Array(1))
  yield* blobs.put("hot", "a")
  expect((yield* Effect.flip(blobs.finishUpload(upload, [part]))).message).toContain("10058")
})
