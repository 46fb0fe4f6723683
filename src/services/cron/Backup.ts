/** A backup of the ledger: one of these records on each line of a file. A job comes before its runs. */
import * as Schema from "effect/Schema"
import { Instant } from "../platform/Instant.ts"
import { AuditRecord } from "./api/Views.ts"
import { MaintenanceWindow } from "./Holds.ts"
import { JobId, RuntimeJob } from "./JobsFile.ts"
import { Outcome, Owner, Run } from "./Run.ts"

const { Array: List, Boolean: Flag, Literal, Literals, optional, optionalKey, String: Text, Struct } = Schema

const Count = Schema.Int.check(Schema.isGreaterThanOrEqualTo(0))
const Timing = { schedule: Text, timezone: Text }
const withAll = Literal(true)
const Stop = Struct({
  by: Text,
  at: Instant,
  note: optional(Text),
  withAll: optional(withAll),
  byScheduler: optional(Literal(true)),
})

/** What a restore keeps of a `JobState`. Claims and queued slots are left out, since they may have run since. */
export const SavedState = Struct({
  owner: Owner,
  ownerSince: optional(Instant),
  stoppedAt: optional(Instant),
  stoppedWithAll: optional(withAll),
  halt: optional(
    Struct({ by: Literals(["operator", "breaker", "unguarded"]), at: Instant, withAll: optionalKey(withAll) }),
  ),
  stops: optional(List(Stop)),
  lastSlot: optional(Instant),
  fencingToken: Count,
  active: optional(
    Struct({
      id: Text,
      admittedAt: Instant,
      fencingToken: Count,
      run: Run,
      stuck: optionalKey(Literals(["failed", "overdue"])),
      endedAt: optionalKey(Instant),
    }),
  ),
  vercelFirstSeenAt: optional(Instant),
  vercelSeenAt: optional(Instant),
  scheduler: optional(Text),
  failures: Count,
  watched: Flag,
  watchedSince: optional(Instant),
  cursor: Instant,
  timing: Struct(Timing),
  formerTimings: List(Struct({ ...Timing, until: Instant })),
  gaps: List(
    Struct({ after: Instant, through: Instant, outcome: Outcome, reason: Run.fields.reason, cause: Run.fields.cause }),
  ),
  floor: Instant,
  recordsSinceTrim: Count,
  lastStartedAt: optional(Instant),
  lastDurationMs: optional(Schema.Int),
  lastOkAt: optional(Instant),
  totals: Schema.Record(Outcome, optionalKey(Count)),
  incident: optional(
    Struct({
      to: optionalKey(List(Text)),
      kind: Literals(["missed", "failed", "unknown", "breaker"]),
      since: Instant,
      slot: Instant,
      cause: Text,
      latestCause: optional(Text),
      alertedAt: Instant,
      blocking: Flag,
      acknowledged: optionalKey(Flag),
    }),
  ),
  transfer: optional(
    Struct({
      to: Owner,
      by: Text,
      startedAt: Instant,
      switchedAt: optionalKey(Instant),
      lastSlotBefore: optional(Instant),
      firstRun: optionalKey(Run),
      duplicateRefusedAt: optionalKey(Instant),
      dropped: optionalKey(Count),
    }),
  ),
  deletedAt: optional(Instant),
})
export type SavedState = typeof SavedState.Type

export const BackupId = Struct({ ledger: Text.check(Schema.isMaxLength(100)), takenAt: Instant })
export type BackupId = typeof BackupId.Type

const StopsByApp = optionalKey(Schema.Record(Text, Schema.NullOr(Stop)))

export const BackupHeader = Struct({
  kind: Literal("pawl-cron-backup"),
  version: Literal(1),
  ...BackupId.fields,
  windows: List(MaintenanceWindow),
  stops: Struct({ file: StopsByApp, api: StopsByApp }),
})
export type BackupHeader = typeof BackupHeader.Type

const SavedJob = Struct({
  kind: Literal("job"),
  job: JobId,
  definition: optionalKey(RuntimeJob.annotate({ description: "Only a run-time job has one." })),
  state: SavedState,
})
export type SavedJob = typeof SavedJob.Type

const SavedRuns = Struct({ kind: Literal("runs"), job: JobId, runs: List(Run) })
export type SavedRuns = typeof SavedRuns.Type

export const BackupRecord = Schema.Union([
  BackupHeader,
  SavedJob,
  SavedRuns,
  Struct({ kind: Literal("audit"), ...AuditRecord.fields }),
  Struct({ kind: Literal("end"), lines: Count.annotate({ description: "How many came before this one." }) }),
])
export type BackupRecord = typeof BackupRecord.Type
