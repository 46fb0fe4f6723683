import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Option from "effect/Option"
import * as Path from "effect/Path"
import { Output } from "../../../services/cli/Output.ts"
import {
  type ConfigFile,
  importJobs,
  type ImportOptions,
  readSchedules,
} from "../../../lib/cron/import/ImportedJobs.ts"
import { routeFileFinder, routeFolders } from "../../../lib/cron/import/RouteFiles.ts"
import { AppName, defaultApp } from "../../../services/cron/JobsFile.ts"

/** A first reading names the routes, whose source may hold a `maxDuration`. */
export const readConfigFiles = Effect.fnUntraced(function* (names: ReadonlyArray<string>, options: ImportOptions) {
  const fs = yield* FileSystem.FileSystem
  const path = yield* Path.Path
  return yield* Effect.forEach(
    names,
    Effect.fnUntraced(function* (name) {
      const config: ConfigFile = { name, text: yield* fs.readFileString(name) }
      const { all } = yield* Effect.fromResult(readSchedules([config], options))
      const paths = all.flatMap((each) => (each.scheduler === undefined ? each.path : []))
      const beside = (file: string) => path.join(path.dirname(name), file)
      const listings = yield* Effect.forEach(paths.length > 0 ? routeFolders : [], (folder) =>
        fs.readDirectory(beside(folder), { recursive: true }).pipe(
          Effect.map((files) => files.map((file) => `${folder}/${file.replaceAll(path.sep, "/")}`)),
          Effect.orElseSucceed(() => []),
        ),
      )
      const fileFor = routeFileFinder(listings.flat())
      const sources = yield* Effect.forEach(new Set(paths.flatMap((each) => fileFor(each) ?? [])), (file) =>
        Effect.map(fs.readFileString(beside(file)), (text) => [file, text] as const),
      )
      return { ...config, sources: new Map(sources) }
    }),
  )
})

export const importJobsFrom = Effect.fnUntraced(function* (names: ReadonlyArray<string>, options: ImportOptions) {
  return yield* Effect.fromResult(importJobs(yield* readConfigFiles(names, options), options))
})

export const importFlags = {
  app: Flag.String("app").pipe(
    Flag.withDescription("The name of the app that serves the jobs"),
    Flag.withSchema(AppName),
    Flag.withDefault(defaultApp),
  ),
  path: Flag.String("path").pipe(Flag.withDescription("The route for schedules that name none"), Flag.optional),
  tz: Flag.String("tz").pipe(
    Flag.withMetavar("ZONE"),
    Flag.withDescription("The time zone of a crontab's machine or of a cluster (UTC by default)"),
    Flag.optional,
  ),
}

export const optionsOf = ({ app, path, tz }: Command.Command.Config.Infer<typeof importFlags>): ImportOptions => ({
  app,
  path: Option.getOrUndefined(path),
  timezone: Option.getOrUndefined(tz),
})

export const importCommand = Command.make(
  "import",
  {
    files: Argument.String("file").pipe(
      Argument.withDescription(
        "vercel.json, a wrangler file, a GitHub workflow, a crontab or CronJobs; several are merged",
      ),
      Argument.atLeast(1),
    ),
    ...importFlags,
  },
  Effect.fnUntraced(function* ({ files, ...flags }) {
    const output = yield* Output
    const { file, notes } = yield* importJobsFrom(files, optionsOf(flags))
    yield* output.result(file, JSON.stringify(file, undefined, 2))
    yield* Effect.forEach(notes, (note) => output.note(`- ${note}`))
  }),
).pipe(Command.withDescription("Print a jobs file made from another scheduler's configuration"))
