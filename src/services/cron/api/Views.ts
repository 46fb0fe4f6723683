/** What the CLI and the console are shown. */
import * as Schema from "effect/Schema"
import { Instant } from "../../platform/Instant.ts"
import { ActionRefusal } from "../ActionRefused.ts"
import { MaintenanceWindow } from "../Holds.ts"
import { Outcome, Owner, Run, Trigger } from "../Run.ts"
import { Mode } from "../Settings.ts"

const { Array: List, Boolean: Flag, Int, Literals, NullOr, String: Text, Struct } = Schema

const otherScheduler = Text.annotate({ description: "The name of the scheduler that `vercel` stands for in this job." })

export const Unresolved = Struct({ id: Text, resolvableAt: Instant })

export const Attention = Struct({
  kind: Literals([
    "unresolved",
    "unguarded",
    "breaker",
    "unscheduled",
    "unknown",
    "failed",
    "missed",
    "stopped",
    "handover",
    "rollback",
  ]),
  severity: Literals(["critical", "warning", "notice"]),
  message: Text,
  since: NullOr(Instant),
  command: Text.annotate({ description: "The command that mends it, or shows more." }),
  operation: Schema.optionalKey(Unresolved),
})
export type Attention = typeof Attention.Type

export const JobSummary = Struct({
  id: Text,
  app: Text,
  source: Literals(["file", "api"]).annotate({ description: "`api` for a job made at run time." }),
  path: Text,
  schedule: NullOr(Text),
  at: NullOr(Instant).annotate({ description: "The time of a single call, which has no schedule." }),
  timezone: Text,
  scheduleInWords: Text,
  mode: Mode.annotate({ description: "Off for a job that is not on the allowlist." }),
  fenced: Flag,
  idempotent: Flag,
  owner: Owner,
  otherScheduler,
  status: Literals(["idle", "waiting", "running", "blocked", "stopped", "maintenance", "dormant", "finished"]),
  stopped: Flag.annotate({ description: "Whether the dispatch ledger is stopped, by an operator or a fault." }),
  gateStopped: Flag,
  stops: List(Struct({ by: Text, at: Instant, note: Schema.optional(Text) })).annotate({
    description: "Who has stopped it since it was last resumed, oldest first.",
  }),
  revision: Text.annotate({ description: "Send it as `X-Pawl-Revision`, and an action is refused if it has changed." }),
  window: NullOr(MaintenanceWindow).annotate({ description: "The maintenance window that it is in." }),
  failures: Int.annotate({ description: "Slots in a row. The breaker opens at five." }),
  nextSlot: NullOr(Instant),
  lastOkAt: NullOr(Instant),
  attention: NullOr(Attention),
})
export type JobSummary = typeof JobSummary.Type

const ListedJob = Struct({
  ...JobSummary.fields,
  recent: List(Struct({ slot: Instant, outcome: Outcome })).annotate({ description: "Newest first." }),
})
export type ListedJob = typeof ListedJob.Type

const Outage = Struct({
  about: Literals(["worker", "app"]),
  app: NullOr(Text),
  since: Instant,
  until: NullOr(Instant).annotate({ description: "Null while it lasts." }),
  message: Text,
  command: Text,
  filter: Struct({ app: Schema.optionalKey(Text), from: Instant, to: Schema.optionalKey(Instant) }).annotate({
    description: "Finds its slots in /control/faults.",
  }),
})
export type Outage = typeof Outage.Type

export const Overview = Struct({
  now: Instant,
  lastTickAt: NullOr(Instant).annotate({ description: "Ticks are recorded only while some app is active." }),
  problems: List(Text).annotate({ description: "What is wrong with the Worker itself: settings, trigger, alerts." }),
  advice: List(Text),
  windows: List(MaintenanceWindow).annotate({ description: "Open and planned ones, the earliest first." }),
  outages: List(Outage).annotate({ description: "Those that last, or ended within a day. Newest first." }),
  faults: Struct({ jobs: Int, more: Flag }).annotate({
    description: "How many jobs have a missed, failed or unknown slot in the last day. With `more`, at least so many.",
  }),
  apps: List(Struct({ name: Text, mode: Mode, fenced: Flag, concurrency: Int, origin: NullOr(Text) })),
  counts: Struct({
    jobs: Int,
    runtime: Int,
    shards: Int,
    matching: Int,
    attention: Int,
    running: Int,
    vercel: Int,
    cloudflare: Int,
  }),
  jobs: List(ListedJob).annotate({
    description: "What needs attention comes first, except under `prefix`; then by id.",
  }),
  next: NullOr(Text).annotate({ description: "Pass as `after` for the next page." }),
})
export type Overview = typeof Overview.Type

export const RunView = Struct({ ...Run.fields, latenessMs: NullOr(Int), durationMs: NullOr(Int) })
export type RunView = typeof RunView.Type

export const History = Struct({
  runs: List(RunView).annotate({ description: "Newest first." }),
  otherScheduler,
  next: NullOr(Instant).annotate({ description: "Pass as `before` for the next page." }),
})
export type History = typeof History.Type

export const JobDetail = Struct({
  ...JobSummary.fields,
  description: NullOr(Text),
  method: Text,
  headers: Schema.Record(Text, Text),
  body: Schema.optionalKey(Schema.Json),
  jitterSeconds: Int.annotate({ description: "How long after each slot this job is sent." }),
  clearedAt: NullOr(Instant).annotate({ description: "When a finished single call is removed." }),
  timeoutSeconds: Int,
  drainSeconds: Int,
  retries: Int,
  catchUp: Text,
  alerts: List(Text).annotate({ description: "The names of its receivers." }),
  nextSlots: List(Instant),
  lastSlot: NullOr(Instant),
  vercelSeenAt: NullOr(Instant),
  transferTo: NullOr(Owner).annotate({ description: "Where the last handover or rollback led, finished or not." }),
  operation: NullOr(
    Struct({
      id: Text,
      state: Literals(["running", "failed", "overdue"]),
      fencingToken: Int,
      drainDeadline: Instant.annotate({ description: "It cannot be resolved before this." }),
      run: RunView,
      checklist: List(Text).annotate({ description: "What to check before resolving it." }),
    }),
  ),
  queued: List(Struct({ slot: Instant, trigger: Trigger, retryAt: NullOr(Instant) })),
  runs: List(RunView).annotate({ description: "The newest hundred." }),
})
export type JobDetail = typeof JobDetail.Type

export const Refusal = Struct({ id: Text, reason: ActionRefusal, message: Text })
export type Refusal = typeof Refusal.Type

export const PutResult = Struct({ created: Int, updated: Int, refused: List(Refusal) })
export type PutResult = typeof PutResult.Type

export const BulkResult = Struct({
  count: Int.annotate({ description: "How many jobs it was done to." }),
  jobs: List(JobSummary).annotate({ description: "Those of them that were named, or that are in the jobs file." }),
  missing: List(Text),
  refused: List(Refusal),
  next: NullOr(Text).annotate({ description: "Repeat the request with this as `after` until it is null." }),
})
export type BulkResult = typeof BulkResult.Type

export const BackfillPlan = Struct({
  slots: List(Instant).annotate({ description: "Those that can be sent, oldest first." }),
  alreadyRan: Int.annotate({ description: "Slots left out because they ran, may have run or are queued." }),
  unwitnessed: Int.annotate({ description: "How many of `slots` fell when Pawl was not watching the job." }),
  trimmedBefore: NullOr(Instant).annotate({
    description: "Set if the range starts before the kept history, or before a restore.",
  }),
  more: Flag.annotate({ description: "The range has more slots than one backfill takes. Repeat it afterwards." }),
})
export type BackfillPlan = typeof BackfillPlan.Type

export const AuditRecord = Struct({
  id: Int,
  at: Instant,
  job: Text.annotate({ description: "Empty if the action was on no job." }),
  app: Schema.optional(NullOr(Text)),
  action: Text,
  operator: Text,
  detail: Text,
})
export type AuditRecord = typeof AuditRecord.Type

export const Audit = Struct({ records: List(AuditRecord), next: NullOr(Int) })
export type Audit = typeof Audit.Type

export const ShadowJob = Struct({
  job: Text,
  verdict: Literals(["match", "drift", "gaps", "silent", "waiting", "handed-over"]),
  message: Text,
  schedule: Text,
  vercelSchedules: List(Text),
  expected: Int,
  arrived: Int,
  missing: List(Instant).annotate({
    description: "The newest twenty slots for which no call from Vercel was admitted.",
  }),
  maxLatenessMs: NullOr(Int),
})
export type ShadowJob = typeof ShadowJob.Type

export const Shadow = Struct({
  ok: Flag,
  jobs: List(ShadowJob),
  strays: List(Text).annotate({ description: "Routes that Vercel calls and the jobs file lacks." }),
})
export type Shadow = typeof Shadow.Type

export const Diagnosis = Struct({
  job: Text,
  ok: Flag,
  cause: NullOr(
    Literals([
      "untried",
      "settings",
      "unreachable",
      "redirect",
      "middleware",
      "cached",
      "no-route",
      "not-fenced",
      "no-bearer",
      "wrong-secret",
      "slot-header",
      "gate-not-configured",
      "wrong-gate-token",
      "gate-unreachable",
      "wrong-job",
      "preview",
    ]),
  ),
  message: Text,
  fix: NullOr(Text),
  warnings: List(Text),
})
export type Diagnosis = typeof Diagnosis.Type

export const CutoverReceipt = Struct({
  job: Text,
  to: Owner,
  by: Text,
  workerVersion: NullOr(Text),
  startedAt: Instant,
  switchedAt: NullOr(Instant),
  lastSlotBefore: NullOr(Instant),
  firstRun: NullOr(Run),
  duplicateRefusedAt: NullOr(Instant),
  totals: Schema.Record(Text, Int),
  runs: List(RunView).annotate({ description: "The newest twenty, under both schedulers." }),
})

export const TransferProgress = Struct({
  job: Text,
  to: Owner,
  phase: Literals(["ready", "blocked", "draining", "awaiting-first-run", "done"]),
  message: Text,
  steps: List(
    Struct({
      name: Text,
      status: Literals(["done", "waiting", "blocked", "pending"]),
      detail: Text,
      reason: Schema.optionalKey(Literals(["unresolved-run", "stopped", "vercel-unseen", "untried"])),
    }),
  ),
  nextSlot: Instant,
  warnings: List(Text),
  vercelEdit: NullOr(Struct({ action: Literals(["remove", "restore"]), path: Text, schedule: Text, text: Text })),
  receipt: NullOr(CutoverReceipt),
})
export type TransferProgress = typeof TransferProgress.Type
