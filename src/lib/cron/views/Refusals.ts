import type { ActionRefusal } from "../../../services/cron/ActionRefused.ts"
import { howToActivate } from "../../../services/cron/Settings.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { drainDeadline, type Entry, otherSchedulerOf } from "../rules/Entry.ts"
import { windowAt } from "../rules/Holds.ts"
import { maxGrants } from "../rules/Outcomes.ts"

export const inFile = (id: string): string => `${id} is in the jobs file, and changes only by a deploy.`

const actionNames: Partial<Record<string, string>> = {
  reconcile: "resolve",
  "stop-all": "stop",
  "resume-all": "resume",
}

/** As operators know it. */
export const actionName = (kind: string): string => actionNames[kind] ?? kind

const messageOf = (entry: Entry, reason: ActionRefusal): string => {
  const { job } = entry
  const { active } = entry.state
  switch (reason) {
    case "unresolved-run":
      return `${job.id} has an unresolved operation.`
    case "running":
      return `${job.id} is running${active ? ` (operation ${active.id})` : ""}. Try again when it has ended.`
    case "operation-mismatch":
      return active ? `The active operation of ${job.id} is ${active.id}.` : `${job.id} has no operation to resolve.`
    case "not-stopped":
      return `Stop the gate of ${job.id} first.`
    case "draining":
      return `The operation may still be running. It can be resolved from ${formatInstant(active ? drainDeadline(job, active) : 0)}.`
    case "stopped":
      return `${job.id} is stopped.`
    case "maintenance":
      return `${job.id} is in a maintenance window until ${formatInstant(windowAt(entry, entry.now)?.until ?? 0)}.`
    case "owner":
      return `${otherSchedulerOf(entry)} owns ${job.id}, so Pawl may not run it.`
    case "not-active":
      return `Pawl is not active for ${job.id}. ${howToActivate(job)}`
    case "in-file":
      return inFile(job.id)
    case "run-time":
      return `${job.id} was made at run time, so only Pawl can own it.`
    case "single-call":
      return `${job.id} is a single call, which runs once at most, and not before its time. Another call needs another id.`
    case "invalid":
      return `${job.id} is not valid.`
    case "too-late":
      return `The time of ${job.id} is too far in the past for it to be sent, or is before a restore.`
    case "changed": {
      const { lastAction: last } = entry.state
      const latest = last
        ? ` The last action on it was ${actionName(last.kind)}, by ${last.by} at ${formatInstant(last.at)}.`
        : ""
      return `${job.id} has changed since you looked at it, so nothing was done.${latest}`
    }
    case "forbidden":
      return `Your role or your apps leave out ${job.id}.`
    case "too-many":
      return `${job.id} already has ${maxGrants} slots queued.`
  }
}

/** Why an operator's action was refused. The rules do not tell a healthy run from an unresolved one, but a person must. */
export const refusalOf = (
  entry: Entry,
  given: ActionRefusal,
): { readonly reason: ActionRefusal; readonly message: string } => {
  const reason = given === "unresolved-run" && !entry.state.active?.stuck ? "running" : given
  return { reason, message: messageOf(entry, reason) }
}
