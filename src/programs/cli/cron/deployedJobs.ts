/** What `pawl deploy` remembers of the jobs file, so that it can name a job that was renamed without `formerIds`. */
import * as Effect from "effect/Effect"
import * as Path from "effect/Path"
import * as Schema from "effect/Schema"
import { replacedJobs, replacedWarning } from "../../../lib/cron/Renames.ts"
import { jobsFileName, privateFolderName, Project } from "../../../services/cli/Project.ts"
import { loadJobsFile, privateFile } from "../files.ts"

const Routes = Schema.Array(Schema.Struct({ id: Schema.String, app: Schema.String, path: Schema.String }))

export const deployedJobs = Effect.fnUntraced(function* (worker: string) {
  const name = (yield* Path.Path).join(privateFolderName, `${worker}.jobs.json`)
  const file = privateFile(name, Routes, [])
  const { jobs } = yield* loadJobsFile(jobsFileName)
  return {
    warnings: replacedJobs(yield* file.read, jobs).map((each) => `${replacedWarning(each)}.`),
    remember: Effect.andThen(
      (yield* Project).privateFolder,
      file.write(jobs.map(({ id, app, path }) => ({ id, app, path }))),
    ),
  }
})
