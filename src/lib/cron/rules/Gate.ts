/** The gate: whichever scheduler calls, a job is admitted at most once per slot, and never beside another run. */
import type { Operation } from "../../../services/cron/JobState.ts"
import { ended, type Owner, type Run, type RunText, started } from "../../../services/cron/Run.ts"
import { closeSlots } from "./Accounting.ts"
import {
  accept,
  type Decision,
  drainDeadline,
  type Entry,
  isOurs,
  jitterOf,
  leaseMs,
  predatesRestore,
  record,
  refuse,
  update,
} from "./Entry.ts"
import { fenceSeenAt } from "./FenceSeen.ts"
import { windowAt } from "./Holds.ts"
import { giveUp, succeed, withoutGrants } from "./Outcomes.ts"
import { isValidSlot, slotOfCall, timetableOf } from "./Timetable.ts"

export interface Acquire {
  readonly owner: Owner
  readonly id: string
  readonly slot?: number | undefined
  readonly schedule?: string | undefined
  readonly deployment?: string | undefined
  readonly path?: string | undefined
  readonly scheduler?: string | undefined
  readonly unmarked?: object | undefined
  readonly call?: string | undefined
}

export type AcquireRefusal = "stopped" | "owner" | "unresolved-run" | "invalid-slot" | "duplicate"

type Admission = Decision<AcquireRefusal, { readonly slot: number; readonly fencingToken: number }>

const admitted = (entry: Entry, { run, fencingToken }: Operation): Admission => ({
  ...accept(entry),
  slot: run.slot,
  fencingToken,
})

const isRepeat = (active: Operation, { id, owner, slot }: Acquire): boolean =>
  active.id === id &&
  (active.run.scheduler ?? "vercel") === owner &&
  !active.stuck &&
  (slot ?? active.run.slot) === active.run.slot

/** A scheduler that the jobs file names may call with no marks. For any other job, such a call is made by hand. */
const isManual = ({ job }: Entry, { owner, unmarked }: Acquire): boolean =>
  owner === "vercel" && unmarked !== undefined && job.scheduler === undefined

/** Never on a whole second, so never the key of a scheduled slot. */
export const manualKey = ({ state, now }: Entry): number => {
  const slot = Math.max(now, (state.lastStartedAt ?? 0) + 2)
  return slot % 1000 === 0 ? slot + 1 : slot
}

const admit = (before: Entry, command: Acquire, slot: number, claimed: boolean) => {
  const { id, owner, schedule, deployment, path, scheduler } = command
  const byHand = isManual(before, command)
  const { now } = before
  const { claim, lastSlot = 0, transfer } = before.state
  const run = {
    ...(claimed && claim ? { ...claim.run, outcome: "running" as const } : started(slot, owner, now)),
    ...(byHand && { trigger: "manual" as const, scheduler: null }),
    operationId: id,
    ...(schedule && { callerSchedule: schedule }),
    ...(deployment && { deployment }),
  }
  const active = { id, admittedAt: now, fencingToken: before.state.fencingToken + 1, run }
  const isScheduled = run.trigger !== "manual"
  const entry = withoutGrants(isScheduled ? closeSlots(before, slot - 1) : before, (grant) => grant.slot === slot)
  const confirmsRollback = transfer?.to === "vercel" && run.scheduler === "vercel" && !transfer.firstRun
  const next = update(record(entry, run), {
    active,
    fencingToken: active.fencingToken,
    reopened: undefined,
    ...(isScheduled && { lastSlot: Math.max(lastSlot, slot), cursor: Math.max(entry.state.cursor, slot) }),
    ...(claim?.run.slot === slot && { claim: { ...claim, admitted: true } }),
    ...(run.scheduler === "vercel" && {
      vercelFirstSeenAt: entry.state.vercelFirstSeenAt ?? now,
      vercelSeenAt: now,
      scheduler,
    }),
    ...((claimed || path !== undefined) && { fenceSeen: fenceSeenAt(entry.job, now) }),
    ...(byHand && { lastStartedAt: slot }),
    ...(confirmsRollback && { transfer: { ...transfer, firstRun: run } }),
  })
  return admitted(next, active)
}

export const acquire = (entry: Entry, command: Acquire): Admission => {
  const {
    stoppedAt,
    owner,
    active,
    claim,
    lastSlot = -1,
    abandonedSlot = -1,
    floor,
    reopened,
    released,
    deletedAt,
  } = entry.state
  if (active && isRepeat(active, command)) return admitted(entry, active)
  if (stoppedAt !== undefined) return refuse("stopped")
  if (deletedAt !== undefined || windowAt(entry, entry.now)) return refuse("stopped")
  if (isManual(entry, command)) {
    if (entry.job.at !== undefined) return refuse("invalid-slot")
    // A call that Pawl has just sent must not lose its slot to one made by hand.
    return active || claim ? refuse("unresolved-run") : admit(entry, command, manualKey(entry), false)
  }
  if (command.owner !== owner) return refuse("owner")
  if (active) return refuse("unresolved-run")

  const slot = command.slot ?? slotOfCall(entry)
  // The ledger claims an old or manual slot only under a grant, and each claim opens the gate once.
  const claimed = owner === "cloudflare" && claim?.run.slot === slot && !claim.admitted
  // A signed call is good for its own claim alone, so a copy cannot take even a slot that is open again.
  if (command.call !== undefined && !(claimed && claim.call === command.call)) return refuse("duplicate")
  if (predatesRestore(entry, slot) && !(claimed && claim.run.trigger === "manual")) return refuse("duplicate")
  if (claimed) return admit(entry, command, slot, true)
  if (!isValidSlot(entry, slot)) return refuse("invalid-slot")
  if (released?.id === command.id && (command.slot === undefined || slot <= lastSlot)) return refuse("duplicate")
  if (owner === "cloudflare" && slot <= abandonedSlot) return refuse("duplicate")
  const isNew = slot > lastSlot && slot >= floor
  return isNew || (slot === reopened && entry.job.idempotent) ? admit(entry, command, slot, false) : refuse("duplicate")
}

export const changeOwner = (entry: Entry, owner: Owner): Entry =>
  owner === entry.state.owner ? entry : update(entry, { owner, ownerSince: entry.now, grants: [] })

/** Vercel's call for a slot that is due, or nearly, may have been refused already, and Vercel never calls twice. */
const owesSlot = (entry: Entry): boolean => {
  const { claim, stoppedAt, halt, cursor } = entry.state
  if (!isOurs(entry) || stoppedAt !== undefined) return false
  if (claim && !claim.admitted) return true
  return !halt && entry.now < entry.timekeeping.leaseUntil && isValidSlot(entry, timetableOf(entry).next(cursor))
}

/** A handover or rollback takes effect in the transaction that ends the last operation, so no slot falls between. */
export const switchIfDrained = (entry: Entry): Entry => {
  const { transfer, active, lastSlot } = entry.state
  if (transfer === undefined || transfer.switchedAt !== undefined || active) return entry
  if (transfer.to === "vercel" && owesSlot(entry)) return entry
  const dropped = transfer.to === entry.state.owner ? 0 : entry.state.grants.length
  const switched = { ...transfer, switchedAt: entry.now, lastSlotBefore: lastSlot, dropped }
  return update(changeOwner(entry, transfer.to), { transfer: switched })
}

/** For a run that has ended. A sender that still waits for the reply keeps its lane until it reports. */
const freeLane = (entry: Entry, { slot }: Run): Entry => {
  const { claim } = entry.state
  return claim?.run.slot === slot && claim.sender === undefined ? update(entry, { claim: undefined }) : entry
}

export const release = (entry: Entry, { id, run }: Operation, ok: boolean): Entry =>
  update(freeLane(entry, run), { active: undefined, released: { id, ok } })

const reopen = (entry: Entry, active: Operation): Entry =>
  update(release(entry, active, false), { reopened: active.run.slot })

type Ending = Decision<"operation-mismatch">

export interface End {
  readonly id: string
  readonly fencingToken?: number | undefined
}

/** A copy of an `acquire` that comes very late is admitted under the same id. Only the token tells the two apart. */
const operationEnded = ({ state: { active } }: Entry, { id, fencingToken }: End): Operation | undefined =>
  active?.id === id && (fencingToken ?? active.fencingToken) === active.fencingToken ? active : undefined

const repeatOf = (entry: Entry, { id }: End, ok: boolean): Ending => {
  const { released } = entry.state
  return released?.id === id && released.ok === ok ? accept(entry) : refuse("operation-mismatch")
}

/** Allowed while stopped, and however late: only the handler knows how its run ended. */
export const complete = (entry: Entry, end: End, text: RunText = {}): Ending => {
  const active = operationEnded(entry, end)
  if (active === undefined) return repeatOf(entry, end, true)
  if (active.stuck === "failed") return refuse("operation-mismatch")
  const run = ended(active.run, { outcome: "ok", ...text }, entry.now)
  const done = succeed(release(entry, active, true), run)
  // Dropping the claim here saves a write: the sender's report could add nothing to a run that is complete.
  // Until it reports, the sender still counts the lane as taken.
  const isLast = done.state.claim?.run.slot === run.slot && done.state.grants.length === 0
  return accept(switchIfDrained(isLast ? update(done, { claim: undefined }) : done))
}

/** Keeps the operation, since half of the work may be done. Only an idempotent job lets go of it. */
export const fail = (entry: Entry, end: End, cause: string, keep: boolean, text: RunText = {}): Ending => {
  const active = operationEnded(entry, end)
  if (active === undefined) return repeatOf(entry, end, false)
  if (active.stuck === "failed") return accept(entry)
  const run = ended(active.run, { outcome: "failed", cause, ...text }, entry.now)
  const frees = entry.job.idempotent && !keep
  const next = frees
    ? reopen(entry, active)
    : update(keep ? entry : freeLane(entry, run), {
        active: { ...active, run, stuck: "failed", ...(!keep && { endedAt: entry.now }) },
      })
  const wasCounted = active.stuck === "overdue"
  return accept(switchIfDrained(wasCounted ? record(next, run) : giveUp(next, run, { retryable: frees })))
}

const reportOverdue = (entry: Entry): Entry => {
  const { active } = entry.state
  if (!active || active.stuck || entry.now < active.admittedAt + leaseMs(entry.job)) return entry
  const overdue = `No completion within the timeout of ${entry.job.timeoutSeconds} s`
  const cause = active.run.cause === undefined ? overdue : `${overdue}. ${active.run.cause}`
  const run = ended(active.run, { outcome: "unknown", cause }, null)
  return giveUp(update(entry, { active: { ...active, run, stuck: "overdue" } }), run, { retryable: true })
}

/** When time next changes something about the active operation. */
export const operationReviewAt = ({ job, state: { active } }: Entry): number => {
  if (!active) return Infinity
  if (!active.stuck) return active.admittedAt + leaseMs(job)
  return job.idempotent ? drainDeadline(job, active) : Infinity
}

/** Time reports an operation. It frees one only for an idempotent job. */
export const reviewOperation = (before: Entry): Entry => {
  const entry = reportOverdue(before)
  const { active } = entry.state
  if (!active?.stuck || entry.now < operationReviewAt(entry)) return entry
  const next = entry.job.cadence.latest(entry.now - jitterOf(entry))
  // Slots that the operation blocked are closed while it is still there to be named as their cause.
  return switchIfDrained(reopen(closeSlots(entry, next - 1), active))
}
