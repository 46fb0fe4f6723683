import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as HttpClient from "effect/http/HttpClient"
import * as Schedule from "effect/Schedule"
import { counted } from "../../../lib/platform/Counted.ts"
import { dayMs, minuteMs } from "../../../lib/platform/Durations.ts"
import { Endpoints } from "../../../services/cli/Endpoints.ts"
import { systemActor } from "../../../services/platform/Runs.ts"
import type { Distances } from "../../../services/site/api/CheckApi.ts"
import { maxLagMs } from "../../../services/site/public/Replicas.ts"
import { withRetries } from "../client.ts"
import { siteClient } from "../site/client.ts"
import { type Check, failed, inSeconds, notApplicable, ok, pleaseReport, type Verdict } from "./verdict.ts"
import { workflowChecks } from "./workflowChecks.ts"

type Client = Effect.Success<typeof siteClient>

/** Past this, the database is on another continent. */
const farMs = 100

const away = ({ medianMs, region }: Distances["primary"]): string =>
  `${Math.round(medianMs)} ms away${region === null ? "" : `, in ${region}`}`

const distance = ({ local, primary }: Distances): Verdict => {
  if (local) return notApplicable("The database is on this machine.")
  const detail = `From the data centre that answers you, the primary is ${away(primary)}.`
  return primary.medianMs <= farMs
    ? ok(detail)
    : failed(
        detail,
        "Every save waits for it. If your editors are near you, restore a backup into a database made with `wrangler d1 create --location`.",
      )
}

const replication = ({ local, nearest }: Distances): Verdict => {
  if (local) return notApplicable("The local runtime has no replicas.")
  if (!nearest.isPrimary && (nearest.heartbeatAgeMs ?? 0) > maxLagMs) {
    return failed(
      `The replica near you is up to ${inSeconds(nearest.heartbeatAgeMs ?? 0)} behind.`,
      "Visitors read the primary until it catches up. If it does not, see cloudflarestatus.com and: pawl site health",
    )
  }
  if (!nearest.isPrimary) return ok(`Visitors near you read a replica ${away(nearest)}.`)
  return nearest.medianMs <= farMs
    ? notApplicable("The primary answers you: either it is the nearest copy, or replication is off.")
    : failed(
        `Visitors near you read the primary, ${away(nearest)}.`,
        "Switch on read replication, in the database's settings in Cloudflare's dashboard.",
      )
}

/** A search for a word that nobody else will ask for. The edge keeps it for a minute, and every purge names it. */
const purge = Effect.fnUntraced(function* ({ check, health }: Client, cacheStatus: Effect.Effect<string, unknown>) {
  const isCached = Effect.map(cacheStatus, (status) => status === "HIT")
  const everySecond = Schedule.spaced("1 second")
  const wasCached = yield* Effect.repeat(isCached, { until: (cached) => cached, schedule: everySecond, times: 5 })
  if ((yield* check.purge()).local) return notApplicable("The local runtime has no edge cache.")
  if (!wasCached) {
    return failed(
      `The edge keeps no reply: its Cf-Cache-Status is ${yield* cacheStatus}.`,
      "The configuration needs [cache] with enabled = true.",
    )
  }
  // A purge may wait for the rate limit. This ends well before the reply would expire by itself.
  const [took, isStill] = yield* Effect.timed(
    Effect.repeat(isCached, {
      while: (cached) => cached,
      schedule: Schedule.upTo(everySecond, { duration: "35 seconds" }),
    }),
  )
  const refusal = (yield* health.report()).checks.find(({ name, status }) => name === "cache purge" && status !== "ok")
  if (refusal)
    return failed(
      refusal.detail,
      "An account's Workers share five purges a minute. Check again, and then see which others purge.",
    )
  return isStill
    ? failed(
        "The edge still had a reply 35 s after its purge was asked for.",
        `Changes show up to a minute late. ${pleaseReport}`,
      )
    : ok(`The edge dropped a reply ${inSeconds(Duration.toMillis(took))} after its purge was asked for.`)
})

/** The nightly loops sleep for a day, through whatever deploys and restarts come. Each wakes to start a run named after its night. */
const longSleeps = Effect.fnUntraced(function* ({ health, runs }: Client) {
  const { loops, checks } = yield* health.report()
  const advice = "The keeper revives a run that does not wake. See: pawl site health"
  const overdue = checks.find(({ name, status }) => status === "failing" && ["keeper", "overdue runs"].includes(name))
  if (overdue) return failed(`${overdue.name}: ${overdue.detail}`, advice)
  const lateness = yield* Effect.forEach(loops, ({ workflow, nextWakeAt }) =>
    Effect.map(runs.list({ query: { workflow, actor: systemActor, limit: 7 } }), (found) =>
      found.runs
        .filter(({ id }) => nextWakeAt !== null && /-\d{4}-\d\d-\d\d$/.test(id))
        .map(
          ({ id, createdAt }) => Date.parse(createdAt) - Date.parse(id.slice(-10)) - (Date.parse(nextWakeAt!) % dayMs),
        ),
    ),
  ).pipe(Effect.map((each) => each.flat()))
  if (lateness.length === 0) return notApplicable("No nightly Workflow has woken yet.")
  const detail = `The last ${counted(lateness.length, "nightly run")} began at most ${inSeconds(Math.max(...lateness))} late.`
  return Math.max(...lateness) < minuteMs ? ok(detail) : failed(detail, advice)
})

const overLimit = /exceeded.{0,30}(CPU|memory|time)|(CPU|memory).{0,20}limit|too many (API |sub)requests/i

/** Using up memory or time on purpose would stop other requests too, so it goes by the runs that there have been. */
const limits = Effect.fnUntraced(function* ({ runs }: Client) {
  const { runs: failures } = yield* runs.list({ query: { status: "failed", limit: 100 } })
  const over = failures.find(({ error, dismissed }) => !dismissed && overLimit.test(error ?? ""))
  // Its error is left out, as it may quote a draft.
  if (over)
    return failed(
      `A run of ${over.workflow} passed a limit.`,
      `For which one: pawl site runs ${over.id}. ${pleaseReport}`,
    )
  const { runs: backups } = yield* runs.list({ query: { workflow: "ExportBackup", status: "complete", limit: 1 } })
  return backups.length === 0
    ? notApplicable("No backup has run yet. After `pawl site backup`, this says whether it fitted.")
    : ok("A backup of the whole site has fitted in memory and time, and no failed run names a limit.")
})

export const siteChecks = Effect.gen(function* () {
  const client = yield* siteClient
  const { url } = yield* (yield* Endpoints).find("site")
  const word = (yield* (yield* SecureRandom).uuidV7()).replaceAll("-", "")
  // Without the token, which would make the edge pass the request on.
  const cacheStatus = HttpClient.filterStatusOk(yield* HttpClient.HttpClient)
    .get(`${url}/api/search?q=${word}`)
    .pipe(
      Effect.tap((reply) => reply.text),
      Effect.map(({ headers }) => headers["cf-cache-status"] ?? "missing"),
    )
  // Before the other checks keep D1 busy.
  const database = yield* client.check.database()
  const checks: ReadonlyArray<Check> = [
    { name: "D1 distance", quick: true, run: Effect.succeed(distance(database)) },
    { name: "D1 replication", quick: true, run: Effect.succeed(replication(database)) },
    { name: "memory and time", quick: true, run: limits(client) },
    { name: "long sleeps", quick: true, run: longSleeps(client) },
    { name: "purge", quick: false, run: purge(client, cacheStatus) },
    ...(yield* workflowChecks(client)),
  ]
  return checks
}).pipe(
  // Each request is safe to repeat: a second start gets the run of the first.
  Effect.updateService(HttpClient.HttpClient, withRetries),
)
