/** A second cron Worker, such as staging's, with a gate, ledger and secrets of its own. */
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import { hasEnvironment, withEnvironment } from "../../../lib/cli/ConfigEdits.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { type WorkerConfig, Wrangler } from "../../../services/cli/Wrangler.ts"
import { namesOf } from "../../../services/cron/Settings.ts"

export interface Environment {
  readonly name: string
  readonly dryRun: boolean
}

/** Gives the file that has the environment. A dry run changes nothing, so it gets a copy, beside the original. */
const declare = Effect.fnUntraced(function* (path: string, apps: ReadonlyArray<string>, { name, dryRun }: Environment) {
  const fs = yield* FileSystem.FileSystem
  const toml = yield* fs.readFileString(path)
  if (hasEnvironment(toml, name)) return path
  const dormant = Object.fromEntries([
    ["CRON_CONTROL_ENABLED_JOBS", ""],
    ...apps.map((app) => [namesOf(app).mode, "off"]),
  ])
  const file = dryRun ? path.replace(/\.toml$/, `.dry-run-${name}.toml`) : path
  yield* fs.writeFileString(file, withEnvironment(toml, name, dormant), { flag: dryRun ? "wx" : "w" })
  if (dryRun) yield* Effect.addFinalizer(() => Effect.ignore(fs.remove(file)))
  const { note } = yield* Output
  yield* note(
    dryRun ? `A deploy would add [env.${name}] to ${path}.` : `Added [env.${name}] to ${path}. Commit the change.`,
  )
  return file
})

export const readEnvironment = Effect.fnUntraced(function* (
  production: WorkerConfig,
  apps: ReadonlyArray<string>,
  environment: Environment,
) {
  const { name } = environment
  const config = yield* (yield* Wrangler).readConfig(yield* declare(production.path, apps, environment), name)
  const [shared] = config.domains.filter((domain) => production.domains.includes(domain))
  if (shared === undefined) return config
  const message = `[env.${name}] would take ${shared} from ${production.name}. Give it \`routes = []\`, or routes of its own.`
  return yield* new CommandFailed({ message })
})
