/** `jobs.jsonc`: the apps that Pawl calls and their jobs. It is the only place where a cadence is written. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as SchemaIssue from "effect/SchemaIssue"
import { findNodeAtLocation, parseTree } from "jsonc-parser"
import { parseCadence } from "./Cadence.ts"
import { jsoncOptions, parseJsonc } from "./Jsonc.ts"

export const defaultApp = "web"
export const defaultTimeoutSeconds = 120
const maxTimeoutSeconds = 86_400
const maxJobs = 20_000

const daySeconds = 86_400

const orDefault = <S extends Schema.Top>(schema: S, value: S["Encoded"], description: string) =>
  Schema.withDecodingDefaultKey<S["Rebuild"]>(Effect.succeed(value))(schema.annotate({ description }))

const whole = (minimum: number, maximum: number) => Schema.Int.check(Schema.isBetween({ minimum, maximum }))

const text = (pattern: RegExp, expected: string) => Schema.String.check(Schema.isPattern(pattern, { expected }))

const JobId = text(/^[A-Za-z0-9][\w.-]{0,199}$/, "up to 200 letters, digits, dots, dashes and underscores")

export const AppName = text(/^[a-z][a-z0-9-]{0,39}$/, "up to 40 lower-case letters, digits and dashes")

const headerName = /^[\w-]+$/

export const App = Schema.Struct({
  fenced: orDefault(Schema.Boolean, true, "Whether its routes use pawl-fence. False is for an app only Pawl calls."),
  concurrency: orDefault(whole(1, 200), 4, "How many of its jobs Pawl runs at once."),
  slotHeader: orDefault(text(headerName, "a header name"), "X-Cron-Slot", "Carries the slot in epoch milliseconds."),
  userAgent: orDefault(text(/^[ -~]+$/, "printable ASCII"), "pawl-cron/1.0", "The User-Agent of Pawl's calls."),
  secretHeaders: orDefault(
    Schema.Record(Schema.String, text(/^[A-Z][A-Z0-9_]*$/, "the name of a secret, not its value")),
    {},
    "Extra headers, each with the name of the Worker secret that holds its value.",
  ),
})
export type App = typeof App.Type

export const Job = Schema.Struct({
  id: JobId.annotate({ description: "Names the job's gate and history. A new id is a new job." }),
  app: orDefault(AppName, defaultApp, "The app that serves it."),
  path: text(/^\/(?![/\\])[^\s#]{0,2000}$/, "a path that starts with one slash and has no spaces or #").annotate({
    description: "The route, with its query if it has one.",
  }),
  schedule: Schema.String.annotate({ description: "Five cron fields (0 or 7 is Sunday), or a macro such as @daily." }),
  timezone: orDefault(Schema.String, "UTC", "The IANA zone in which the schedule is read."),
  method: orDefault(Schema.Literals(["GET", "POST", "PUT", "PATCH", "DELETE"]), "GET", "The HTTP method."),
  timeoutSeconds: orDefault(whole(1, maxTimeoutSeconds), defaultTimeoutSeconds, "How long a run may take."),
  idempotent: orDefault(Schema.Boolean, false, "Safe to repeat: it is retried, and frees itself after its drain."),
  retries: Schema.optionalKey(
    whole(0, 10).annotate({ description: "Further attempts at a slot, for an idempotent job. 3 by default." }),
  ),
  retryDelaySeconds: orDefault(whole(1, 3600), 5, "The wait before the first retry. Each later one doubles it."),
  drainSeconds: Schema.optionalKey(
    whole(1, daySeconds).annotate({
      description: "How long after its start an operation can be resolved. 900 by default, or the timeout if longer.",
    }),
  ),
  latenessSeconds: Schema.optionalKey(
    whole(1, 7 * daySeconds).annotate({ description: "How long a slot waits for its scheduler before it is missed." }),
  ),
  catchUp: orDefault(Schema.Literals(["none", "latest", "all"]), "none", "Which lost slots are run afterwards."),
  catchUpSeconds: orDefault(whole(60, 31 * daySeconds), daySeconds, "The age past which no slot is caught up."),
  description: Schema.optionalKey(Schema.String.annotate({ description: "Shown to whoever is on call." })),
})
export type Job = typeof Job.Type

export const JobsFile = Schema.Struct({
  $schema: Schema.optionalKey(Schema.String),
  apps: orDefault(Schema.Record(Schema.String, App), {}, "The apps, by name."),
  jobs: Schema.Array(Job).check(Schema.isMaxLength(maxJobs)),
})
export type JobsFile = typeof JobsFile.Type

export class InvalidJobsFile extends Schema.TaggedError<InvalidJobsFile>()("InvalidJobsFile", {
  file: Schema.String,
  line: Schema.Int,
  problem: Schema.String,
}) {
  override get message(): string {
    return `${this.file}, line ${this.line}: ${this.problem}`
  }
}

interface Fault {
  readonly path: ReadonlyArray<string | number>
  readonly problem: string
}

function* appFaults(file: JobsFile): Generator<Fault> {
  for (const [name, app] of Object.entries(file.apps)) {
    if (!Schema.is(AppName)(name)) yield { path: ["apps", name], problem: "use lower-case letters, digits and dashes" }
    for (const header of Object.keys(app.secretHeaders)) {
      const path = ["apps", name, "secretHeaders", header]
      if (!headerName.test(header)) yield { path, problem: "not a header name" }
      if (header.toLowerCase() === "authorization") yield { path, problem: "this header carries the cron secret" }
    }
  }
}

function* jobFaults(file: JobsFile): Generator<Fault> {
  const ids = new Set<string>()
  const apps = Object.keys(file.apps)
  for (const [index, job] of file.jobs.entries()) {
    const fault = (field: keyof Job, problem: string): Fault => ({ path: ["jobs", index, field], problem })
    if (ids.has(job.id)) yield fault("id", `"${job.id}" is used by an earlier job`)
    ids.add(job.id)
    if (apps.length > 0 && !Object.hasOwn(file.apps, job.app)) {
      yield fault("app", `"${job.app}" is not among the apps (${apps.join(", ")})`)
    }
    const cadence = parseCadence(job.schedule, job.timezone)
    if (Result.isFailure(cadence)) yield fault(cadence.failure.field, cadence.failure.message)
    if (job.drainSeconds !== undefined && job.drainSeconds < job.timeoutSeconds) {
      yield fault("drainSeconds", `must be at least the timeout of ${job.timeoutSeconds} seconds`)
    }
    if (job.retries && !job.idempotent) yield fault("retries", 'only a job with "idempotent": true is retried')
  }
}

const decode = Schema.decodeUnknownResult(JobsFile, { onExcessProperty: "error" })
const formatIssues = SchemaIssue.makeFormatterStandardSchemaV1()

const shapeFault = (error: Schema.SchemaError): Fault => {
  const [issue] = formatIssues(error.issue).issues
  const path = (issue?.path ?? []).map((key) => (typeof key === "number" ? key : String(key as string)))
  return { path, problem: issue?.message ?? error.message }
}

/** Where the value is, or for a missing key, the object that lacks it. */
const offsetOf = (source: string, path: Fault["path"]): number => {
  const root = Result.getOrUndefined(Result.try(() => parseTree(source, [], jsoncOptions)))
  const nodes = path.map((_, dropped) => root && findNodeAtLocation(root, path.slice(0, path.length - dropped)))
  return nodes.find((node) => node !== undefined)?.offset ?? 0
}

const placeOf = (path: Fault["path"]): string =>
  path.map((key, depth) => (typeof key === "number" ? `[${key}]` : depth === 0 ? key : `.${key}`)).join("")

/** Fills in the defaults. In the result, every job's app is among `apps`. */
export const readJobsFile = (content: string, file = "jobs.jsonc"): Result.Result<JobsFile, InvalidJobsFile> => {
  const source = content.replace(/^\uFEFF/, "")
  const invalid = (offset: number, problem: string) =>
    Result.fail(new InvalidJobsFile({ file, line: source.slice(0, offset).split(/\r\n?|\n/).length, problem }))
  const refuse = ({ path, problem }: Fault) =>
    invalid(offsetOf(source, path), path.length === 0 ? problem : `${placeOf(path)}: ${problem}`)

  const json = parseJsonc(source)
  if (Result.isFailure(json)) return invalid(json.failure.offset, json.failure.problem)

  const decoded = decode(json.success)
  if (Result.isFailure(decoded)) return refuse(shapeFault(decoded.failure))
  const { apps, jobs } = decoded.success
  const [fault] = [...appFaults(decoded.success), ...jobFaults(decoded.success)]
  if (fault) return refuse(fault)

  const plainApp = Schema.decodeSync(App)({})
  return Result.succeed({ apps: { ...Object.fromEntries(jobs.map((job) => [job.app, plainApp])), ...apps }, jobs })
}
