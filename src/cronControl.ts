/** Cron Control as a Worker. A project's entry hands this its jobs file and exports what comes back. */
import { env } from "cloudflare:workers"
import * as Mac from "effect/crypto/Mac"
import * as SecureRandom from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as Result from "effect/Result"
import * as Background from "./layers/cloudflare/Background.ts"
import * as Objects from "./layers/cloudflare/cron/Objects.ts"
import { fetchHandler, oncePerIsolate } from "./layers/cloudflare/Entrypoints.ts"
import * as Telemetry from "./layers/cloudflare/Telemetry.ts"
import * as Client from "./layers/http/Client.ts"
import * as AccessTokens from "./layers/http/cron/AccessTokens.ts"
import * as Peers from "./layers/http/cron/Peers.ts"
import * as Webhooks from "./layers/http/Webhooks.ts"
import { makeCatalog } from "./programs/cron/catalog.ts"
import { openLedger } from "./programs/cron/ledger/ledger.ts"
import { openSender } from "./programs/cron/sender.ts"
import { serveCron } from "./programs/cron/serve.ts"
import { tick } from "./programs/cron/tick.ts"
import { Catalog } from "./services/cron/Catalog.ts"
import { Background as BackgroundService } from "./services/platform/Background.ts"
import { readJobsFile } from "./lib/cron/ReadJobsFile.ts"

/** Throws on a bad jobs file, which fails the deploy and leaves the running version in place. */
export const cronControl = (jobsText: string) => {
  const trace = Telemetry.tracing(env, "pawl-cron")
  // A sender's calls outlive the invocation that woke it, and so need a trace of their own.
  const tracedBackground = Layer.effect(
    BackgroundService,
    Effect.map(BackgroundService, ({ run }) => BackgroundService.of({ run: (work) => run(trace(work, "background")) })),
  )
  const layer = Layer.mergeAll(
    Layer.effect(Catalog, makeCatalog(Result.getOrThrow(readJobsFile(jobsText)), env)),
    Objects.layer(env as Objects.ObjectBindings),
    Layer.provide(tracedBackground, Background.layer),
    AccessTokens.layer,
    Peers.layer,
    Webhooks.layer,
    Telemetry.layer,
    // Workers Logs indexes JSON by field.
    Logger.layer([Logger.consoleJson]),
  ).pipe(
    Layer.provide(Client.layer),
    Layer.provideMerge(Mac.layerWebCrypto),
    Layer.provideMerge(SecureRandom.layerWebCrypto),
  )
  const services = oncePerIsolate(layer)
  const runtime = (name: string) => ({
    services,
    run: <A, E>(effect: Effect.Effect<A, E, Layer.Success<typeof layer>>) =>
      Effect.runPromiseWith(services())(trace(effect, name)),
  })
  const serve = Effect.map(serveCron, (answer) => trace(answer, "request"))

  return {
    CronLedger: Objects.ledgerClass(openLedger, runtime("ledger")),
    CronSender: Objects.senderClass(openSender, runtime("sender")),
    handler: {
      fetch: fetchHandler(serve, services),
      scheduled: ({ scheduledTime }) => runtime("trigger").run(tick(scheduledTime)),
    } satisfies ExportedHandler,
  }
}
