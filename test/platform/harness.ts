import { it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as Random from "effect/Random"
import * as Schema from "effect/Schema"
import { Engine } from "../../src/layers/memory/Engine.ts"
import * as Platform from "../../src/layers/memory/Platform.ts"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { Database } from "../../src/layers/sql/Database.ts"
import { implementWorkflow } from "../../src/programs/platform/workflow.ts"
import { Runs } from "../../src/services/platform/Runs.ts"
import { defineWorkflow } from "../../src/services/platform/Workflow.ts"

const harness = Effect.gen(function* () {
  const [engine, runs, seam, db] = yield* Effect.all([Engine, Runs, Seam, Database])
  let count = 0

  /** Hosts a Workflow without params whose body is the generator `body`, and gives its definition. */
  const host = Effect.fnUntraced(function* (body, { name = `Test${++count}`, result, onRetry, ...options } = {}) {
    const definition = defineWorkflow({
      name,
      binding: "TEST",
      params: Schema.Null,
      onRetry,
      ...(result && { result }),
    })
    const workflow = implementWorkflow(definition, Effect.fn(name)(body), options)
    yield* engine.register([workflow])
    return workflow
  })
  const start = (body, options) =>
    Effect.flatMap(host(body, options), ({ definition }) => runs.start(definition, null, { actor: "ada" }))
  const run = (body, options) => Effect.flatMap(start(body, options), (id) => engine.finish(id))

  return { engine, runs, seam, db, host, start, run }
})

export const test = (name, body, timeoutMs) =>
  it.effect(
    name,
    () =>
      Effect.flatMap(harness, Effect.fnUntraced(body)).pipe(
        Effect.provide([Platform.layer, Logger.layer([])]),
        Random.withSeed(name),
      ),
    timeoutMs,
  )

export const stepsOf = (run) => run.steps.map(({ name, status }) => `${name}: ${status}`)

export const dayMs = 86_400_000
export const failing = Effect.fail("It went wrong.")
export const nothing = function* () {}

export const counter = () => {
  const state = { count: 0, next: Effect.sync(() => ++state.count) }
  return state
}
