/**
 * All that is stored about one job, apart from its history. It is kept as JSON: a change of shape needs a migration,
 * and what must outlive a restore is listed in `Backup.ts` too.
 */
import type { Outcome, Owner, Run, Trigger, Verdict } from "./Run.ts"

/** One invocation that the gate admitted. While it is held, nothing else is admitted. */
export interface Operation {
  readonly id: string
  readonly admittedAt: number
  readonly fencingToken: number
  readonly run: Run
  /** Set once it has failed or outlived its timeout. */
  readonly stuck?: "failed" | "overdue"
  /** When the handler said that it had failed and left nothing running. */
  readonly endedAt?: number
}

export interface GateState {
  readonly owner: Owner
  readonly ownerSince?: number | undefined
  readonly stoppedAt?: number | undefined
  /** The stop came from a stop of every job. So does a `halt` that is `withAll`. */
  readonly stoppedWithAll?: true | undefined
  readonly lastSlot?: number | undefined
  readonly fencingToken: number
  readonly active?: Operation | undefined
  /** The last operation to be released, so that a repeated `complete` or `fail` gets the same answer. */
  readonly released?: { readonly id: string; readonly ok: boolean } | undefined
  /** An idempotent job's slot that did not succeed, and may be admitted again. */
  readonly reopened?: number | undefined
  /** The newest slot whose call Pawl recorded as never admitted. A late arrival of that call is refused. */
  readonly abandonedSlot?: number | undefined
  /** Set by a restore. A slot up to `through` may have run after the backup was taken, so none is admitted. */
  readonly restored?: { readonly takenAt: number; readonly through: number } | undefined
  readonly vercelFirstSeenAt?: number | undefined
  readonly vercelSeenAt?: number | undefined
  /** The name that the other scheduler last gave for itself. Vercel gives none. */
  readonly scheduler?: string | undefined
  /** The last admission that came through the fence of the job's route, and a hash of that route. */
  readonly fenceSeen?: { readonly at: number; readonly route: number } | undefined
}

/** The ledger's record of a call, written before the call is made. It holds one of the app's lanes. */
export interface Claim {
  readonly call: string
  /** The sender that waits for the reply, until it has reported. */
  readonly sender?: string | undefined
  /** The sender whose lane it holds, even once that sender has stopped waiting. */
  readonly lane?: string
  /** The exchange in which the sender was given it. */
  readonly exchange: string
  readonly leaseUntil: number
  readonly run: Run
  /** Once the gate has admitted the call, the gate decides its outcome. */
  readonly admitted: boolean
  /** The app was fenced when the call was made, so the call can run only if the gate admits it. */
  readonly fenced?: boolean
  /** No earlier attempt at the slot can have run. */
  readonly neverRan?: boolean
}

/** Permission to send a slot outside the schedule: a retry, catch-up, backfill or manual run. */
export interface Grant {
  readonly slot: number
  readonly trigger: Trigger
  /** It makes up for the latest slot of a maintenance window, so a newer slot takes its place. */
  readonly isLatest?: true
  readonly retry?: { readonly attempts: number; readonly at: number; readonly neverRan?: boolean }
}

/** Slots in (after, through] that share a verdict and are too many to record one by one. */
export interface Gap extends Verdict {
  readonly after: number
  readonly through: number
}

export interface Timing {
  readonly schedule: string
  readonly timezone: string
}

export interface LedgerState {
  readonly halt?:
    | { readonly by: "operator" | "breaker" | "unguarded"; readonly at: number; readonly withAll?: true }
    | undefined
  /** Slots in a row that failed or stayed unknown. */
  readonly failures: number
  readonly claim?: Claim | undefined
  /** Oldest first. */
  readonly grants: ReadonlyArray<Grant>
  /** Whether a slot without a run counts as missed. */
  readonly watched: boolean
  /** When the watch began, if the job was Vercel's then. Its call for an earlier slot may have come unseen. */
  readonly watchedSince?: number | undefined
  /** Every slot up to this time is accounted for. */
  readonly cursor: number
  readonly timing: Timing
  /** Oldest first. Each holds for the slots before its `until`. */
  readonly formerTimings: ReadonlyArray<Timing & { readonly until: number }>
  readonly gaps: ReadonlyArray<Gap>
  /** History before this time has been trimmed, so nobody can tell whether a slot there ran. */
  readonly floor: number
  readonly recordsSinceTrim: number
  /** Records with an output or a report. */
  readonly textsSinceTrim?: number | undefined
  readonly lastStartedAt?: number | undefined
  readonly lastDurationMs?: number | undefined
  readonly lastOkAt?: number | undefined
  readonly totals: Readonly<Partial<Record<Outcome, number>>>
}

export type IncidentKind = "missed" | "failed" | "unknown" | "breaker"

/** Lasts from the first fault to the next good run. */
export interface Incident {
  readonly kind: IncidentKind
  readonly since: number
  readonly slot: number
  readonly cause: string
  readonly alertedAt: number
  /** Whether the last alert said that the job waits for a person. */
  readonly blocking: boolean
  /** That of a later fault of a lesser kind, which raises no alert. */
  readonly latestCause?: string | undefined
  /** The receivers that have been told of it. */
  readonly to?: ReadonlyArray<string>
  /** An operator has acted since the last alert, so the next fault is news. */
  readonly acknowledged?: boolean
}

export interface Transfer {
  readonly to: Owner
  readonly by: string
  readonly startedAt: number
  readonly switchedAt?: number
  readonly lastSlotBefore?: number | undefined
  /** Pawl's first good run, or after a rollback the first call from Vercel. */
  readonly firstRun?: Run
  readonly duplicateRefusedAt?: number
  /** How many queued backfills, catch-ups, retries and manual runs the change of owner dropped. */
  readonly dropped?: number
}

export interface Stop {
  readonly by: string
  readonly at: number
  readonly note?: string | undefined
  readonly withAll?: true | undefined
  readonly byScheduler?: true | undefined
}

/** An action that was done under an idempotency key. */
export interface KeyedAction {
  readonly key: string
  readonly kind: string
  readonly at: number
  /** Those that it queued. */
  readonly slots?: ReadonlyArray<number> | undefined
}

/** What operators have done to the job. The gate and the ledger decide nothing by it. */
export interface OperatorState {
  /** The stops that hold, oldest first. */
  readonly stops?: ReadonlyArray<Stop> | undefined
  /** Oldest first. */
  readonly keyed?: ReadonlyArray<KeyedAction> | undefined
  readonly lastAction?: { readonly number: number; readonly kind: string; readonly by: string; readonly at: number }
}

export interface JobState extends GateState, LedgerState, OperatorState {
  readonly incident?: Incident | undefined
  readonly transfer?: Transfer | undefined
  /** A deleted job keeps its gate for a while, so that putting it again cannot repeat a slot. */
  readonly deletedAt?: number | undefined
}

export const initialState = ({ schedule, timezone }: Timing, owner: Owner = "vercel"): JobState => ({
  owner,
  fencingToken: 0,
  failures: 0,
  grants: [],
  watched: false,
  cursor: 0,
  timing: { schedule, timezone },
  formerTimings: [],
  gaps: [],
  floor: 0,
  recordsSinceTrim: 0,
  totals: {},
})
