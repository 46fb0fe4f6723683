/** One call to a job's route, and what its reply proves. */
import * as Clock from "effect/Clock"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Hex from "effect/encoding/Hex"
import * as Record from "effect/Record"
import * as Redacted from "effect/Redacted"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import {
  callHeader,
  jobHeader,
  readReceipt,
  type Receipt,
  receiptHeader,
  saysNotOk,
} from "../../../fence/src/protocol.ts"
import { Catalog, type CatalogApp } from "../../services/cron/Catalog.ts"
import { bodyText } from "../../lib/cron/CheckJob.ts"
import type { Call, JobRequest } from "../../services/cron/Ledger.ts"
import { type PeerReply, type PeerRequest, Peers } from "../../services/cron/Peers.ts"
import { type CallError, OutcomeUnknown, ProcessorFailed, Refused, Unguarded } from "../../services/cron/Processors.ts"
import { SkipReason } from "../../services/cron/Run.ts"

const maxRetryAfterMs = 24 * 60 * 60 * 1000

type Target = Result.Result.Success<CatalogApp["target"]>

export const newCallId = SecureRandom.use(({ randomBytes }) => Effect.map(randomBytes(12), Hex.encode))

export const requestFor = (app: CatalogApp, target: Target, { job, call, slot }: Call, bearer: string): PeerRequest => {
  const headers: Record<string, string> = {
    "user-agent": app.userAgent,
    ...(job.body !== undefined && {
      "content-type": typeof job.body === "string" ? "text/plain;charset=UTF-8" : "application/json",
    }),
    ...job.headers,
    ...Record.map(target.headers, Redacted.value),
    authorization: `Bearer ${bearer}`,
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
  }
}

/** Retry-After is a number of seconds or a date. */
const retryAtOf = ({ headers }: PeerReply, now: number): number | undefined => {
  const text = headers.get("retry-after") ?? ""
  const time = /^\d+$/.test(text) ? now + Number(text) * 1000 : Date.parse(text)
  return Number.isNaN(time) ? undefined : Math.min(time, now + maxRetryAfterMs)
}

const byReceipt = ({ result, detail }: Receipt, retryAt: number | undefined): CallError | undefined => {
  if (result === "ok") return undefined
  if (result === "failed") return new ProcessorFailed({ cause: detail, mayHaveRun: true, transient: true, retryAt })
  if (result === "unacknowledged") {
    // It ran for certain. If this gate did not admit it, the fence uses another.
    return new Unguarded({ cause: `The handler succeeded, but the gate did not confirm it: ${detail}` })
  }
  if (result === "refused" && Schema.is(SkipReason)(detail)) return new Refused({ reason: detail })
  const cause = `The fence did not run the handler (${result}): ${detail}`
  return new ProcessorFailed({ cause, mayHaveRun: false, transient: result === "gate-unreachable" })
}

const byStatus = (job: JobRequest, { status, headers }: PeerReply, retryAt: number | undefined): CallError => {
  // A proxy gives up on a long call this way, while the job runs on behind it.
  if (status === 502 || status === 504 || (status >= 520 && status <= 529)) {
    return new OutcomeUnknown({ cause: `A proxy answered ${status} in the app's place` })
  }
  const cause =
    status < 400
      ? `The app answered ${status} with a redirect to ${headers.get("location")}, which Pawl does not follow`
      : job.fenced && (status === 401 || status === 403)
        ? `Something other than the fence answered ${status}, such as middleware or deployment protection`
        : `The app answered ${status}`
  const transient = status >= 500 || status === 408 || status === 429
  // Behind a fence, the gate knows whether the call was admitted.
  return new ProcessorFailed({ cause, mayHaveRun: !job.fenced, transient, retryAt })
}

const faultIn = (job: JobRequest, call: string, reply: PeerReply, now: number): CallError | undefined => {
  const receipt = job.fenced ? readReceipt(reply.headers.get(receiptHeader)) : undefined
  if (receipt?.call === call) return byReceipt(receipt, retryAtOf(reply, now))
  if (reply.status >= 300) return byStatus(job, reply, retryAtOf(reply, now))
  if (job.fenced) {
    const found = receipt ? "another call's receipt, so from a cache" : "no receipt from the fence"
    return new Unguarded({ cause: `The app answered ${reply.status} with ${found}` })
  }
  if (!saysNotOk(reply.body)) return undefined
  const cause = 'The app said "ok": false'
  return new ProcessorFailed({ cause, mayHaveRun: true, transient: true, retryAt: retryAtOf(reply, now) })
}

/** `waitMs` ends our wait, not the processor's work. */
export const attempt = Effect.fnUntraced(function* (claimed: Call, waitMs: number) {
  const { job } = claimed
  const app = (yield* Catalog).appOf(job)
  if (Result.isFailure(app.target)) {
    return yield* new ProcessorFailed({ cause: app.target.failure, mayHaveRun: false, transient: false })
  }
  const target = app.target.success
  const reply = yield* (yield* Peers).send(requestFor(app, target, claimed, Redacted.value(target.secret))).pipe(
    Effect.mapError(() => new OutcomeUnknown({ cause: "The connection to the app failed or was lost" })),
    Effect.timeoutOrElse({
      duration: waitMs,
      orElse: () => new OutcomeUnknown({ cause: `No reply within ${Math.round(waitMs / 1000)} s` }),
    }),
  )
  const fault = faultIn(job, claimed.call, reply, yield* Clock.currentTimeMillis)
  if (fault) return yield* Effect.fail(fault)
})
