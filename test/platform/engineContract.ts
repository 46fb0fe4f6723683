import { assert, describe, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as Schedule from "effect/Schedule"
import { Instances } from "../../src/services/platform/Instances.ts"
import { Outbox } from "../../src/services/platform/Outbox.ts"
import { hasEnded, Runs } from "../../src/services/platform/Runs.ts"
import { createMarks, marksOf, Probe } from "./probe.ts"

export const until = (effect, holds) => Effect.repeat(effect, { until: holds, schedule: Schedule.spaced(10) })

export const startProbe = (params) =>
  Effect.andThen(
    createMarks,
    Runs.use((runs) => runs.start(Probe, params, { actor: "ada" })),
  )

export const ended = Effect.fnUntraced(function* (id) {
  const run = yield* until((yield* Runs).get(id), ({ status }) => hasEnded(status))
  return { ...run, marks: yield* marksOf(id) }
})

/** What a Workflow may rely on. Runs, on the real clock, against the engine in memory and against workerd. */
export const engineContract = (layer) => {
  const test = (name, params, check) =>
    it.live(name, () =>
      startProbe(params).pipe(
        Effect.flatMap(ended),
        Effect.flatMap(Effect.fnUntraced(check)),
        Effect.provide([layer, Logger.layer([])]),
      ),
    )

  describe("the engine", () => {
    test("carries typed results and expected errors", { scenario: "outcomes" }, function* (run) {
      assert.deepInclude(run, { status: "complete", result: 5, marks: ["error"] })
    })

    test("spends a doubling budget, then cleans up and errs", { scenario: "doubling" }, function* (run) {
      const error = 'The step "flaky" failed: try 3'
      assert.deepInclude(run, { status: "failed", error, marks: ["try", "try", "try", "clean up"] })
      const [{ payload }] = yield* (yield* Outbox).find([run.id])
      const state = yield* until((yield* Instances).state("Probe", payload), ({ _tag }) => _tag !== "Alive")
      assert.include(state.reason, error)
    })

    test("follows any other finite Schedule", { scenario: "spaced" }, function* (run) {
      assert.deepInclude(run, { status: "complete", result: 4 })
    })

    test("does not retry a defect", { scenario: "defect" }, function* (run) {
      assert.deepInclude(run, { error: 'The step "buggy" failed: x is undefined', marks: ["try", "clean up"] })
    })

    test("times an attempt out", { scenario: "timeout" }, function* (run) {
      assert.equal(run.error, 'The step "slow" failed: It took longer than 20ms.')
    })

    test("sleeps", { scenario: "sleep", ms: 200 }, function* (run) {
      assert.isAtLeast(run.result, 195)
    })

    test("hands a long run over", { scenario: "handOver" }, function* (run) {
      assert.deepInclude(run, { result: 110, instanceId: `${run.id}-2`, marks: ["once"] })
    })

    test("records every step, and knows which instances exist", { scenario: "sevenSteps" }, function* (run) {
      assert.deepEqual(
        run.steps.map(({ status }) => status),
        Array(7).fill("complete"),
      )
      const instances = yield* Instances
      const [{ payload }] = yield* (yield* Outbox).find([run.id])
      assert.equal(yield* instances.create("Probe", payload), "exists")
      assert.deepEqual(yield* instances.state("Probe", { ...payload, attempt: 9 }), {
        _tag: "Gone",
        reason: "The engine no longer has it.",
      })
    })
  })
}
