import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import {
  type Finding,
  finding,
  type HealthCheck,
  type HealthReport,
  type RunFacts,
  RunHealth,
} from "../../services/platform/Health.ts"
import { formatInstant } from "../../services/platform/Instant.ts"
import { Instances } from "../../services/platform/Instances.ts"
import { Locks } from "../../services/platform/Locks.ts"
import { loopId, Outbox } from "../../services/platform/Outbox.ts"
import { hasEnded, type RunSummary } from "../../services/platform/Runs.ts"
import type { Workflow } from "../../services/platform/Workflow.ts"
import { explain } from "./stepAttempt.ts"
import { dailyWorkflows } from "./tendRuns.ts"

const lateMs = Duration.toMillis("10 minutes")
// Longer than any attempt at a step may take.
const silentMs = Duration.toMillis("45 minutes")
// A day, and six hours for a run that has to wait for the lock.
const maxSuccessAgeMs = Duration.toMillis("30 hours")
const failuresShownMs = Duration.toMillis("7 days")

const readFacts = Effect.fnUntraced(function* (daily: ReadonlyArray<string>, now: number) {
  const read = (yield* RunHealth).read(daily.map(loopId), {
    queuedBefore: now - lateMs,
    dueBefore: now - lateMs,
    silentSince: now - silentMs,
    failedAfter: now - failuresShownMs,
  })
  const facts = yield* read
  if (facts.loops.length === daily.length) return facts
  // On a new site this request may be ahead of the keeper's first round.
  yield* Effect.forEach(daily, (yield* Outbox).startLoop)
  return yield* read
})

const ofLoop = ({ run, lastSuccessAt }: RunFacts["loops"][number], now: number): Finding => {
  const last =
    lastSuccessAt === undefined ? "It has not succeeded yet." : `It last succeeded at ${formatInstant(lastSuccessAt)}.`
  if (now - Math.max(lastSuccessAt ?? 0, Date.parse(run.createdAt)) > maxSuccessAgeMs) {
    return finding("failing", last, { _tag: "WorkflowOverdue", workflow: run.workflow })
  }
  return hasEnded(run.status)
    ? finding("warning", `Its loop has ended and will be started again. ${last}`)
    : finding("ok", last)
}

const ofRuns = (runs: ReadonlyArray<RunSummary>, status: Finding["status"]): Finding => {
  const [first, ...others] = runs
  if (first === undefined) return finding("ok", "None.")
  const detail = `${first.workflow}${first.label === null ? "" : ` of ${first.label}`}${others.length > 0 ? " and others" : ""}.`
  return finding(status, detail, { _tag: "RunInTrouble", runId: first.id })
}

const ofKeeper = ({ keeperIsLate }: RunFacts): Finding =>
  keeperIsLate
    ? finding("failing", "It has not checked on runs for ten minutes. See the Worker's log.")
    : finding("ok", "No run is waiting for it.")

const runCheck = <R>({ name, run }: HealthCheck<R>) =>
  run.pipe(
    Effect.catchCause((cause) =>
      Effect.succeed(finding("failing", `The check could not be made: ${explain(Cause.squash(cause))}`)),
    ),
    Effect.map((found) => ({ name, ...found })),
  )

/** What monitors need. It asks only D1, and never the engine. */
export const examine = Effect.fnUntraced(function* <R>(
  workflows: ReadonlyArray<Workflow<unknown>>,
  featureChecks: ReadonlyArray<HealthCheck<R>>,
) {
  const now = yield* Clock.currentTimeMillis
  const facts = yield* readFacts(dailyWorkflows(workflows), now)
  const checks = [
    ...facts.loops.map((loop) => ({ name: `nightly ${loop.run.workflow}`, ...ofLoop(loop, now) })),
    { name: "keeper", ...ofKeeper(facts) },
    { name: "stuck runs", ...ofRuns(facts.stuckRuns, "failing") },
    { name: "overdue runs", ...ofRuns(facts.overdueRuns, "failing") },
    { name: "failed runs", ...ofRuns(facts.failedRuns, "warning") },
    ...(yield* Effect.forEach(featureChecks, runCheck, { concurrency: 4 })),
  ]
  return { facts, checks, failing: checks.filter(({ status }) => status === "failing").map(({ name }) => name) }
})

const isAlive = Effect.fnUntraced(function* (run: RunSummary) {
  const [loop] = yield* (yield* Outbox).find([run.id])
  if (loop?.status !== "waiting" && loop?.status !== "running") return loop?.status === "queued"
  return yield* (yield* Instances)
    .state(loop.workflow, loop.payload)
    .pipe(Effect.match({ onFailure: () => false, onSuccess: ({ _tag }) => _tag === "Alive" }))
})

export const healthReport = Effect.fn("healthReport")(function* <R>(
  workflows: ReadonlyArray<Workflow<unknown>>,
  featureChecks: ReadonlyArray<HealthCheck<R>>,
) {
  const { facts, checks, failing } = yield* examine(workflows, featureChecks)
  const loops = yield* Effect.forEach(
    facts.loops,
    ({ run, lastSuccessAt }) =>
      Effect.map(isAlive(run), (alive) => ({
        workflow: run.workflow,
        instanceId: run.instanceId,
        alive,
        nextWakeAt: run.wakeAt,
        lastSuccessAt: lastSuccessAt === undefined ? null : formatInstant(lastSuccessAt),
      })),
    { concurrency: "unbounded" },
  )
  const { stuckRuns, overdueRuns, failedRuns } = facts
  const lock = (yield* (yield* Locks).holder) ?? null
  return { ok: failing.length === 0, checks, loops, stuckRuns, overdueRuns, failedRuns, lock } satisfies HealthReport
})
