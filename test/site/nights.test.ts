import { assert } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import { Engine } from "../../src/layers/memory/Engine.ts"
import { SentAlerts } from "../../src/layers/memory/Webhooks.ts"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { keeperRound } from "../../src/programs/platform/keeperRound.ts"
import { tasks } from "../../src/programs/site/keeperTasks.ts"
import { Runs } from "../../src/services/platform/Runs.ts"
import { admin, createPost, finish, siteTest, startOfTests, visit } from "../support/site.ts"

// Long enough for each loop to hand over. NIGHTS=3653 makes it ten years.
const nights = Number(process.env.NIGHTS ?? 60)
const loops = ["SweepMedia", "ExportBackup", "PrunePolicies"]

const keep = Effect.suspend(() => keeperRound(tasks)(new Map())).pipe(Effect.provide(Logger.layer([])))

siteTest(
  `the site's three loops miss none of ${nights} nights, with R2 down on every ninth`,
  function* () {
    const [engine, seam, runs] = [yield* Engine, yield* Seam, yield* Runs]
    const post = yield* createPost("Kept")
    yield* finish(yield* admin("POST", `/documents/${post.id}/publish`))
    yield* Effect.andThen(keep, engine.settle)

    for (let night = 1; night <= nights; night++) {
      const bad = night % 9 === 0
      yield* seam.inject(({ target }) => (bad && target === "blobs" ? "fail" : undefined))
      yield* engine.advance("1 day")
      yield* seam.heal
      yield* keep

      const date = new Date(startOfTests + night * 86_400_000).toISOString().slice(0, 10)
      for (const name of loops) {
        const { status, error } = yield* runs.get(`${name}-${date}`)
        const allowed = !bad ? ["complete"] : name === "ExportBackup" ? ["failed"] : ["complete", "failed"]
        assert.include(allowed, status, `${name} on ${date}: ${error}`)
      }
    }

    const alerted = (yield* SentAlerts).filter(({ run }) => run.workflow === "ExportBackup")
    assert.lengthOf(alerted, Math.floor(nights / 9))
    const health = yield* admin("GET", "/health")
    assert.deepEqual(
      health.loops.map(({ workflow, alive }) => [workflow, alive]),
      loops.map((name) => [name, true]),
    )
    for (const { instanceId } of health.loops) assert.notMatch(instanceId, /-loop-1$/)
    assert.equal((yield* visit(post.url)).status, 200)
  },
  120_000 + 500 * nights,
)
