import { assert, it } from "@effect/vitest"
import { runInDurableObject } from "cloudflare:test"
import { env } from "cloudflare:workers"
import * as Effect from "effect/Effect"
import * as Blobs from "../../src/layers/cloudflare/Blobs.ts"
import * as Database from "../../src/layers/cloudflare/Database.ts"
import { Batch } from "../../src/services/platform/Batch.ts"
import { Runs } from "../../src/services/platform/Runs.ts"
import { blobsContract } from "../platform/blobsContract.ts"
import { databaseContract } from "../platform/databaseContract.ts"
import { ended, engineContract, startProbe, until } from "../platform/engineContract.ts"
import { Probe } from "../platform/probe.ts"
import { layer } from "./probeWorker.ts"

databaseContract(Database.layer(env.DB))
blobsContract(Blobs.layer(env.BUCKET))
engineContract(layer)

it.live("a pause passes through the bridge, and the run goes on when resumed", () =>
  Effect.gen(function* () {
    const runs = yield* Runs
    const id = yield* startProbe({ scenario: "sleep", ms: 3_600_000 })
    const { instanceId } = yield* until(runs.get(id), ({ status }) => status === "waiting")
    const instance = yield* Effect.promise(() => env.PROBE.get(instanceId))
    const reaches = (wanted) =>
      until(
        Effect.promise(() => instance.status()),
        ({ status }) => status === wanted,
      )

    yield* Effect.promise(() => instance.pause())
    yield* reaches("paused")
    yield* Effect.promise(() => instance.resume())
    yield* reaches("running")
    assert.deepInclude(yield* runs.get(id), { status: "waiting", error: null, instanceId })
    yield* Effect.promise(() => instance.terminate())
  }).pipe(Effect.provide(layer)),
)

it.live("the keeper's alarm starts a run that nobody did, and sets the next alarm", () =>
  Effect.gen(function* () {
    const run = yield* (yield* Runs).prepare(Probe, { scenario: "sevenSteps" }, { actor: "ada" })
    yield* (yield* Batch).write(run.write)
    yield* Effect.promise(() => env.DB.prepare("UPDATE runs SET due_at = 0 WHERE id = ?").bind(run.id).run())
    const keeper = env.KEEPER.getByName("keeper")
    yield* Effect.promise(() => keeper.arm())
    assert.equal((yield* ended(run.id)).status, "complete")

    const alarm = Effect.promise(() => runInDurableObject(keeper, (_, state) => state.storage.getAlarm()))
    assert.isAtMost(yield* until(alarm, (at) => at !== null), Date.now() + 30_000)
  }).pipe(Effect.provide(layer)),
)
