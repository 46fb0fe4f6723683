import { assert } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Sqlite } from "../../src/layers/memory/Database.ts"
import { examine } from "../../src/programs/platform/health.ts"
import { takeLock } from "../../src/programs/platform/lock.ts"
import { reportFailures } from "../../src/programs/platform/reportFailures.ts"
import { forgetOldRuns, tendLoops, tendRuns } from "../../src/programs/platform/tendRuns.ts"
import { step } from "../../src/services/platform/Steps.ts"
import { test } from "./harness.ts"

test("no query of a run, the keeper or the monitor reads a whole table", function* ({ engine, seam, runs, host }) {
  const sqlite = yield* Sqlite
  const body = function* () {
    yield* takeLock()
    yield* step("work", Effect.void)
  }
  const workflow = yield* host(body, { daily: { atHourUtc: 3, params: null } })
  const { definition } = workflow
  const { calls } = yield* seam.record(
    Effect.all([
      runs.start(
        definition,
        null,
        { actor: "ada", id: "a" },
        runs.noneUnfinished(definition),
        runs.noneUnfinished(definition, "s"),
      ),
      engine.settle,
      ...[tendRuns, tendLoops([workflow]), reportFailures, forgetOldRuns].map((task) => task.run),
      examine([workflow], []),
      runs.get("a"),
      runs.retry("a"),
      ...[{ subject: "s" }, { actor: "ada" }, { workflow: "W" }, { status: "failed" }].map((filter) =>
        runs.list({ ...filter, limit: 9 }),
      ),
    ]),
  )

  const statements = new Set(calls.flatMap(({ target, detail }) => (target === "database" ? detail.split(";\n") : [])))
  assert.isAbove(statements.size, 25)
  for (const statement of statements) {
    const plan = sqlite
      .prepare(`EXPLAIN QUERY PLAN ${String(statement)}`)
      .all()
      .map(({ detail }) => detail)
    assert.notMatch(plan.join("\n"), /SCAN (runs|run_steps|old|loops)\b/, statement)
  }
})
