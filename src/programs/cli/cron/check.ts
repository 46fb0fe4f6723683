import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import { disagreements } from "../../../lib/cron/import/Disagreements.ts"
import { readSchedules } from "../../../lib/cron/import/ImportedJobs.ts"
import { counted } from "../../../lib/platform/Counted.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { jobsFileName } from "../../../services/cli/Project.ts"
import { loadJobsFile } from "../files.ts"
import { switchFlag } from "../flags.ts"
import { importFlags, optionsOf, readConfigFiles } from "./importJobs.ts"

export const check = Command.make(
  "check",
  {
    files: Argument.String("file").pipe(
      Argument.withDescription("As for import; vercel.json by default"),
      Argument.atLeast(0),
    ),
    jobs: Flag.String("jobs").pipe(
      Flag.withMetavar("FILE"),
      Flag.withDescription(`The jobs file (${jobsFileName} by default)`),
      Flag.withDefault(jobsFileName),
    ),
    exact: switchFlag("exact", "Also fail for a job that only the jobs file has"),
    ...importFlags,
  },
  Effect.fnUntraced(function* (given) {
    const options = optionsOf(given)
    const files = yield* readConfigFiles(given.files.length > 0 ? given.files : ["vercel.json"], options)
    const { all } = yield* Effect.fromResult(readSchedules(files, options))
    const ours = (yield* loadJobsFile(given.jobs)).jobs.filter(({ app }) => app === options.app)
    const found = disagreements(all, ours, DateTime.getPartUtc(yield* DateTime.now, "year"))
    const unlisted = found.unlisted.length === 0 ? [] : [`Only the jobs file has ${found.unlisted.join(", ")}.`]
    const problems = [...found.problems, ...(given.exact ? unlisted : [])]
    const ok = problems.length === 0
    const lines = ok ? [`The jobs file agrees with ${counted(all.length, "schedule")}.`, ...unlisted] : problems
    yield* (yield* Output).result({ ok, problems, unlisted: found.unlisted }, lines.join("\n"))
    if (!ok)
      return yield* new CommandFailed({
        message: `${given.jobs} does not agree: ${counted(problems.length, "difference")}.`,
      })
  }),
).pipe(Command.withDescription("Check that the jobs file agrees with another scheduler's files. Needs no Worker"))
