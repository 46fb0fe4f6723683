/** What the cron commands share: the Worker's client, and the choice of jobs. */
import * as Argument from "effect/cli/Argument"
import * as Flag from "effect/cli/Flag"
import * as Config from "effect/Config"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Hex from "effect/encoding/Hex"
import * as HttpApiClient from "effect/http-api/HttpApiClient"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import * as Option from "effect/Option"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { keyHeader, operatorHeader, revisionHeader } from "../../../services/cron/api/Auth.ts"
import type { JobSummary } from "../../../services/cron/api/Views.ts"
import { CronApi } from "../../../services/cron/CronApi.ts"
import { httpClientOf, withoutPages, withRetries } from "../client.ts"
import { switchFlag } from "../flags.ts"

const operatorName = Config.String("PAWL_OPERATOR").pipe(
  Config.orElse(() => Config.String("USER")),
  Config.withDefault(""),
)

export const newKey = Effect.map(
  SecureRandom.use(({ randomBytes }) => randomBytes(12)),
  Hex.encode,
)

/** Every request carries the key, so one whose reply is lost is sent again. With `seen`, actions name that revision. */
export const cronClientWith = Effect.fnUntraced(function* ({ key, seen }: { key?: string; seen?: string }) {
  const headers = {
    [operatorHeader]: encodeURIComponent(yield* operatorName),
    [keyHeader]: encodeURIComponent(key ?? (yield* newKey)),
    ...(seen !== undefined && { [revisionHeader]: seen }),
  }
  const httpClient = (yield* httpClientOf("cron")).pipe(
    HttpClient.mapRequest(HttpClientRequest.setHeaders(headers)),
    withRetries,
    withoutPages,
  )
  return yield* HttpApiClient.makeWith(CronApi, { httpClient })
})

export const cronClient = cronClientWith({})

export const jobArgument = Argument.String("job").pipe(Argument.withDescription("The job's id"))

export const jobOrAll = { job: Argument.optional(jobArgument), all: switchFlag("all", "Every job") }

export const prefixFlag = Flag.String("prefix").pipe(
  Flag.withDescription("Every job whose id starts with this"),
  Flag.optional,
)

/** The job named, or under `--all` those of the jobs file that `wanted` takes. */
export const chosenJobs = Effect.fnUntraced(function* (
  { job, all }: { readonly job: Option.Option<string>; readonly all: boolean },
  wanted: (job: JobSummary) => boolean = () => true,
) {
  if (Option.isSome(job) === all) return yield* new CommandFailed({ message: "Name one job, or pass --all." })
  if (Option.isSome(job)) return [job.value]
  return (yield* listJobs({ source: "file" }, Infinity)).jobs.filter(wanted).map(({ id }) => id)
})

const pageSize = 2000

export const listJobs = Effect.fnUntraced(function* (
  filter: { prefix?: string | undefined; source?: "file" },
  most: number,
) {
  const client = yield* cronClient
  const first = yield* client.jobs.overview({ query: { ...filter, limit: Math.min(most, pageSize) } })
  // A job that comes to need attention meanwhile changes its place in the list.
  const jobs = new Map(first.jobs.map((job) => [job.id, job]))
  let { next } = first
  while (next !== null && jobs.size < most) {
    const page = yield* client.jobs.overview({ query: { ...filter, after: next, limit: pageSize } })
    for (const job of page.jobs) jobs.set(job.id, job)
    next = page.next
  }
  return { ...first, jobs: [...jobs.values()], next }
})
