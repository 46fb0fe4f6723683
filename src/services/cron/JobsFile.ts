/** `jobs.jsonc`: the apps that Pawl calls and their jobs. A job made at run time has the same fields. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Instant } from "../platform/Instant.ts"
import { CatchUp } from "./Holds.ts"
import { Owner } from "./Run.ts"

export const defaultApp = "web"
export const defaultTimeoutSeconds = 120
const maxTimeoutSeconds = 86_400
const maxJobs = 20_000
export const maxJobsPerRequest = 1000
export const maxJobBodyBytes = 64 * 1024
export const maxJobHeaderBytes = 8 * 1024

const daySeconds = 86_400

const orDefault = <S extends Schema.Top>(schema: S, value: S["Encoded"], description: string) =>
  Schema.withDecodingDefaultKey<S["Rebuild"]>(Effect.succeed(value))(schema.annotate({ description }))

const whole = (minimum: number, maximum: number) => Schema.Int.check(Schema.isBetween({ minimum, maximum }))

const text = (pattern: RegExp, expected: string) => Schema.String.check(Schema.isPattern(pattern, { expected }))

export const JobId = text(/^[A-Za-z0-9][\w.-]{0,199}$/, "up to 200 letters, digits, dots, dashes and underscores")

export const AppName = text(/^[a-z][a-z0-9-]{0,39}$/, "up to 40 lower-case letters, digits and dashes")

export const headerName = /^[\w-]+$/

export const SchedulerName = text(/^\w[\w .-]{0,39}$/, "up to 40 letters, digits, spaces, dots and dashes")

export const FailurePatterns = Schema.Array(
  Schema.Record(Schema.String, Schema.Union([Schema.String, Schema.Finite, Schema.Boolean, Schema.Null])).check(
    Schema.isMinProperties(1),
  ),
).check(Schema.isMaxLength(20))

const SecretName = text(/^[A-Z][A-Z0-9_]*$/, "the name of a secret, not its value")

/** The receiver that CRON_CONTROL_ALERT_URL sets up. It gets the alerts that are routed to no other. */
export const defaultReceiver = "default"

export const Receiver = Schema.Struct({
  type: Schema.Literals(["webhook", "slack", "discord", "pagerduty"]),
  secret: SecretName.annotate({ description: "The Worker secret with its URL, or for PagerDuty its integration key." }),
  signingSecret: Schema.optionalKey(
    SecretName.annotate({ description: "Signs a webhook's alerts, in place of CRON_CONTROL_ALERT_SECRET." }),
  ),
  url: Schema.optionalKey(
    Schema.String.annotate({ description: "PagerDuty's endpoint, if not that of the US region." }),
  ),
})
export type Receiver = typeof Receiver.Type

const alertsTo = (description: string) =>
  Schema.optionalKey(Schema.Array(AppName).check(Schema.isMaxLength(10)).annotate({ description }))

export const App = Schema.Struct({
  alerts: alertsTo('The receivers of its jobs\' alerts: ["default"] unless given.'),
  fenced: orDefault(Schema.Boolean, true, "Whether its routes use pawl-fence. False is for an app only Pawl calls."),
  concurrency: orDefault(whole(1, 200), 4, "How many of its jobs Pawl runs at once."),
  defaultOwner: orDefault(Owner, "vercel", "Who owns a fenced job that is new to the file: cloudflare is Pawl."),
  slotHeader: orDefault(text(headerName, "a header name"), "X-Cron-Slot", "Carries the slot in epoch milliseconds."),
  userAgent: orDefault(text(/^[ -~]+$/, "printable ASCII"), "pawl-cron/1.0", "The User-Agent of Pawl's calls."),
  failsWhen: Schema.optionalKey(
    FailurePatterns.annotate({
      description: 'A reply whose JSON has all the values of one of these has failed, as with "ok": false.',
    }),
  ),
  secretHeaders: orDefault(
    Schema.Record(Schema.String, SecretName),
    {},
    "Extra headers, each with the name of the Worker secret that holds its value.",
  ),
})
export type App = typeof App.Type

export const Method = Schema.Literals(["GET", "POST", "PUT", "PATCH", "DELETE"])
export type Method = typeof Method.Type

const schedule = Schema.String.check(Schema.isMaxLength(500)).annotate({
  description: "Five cron fields (0 or 7 is Sunday), six with seconds first, or a macro such as @daily.",
})

const jobFields = {
  id: JobId.annotate({ description: "Names the job's gate and history." }),
  app: orDefault(AppName, defaultApp, "The app that serves it."),
  path: text(/^\/(?![/\\])[^\s#]{0,2000}$/, "a path that starts with one slash and has no spaces or #").annotate({
    description: "The route, with its query if it has one.",
  }),
  timezone: orDefault(Schema.String, "UTC", "The IANA zone in which the schedule is read."),
  jitterSeconds: Schema.optionalKey(
    whole(0, 3600).annotate({
      description: "Each call comes up to this long after its slot, always by the same delay.",
    }),
  ),
  method: Schema.optionalKey(Method.annotate({ description: "GET by default, or POST if there is a body." })),
  headers: Schema.optionalKey(
    Schema.Record(Schema.String, text(/^[ -~]*$/, "printable ASCII")).annotate({ description: "Sent with each call." }),
  ),
  body: Schema.optionalKey(
    Schema.Json.annotate({ description: "JSON, or a string that is sent as it is. Up to 64 KB." }),
  ),
  timeoutSeconds: orDefault(whole(1, maxTimeoutSeconds), defaultTimeoutSeconds, "How long a run may take."),
  idempotent: orDefault(Schema.Boolean, false, "Safe to repeat: it is retried, and frees itself after its drain."),
  retries: Schema.optionalKey(
    whole(0, 10).annotate({
      description:
        "Further attempts at a slot: 3 by default if idempotent. Otherwise none, and only of calls that the gate never admitted.",
    }),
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
  catchUp: orDefault(CatchUp, "none", "Which lost slots are run afterwards."),
  catchUpSeconds: orDefault(whole(60, 31 * daySeconds), daySeconds, "The age past which no slot is caught up."),
  alerts: alertsTo("The receivers of its alerts, in place of its app's."),
  description: Schema.optionalKey(Schema.String.annotate({ description: "Shown to whoever is on call." })),
}

export const Job = Schema.Struct({
  ...jobFields,
  schedule,
  scheduler: Schema.optionalKey(
    SchedulerName.annotate({ description: "What runs the job while Pawl does not, if that is not Vercel." }),
  ),
  formerIds: Schema.optionalKey(
    Schema.Array(JobId).annotate({ description: "Earlier ids, oldest first. The job keeps their gate and history." }),
  ),
})
export type Job = typeof Job.Type

/** A job made at run time has a `schedule` or, for a single call, an `at`. */
export const RuntimeJob = Schema.Struct({
  ...jobFields,
  description: Schema.optionalKey(Schema.String.check(Schema.isMaxLength(1000))),
  schedule: Schema.optionalKey(schedule),
  at: Schema.optionalKey(Instant),
})
export type RuntimeJob = typeof RuntimeJob.Type

/** What a call carries. It is stored apart from the job, and read only when it is sent or shown. */
export type Payload = Pick<Job, "headers" | "body">

/** A run-time job as it is stored. A single call's `schedule` is its time in ISO 8601. */
export interface Definition extends Omit<Job, keyof Payload | "formerIds"> {
  readonly hasPayload?: true
}

export const JobsFile = Schema.Struct({
  $schema: Schema.optionalKey(Schema.String),
  apps: orDefault(Schema.Record(Schema.String, App), {}, "The apps, by name."),
  receivers: Schema.optionalKey(
    Schema.Record(Schema.String, Receiver)
      .check(Schema.isMaxProperties(100))
      .annotate({ description: "Where alerts can be sent, by name." }),
  ),
  jobs: Schema.Array(Job).check(Schema.isMaxLength(maxJobs)),
})
export type JobsFile = typeof JobsFile.Type

export const secretsOf = ({ secret, signingSecret }: Receiver): Array<string> =>
  signingSecret === undefined ? [secret] : [secret, signingSecret]

export class InvalidJobsFile extends Schema.TaggedError<InvalidJobsFile>()("InvalidJobsFile", {
  file: Schema.String,
  line: Schema.Int,
  problem: Schema.String,
}) {
  override get message(): string {
    return `${this.file}, line ${this.line}: ${this.problem}`
  }
}
