/**
 * Checks a job end to end. The probe's bearer is a proof that Pawl knows the secret: the fence checks it and asks the
 * gate, and any other guard refuses it. A route with no guard at all would run, so nothing is sent unless the gate
 * knows that the fence is there, or the operator has agreed.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"

import * as Result from "effect/Result"
import { readReceipt, type Receipt, receiptHeader, settingName } from "../../../fence/src/protocol.ts"
import { isKnownFenced } from "../../lib/cron/rules/FenceSeen.ts"
import { CurrentOperator } from "../../services/cron/api/Auth.ts"
import type { Diagnosis } from "../../services/cron/api/Views.ts"
import { Catalog, type CatalogJob } from "../../services/cron/Catalog.ts"
import { type PeerReply, Peers } from "../../services/cron/Peers.ts"
import { howToActivate, namesOf } from "../../services/cron/Settings.ts"
import { newCallId, requestFor } from "./attempt.ts"
import { askExisting } from "./shards.ts"

type Finding = Pick<Diagnosis, "cause" | "message" | "fix">

const fault = (cause: Diagnosis["cause"], message: string, fix: string): Finding => ({ cause, message, fix })
const well = (message: string): Finding => ({ cause: null, message, fix: null })

const fenced = well("The route is fenced, the secret matches, and the fence reaches the gate.")

const byReceipt = (
  job: CatalogJob,
  signs: boolean,
  siblings: ReadonlyArray<CatalogJob>,
  { result, detail }: Receipt,
): Finding => {
  const names = namesOf(job.app)
  const gateOrigin = `${settingName(job.app)}_CRON_GATE_ORIGIN`
  // Only Pawl calls a run-time job, and names it, so the gate need not know its path.
  const isReached = result === "ready" || (result === "unknown-job" && detail.includes("no job at"))
  if (job.source === "api" && isReached) return fenced
  switch (result) {
    case "ready":
      return siblings.some(({ id }) => id === detail)
        ? fenced
        : fault(
            "wrong-job",
            `Another scheduler's calls to this route would count as ${detail}.`,
            "Correct the fence's `job` option.",
          )
    case "unknown-job":
      return fault(
        "wrong-job",
        detail,
        `Check that ${gateOrigin} names this Worker, and the fence's \`job\` and \`app\` options.`,
      )
    case "wrong-secret":
    case "no-secret":
      return fault(
        "wrong-secret",
        `${detail}.`,
        signs
          ? `Give CRON_SIGNING_KEY on the app and ${names.signingKey} on the Worker one value. The fence must be newer than 0.1.0, and nothing may rewrite the path.`
          : `Give CRON_SECRET on the app and ${names.secret} on the Worker one value.`,
      )
    case "no-slot":
      return fault("slot-header", `${detail}.`, "Give the fence the same `slotHeader` as the jobs file.")
    case "wrong-gate-token":
      return fault(result, detail, `Give ${names.gateToken} one value on the app and the Worker.`)
    case "gate-not-configured":
      return fault(result, `${detail}.`, `Set ${gateOrigin} and ${names.gateToken} on the app, and redeploy it.`)
    case "preview":
      return fault(result, `${detail}.`, `Point ${names.origin} at the production deployment.`)
    default:
      return fault(
        "gate-unreachable",
        `${detail}.`,
        `Check ${gateOrigin} on the app, and that nothing guards the gate.`,
      )
  }
}

const middleware = (answer: string): Finding =>
  fault(
    "middleware",
    `Something other than the fence answered ${answer}, as it does for a path that does not exist.`,
    "Leave the cron routes out of the middleware, and check that the route is fenced. For Vercel's deployment protection, send its bypass in `secretHeaders`.",
  )

const cached = fault(
  "cached",
  "The reply came from a cache, not from the route.",
  "Make the route dynamic, and exempt it from any CDN.",
)

const cacheHeaders = ["x-vercel-cache", "cf-cache-status", "x-nextjs-cache"]

const isCached = ({ headers }: PeerReply): boolean =>
  Number(headers.get("age")) > 0 || cacheHeaders.some((name) => /HIT|STALE|PRERENDER/.test(headers.get(name) ?? ""))

const destinationOf = (reply: PeerReply | undefined) => reply?.headers.get("location")?.replace(/\?.*/, "")

/** `elsewhere` is the reply for a path beside the job's that does not exist: only middleware treats both alike. */
const withoutReceipt = (job: CatalogJob, reply: PeerReply, elsewhere: PeerReply | undefined): Finding => {
  const { status, headers } = reply
  if (status >= 300 && status < 400) {
    const answer = `${status} with a redirect to ${headers.get("location")}`
    const isToLogin = destinationOf(elsewhere) === destinationOf(reply) && /log.?in|sign.?in|auth|sso/i.test(answer)
    const fix = `Use the final address in ${namesOf(job.app).origin} and the job's path.`
    return isToLogin ? middleware(answer) : fault("redirect", `The route answered ${answer}.`, fix)
  }
  if (status === 404 || status === 405) {
    return fault("no-route", `${job.method} ${job.path} answered ${status}.`, "Check the job's path and method.")
  }
  if (status >= 500)
    return fault("unreachable", `The app answered ${status} before any fence did.`, "See the app's logs.")
  if (isCached(reply)) return cached
  const turnsAway = status >= 400 || headers.get("content-type")?.includes("html")
  if (turnsAway && elsewhere?.status === status) return middleware(String(status))
  if (!job.fenced) {
    if (status === 401 || status === 403)
      return well("The route is there, and refuses a wrong bearer. Only a run can try the real one.")
    return status < 300
      ? fault(
          "no-bearer",
          `The route answered ${status} to a wrong bearer, so anyone can run it, and the probe may have.`,
          "Check the bearer in its handler, or fence it.",
        )
      : fault("no-route", `${job.method} ${job.path} answered ${status}.`, "See the app's logs.")
  }
  const warning = status < 300 ? " It takes any bearer, so it may have run." : ""
  const fix = "Wrap its handler in `fence` from pawl-fence, and redeploy."
  return fault("not-fenced", `The route answered ${status} with no receipt.${warning}`, fix)
}

const untried = ({ id, method, path, fenced }: CatalogJob): Finding =>
  fault(
    "untried",
    `${method} ${path} was not called: ${fenced ? "no recent call has come through its fence" : "its app has no fence"}, and a route that checks no bearer would run for a probe.`,
    `If it checks the bearer, or may run now: pawl cron doctor ${id} --yes`,
  )

const examine = Effect.fnUntraced(function* (job: CatalogJob, isAgreed: boolean) {
  const catalog = yield* Catalog
  const peers = yield* Peers
  const app = catalog.appOf(job)
  if (Result.isFailure(app.target))
    return fault("settings", `${app.target.failure}.`, "Set it and redeploy the Worker.")
  const target = app.target.success
  const { state } = yield* askExisting("snapshot", job.id, {})
  if (!isKnownFenced(job, state, yield* Clock.currentTimeMillis)) {
    if (!isAgreed) return untried(job)
    const acted = yield* askExisting("act", job.id, { action: { kind: "probe" }, operator: yield* CurrentOperator })
    if (!acted.ok || acted.repeated) {
      const why = acted.ok
        ? "This request has probed the route already, and a second probe could run it again."
        : acted.message
      return { ...untried(job), message: why }
    }
  }
  const probe = Effect.fnUntraced(
    function* (path: string) {
      const call = yield* newCallId

      const slot = job.at ?? job.cadence.next(yield* Clock.currentTimeMillis)
      const reply = yield* peers.send(yield* requestFor(app, target, { job: { ...job, path }, call, slot }, "probe"))
      return { ...reply, call }
    },
    Effect.timeout("20 seconds"),
    Effect.orElseSucceed(() => undefined),
  )
  // Even a path that no job has may reach a handler, such as a catch-all route.
  const elsewhere = Effect.flatMap(newCallId, (id) =>
    probe(job.path.replace(/\/?[^/?]*\/?(\?.*)?$/, `/pawl-doctor-${id}`)),
  )
  const unreachable = fault("unreachable", `${target.origin} did not answer.`, `Check ${namesOf(job.app).origin}.`)

  const reply = yield* probe(job.path)
  if (reply === undefined) return unreachable
  const receipt = readReceipt(reply.headers.get(receiptHeader))
  if (receipt === undefined) return withoutReceipt(job, reply, isAgreed ? yield* elsewhere : undefined)
  const again = receipt.result === "ready" ? yield* probe(job.path) : undefined
  const echoes = (each: typeof reply) => (readReceipt(each.headers.get(receiptHeader))?.call ?? each.call) === each.call
  if (!echoes(reply) || (again && !echoes(again))) return cached
  return byReceipt(job, target.signs, catalog.onRoute(job.app, job.path), receipt)
})

export const doctor = Effect.fn("doctor")(function* (job: CatalogJob, isAgreed: boolean) {
  const { appOf, redact } = yield* Catalog
  const { cause, message, fix } = yield* examine(job, isAgreed)
  const dormant = job.mode === "active" ? [] : [`Pawl is not active for this job. ${howToActivate(job)}`]
  const warnings = [...appOf(job).warnings, ...dormant]
  return { job: job.id, ok: cause === null, cause, message: redact(message), fix, warnings } satisfies Diagnosis
})
