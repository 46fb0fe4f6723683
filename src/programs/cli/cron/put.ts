import { chunksOf } from "effect/Array"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Option from "effect/Option"
import * as Record from "effect/Record"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as SchemaIssue from "effect/SchemaIssue"
import { counted } from "../../../lib/platform/Counted.ts"
import { lineAt, parseJsonc } from "../../../lib/platform/Jsonc.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { PutResult } from "../../../services/cron/api/Views.ts"
import { maxJobsPerRequest, RuntimeJob } from "../../../services/cron/JobsFile.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { timeFlag } from "../flags.ts"
import { cronClient, jobArgument } from "./control.ts"
import { show } from "./print.ts"

const text = (name: string, description: string) =>
  Flag.String(name).pipe(Flag.withDescription(description), Flag.optional)

const flags = {
  job: Argument.optional(jobArgument),
  path: text("path", "The route to call"),
  schedule: text("schedule", "A cron expression"),
  timezone: text("tz", "The schedule's IANA time zone (UTC by default)"),
  at: Flag.optional(timeFlag("at", "In place of a schedule, the time of a single call")),
  app: text("app", "The app that serves it (web by default)"),
  body: text("body", "JSON to post"),
  file: text("file", 'In place of the rest, a JSON file of any number of jobs: {"jobs":[…]}'),
}

const Jobs = Schema.Struct({ jobs: Schema.Array(RuntimeJob) })

/** Fifty jobs with the largest body still fit in one request. */
const jobsPerRequest = (jobs: ReadonlyArray<RuntimeJob>): number =>
  jobs.some(({ body, headers }) => body ?? headers) ? 50 : maxJobsPerRequest

const readJson = (source: string, name: string) =>
  Effect.fromResult(
    Result.mapError(
      parseJsonc(source),
      ({ offset, problem }) => new CommandFailed({ message: `${name}, line ${lineAt(source, offset)}: ${problem}` }),
    ),
  )

const formatIssues = SchemaIssue.makeFormatterStandardSchemaV1()

type Options = Command.Command.Config.Infer<typeof flags>

/** `place` is as in "jobs.3.schedule". */
const invalid = ({ file }: Options, place: string, problem: string) =>
  new CommandFailed({
    message: `${Option.isSome(file) ? `${file.value}, ${place}` : place.replace("jobs.0.", "")}: ${problem}`,
  })

const given = Effect.fnUntraced(function* ({ job, file, at, body, ...fields }: Options) {
  const named = Record.getSomes<string, unknown>({ ...fields, id: job, at: Option.map(at, formatInstant) })
  if (Option.isSome(body)) named.body = yield* readJson(body.value, "--body")
  if (Option.isSome(file) ? Object.keys(named).length > 0 : Option.isNone(job)) {
    return yield* new CommandFailed({ message: "Describe one job, or pass --file alone." })
  }
  if (Option.isNone(file)) return { jobs: [named] }
  return yield* readJson(yield* (yield* FileSystem.FileSystem).readFileString(file.value), file.value)
})

export const put = Command.make(
  "put",
  flags,
  Effect.fnUntraced(function* (options) {
    const { jobs } = yield* Schema.decodeUnknownEffect(Jobs)(yield* given(options), { onExcessProperty: "error" }).pipe(
      Effect.mapError(({ issue }) => {
        const [{ path = [], message } = { message: "" }] = formatIssues(issue).issues
        return invalid(options, path.map((key) => String(typeof key === "object" ? key.key : key)).join("."), message)
      }),
    )
    const client = yield* cronClient
    const size = jobsPerRequest(jobs)
    const results = yield* Effect.forEach(chunksOf(jobs, size), (some, chunk) =>
      Effect.catchTag(client.jobs.putMany({ payload: { jobs: some } }), "BadRequest", ({ field = "", message }) => {
        const place = field.replace(/\d+/, (index) => String(chunk * size + Number(index)))
        const stored = chunk === 0 ? "" : ` The first ${chunk * size} jobs were put.`
        return invalid(options, place, `${message.replace(/^".*?" in the body: /, "")}.${stored}`)
      }),
    )
    const total = (name: "created" | "updated") => results.reduce((sum, result) => sum + result[name], 0)
    const done = {
      created: total("created"),
      updated: total("updated"),
      refused: results.flatMap(({ refused }) => refused),
    }
    yield* show(PutResult, done, `${counted(done.created, "job")} created, ${done.updated} updated.`)
    if (done.refused.length > 0)
      return yield* new CommandFailed({ message: done.refused.map(({ message }) => message).join("\n") })
  }),
).pipe(Command.withDescription("Make or replace jobs at run time, with no deploy"))
