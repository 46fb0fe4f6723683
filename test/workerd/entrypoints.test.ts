import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { expect, it } from "vitest"
import { oncePerIsolate } from "../../src/layers/cloudflare/Entrypoints.ts"

it("builds a layer that takes many operations, as a large jobs file does", () => {
  const Jobs = Context.Service("Jobs")
  const long = Layer.effect(Jobs, Effect.replicateEffect(Effect.sync(Object), 20_000))
  const services = oncePerIsolate(Layer.mergeAll(long, Layer.empty))
  expect(Context.get(services(), Jobs)).toHaveLength(20_000)
})
