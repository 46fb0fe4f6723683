/**
 * Handover and rollback. Each call takes the job as far as it can go now and says where it stands. All progress is in
 * the job's stored state, so anyone can pick it up, at any time.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { Action } from "../../lib/cron/rules/Actions.ts"
import { counted } from "../../lib/platform/Counted.ts"
import { minuteMs } from "../../lib/platform/Durations.ts"
import { CurrentOperator } from "../../services/cron/api/Auth.ts"
import type { ShadowJob, TransferProgress } from "../../services/cron/api/Views.ts"
import { Catalog, type CatalogJob } from "../../services/cron/Catalog.ts"
import type { Transfer } from "../../services/cron/JobState.ts"
import { Ledger, type JobSnapshot } from "../../services/cron/Ledger.ts"
import type { Owner } from "../../services/cron/Run.ts"
import { howToActivate } from "../../services/cron/Settings.ts"
import { formatInstant } from "../../services/platform/Instant.ts"
import { Conflict } from "../../services/platform/Refusals.ts"
import { attempt, newCallId } from "./attempt.ts"
import { doctor } from "./doctor.ts"
import { askExisting } from "./shards.ts"

type Step = TransferProgress["steps"][number]
type Check = Omit<Step, "name">

const done = (detail: string): Check => ({ status: "done", detail })
const waiting = (detail: string): Check => ({ status: "waiting", detail })
const blocked = (detail: string, reason?: Step["reason"]): Check => ({
  status: "blocked",
  detail,
  ...(reason && { reason }),
})
const pending: Check = { status: "pending", detail: "" }

/** A job this rare is handed over on the doctor's word, rather than after a wait for Vercel's next call. */
const rareIntervalMs = 60 * minuteMs

const act = Effect.fnUntraced(function* (job: CatalogJob, action: Action) {
  const acted = yield* askExisting("act", job.id, { action, operator: yield* CurrentOperator })
  return !acted.ok && acted.reason === "changed" ? yield* new Conflict({ message: acted.message }) : acted
})

/** For the steps that follow from the job's state, which each repeat of the request must be able to take again. */
const unkeyed = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
  Effect.updateService(effect, CurrentOperator, (operator) => ({ ...operator, key: undefined, seen: undefined }))

const snapshotOf = Effect.fnUntraced(function* (job: CatalogJob) {
  if (job.source === "api")
    return yield* new Conflict({ message: `${job.id} was made at run time, and only Pawl calls it.` })
  if (!job.fenced)
    return yield* new Conflict({ message: `${job.id} is in an app with no fence, which only Pawl calls.` })
  return yield* askExisting("snapshot", job.id, {})
})

const transferTo = ({ state }: JobSnapshot, to: Owner): Transfer | undefined =>
  state.transfer?.to === to ? state.transfer : undefined

const checkFence = Effect.fnUntraced(function* (
  job: CatalogJob,
  { state, job: summary }: JobSnapshot,
  comparison: ShadowJob | undefined,
  { notOnVercel, mayProbe }: Record<"notOnVercel" | "mayProbe", boolean>,
) {
  const diagnosis = yield* doctor(job, mayProbe)
  if (diagnosis.cause === "untried") return blocked(diagnosis.message, "untried")
  const isSeen = state.vercelSeenAt !== undefined && comparison?.verdict !== "silent"
  // Middleware that lets only the real bearer through turns the probe away, and Vercel's calls prove the way is clear.
  if (!diagnosis.ok && !(isSeen && diagnosis.cause === "middleware"))
    return blocked(`${diagnosis.message} ${diagnosis.fix}`)
  if (isSeen) return done(comparison?.message ?? "")
  if (notOnVercel || state.owner === "cloudflare") return done(diagnosis.message)
  const isRare = job.cadence.next(summary.nextSlot ?? 0) - (summary.nextSlot ?? 0) > rareIntervalMs
  if (isRare && comparison?.verdict !== "silent")
    return done(`${diagnosis.message} The job is too rare to wait for ${summary.otherScheduler}'s call.`)
  return blocked(`${comparison?.message} Try again after ${summary.otherScheduler} has called.`, "vercel-unseen")
})

const checkUnobstructed = ({ job, state }: JobSnapshot, mindsStops: boolean): Check => {
  if (state.active?.stuck) return blocked(`Operation ${state.active.id} is unresolved.`, "unresolved-run")
  if (mindsStops && (job.stopped || job.gateStopped)) {
    return blocked(`${job.attention?.message}`, "stopped")
  }
  return done("No operation is unresolved.")
}

const checkSwitch = (transfer: Transfer | undefined): Check =>
  transfer === undefined
    ? pending
    : transfer.switchedAt === undefined
      ? waiting(
          `A run is under way${transfer.to === "vercel" ? ", or a slot is due that the other scheduler may have been refused" : ""}. The owner changes as it ends.`,
        )
      : done(
          `Changed at ${formatInstant(transfer.switchedAt)}.${transfer.dropped ? ` This dropped ${counted(transfer.dropped, "queued run")}, which only Pawl can send.` : ""}`,
        )

const checkFirstRun = ({ job }: JobSnapshot, transfer: Transfer | undefined): Check => {
  if (transfer?.switchedAt === undefined) return pending
  if (transfer.firstRun) return done(`Slot ${formatInstant(transfer.firstRun.slot)}.`)
  const trouble = job.attention?.severity === "warning" ? ` ${job.attention.message}` : ""
  return waiting(`The next slot is ${formatInstant(job.nextSlot ?? 0)}.${trouble}`)
}

/** Sends the first run's slot again, with the real bearer. Only a fence that is known to be in place is trusted with that. */
const tryDuplicate = Effect.fnUntraced(function* (job: CatalogJob, { state }: JobSnapshot, slot: number) {
  const isFresh = (yield* Clock.currentTimeMillis) - (state.lastOkAt ?? 0) < 10 * minuteMs
  const diagnosis = yield* doctor(job, true)
  if (!diagnosis.ok && !(isFresh && diagnosis.cause === "middleware"))
    return blocked(`${diagnosis.message} ${diagnosis.fix}`)
  const outcome = yield* Effect.result(attempt({ job, call: yield* newCallId, slot }, 20_000))
  const error = Result.isFailure(outcome) ? outcome.failure : undefined
  if (error === undefined || error._tag === "Unguarded") {
    yield* act(job, { kind: "stop", scope: "all", note: "The handover's duplicate call was not refused" })
    return blocked("The duplicate was not refused, so the job has been stopped. Check the route's fence.")
  }
  if (error._tag !== "Refused") return blocked((yield* Catalog).redact(error.cause))
  if (error.reason !== "duplicate") return waiting(`The gate said "${error.reason}". It will be tried again.`)
  yield* act(job, { kind: "confirm-handover" })
  return done("The gate refused it.")
})

const editToMake = ({ id, path, schedule, timezone }: CatalogJob, scheduler: string, to: Owner): string => {
  if (scheduler !== "Vercel")
    return to === "cloudflare"
      ? `Remove ${id} from ${scheduler}.`
      : `Make sure that ${scheduler} has ${id}, at "${schedule}" in ${timezone}.`
  const entry = JSON.stringify({ path, schedule })
  const zone = timezone === "UTC" ? "" : ` Vercel's crons are in UTC, and this schedule is in ${timezone}.`
  return to === "cloudflare"
    ? `Remove ${entry} from vercel.json and deploy.`
    : `Make sure that vercel.json has ${entry}.${zone}`
}

const present = Effect.fnUntraced(function* (
  job: CatalogJob,
  to: Owner,
  checks: Record<string, Check>,
  warnings: ReadonlyArray<string> = [],
) {
  const snapshot = yield* snapshotOf(job)
  const transfer = transferTo(snapshot, to)
  const steps = Object.entries(checks).map(([name, check]) => ({ name, ...check }))
  const open = steps.find(({ status }) => status !== "done")
  const underWay = transfer?.switchedAt === undefined ? "draining" : "awaiting-first-run"
  const phase = open === undefined ? "done" : open.status === "blocked" ? "blocked" : transfer ? underWay : "ready"
  const { otherScheduler } = snapshot.job
  const action = to === "cloudflare" ? "remove" : "restore"
  const text = `${editToMake(job, otherScheduler, to)} Leave the fence and its settings in place.`
  const { runs } = yield* askExisting("history", job.id, { before: undefined, limit: 20 })
  return {
    job: job.id,
    to,
    phase,
    steps,
    message:
      open?.detail || (phase === "ready" ? "Ready." : `${to === "vercel" ? otherScheduler : "Pawl"} runs this job.`),
    nextSlot: snapshot.job.nextSlot ?? 0,
    warnings,
    vercelEdit: phase === "done" || to === "vercel" ? { action, text, path: job.path, schedule: job.schedule } : null,
    receipt: transfer
      ? {
          job: job.id,
          to,
          by: transfer.by,
          workerVersion: (yield* Catalog).settings.workerVersion ?? null,
          startedAt: transfer.startedAt,
          switchedAt: transfer.switchedAt ?? null,
          lastSlotBefore: transfer.lastSlotBefore ?? null,
          firstRun: transfer.firstRun ?? null,
          duplicateRefusedAt: transfer.duplicateRefusedAt ?? null,
          totals: snapshot.state.totals,
          runs,
        }
      : null,
  } satisfies TransferProgress
})

const arePassed = (...checks: ReadonlyArray<Check>): boolean => checks.every(({ status }) => status === "done")

export const handover = Effect.fn("handover")(function* (
  job: CatalogJob,
  { dryRun = false, notOnVercel = false, probe = false },
) {
  let snapshot: JobSnapshot = yield* snapshotOf(job)
  const mode =
    job.mode === "active" ? done("The app is active and the job is on the allowlist.") : blocked(howToActivate(job))
  const isBegun = transferTo(snapshot, "cloudflare") !== undefined
  const [comparison] = isBegun ? [] : (yield* (yield* Ledger).call("shadow", { job: job.id })).jobs
  // A handover that can go ahead is the operator's word that Pawl may call the route.
  const mayProbe = probe || (!dryRun && arePassed(mode, checkUnobstructed(snapshot, true)))
  const checked = isBegun
    ? done("Checked when the handover began.")
    : yield* checkFence(job, snapshot, comparison, { notOnVercel, mayProbe })
  const fence = !dryRun && checked.reason === "untried" ? pending : checked
  if (!isBegun && !dryRun && arePassed(mode, fence)) snapshot = yield* act(job, { kind: "handover" })

  const transfer = transferTo(snapshot, "cloudflare")
  const isDone = transfer?.duplicateRefusedAt !== undefined
  const clear = isDone ? done("No operation was unresolved.") : checkUnobstructed(snapshot, true)
  const tried =
    isDone || !transfer?.firstRun || !arePassed(mode, clear)
      ? undefined
      : dryRun
        ? waiting("Not tried yet.")
        : yield* unkeyed(tryDuplicate(job, snapshot, transfer.firstRun.slot))
  return yield* present(
    job,
    "cloudflare",
    {
      "Pawl is active": mode,
      [`${snapshot.job.otherScheduler}'s calls come through the fence`]: fence,
      "Nothing is stopped or unresolved": clear,
      "Pawl owns the job": checkSwitch(transfer),
      "One run has succeeded": checkFirstRun(snapshot, transfer),
      "A duplicate is refused": isDone ? done("The gate refused it.") : (tried ?? pending),
    },
    comparison?.verdict === "drift"
      ? [`Shadow's verdict is drift. ${comparison.message} After the handover, the jobs file decides.`]
      : [],
  )
})

export const rollback = Effect.fn("rollback")(function* (job: CatalogJob, { dryRun = false }) {
  let snapshot: JobSnapshot = yield* snapshotOf(job)
  const other = snapshot.job.otherScheduler
  if (snapshot.state.owner === "vercel" && snapshot.state.transfer === undefined) {
    return {
      ...(yield* present(job, "vercel", { [`${other} owns the job`]: done("It was not handed over.") })),
      vercelEdit: null,
    }
  }
  if (!transferTo(snapshot, "vercel") && !dryRun) snapshot = yield* act(job, { kind: "rollback" })
  const transfer = transferTo(snapshot, "vercel")
  const isStopped = transfer?.switchedAt !== undefined && !transfer.firstRun && snapshot.job.gateStopped
  const queued = snapshot.state.grants.length
  return yield* present(
    job,
    "vercel",
    {
      "Nothing is unresolved": transfer?.firstRun
        ? done("No operation was unresolved.")
        : checkUnobstructed(snapshot, false),
      [`${other} owns the job`]: checkSwitch(transfer),
      [`${other} has called`]: isStopped ? checkUnobstructed(snapshot, true) : checkFirstRun(snapshot, transfer),
    },
    queued > 0 ? [`The change of owner drops ${counted(queued, "queued run")}, which only Pawl can send.`] : [],
  )
})
