/** What the cron commands share: the Worker's client, their common arguments, and how they print. */
import * as Argument from "effect/cli/Argument"
import * as Flag from "effect/cli/Flag"
import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import * as HttpApiClient from "effect/http-api/HttpApiClient"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output, type Tone } from "../../../services/cli/Output.ts"
import { operatorHeader } from "../../../services/cron/api/Auth.ts"
import type { JobSummary } from "../../../services/cron/api/Views.ts"
import { CronApi } from "../../../services/cron/CronApi.ts"
import type { Outcome } from "../../../services/cron/Run.ts"
import { formatInstant, instantExpected, parseInstant } from "../../../services/platform/Instant.ts"
import { httpClientOf } from "../client.ts"

const operatorName = Config.String("PAWL_OPERATOR").pipe(
  Config.orElse(() => Config.String("USER")),
  Config.withDefault(""),
)

export const cronClient = Effect.gen(function* () {
  const name = encodeURIComponent(yield* operatorName)
  const httpClient = HttpClient.mapRequest(
    yield* httpClientOf("cron"),
    HttpClientRequest.setHeader(operatorHeader, name),
  )
  return yield* HttpApiClient.makeWith(CronApi, { httpClient })
})

export const jobArgument = Argument.String("job").pipe(Argument.withDescription("The job's id"))

export const switchFlag = (name: string, description: string): Flag.Flag<boolean> =>
  Flag.Boolean(name).pipe(Flag.withDescription(description), Flag.withDefault(false))

export const timeFlag = (name: string, description: string): Flag.Flag<number> =>
  Flag.String(name).pipe(
    Flag.withMetavar("TIME"),
    Flag.withDescription(description),
    Flag.filterMap(
      (text) => Option.fromUndefinedOr(parseInstant(text)),
      () => instantExpected.replace("Expected ", ""),
    ),
  )

export const countFlag = (name: string, description: string, fallback: number, maximum: number): Flag.Flag<number> =>
  Flag.Int(name).pipe(
    Flag.withDescription(`${description} (${fallback} by default)`),
    Flag.filter(
      (count) => count >= 1 && count <= maximum,
      () => `a number from 1 to ${maximum}`,
    ),
    Flag.withDefault(fallback),
  )

export const jobOrAll = { job: Argument.optional(jobArgument), all: switchFlag("all", "Every job") }

/** The job named, or under `--all` those of the Worker's that `wanted` takes. */
export const chosenJobs = Effect.fnUntraced(function* (
  { job, all }: { readonly job: Option.Option<string>; readonly all: boolean },
  wanted: (job: JobSummary) => boolean = () => true,
) {
  if (Option.isSome(job) === all) return yield* new CommandFailed({ message: "Name one job, or pass --all." })
  if (Option.isSome(job)) return [job.value]
  return (yield* everyJob).jobs.filter(wanted).map(({ id }) => id)
})

const pageSize = 2000

export const everyJob = Effect.gen(function* () {
  const client = yield* cronClient
  const first = yield* client.jobs.overview({ query: { limit: pageSize } })
  const jobs = [...first.jobs]
  for (let offset = pageSize; offset < first.counts.jobs; offset += pageSize) {
    jobs.push(...(yield* client.jobs.overview({ query: { offset, limit: pageSize } })).jobs)
  }
  return { ...first, jobs }
})

/** Under `--json` the value is printed as the API has it, with its times in ISO 8601. */
export const show = <A, I>(schema: Schema.Codec<A, I>, value: A, text: string): Effect.Effect<void, never, Output> =>
  Output.use(({ result }) => result(Schema.encodeSync(schema)(value), text))

export const shortTime = (time: number): string => `${formatInstant(time).slice(0, 19).replace("T", " ")}Z`

export const shortDuration = (millis: number | null): string => {
  if (millis === null) return ""
  const size = Math.abs(millis)
  return size < 1000
    ? `${millis} ms`
    : size < 120_000
      ? `${(millis / 1000).toFixed(1)} s`
      : `${Math.round(millis / 60_000)} min`
}

export const outcomeTones: Record<Outcome, Tone> = {
  running: "strong",
  ok: "good",
  failed: "bad",
  unknown: "warning",
  skipped: "faint",
  missed: "warning",
}
