/** Hosts the Workflow. Other Workers start a trial through a service binding: `await env.TRIALS.start(address)`. */
import { env as bindings, WorkerEntrypoint } from "cloudflare:workers"
import * as SecureRandom from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Background from "pawl/layers/cloudflare/Background"
import * as Database from "pawl/layers/cloudflare/Database"
import { oncePerIsolate, workflowClass } from "pawl/layers/cloudflare/Entrypoints"
import * as Instances from "pawl/layers/cloudflare/Instances"
import * as KeeperLayer from "pawl/layers/cloudflare/Keeper"
import * as SqlPlatform from "pawl/layers/sql/Platform"
import { keeperRound } from "pawl/programs/keeperRound"
import { forgetOldRuns, tendRuns } from "pawl/programs/tendRuns"
import { dutyList } from "pawl/services/Keeper"
import { Runs } from "pawl/services/Runs"
import { Mailer, Trial as definition, trial } from "./trial.ts"

const env = bindings as { DB: D1Database; KEEPER: DurableObjectNamespace<KeeperLayer.KeeperObject> }

const services = oncePerIsolate(
  SqlPlatform.layer.pipe(
    Layer.provideMerge([
      Background.layer,
      Database.layer(env.DB),
      Instances.layer(env, [definition]),
      KeeperLayer.layer(env.KEEPER),
      SecureRandom.layerWebCrypto,
      // Your mail provider goes here.
      Layer.succeed(Mailer, { send: (mail) => Effect.log("Would send", mail) }),
    ]),
  ),
)

export const Trial = workflowClass("Trial", [trial], services)

/** Starts a run whose instance could not be created, and revives one whose instance died. */
export const Keeper = KeeperLayer.keeperClass(keeperRound(dutyList(tendRuns, forgetOldRuns)), services)

const armKeeper = KeeperLayer.armOnce(env.KEEPER)

export default class extends WorkerEntrypoint {
  start(address: string): Promise<string> {
    armKeeper()
    const started = Runs.use((runs) => runs.start(definition, { address }, { actor: "app" }))
    return Effect.runPromiseWith(services())(started)
  }
}
