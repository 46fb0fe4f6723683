import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { PlatformError } from "effect/PlatformError"
import type { CommandFailed } from "./CommandFailed.ts"
import type { WorkerName } from "./Endpoints.ts"

export const workerNames: ReadonlyArray<WorkerName> = ["cron", "site"]

export const configFileOf = { cron: "wrangler.toml", site: "wrangler.site.toml" } as const

export const privateFolderName = ".pawl"

export const jobsFileName = "jobs.jsonc"

/** The absolute path of each Worker's wrangler configuration. */
export type Configs = Partial<Record<WorkerName, string>>

export class Project extends Context.Service<
  Project,
  {
    /** The folder of the installed package, or of the checkout. */
    readonly packageRoot: string
    /** Makes `.pawl` in the current folder, out of git's sight, and gives its path. Tokens are kept there. */
    readonly privateFolder: Effect.Effect<string, PlatformError>
    /** The Workers that `pawl init` made in the current folder. Another Worker's wrangler.toml is not one of them. */
    readonly configs: Effect.Effect<Configs, CommandFailed>
  }
>()("pawl/cli/Project") {}
