/** What the cron commands share: the Worker's client, and the choice of jobs. */
import * as Argument from "effect/cli/Argument"
import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import * as HttpApiClient from "effect/http-api/HttpApiClient"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import * as Option from "effect/Option"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { operatorHeader } from "../../../services/cron/api/Auth.ts"
import type { JobSummary } from "../../../services/cron/api/Views.ts"
import { CronApi } from "../../../services/cron/CronApi.ts"
import { httpClientOf } from "../client.ts"
import { switchFlag } from "../flags.ts"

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
