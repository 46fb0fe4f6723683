import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as HttpClient from "effect/http/HttpClient"
import * as Schedule from "effect/Schedule"
import { counted } from "../../../lib/platform/Counted.ts"
import { minuteMs } from "../../../lib/platform/Durations.ts"
import { Endpoints } from "../../../services/cli/Endpoints.ts"
import { burstCalls, type TimerName, timerKeptMs, type Timings } from "../../../services/cron/api/CheckApi.ts"
import { withRetries } from "../client.ts"
import { cronClient } from "../cron/control.ts"
import { type Check, failed, inSeconds, notApplicable, ok, pleaseReport, type Verdict } from "./verdict.ts"

type Client = Effect.Success<typeof cronClient>

const fileJobs = ({ jobs }: Client) => jobs.overview({ query: { source: "file", limit: 2000 } })

const triggerAdvice =
  'The configuration needs [triggers] with crons = ["* * * * *"], and a new trigger can take 15 minutes to start.'

const judgeTicks = ({ ticks, now }: Timings): Verdict => {
  const last = ticks.at(-1)
  if (last === undefined || now - last > 3 * minuteMs) return failed("It has not fired lately.", triggerAdvice)
  const seconds = ticks.map((tick) => Math.floor((tick % minuteMs) / 1000))
  const around = (second: number) => seconds.filter((other) => Math.abs(other - second) % 58 <= 2).length
  const offset = seconds.reduce((best, second) => (around(second) >= around(best) ? second : best))
  // A tick belongs to the minute that begins just before its usual second.
  const minutes = ticks.map((tick) => Math.floor((tick - (offset - 5) * 1000) / minuteMs))
  const [span, fired] = [Math.max(...minutes) - Math.min(...minutes) + 1, new Set(minutes).size]
  const faults = `${seconds.length - around(offset)} late, ${ticks.length - fired} repeated, ${span - fired} lost`
  const detail = `It fires at second ${offset}. In ${counted(span, "minute")}: ${faults}.`
  return span >= 10 && fired < span * 0.8
    ? failed(detail, `Alarms send the jobs meanwhile, for 15 minutes after each tick. ${pleaseReport}`)
    : ok(detail)
}

const trigger = Effect.fnUntraced(function* (client: Client, isQuick: boolean) {
  const { apps } = yield* client.jobs.overview({ query: { limit: 0 } })
  if (!apps.some(({ mode }) => mode === "active"))
    return notApplicable("Ticks are recorded only while an app is active.")
  const timings = yield* Effect.repeat(client.check.timings(), {
    until: ({ ticks }) => isQuick || ticks.length > 0,
    schedule: Schedule.spaced("5 seconds"),
    times: 26,
  })
  return isQuick && timings.ticks.length === 0 ? notApplicable("It has yet to fire.") : judgeTicks(timings)
})

/** `lateMs` is undefined if it never fired. The Worker's clock decides, since this machine's may be off. */
const awaitTimer = Effect.fnUntraced(function* ({ check }: Client, timer: TimerName, seconds: number) {
  const { now, timers } = yield* check.setTimer({ payload: { timer, seconds } })
  const { setAt, dueAt, firedAt: firedBefore } = timers[timer]!
  // It is an earlier check's timer, which the next check may set anew at any moment.
  if (firedBefore !== undefined) return { waitMs: dueAt - setAt, lateMs: firedBefore - dueAt }
  yield* Effect.sleep(Math.max(0, dueAt - now))
  const last = yield* Effect.repeat(check.timings(), {
    until: ({ now, timers }) => timers[timer]?.firedAt !== undefined || now > dueAt + timerKeptMs / 2,
    schedule: Schedule.spaced("1 second"),
  })
  const firedAt = last.timers[timer]?.firedAt
  return { waitMs: dueAt - setAt, lateMs: firedAt === undefined ? undefined : firedAt - dueAt }
})

/** The shortest interval of a schedule. An alarm that is later than this costs such a job a slot. */
const maxAlarmLatenessMs = 5000

const alarm = Effect.fnUntraced(function* (client: Client) {
  const { lateMs } = yield* awaitTimer(client, "alarm", 2)
  if (lateMs !== undefined && lateMs <= maxAlarmLatenessMs) return ok(`It rang ${lateMs} ms late.`)
  return failed(
    lateMs === undefined
      ? `It had not rung after ${inSeconds(timerKeptMs / 2)}.`
      : `It rang ${inSeconds(lateMs)} late.`,
    "Jobs are as late, until the next tick at most. This is usual only in a failover: check again in a few minutes.",
  )
})

/** An idle object is dropped within 140 s on Cloudflare, and after 10 s by the local runtime. */
const sender = Effect.fnUntraced(function* (client: Client, isLocal: boolean) {
  const { waitMs, lateMs } = yield* awaitTimer(client, "sender", isLocal ? 15 : 150)
  return lateMs === undefined
    ? failed(
        `A sender did not live for ${inSeconds(waitMs)} after the request that woke it.`,
        "A long call can end as unknown. Set compatibility_date to 2026-10-01 or later, and check again while nobody deploys.",
      )
    : ok(`A sender went on for ${inSeconds(waitMs)} after the request that woke it.`)
})

const ledger = Effect.fnUntraced(function* ({ check }: Client) {
  const { tookMs, errors } = yield* check.burst()
  return errors.length === 0
    ? ok(`It answered ${burstCalls} calls at once in ${Math.round(tookMs)} ms.`)
    : failed(
        `${errors.length} of ${burstCalls} calls at once failed. ${errors[0]}`,
        "Spread jobs that are due together with jitterSeconds, or lower their apps' concurrency.",
      )
})

/** Needs no token: the gate's own refusal shows that nothing stands before it. */
const gate = Effect.fnUntraced(function* (url: string, app: string | undefined) {
  if (app === undefined) return notApplicable("No app is fenced.")
  const reply = yield* HttpClient.post(`${url}/${app}-crons/-`)
  return reply.status === 401 && (yield* reply.text).includes('"_tag":"Unauthorized"')
    ? ok("It answers a caller that has passed no sign-in or challenge.")
    : failed(
        `Something other than the gate answered ${reply.status} at /${app}-crons.`,
        "Exempt that path from Access, the firewall and Bot Fight Mode, or give fences the workers.dev address.",
      )
})

/** Doctor calls a route only if its fence is known, so no job can run. One job speaks for its app. */
const fences = Effect.fnUntraced(function* (client: Client) {
  const { jobs, apps } = yield* fileJobs(client)
  const reached: Array<string> = []
  for (const app of apps.filter(({ fenced, origin }) => fenced && origin !== null)) {
    const ownJobs = jobs.filter((job) => job.app === app.name)
    for (const { id } of ownJobs.toSorted((a, b) => (b.lastOkAt ?? 0) - (a.lastOkAt ?? 0)).slice(0, 5)) {
      const { cause, message, fix } = yield* client.handover.doctor({ params: { job: id }, query: {} })
      if (cause === "untried") continue
      if (cause !== null) return failed(`${id}: ${message}`, fix ?? `Run: pawl cron doctor ${id}`)
      reached.push(app.name)
      break
    }
  }
  return reached.length === 0
    ? notApplicable("No call has come through a fence lately. `pawl cron doctor --yes` tries the routes all the same.")
    : ok(`The fence of ${reached.join(", ")} reaches the gate.`)
})

const proxyCutMs = 125_000

/** No route can be made to take this long harmlessly, so it goes by the runs that there have been. */
const longCalls = Effect.fnUntraced(function* (client: Client) {
  const { jobs } = yield* fileJobs(client)
  const histories = yield* Effect.forEach(
    jobs.filter(({ owner }) => owner === "cloudflare").slice(0, 100),
    ({ id }) =>
      Effect.map(client.jobs.history({ params: { job: id }, query: { limit: 50 } }), ({ runs }) => ({ id, runs })),
    { concurrency: 4 },
  )
  const runs = histories.flatMap(({ id, runs }) =>
    runs.filter(({ scheduler }) => scheduler === "cloudflare").map((run) => ({ id, ...run })),
  )
  const cut = runs.find(({ outcome, cause }) => outcome !== "ok" && cause?.includes("answered 524"))
  if (cut)
    return failed(`A proxy cut a call of ${cut.id} short.`, "Fence the route, so that the gate hears how it ends.")
  const longest = Arr.reduce(runs, 0, (most, run) =>
    run.outcome === "ok" ? Math.max(most, run.durationMs ?? 0) : most,
  )
  return longest > proxyCutMs
    ? ok(`A run of ${inSeconds(longest)} ended ok.`)
    : notApplicable(`No recent run has taken ${inSeconds(proxyCutMs)}, after which a proxy may cut a call.`)
})

export const cronChecks = Effect.fnUntraced(function* (isQuick: boolean) {
  const client = yield* cronClient
  const http = withRetries(yield* HttpClient.HttpClient)
  const { url } = yield* (yield* Endpoints).find("cron")
  const { apps } = yield* client.jobs.overview({ query: { limit: 0 } })
  const atGate = Effect.provideService(gate(url, apps.find(({ fenced }) => fenced)?.name), HttpClient.HttpClient, http)
  const checks: ReadonlyArray<Check> = [
    { name: "trigger", quick: true, run: trigger(client, isQuick) },
    { name: "alarm", quick: true, run: alarm(client) },
    { name: "gate", quick: true, run: atGate },
    { name: "fences", quick: true, run: fences(client) },
    { name: "sender", quick: false, run: sender(client, url.startsWith("http://")) },
    // After the alarm has been timed.
    { name: "ledger load", quick: false, run: Effect.delay(ledger(client), "5 seconds") },
    { name: "long calls", quick: false, run: longCalls(client) },
  ]
  return checks
})
