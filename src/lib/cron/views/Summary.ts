/** The status of one job, and whether someone should look at it. */
import type { GateView } from "../../../services/cron/api/GateApi.ts"
import type { Attention, JobSummary } from "../../../services/cron/api/Views.ts"
import type { Incident } from "../../../services/cron/JobState.ts"
import type { JobSnapshot } from "../../../services/cron/Ledger.ts"
import { howToActivate } from "../../../services/cron/Settings.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { probeAt } from "../rules/Breaker.ts"
import { readyAt } from "../rules/Claims.ts"
import { isFinished } from "../rules/Definitions.ts"
import { drainDeadline, type Entry, otherSchedulerOf, ownerOf } from "../rules/Entry.ts"
import { windowAt } from "../rules/Holds.ts"
import { isBlocked } from "../rules/Incidents.ts"
import { revisionOf } from "../rules/Operators.ts"
import { stopsInWords } from "./Stops.ts"

const causesOf = ({ cause, latestCause }: Incident): string =>
  latestCause === undefined ? `${cause}.` : `Latest: ${latestCause}. Earlier: ${cause}.`

export const attentionOf = (entry: Entry): Attention | null => {
  const { job, state } = entry
  const { active, halt, incident, stoppedAt, transfer } = state
  const raise = (
    severity: Attention["severity"],
    kind: Attention["kind"],
    since: number | undefined,
    message: string,
    command: string,
  ): Attention => ({ kind, severity, message, since: since ?? null, command: `pawl cron ${command} ${job.id}` })

  if (active?.stuck) {
    const next = job.idempotent
      ? `It frees itself at ${formatInstant(drainDeadline(job, active))}`
      : "Nothing runs until it is resolved"
    const attention = raise(
      job.idempotent ? "warning" : "critical",
      "unresolved",
      active.admittedAt,
      `${active.run.cause}. ${next}.`,
      "resolve",
    )
    return { ...attention, operation: { id: active.id, resolvableAt: drainDeadline(job, active) } }
  }
  if (halt && probeAt(entry) < Infinity && stoppedAt === undefined) {
    const message = `${incident?.cause}. Its first slot from ${formatInstant(probeAt(entry))} is tried again.`
    return raise("warning", "breaker", halt.at, message, "resume")
  }
  if (halt && halt.by !== "operator" && probeAt(entry) === Infinity) {
    const message = `Stopped. ${incident?.cause}.${halt.by === "unguarded" ? " Mend the route, then resume." : ""}`
    return raise("critical", halt.by, halt.at, message, halt.by === "breaker" ? "resume" : "doctor")
  }
  if (job.at !== undefined && incident && !incident.acknowledged) {
    return raise("warning", incident.kind, incident.since, causesOf(incident), "history")
  }
  // Pausing is an everyday matter for a run-time job.
  if ((stoppedAt !== undefined || halt) && job.source === "api") return null
  if (stoppedAt !== undefined || halt) {
    return raise("notice", "stopped", stoppedAt ?? halt?.at, stopsInWords(state.stops), "resume")
  }
  if (job.source === "file" && job.fenced && state.owner === "cloudflare" && job.mode !== "active") {
    const message = `Neither scheduler runs it: Pawl owns it and is not active. ${howToActivate(job)} Or give it back.`
    return raise("critical", "unscheduled", undefined, message, "rollback")
  }
  if (incident && !incident.acknowledged && state.watched) {
    return raise("warning", incident.kind, incident.since, causesOf(incident), "history")
  }
  if (transfer?.to === "cloudflare" && transfer.duplicateRefusedAt === undefined) {
    const message = transfer.firstRun
      ? "Its first run succeeded. Finish the handover."
      : "Awaiting its first run under Pawl."
    return raise("notice", "handover", transfer.startedAt, message, "handover")
  }
  return transfer?.to === "vercel" && !transfer.firstRun
    ? raise("notice", "rollback", transfer.startedAt, `Awaiting a call from ${otherSchedulerOf(entry)}.`, "rollback")
    : null
}

const statusOf = (entry: Entry): JobSummary["status"] => {
  const { active, claim, halt, stoppedAt, watched } = entry.state
  if (isBlocked(entry) || active?.stuck) return "blocked"
  if (active || claim) return "running"
  if (isFinished(entry)) return "finished"
  if (halt || stoppedAt !== undefined) return "stopped"
  if (windowAt(entry, entry.now)) return "maintenance"
  if (readyAt(entry) <= entry.now || (entry.state.grants.length > 0 && readyAt(entry) < Infinity)) return "waiting"
  return watched && (entry.job.source === "file" || entry.job.mode === "active") ? "idle" : "dormant"
}

export const summaryOf = (entry: Entry): JobSummary => {
  const { job, state, now } = entry
  const { id, app, path, source, at, timezone, mode, fenced, idempotent } = job
  const nextSlot = job.cadence.next(now)
  return {
    id,
    app,
    path,
    source,
    schedule: at === undefined ? job.schedule : null,
    at: at ?? null,
    timezone,
    mode,
    fenced,
    idempotent,
    scheduleInWords: job.cadence.inWords(),
    owner: ownerOf(entry),
    otherScheduler: otherSchedulerOf(entry),
    status: statusOf(entry),
    stopped: state.halt !== undefined,
    gateStopped: state.stoppedAt !== undefined,
    stops: (state.stops ?? []).map(({ by, at, note }) => ({ by, at, ...(note && { note }) })),
    revision: revisionOf(state),
    window: windowAt(entry, now) ?? null,
    failures: state.failures,
    nextSlot: nextSlot < Infinity ? nextSlot : null,
    lastOkAt: state.lastOkAt ?? null,
    attention: attentionOf(entry),
  }
}

const gateViewOf = ({ job, state: { owner, stoppedAt, lastSlot, active } }: Entry): GateView => ({
  owner,
  stopped: stoppedAt !== undefined,
  lastSlot: lastSlot ?? null,
  active: active
    ? {
        id: active.id,
        slot: active.run.slot,
        fencingToken: active.fencingToken,
        admittedAt: active.admittedAt,
        drainDeadline: drainDeadline(job, active),
      }
    : null,
})

export const snapshotOf = (entry: Entry): JobSnapshot => ({
  gate: gateViewOf(entry),
  job: summaryOf(entry),
  state: entry.state,
})
