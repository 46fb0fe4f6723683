/** The files of a new project, by path. The wrangler configurations are the package's own, renamed. */
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Path from "effect/Path"
import { forProject, withVariable } from "../../../lib/cli/ConfigEdits.ts"
import type { WorkerName } from "../../../services/cli/Endpoints.ts"
import { Output } from "../../../services/cli/Output.ts"
import { configFileOf, jobsFileName, Project } from "../../../services/cli/Project.ts"
import { importJobsFrom } from "../cron/importJobs.ts"

const entries = {
  cron: `import { cronControl } from "pawl/cron"
import jobs from "../${jobsFileName}"

const worker = cronControl(jobs)

export const { CronLedger, CronSender } = worker
export default worker.handler
`,
  site: `export * from "pawl/site"
export { default } from "pawl/site"
`,
}

const $schema = "./node_modules/pawl/dist/jobs.schema.json"

const noJobs = `{
  "$schema": "${$schema}",
  "apps": { "web": { "fenced": true } },
  "jobs": [
    // { "id": "web-digest", "path": "/api/cron/digest", "schedule": "0 7 * * 1-5", "timezone": "Europe/London" }
  ]
}
`

export const workerFiles = Effect.fnUntraced(function* (worker: WorkerName, name: string) {
  const source = (yield* Path.Path).join((yield* Project).packageRoot, configFileOf[worker])
  // JavaScript, in a folder of its own, so that it stays out of the way of an app's own build.
  const entry = `workers/${worker}.js`
  const toml = forProject(yield* (yield* FileSystem.FileSystem).readFileString(source), name, entry)
  return {
    [configFileOf[worker]]: worker === "site" ? withVariable(toml, "SITE_ORIGIN", "") : toml,
    [entry]: entries[worker],
  }
})

export const jobsFile = Effect.gen(function* () {
  const fs = yield* FileSystem.FileSystem
  const hasSchedules =
    (yield* fs.exists("vercel.json")) &&
    /"(crons|schedules)"\s*:\s*[[{]\s*["{]/.test(yield* fs.readFileString("vercel.json"))
  if (!hasSchedules) return noJobs
  const output = yield* Output
  const { file, notes } = yield* importJobsFrom(["vercel.json"], { app: "web" })
  yield* Effect.forEach(notes, (note) => output.note(`- ${note}`))
  return `${JSON.stringify({ $schema, ...file }, undefined, 2)}\n`
})
