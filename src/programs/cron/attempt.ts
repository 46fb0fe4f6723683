/** One call to a job's route, and what its reply proves. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Hex from "effect/encoding/Hex"
import * as Record from "effect/Record"
import * as Redacted from "effect/Redacted"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { SecureRandom } from "effect/crypto/SecureRandom"
import {
  callHeader,
  jobHeader,
  readReceipt,
  type Receipt,
  receiptHeader,
  reportHeader,
  digestHeader,
  failureIn,
  parseJson,
  signedPrefix,
  signedProbePrefix,
} from "../../../fence/src/protocol.ts"
import { digestOf, probeBearer, signedBearer } from "../../../fence/src/secrets.ts"
import { bodyText } from "../../lib/cron/CheckJob.ts"
import { retryTimeOf } from "../../lib/platform/RetryAfter.ts"
import { Catalog, type CatalogApp } from "../../services/cron/Catalog.ts"
import type { Call, JobRequest } from "../../services/cron/Ledger.ts"
import { type PeerReply, type PeerRequest, Peers } from "../../services/cron/Peers.ts"
import { type CallError, OutcomeUnknown, ProcessorFailed, Refused, Unguarded } from "../../services/cron/Processors.ts"
import { type RunText, SkipReason } from "../../services/cron/Run.ts"
import type { Target } from "../../services/cron/Settings.ts"

export const newCallId = SecureRandom.use(({ randomBytes }) => Effect.map(randomBytes(12), Hex.encode))

type Purpose = "run" | "probe"

const credentialsFor = async (
  target: Target,
  { job, call, slot }: Call,
  purpose: Purpose,
  now: number,
): Promise<Record<string, string>> => {
  const secret = Redacted.value(target.secret)
  if (!target.signs) return { authorization: `Bearer ${purpose === "run" ? secret : await probeBearer(secret, call)}` }
  const { pathname, search } = new URL(target.origin + job.path)
  const digest = await digestOf(bodyText(job) ?? "")
  const bearer = await signedBearer(secret, {
    prefix: purpose === "run" ? signedPrefix : signedProbePrefix,
    seconds: String(Math.floor(now / 1000)),
    call,
    job: job.id,
    slot: String(slot),
    method: job.method,
    path: pathname + search,
    digest,
  })
  return { authorization: `Bearer ${bearer}`, [digestHeader]: digest }
}

export const requestFor = Effect.fnUntraced(function* (
  app: CatalogApp,
  target: Target,
  claimed: Call,
  purpose: Purpose,
) {
  const { job, call, slot } = claimed
  const now = yield* Clock.currentTimeMillis
  const credentials = yield* Effect.promise(() => credentialsFor(target, claimed, purpose, now))
  const headers: Record<string, string> = {
    "user-agent": app.userAgent,
    ...(job.body !== undefined && {
      "content-type": typeof job.body === "string" ? "text/plain;charset=UTF-8" : "application/json",
    }),
    ...job.headers,
    ...Record.map(target.headers, Redacted.value),
    ...credentials,
    "cache-control": "no-store",
    [app.slotHeader]: String(slot),
    [jobHeader]: job.id,
    [callHeader]: call,
  }
  // A later header replaces an earlier one, however it is spelled.
  return {
    url: target.origin + job.path,
    method: job.method,
    headers: Record.mapKeys(headers, (name) => name.toLowerCase()),
    body: bodyText(job),
  } satisfies PeerRequest
})

const retryAtOf = ({ headers }: PeerReply, now: number) => retryTimeOf(headers.get("retry-after"), now)

const byReceipt = ({ result, detail }: Receipt, retryAt: number | undefined): CallError | undefined => {
  if (result === "ok" || result === "running") return undefined
  if (result === "failed") return new ProcessorFailed({ cause: detail, mayHaveRun: true, transient: true, retryAt })
  if (result === "unacknowledged") {
    // It ran for certain. If this gate did not admit it, the fence uses another.
    return new Unguarded({ cause: `The handler succeeded, but the gate did not confirm it: ${detail}` })
  }
  if (result === "refused" && Schema.is(SkipReason)(detail)) return new Refused({ reason: detail })
  const cause = `The fence did not run the handler (${result}): ${detail}`
  return new ProcessorFailed({ cause, mayHaveRun: false, transient: result === "gate-unreachable" })
}

/** Cloudflare's answers for an origin that refuses the connection, has no route, or fails the TLS handshake. */
const neverConnected = [521, 523, 525, 526]

const byStatus = (
  job: JobRequest,
  { status, headers }: PeerReply,
  retryAt: number | undefined,
  text: RunText,
): CallError => {
  // A proxy gives up on a long call this way, while the job runs on behind it.
  if (status === 502 || status === 504 || (status >= 520 && status <= 529 && !neverConnected.includes(status))) {
    return new OutcomeUnknown({ cause: `A proxy answered ${status} in the app's place`, text })
  }
  const cause =
    status < 400
      ? `The app answered ${status} with a redirect to ${headers.get("location")}, which Pawl does not follow`
      : job.fenced && (status === 401 || status === 403)
        ? `Something other than the fence answered ${status}, such as middleware or deployment protection`
        : neverConnected.includes(status)
          ? `Cloudflare could not connect to the app (${status})`
          : `The app answered ${status}`
  const transient = status >= 500 || status === 408 || status === 429
  // Behind a fence, the gate knows whether the call was admitted.
  return new ProcessorFailed({ cause, mayHaveRun: !job.fenced, transient, retryAt, text })
}

const faultIn = (
  app: CatalogApp,
  { job, call }: Call,
  reply: PeerReply,
  now: number,
  text: () => RunText,
): CallError | undefined => {
  const receipt = job.fenced ? readReceipt(reply.headers.get(receiptHeader)) : undefined
  if (receipt?.call === call) return byReceipt(receipt, retryAtOf(reply, now))
  if (reply.status >= 300) return byStatus(job, reply, retryAtOf(reply, now), text())
  if (job.fenced) {
    const found = receipt ? "another call's receipt, so from a cache" : "no receipt from the fence"
    return new Unguarded({ cause: `The app answered ${reply.status} with ${found}` })
  }
  // Only an object can say so, and an exception for each plain "ok" would cost more than the rest of this.
  const said = /^\s*\{/.test(reply.body) ? failureIn(parseJson(reply.body), app.failsWhen) : undefined
  if (said === undefined) return undefined
  const cause = `The app said ${said}`
  return new ProcessorFailed({ cause, mayHaveRun: true, transient: true, retryAt: retryAtOf(reply, now), text: text() })
}

/** Behind a fence the report goes to the gate. */
const reportIn = ({ fenced }: JobRequest, { headers }: PeerReply): string | undefined => {
  const report = fenced ? null : headers.get(reportHeader)
  return report === null
    ? undefined
    : Result.getOrElse(
        Result.try(() => decodeURIComponent(report)),
        () => report,
      )
}

/** Gives a good run's report. `waitMs` ends our wait, not the processor's work. */
export const attempt = Effect.fnUntraced(function* (claimed: Call, waitMs: number) {
  const { job } = claimed
  const catalog = yield* Catalog
  const app = catalog.appOf(job)
  if (Result.isFailure(app.target)) {
    return yield* new ProcessorFailed({ cause: app.target.failure, mayHaveRun: false, transient: false })
  }
  const target = app.target.success
  const reply = yield* (yield* Peers).send(yield* requestFor(app, target, claimed, "run")).pipe(
    Effect.mapError(() => new OutcomeUnknown({ cause: "The connection to the app failed or was lost" })),
    Effect.timeoutOrElse({
      duration: waitMs,
      orElse: () => new OutcomeUnknown({ cause: `No reply within ${Math.round(waitMs / 1000)} s` }),
    }),
  )
  const text = () => catalog.keptOf({ output: reply.body, report: reportIn(job, reply) })
  const fault = faultIn(app, claimed, reply, yield* Clock.currentTimeMillis, text)
  return fault ? yield* Effect.fail(fault) : catalog.keptOf({ report: reportIn(job, reply) })
})
