/** What an operator can do to a job, and on what conditions. */
import type { ActionRefusal } from "../../../services/cron/ActionRefused.ts"
import type { Owner } from "../../../services/cron/Run.ts"
import { startOfMinute } from "../Cadence.ts"
import { closeSlots, leftToOther } from "./Accounting.ts"
import { remove } from "./Definitions.ts"
import { accept, type Decision, drainDeadline, type Entry, isOurs, ownerOf, record, refuse, update } from "./Entry.ts"
import { changeOwner, manualKey, release, switchIfDrained } from "./Gate.ts"
import { windowAt } from "./Holds.ts"
import { acknowledge } from "./Incidents.ts"
import { isStoppedByOthers } from "./Operators.ts"
import { maxGrants, withGrants, withoutGrants } from "./Outcomes.ts"

/** The gate holds back both schedulers; the ledger, only Pawl. */
export type Scope = "gate" | "ledger" | "all"

interface Resolution {
  readonly id: string
  readonly note?: string | undefined
  /** What the operator found. Without it the run keeps its outcome. */
  readonly outcome?: "ok" | "failed" | undefined
}

export type Action =
  | { readonly kind: "stop" | "resume"; readonly scope: Scope; readonly note?: string | undefined }
  /** One job's part in a stop of every job, and in the resume that undoes just that. */
  | { readonly kind: "stop-all" | "resume-all"; readonly note?: string | undefined }
  | { readonly kind: "owner"; readonly owner: Owner }
  | ({ readonly kind: "resolve" } & Resolution)
  /** Stops, resolves and resumes gate and ledger, all or nothing. By default it lifts no stop of somebody else's. */
  | ({ readonly kind: "reconcile"; readonly resume?: boolean } & Resolution)
  | { readonly kind: "run" }
  /** `tried` has the earlier attempts at those of the slots that may have run. */
  | { readonly kind: "backfill"; readonly slots: ReadonlyArray<number>; readonly tried?: Record<number, number> }
  | { readonly kind: "cancel" | "delete" }
  /** Changes nothing. It puts a probe that could run the handler in the audit trail. */
  | { readonly kind: "probe" }
  | { readonly kind: "handover" | "rollback" | "confirm-handover" }

type Result = Decision<ActionRefusal>

/** An idempotent job's breaker closes by itself, which must not undo a stop. */
const lastingHalt = ({ job, state: { halt } }: Entry) => (halt?.by === "breaker" && job.idempotent ? undefined : halt)

const stop = (entry: Entry, scope: Scope): Entry => {
  const halt = lastingHalt(entry)
  return update(entry, {
    ...(scope !== "ledger" && { stoppedAt: entry.state.stoppedAt ?? entry.now, stoppedWithAll: undefined }),
    ...(scope !== "gate" && { halt: halt?.withAll || !halt ? { by: "operator", at: halt?.at ?? entry.now } : halt }),
  })
}

/** Marks the stops that it adds. One that was there before, or is made later, is somebody else's to lift. */
const stopWithAll = (entry: Entry): Entry => {
  const { stoppedAt } = entry.state
  return update(entry, {
    ...(stoppedAt === undefined && { stoppedAt: entry.now, stoppedWithAll: true }),
    halt: lastingHalt(entry) ?? { by: "operator", at: entry.now, withAll: true },
  })
}

export const isStoppedWithAll = ({ state }: Entry): boolean => (state.stoppedWithAll ?? state.halt?.withAll) === true

const resumeWithAll = (entry: Entry): Result => {
  const { active, stoppedWithAll, halt } = entry.state
  if (stoppedWithAll && active) return refuse("unresolved-run")
  return accept(
    update(entry, {
      ...(stoppedWithAll && { stoppedAt: undefined, stoppedWithAll: undefined }),
      ...(halt?.withAll && { halt: undefined }),
    }),
  )
}

const resume = (entry: Entry, scope: Scope): Result => {
  const { active, stoppedAt } = entry.state
  const isHeld = scope === "gate" || stoppedAt !== undefined ? active : active?.stuck
  if (scope !== "ledger" && isHeld) return refuse("unresolved-run")
  const resumed = update(entry, {
    ...(scope !== "ledger" && { stoppedAt: undefined, stoppedWithAll: undefined }),
    ...(scope !== "gate" && { halt: undefined, failures: 0 }),
  })
  // No later slot makes up for a single call that failed, so it goes on needing attention.
  return accept(entry.job.at === undefined ? acknowledge(resumed) : resumed)
}

const resolve = (entry: Entry, { id, note, outcome }: Resolution, by: string): Result => {
  const { active, stoppedAt } = entry.state
  if (stoppedAt === undefined) return refuse("not-stopped")
  if (active?.id !== id) return refuse("operation-mismatch")
  if (entry.now < drainDeadline(entry.job, active)) return refuse("draining")
  const found = outcome ?? (active.run.outcome === "failed" ? "failed" : "unknown")
  const cause = [active.run.cause, `Resolved by ${by}${note ? `: ${note}` : ""}`].filter(Boolean).join(". ")
  const resolved = record(release(entry, active, found === "ok"), { ...active.run, outcome: found, cause })
  return accept(
    switchIfDrained(
      acknowledge(
        withoutGrants(resolved, ({ slot }) => slot === active.run.slot),
        true,
      ),
    ),
  )
}

const grant = (
  entry: Entry,
  trigger: "manual" | "backfill",
  slots: ReadonlyArray<number>,
  tried: Record<number, number> = {},
): Result => {
  const { job, state } = entry
  if (job.mode !== "active") return refuse("not-active")
  if (!isOurs(entry) || (state.transfer?.to === "vercel" && !state.transfer.switchedAt)) return refuse("owner")
  if (state.stoppedAt !== undefined || state.halt) return refuse("stopped")
  if (state.active?.stuck) return refuse("unresolved-run")
  if (windowAt(entry, entry.now)) return refuse("maintenance")
  if (state.grants.length + slots.length > maxGrants) return refuse("too-many")
  const grants = slots.map((slot) => {
    const attempts = tried[slot]
    return { slot, trigger, ...(attempts !== undefined && { retry: { attempts, at: entry.now } }) }
  })
  return accept(withGrants(entry, grants))
}

/** A request made while one waits joins it. */
const manualSlot = (entry: Entry): number =>
  entry.state.grants.find(({ trigger, retry }) => trigger === "manual" && !retry)?.slot ?? manualKey(entry)

/** If Vercel has never come through the gate, a slot that looks open may have run without it. */
const closeUnseen = (entry: Entry, through: number): Entry =>
  ownerOf(entry) === "vercel" && entry.state.vercelSeenAt === undefined
    ? update(closeSlots(entry, through, leftToOther(entry)), { cursor: Math.max(entry.state.cursor, through) })
    : entry

const setOwner = (entry: Entry, owner: Owner): Result => {
  const { active, transfer } = entry.state
  if (active) return refuse("unresolved-run")
  // The first tick ever may take this minute's slot, so that a new Worker shows a run at once.
  const isNew = entry.job.mode === "active" && entry.timekeeping.lastTickAt === 0
  const closed = owner === "cloudflare" ? closeUnseen(entry, isNew ? startOfMinute(entry.now) - 1 : entry.now) : entry
  return accept(update(changeOwner(closed, owner), { transfer: transfer?.to === owner ? transfer : undefined }))
}

const startTransfer = (entry: Entry, to: Owner, by: string): Entry =>
  switchIfDrained(update(entry, { transfer: { to, by, startedAt: entry.now } }))

const handOver = (entry: Entry, by: string): Result => {
  const { job, state } = entry
  if (job.mode !== "active") return refuse("not-active")
  if (state.active?.stuck) return refuse("unresolved-run")
  if (state.stoppedAt !== undefined || state.halt) return refuse("stopped")
  return accept(startTransfer(closeUnseen(entry, entry.now), "cloudflare", by))
}

const rollBack = (entry: Entry, by: string): Result =>
  entry.state.active?.stuck
    ? refuse("unresolved-run")
    : accept(startTransfer(acknowledge(update(entry, { halt: undefined, failures: 0 })), "vercel", by))

export const act = (entry: Entry, action: Action, by: string): Result => {
  const { job, state } = entry
  const { transfer } = state
  if (job.source === "api" && ["owner", "handover", "rollback"].includes(action.kind)) {
    return action.kind === "owner" && action.owner === "cloudflare" ? accept(entry) : refuse("run-time")
  }
  switch (action.kind) {
    case "stop":
      return accept(stop(entry, action.scope))
    case "resume":
      return resume(entry, action.scope)
    case "stop-all":
      return accept(stopWithAll(entry))
    case "resume-all":
      return resumeWithAll(entry)
    case "owner":
      return setOwner(entry, action.owner)
    case "resolve":
      return resolve(entry, action, by)
    case "reconcile": {
      const resolved = resolve(stop(entry, "gate"), action, by)
      const resumes = action.resume ?? !isStoppedByOthers(entry, by)
      return resolved.ok && resumes ? resume(resolved.entry, "all") : resolved
    }
    case "run":
      // A manual run has a slot of its own, so the gate could not tell that it repeats a single call.
      return job.at === undefined ? grant(entry, "manual", [manualSlot(entry)]) : refuse("single-call")
    case "backfill":
      return grant(entry, "backfill", action.slots, action.tried)
    case "cancel":
      return accept(update(entry, { grants: [] }))
    case "probe":
      return accept(entry)
    case "delete":
      return job.source === "file" ? refuse("in-file") : accept(remove(entry))
    case "handover":
      return handOver(entry, by)
    case "rollback":
      return rollBack(entry, by)
    case "confirm-handover":
      return transfer?.to === "cloudflare" && transfer.firstRun
        ? accept(update(entry, { transfer: { ...transfer, duplicateRefusedAt: entry.now } }))
        : refuse("owner")
  }
}
