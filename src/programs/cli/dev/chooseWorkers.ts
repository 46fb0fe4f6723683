/** Decides which Workers run, and with which jobs. */
import * as Effect from "effect/Effect"
import * as Path from "effect/Path"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { configFileOf, jobsFileName, Project } from "../../../services/cli/Project.ts"
import { Wrangler } from "../../../services/cli/Wrangler.ts"
import { loadJobsFile } from "../files.ts"

export type DevWorker = "cron" | "site" | "example"

/** A project runs its own Workers and jobs. Any other folder gets the package's, and the example app with them. */
export const chooseWorkers = Effect.fnUntraced(function* (jobsFile: string | undefined) {
  const path = yield* Path.Path
  const wrangler = yield* Wrangler
  const project = yield* Project
  const packaged = (...parts: Array<string>) => path.join(project.packageRoot, ...parts)

  const own = yield* project.configs
  const inProject = Object.keys(own).length > 0
  const paths: Partial<Record<DevWorker, string>> = inProject
    ? own
    : {
        cron: packaged(configFileOf.cron),
        site: packaged(configFileOf.site),
        ...(jobsFile === undefined && { example: packaged("examples/app/wrangler.toml") }),
      }
  if (paths.cron === undefined && jobsFile !== undefined) {
    return yield* new CommandFailed({
      message: "This project has no cron Worker for --jobs. `pawl init cron` adds one.",
    })
  }

  const defaultJobsFile = inProject ? jobsFileName : packaged("examples/app", jobsFileName)
  const jobs = paths.cron === undefined ? undefined : yield* loadJobsFile(jobsFile ?? defaultJobsFile)
  const workers = yield* Effect.forEach(Object.entries(paths) as Array<[DevWorker, string]>, ([name, file]) =>
    Effect.map(wrangler.readConfig(file), (config) => ({ name, config })),
  )
  return { workers, jobs }
})
