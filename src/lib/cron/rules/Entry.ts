/**
 * One job during a transaction. Every rule is a pure function from an entry to an entry, which
 * gathers the new state and whatever else is to be written with it.
 */
import type { CatalogJob } from "../../../services/cron/Catalog.ts"
import type { MaintenanceWindow } from "../../../services/cron/Holds.ts"
import type { IncidentKind, JobState, Operation } from "../../../services/cron/JobState.ts"
import type { Outcome, Owner, Run } from "../../../services/cron/Run.ts"
import type { Timekeeping } from "./Timekeeping.ts"

export interface Alert {
  /** The job's id; or the path of a route that no job has, the name of an app, or "trigger". */
  readonly job: string
  /** Set if `job` is not a job. */
  readonly about?: "app" | "trigger" | "route"
  /** Set for a job's own alerts, which an outage of its app absorbs. */
  readonly app?: string
  /** Only PagerDuty gets `closed`, for a job or route that is gone, and `resolved`, for a fault that an operator has cleared. */
  readonly kind: IncidentKind | "recovered" | "closed" | "resolved" | "stray" | "outage" | "silent"
  readonly at: number
  readonly since: number
  readonly slot: number
  readonly cause: string
  readonly blocking: boolean
  readonly reminder: boolean
  /** The names of its receivers. Left out, it goes to the default one, or if it is about the trigger to all. */
  readonly to?: ReadonlyArray<string> | undefined
}

export const isForPagerOnly = ({ kind }: Alert): boolean => kind === "closed" || kind === "resolved"

export const isEnd = (alert: Alert): boolean => alert.kind === "recovered" || isForPagerOnly(alert)

export interface Entry {
  readonly job: CatalogJob
  readonly now: number
  readonly timekeeping: Timekeeping
  /** Those that cover this job. */
  readonly windows?: ReadonlyArray<MaintenanceWindow>
  readonly state: JobState
  /** In order. A later record of a slot replaces an earlier one. */
  readonly runs: ReadonlyArray<Run>
  readonly alerts: ReadonlyArray<Alert>
}

/** A command's answer, with the entry to store. A refusal has none, so it cannot write. */
export type Decision<Reason, Reply = {}> =
  | ({ readonly ok: true; readonly entry: Entry } & Reply)
  | { readonly ok: false; readonly reason: Reason }

export const refuse = <const Reason>(reason: Reason) => ({ ok: false, reason }) as const

export const accept = (entry: Entry) => ({ ok: true, entry }) as const

export const update = (entry: Entry, changes: Partial<JobState>): Entry => ({
  ...entry,
  state: { ...entry.state, ...changes },
})

export const record = (entry: Entry, run: Run): Entry => {
  const recorded = { ...entry, runs: [...entry.runs, run] }
  if (run.output === undefined && run.report === undefined) return recorded
  return update(recorded, { textsSinceTrim: (entry.state.textsSinceTrim ?? 0) + 1 })
}

/** A run is stored once it has an outcome. Until then it is in the job's claim or operation, which saves two writes. */
export const runsUnderWay = ({ claim, active }: JobState): Array<Run> =>
  [claim?.admitted === false ? claim.run : undefined, active?.run].filter(
    (run): run is Run => run?.outcome === "running",
  )

/** The job's runs that storage lacks, in order. */
export const unstoredRuns = ({ runs, state }: Entry): Array<Run> => [...runs, ...runsUnderWay(state)]

export const count = (entry: Entry, outcome: Outcome, slots = 1): Entry => {
  const { totals, recordsSinceTrim } = entry.state
  return update(entry, {
    totals: { ...totals, [outcome]: (totals[outcome] ?? 0) + slots },
    recordsSinceTrim: recordsSinceTrim + slots,
  })
}

type Subject = Pick<Entry, "job" | "state">

/** An app without a fence has no other scheduler. */
export const ownerOf = ({ job, state }: Subject): Owner => (job.fenced ? state.owner : "cloudflare")

/** The owner `vercel` stands for any scheduler but Pawl. This is its name. */
export const otherSchedulerOf = ({ job, state }: Subject): string => job.scheduler ?? state.scheduler ?? "Vercel"

/** Whether Pawl is the one to send this job. */
export const isOurs = (entry: Subject): boolean =>
  entry.job.mode === "active" && ownerOf(entry) === "cloudflare" && entry.state.deletedAt === undefined

/** How long after its slot a call is due. Vercel knows nothing of a job's jitter. */
export const jitterOf = (entry: Subject): number => (ownerOf(entry) === "cloudflare" ? entry.job.jitterMs : 0)

/** Whether a slot is from before a restore, and so may have run with no record of it. */
export const predatesRestore = ({ state: { restored } }: Subject, slot: number): boolean =>
  restored !== undefined && slot <= restored.through

const leaseMarginMs = 30_000

export const leaseMs = (job: CatalogJob): number => job.timeoutSeconds * 1000 + leaseMarginMs

/** From when an operation cannot be running any more. */
export const drainDeadline = (job: CatalogJob, { admittedAt, endedAt }: Operation): number =>
  endedAt ?? admittedAt + job.drainSeconds * 1000
