import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Option from "effect/Option"
import * as Path from "effect/Path"
import { Output } from "../../../services/cli/Output.ts"
import { type ConfigFile, importJobs, type ImportOptions } from "../../../lib/cron/import/ImportedJobs.ts"
import { routeFiles } from "../../../lib/cron/import/Vercel.ts"
import { AppName, defaultApp } from "../../../services/cron/JobsFile.ts"

/** Reads the files twice: the first reading names the routes, whose source may hold a `maxDuration`. */
export const importJobsFrom = Effect.fnUntraced(function* (names: ReadonlyArray<string>, options: ImportOptions) {
  const fs = yield* FileSystem.FileSystem
  const path = yield* Path.Path
  const files = yield* Effect.forEach(names, (name) => Effect.map(fs.readFileString(name), (text) => ({ name, text })))
  const { file } = yield* Effect.fromResult(importJobs(files, options))
  const routes = new Set(file.jobs.flatMap((job) => routeFiles(job.path)))
  const withSources = Effect.fnUntraced(function* (config: ConfigFile) {
    const sources = new Map<string, string>()
    for (const route of routes) {
      const text = yield* Effect.option(fs.readFileString(path.join(path.dirname(config.name), route)))
      if (Option.isSome(text)) sources.set(route, text.value)
    }
    return { ...config, sources }
  })
  return yield* Effect.fromResult(importJobs(yield* Effect.forEach(files, withSources), options))
})

export const importCommand = Command.make(
  "import",
  {
    files: Argument.String("file").pipe(
      Argument.withDescription("vercel.json, wrangler.toml, wrangler.jsonc or a GitHub workflow; several are merged"),
      Argument.atLeast(1),
    ),
    app: Flag.String("app").pipe(
      Flag.withDescription("The name of the app that serves the jobs"),
      Flag.withSchema(AppName),
      Flag.withDefault(defaultApp),
    ),
    path: Flag.String("path").pipe(Flag.withDescription("The route for schedules that name none"), Flag.optional),
  },
  Effect.fnUntraced(function* ({ files, app, path }) {
    const output = yield* Output
    const { file, notes } = yield* importJobsFrom(files, { app, path: Option.getOrUndefined(path) })
    yield* output.result(file, JSON.stringify(file, undefined, 2))
    yield* Effect.forEach(notes, (note) => output.note(`- ${note}`))
  }),
).pipe(Command.withDescription("Print a jobs file made from another scheduler's configuration"))
