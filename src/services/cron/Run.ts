/** What became of one slot of one job. */
import * as Schema from "effect/Schema"
import { Instant } from "../platform/Instant.ts"

export const Owner = Schema.Literals(["vercel", "cloudflare"])
export type Owner = typeof Owner.Type

export const Outcome = Schema.Literals(["running", "ok", "failed", "unknown", "skipped", "missed"])
export type Outcome = typeof Outcome.Type

export const FaultOutcome = Schema.Literals(["missed", "failed", "unknown"])
export const isFault = Schema.is(FaultOutcome)

export const Trigger = Schema.Literals(["schedule", "catch-up", "backfill", "manual"])
export type Trigger = typeof Trigger.Type

export const SkipReason = Schema.Literals(["stopped", "owner", "overlap", "unresolved-run", "duplicate"])
export type SkipReason = typeof SkipReason.Type

export const Run = Schema.Struct({
  slot: Instant.annotate({ description: "A scheduled slot is on a whole second; that of a manual run never is." }),
  outcome: Outcome,
  trigger: Trigger,
  scheduler: Schema.NullOr(Owner),
  attempts: Schema.Int,
  mayHaveRun: Schema.Boolean.annotate({ description: "If so, only an idempotent job can backfill it." }),
  startedAt: Schema.NullOr(Instant),
  endedAt: Schema.NullOr(Instant),
  reason: Schema.optionalKey(SkipReason),
  cause: Schema.optionalKey(Schema.String),
  output: Schema.optionalKey(Schema.String.annotate({ description: "The start of a failure's reply or error." })),
  report: Schema.optionalKey(Schema.String.annotate({ description: "What the handler said of its run." })),
  operationId: Schema.optionalKey(Schema.String),
  callerSchedule: Schema.optionalKey(Schema.String.annotate({ description: "The expression that Vercel sent." })),
  deployment: Schema.optionalKey(Schema.String.annotate({ description: "The app's deployment, if it said." })),
})
export type Run = typeof Run.Type

/** The text that an app gave for a run. */
export type RunText = Pick<Run, "output" | "report">

export type Verdict = Pick<Run, "outcome" | "reason" | "cause">

/** A slot that nobody is known to have started. */
export const passedOver = (slot: number, verdict: Verdict): Run => ({
  slot,
  trigger: "schedule",
  scheduler: null,
  attempts: 0,
  mayHaveRun: verdict.outcome === "unknown",
  startedAt: null,
  endedAt: null,
  ...verdict,
})

export const started = (slot: number, scheduler: Owner, now: number): Run => ({
  slot,
  outcome: "running",
  trigger: "schedule",
  scheduler,
  attempts: 1,
  mayHaveRun: true,
  startedAt: now,
  endedAt: null,
})

/** A proxy's error page is dropped if the run turns out to have succeeded behind it. */
export const ended = ({ cause: _, output, ...run }: Run, verdict: Verdict & RunText, endedAt: number | null): Run => ({
  ...run,
  ...(output !== undefined && verdict.outcome !== "ok" && { output }),
  ...verdict,
  endedAt,
})
