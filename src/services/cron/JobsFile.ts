/** `jobs.jsonc`: the apps that Pawl calls and their jobs. It is the only place where a cadence is written. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"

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

export const headerName = /^[\w-]+$/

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
