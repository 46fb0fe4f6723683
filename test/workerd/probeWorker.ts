/** The platform on Cloudflare's layers, with the probe as its one Workflow. */
import { env } from "cloudflare:workers"
import * as SecureRandom from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Background from "../../src/layers/cloudflare/Background.ts"
import * as Database from "../../src/layers/cloudflare/Database.ts"
import { oncePerIsolate, workflowClass } from "../../src/layers/cloudflare/Entrypoints.ts"
import * as Instances from "../../src/layers/cloudflare/Instances.ts"
import { armOnce, keeperClass } from "../../src/layers/cloudflare/Keeper.ts"
import * as LocalInstances from "../../src/layers/cloudflare/local/Instances.ts"
import { tendLocalEngine } from "../../src/layers/cloudflare/local/tendEngine.ts"
import * as SqlPlatform from "../../src/layers/sql/Platform.ts"
import { keeperRound } from "../../src/programs/platform/keeperRound.ts"
import { tendRuns } from "../../src/programs/platform/tendRuns.ts"
import { Runs } from "../../src/services/platform/Runs.ts"
import { createMarks, marksOf, probe } from "../platform/probe.ts"

export const layer = Layer.provideMerge(SqlPlatform.layer, [
  Background.layer,
  Database.layer(env.DB),
  (env.PAWL_LOCAL ? LocalInstances : Instances).layer(env, [probe.definition]),
  SecureRandom.layerWebCrypto,
])
const services = oncePerIsolate(layer)

export const Probe = workflowClass("Probe", [probe], services)
export const Keeper = keeperClass(keeperRound([tendRuns, tendLocalEngine(tendRuns)]), services)

const commands = {
  setUp: () => Effect.as(createMarks, null),
  start: (params) => Runs.use((runs) => runs.start(probe.definition, params, { actor: "ada" })),
  get: (id) =>
    Effect.zipWith(
      Runs.use((runs) => runs.get(id)),
      marksOf(id),
      (run, marks) => ({ ...run, marks }),
    ),
  count: async () => env.DB.prepare("SELECT status, count(*) AS runs FROM runs GROUP BY 1").raw(),
}
const armKeeper = armOnce(env.KEEPER)

export default {
  async fetch(request) {
    armKeeper()
    const outcome = commands[new URL(request.url).pathname.slice(1)](await request.json())
    return Response.json(await (Effect.isEffect(outcome) ? Effect.runPromiseWith(services())(outcome) : outcome))
  },
}
