import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import { withDomain, withoutWorkerLoaders, withVariable } from "../../../services/cli/ConfigEdits.ts"
import type { WorkerName } from "../../../services/cli/Endpoints.ts"
import { Output } from "../../../services/cli/Output.ts"
import { accessTokenName, tokenNamesOf } from "../../../services/cli/Tokens.ts"
import { type WorkerConfig, Wrangler } from "../../../services/cli/Wrangler.ts"
import type { JobsFile } from "../../../services/cron/JobsFile.ts"
import { namesOf } from "../../../services/cron/Settings.ts"
import { checkHealth } from "./checkHealth.ts"
import { prepareBuckets, prepareDatabases, secretNames } from "./resources.ts"
import { prepareSecrets } from "./secrets.ts"

export interface Target {
  readonly worker: WorkerName
  readonly config: WorkerConfig
  /** Empty for the site. */
  readonly apps: JobsFile["apps"]
  /** A custom domain to add. */
  readonly domain: string | undefined
}

/** The configuration stays the one record of a deployment, so that a later deploy, by any tool, keeps the change. */
const editConfig = Effect.fnUntraced(function* ({ path }: WorkerConfig, edit: (toml: string) => string) {
  const fs = yield* FileSystem.FileSystem
  yield* fs.writeFileString(path, edit(yield* fs.readFileString(path)))
})

const setOrigin = (config: WorkerConfig, url: string) =>
  editConfig(config, (toml) => withVariable(toml, "SITE_ORIGIN", url))

/** Cloudflare's code for an account that may not use Dynamic Workers. */
const noDynamicWorkers = /\[code: 10195\]/

const dropDynamicWorkers = Effect.fnUntraced(function* (config: WorkerConfig) {
  yield* editConfig(config, withoutWorkerLoaders)
  yield* (yield* Output).note(
    `This account has no Dynamic Workers, so [[worker_loaders]] is now commented out in ${config.path}. ` +
      "Everything will work but plugins that have code.",
  )
})

/** What the user still has to give before an app's jobs can be sent. */
const unsetFor = ({ apps, config }: Target, secrets: ReadonlyArray<string>): Array<string> =>
  Object.entries(apps)
    .flatMap(([app, { secretHeaders }]) => {
      const { origin, secret } = namesOf(app)
      return [origin, secret, ...Object.values(secretHeaders)]
    })
    .filter((name) => !config.variables[name] && !secrets.includes(name))

/** Every step looks before it acts, so a deploy can be repeated, or taken up after a failure. */
export const deployWorker = Effect.fnUntraced(function* (target: Target) {
  const { worker, config, apps, domain } = target
  const wrangler = yield* Wrangler
  const upload = (...flags: Array<string>) => wrangler.run(["deploy", "--config", config.path, ...flags])

  const existing = yield* secretNames(config)
  const generated = tokenNamesOf(worker, apps).filter((name) => !existing.includes(name) && !config.variables[name])
  const secrets = yield* prepareSecrets(config, generated)
  yield* prepareBuckets(config)
  yield* prepareDatabases(config)

  if (domain !== undefined && !config.domains.includes(domain))
    yield* editConfig(config, (toml) => withDomain(toml, domain))
  const host = domain ?? config.domains[0]
  const needsOrigin = worker === "site" && (domain !== undefined || !config.variables.SITE_ORIGIN)
  if (needsOrigin && host !== undefined) yield* setOrigin(config, `https://${host}`)

  const addresses = yield* Effect.catchIf(
    upload(...secrets.flags),
    ({ message }) => noDynamicWorkers.test(message),
    () => Effect.andThen(dropDynamicWorkers(config), upload(...secrets.flags)),
  )
  const url = host === undefined ? addresses.find((address) => address.startsWith("https://")) : `https://${host}`
  // Only the first upload tells the site's address on workers.dev, which its feed and sitemap need.
  if (needsOrigin && host === undefined && url !== undefined) yield* Effect.andThen(setOrigin(config, url), upload())

  const access = accessTokenName[worker]
  if (url !== undefined) yield* checkHealth(worker, url, generated.includes(access) ? secrets.kept[access] : undefined)
  return { url: url ?? null, generated, keptIn: secrets.keptIn, unset: unsetFor(target, existing) }
}, Effect.scoped)
