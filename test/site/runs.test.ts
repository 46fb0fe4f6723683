import { assert, describe } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { Engine } from "../../src/layers/memory/Engine.ts"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { tendRuns } from "../../src/programs/platform/tendRuns.ts"
import { implementWorkflow } from "../../src/programs/platform/workflow.ts"
import { Runs } from "../../src/services/platform/Runs.ts"
import { step } from "../../src/services/platform/Steps.ts"
import { defineWorkflow } from "../../src/services/platform/Workflow.ts"
import { join } from "../support/people.ts"
import { admin, finish, send, siteTest, visit } from "../support/site.ts"

const Chore = defineWorkflow({ name: "Chore", binding: "CHORE", params: Schema.Null, result: Schema.String })

/** Hosts the Workflow, whose step fails while `chore.broken`. */
const hostChore = Effect.gen(function* () {
  const [engine, runs] = [yield* Engine, yield* Runs]
  const chore = {
    broken: false,
    ask: (id, origin) => Effect.andThen(runs.start(Chore, null, { id, actor: "admin", ...origin }), engine.settle),
  }
  const sweep = Effect.suspend(() => (chore.broken ? Effect.fail("The broom broke.") : Effect.succeed("swept")))
  const body = () => step("sweep", sweep, { result: Schema.String, retry: Schedule.recurs(0) })
  yield* engine.register([implementWorkflow(Chore, body)])
  return chore
})

const ids = ({ runs }) => runs.map(({ id }) => id)

describe("runs", () => {
  siteTest("a dismissed failure leaves the health report, until the run fails again", function* () {
    const chore = yield* hostChore
    chore.broken = true
    yield* chore.ask("a")
    const warnedOf = Effect.map(admin("GET", "/health"), ({ failedRuns }) => ids({ runs: failedRuns }))
    yield* admin("POST", "/runs/a/dismiss")
    assert.deepEqual(yield* warnedOf, [])
    assert.deepInclude(yield* admin("GET", "/runs/a"), { status: "failed", dismissed: true, retryable: true })
    yield* finish(yield* admin("POST", "/runs/a/retry"))
    assert.deepEqual(yield* warnedOf, ["a"])
  })

  siteTest("a failed run shows its step and cause, and can be retried once", function* () {
    const chore = yield* hostChore
    chore.broken = true
    yield* chore.ask("a")
    const failed = yield* admin("GET", "/runs/a")
    assert.deepInclude(failed, { status: "failed", error: 'The step "sweep" failed: The broom broke.', result: null })
    assert.deepInclude(failed.steps[0], { name: "sweep", status: "failed", error: "The broom broke." })

    chore.broken = false
    const accepted = yield* send("POST", "/runs/a/retry")
    assert.equal(accepted.status, 202)
    yield* finish(accepted.json)
    assert.deepInclude(yield* admin("GET", "/runs/a"), { status: "complete", result: "swept" })
    assert.equal((yield* send("POST", "/runs/a/retry")).status, 409)
    assert.equal((yield* send("POST", "/runs/b/retry")).status, 404)
  })

  siteTest("the list is filtered and paged, newest first", function* () {
    const chore = yield* hostChore
    yield* chore.ask("a", { subject: "porch" })
    yield* chore.ask("b", { actor: "ada" })
    chore.broken = true
    yield* chore.ask("c", { subject: "porch" })

    const list = (query) => admin("GET", `/runs?workflow=Chore&${query}`)
    assert.deepEqual(ids(yield* list("subject=porch")), ["c", "a"])
    assert.deepEqual(ids(yield* list("status=failed")), ["c"])
    assert.deepEqual(ids(yield* list("status=complete&actor=ada")), ["b"])
    const first = yield* list("limit=2")
    const second = yield* list(`limit=2&after=${first.next}`)
    assert.deepEqual([ids(first), ids(second), second.next], [["c", "b"], ["a"], null])
  })

  siteTest("an author sees the runs that they started, and no others", function* () {
    const chore = yield* hostChore
    const { id, ask } = yield* join("Ada", "author")
    yield* chore.ask("hers", { actor: id })
    yield* chore.ask("his")
    const status = (method, path) => Effect.map(ask(method, `/api/admin${path}`), (reply) => reply.status)

    assert.deepEqual(ids((yield* ask("GET", "/api/admin/runs")).json), ["hers"])
    assert.equal(yield* status("GET", "/runs/hers"), 200)
    for (const path of ["/runs/his", "/runs?actor=admin", "/health"]) assert.equal(yield* status("GET", path), 403)
    assert.equal(yield* status("POST", "/runs/hers/retry"), 403)
  })
})

describe("the route for monitors", () => {
  siteTest("needs no token, and answers 503 with bare names while a run is stuck", function* () {
    const [chore, seam, engine] = [yield* hostChore, yield* Seam, yield* Engine]
    assert.deepInclude(yield* visit("/api/health"), { status: 200, json: { ok: true } })

    yield* seam.inject(({ detail }) => (detail === "stuck-1" ? "fail" : undefined))
    yield* chore.ask("stuck")
    yield* engine.advance("11 minutes")
    const unhealthy = yield* visit("/api/health")
    assert.deepEqual(
      [unhealthy.status, unhealthy.json],
      [503, { _tag: "Unhealthy", ok: false, failing: ["keeper", "stuck runs"] }],
    )
    assert.deepEqual(ids({ runs: (yield* admin("GET", "/health")).stuckRuns }), ["stuck"])

    yield* seam.heal
    yield* Effect.andThen(tendRuns.run, engine.settle)
    assert.equal((yield* visit("/api/health")).status, 200)
  })

  siteTest("answers 503 when the database does not", function* () {
    yield* (yield* Seam).inject(() => "fail")
    assert.equal((yield* visit("/api/health")).status, 503)
  })
})
