/** Visits every state that the gate's rules can reach with two owners, three slots and two operations. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { expect, it } from "vitest"
import { makeCatalog } from "../../../src/programs/cron/catalog.ts"
import { readJobsFile } from "../../../src/lib/cron/ReadJobsFile.ts"
import { initialState } from "../../../src/services/cron/JobState.ts"
import { act } from "../../../src/lib/cron/rules/Actions.ts"
import { claimNext, settle } from "../../../src/lib/cron/rules/Claims.ts"
import { define } from "../../../src/lib/cron/rules/Definitions.ts"
import { acquire, complete, fail } from "../../../src/lib/cron/rules/Gate.ts"
import { review } from "../../../src/lib/cron/rules/Review.ts"
import { neverTicked } from "../../../src/lib/cron/rules/Timekeeping.ts"
import { settingsFor } from "../../support/cronClient.ts"
import { makeTally } from "../../support/seeds.ts"

const [owners, operations] = [
  ["vercel", "cloudflare"],
  ["x", "y"],
]
// The job is yearly, so that no amount of waiting here brings a fourth slot.
const slots = [2025, 2026, 2027].map((year) => Date.UTC(year, 0))
const start = Date.UTC(2027, 0, 2, 0, 0, 1)
const [leaseMs, drainMs] = [150_000, 900_000]

/** Dispatch is allowed throughout, and no sender has been woken. */
const timekeeping = { ...neverTicked, leaseUntil: Infinity }

const accepted = (entry) => ({ ok: entry !== undefined, entry })
const operate = (action) => ({ ...action, isOperators: true, apply: (entry) => act(entry, action, "operator") })

const reports = [
  { _tag: "OutcomeUnknown", cause: "" },
  { _tag: "ProcessorFailed", cause: "", mayHaveRun: false, transient: true },
]

const lateCopy = ({ state }, id) => ({ id, fencingToken: state.fencingToken - 1 })

const gateMoves = [
  ...operations.flatMap((id) => [
    ...owners.flatMap((owner) =>
      slots.map((slot) => ({
        kind: "acquire",
        id,
        owner,
        slot,
        apply: (entry) => acquire(entry, { id, owner, slot }),
      })),
    ),
    { kind: "complete", id, apply: (entry) => complete(entry, { id, fencingToken: entry.state.fencingToken }) },
    // These may clear nothing.
    { kind: "late complete", apply: (entry) => complete(entry, lateCopy(entry, id)) },
    { kind: "late fail", apply: (entry) => fail(entry, lateCopy(entry, id), "", false) },
    ...[false, true].map((keep) => ({ kind: "fail", id, keep, apply: (entry) => fail(entry, { id }, "", keep) })),
    operate({ kind: "resolve", id }),
    operate({ kind: "reconcile", id, resume: true }),
  ]),
  ...["stop", "resume"].flatMap((kind) => ["gate", "ledger", "all"].map((scope) => operate({ kind, scope }))),
  ...owners.map((owner) => operate({ kind: "owner", owner })),
  ...["handover", "rollback", "cancel"].map((kind) => operate({ kind })),
  ...[leaseMs, drainMs].map((waitMs) => ({ kind: "wait", waitMs, apply: accepted })),
]

/** The only way in for a slot that is not after the last. A backfill takes a slot only if its history allows. */
const ledgerMoves = [
  ...slots.map((slot) => ({ ...operate({ kind: "backfill", slots: [slot] }), slot })),
  { kind: "claim", apply: (entry) => accepted(claimNext(entry, "sender", "exchange")?.entry) },
  ...reports.map((report) => ({
    kind: "report",
    apply: (entry) => accepted(settle(entry, entry.state.claim?.call ?? "", report)),
  })),
]

/** A run-time job has one owner, and can be put again or deleted in any state. */
const runtimeMoves = [
  ...gateMoves.filter(
    ({ kind, owner, scope }) =>
      !["owner", "handover", "rollback"].includes(kind) && owner !== "vercel" && (scope ?? "all") === "all",
  ),
  ...ledgerMoves.filter(({ kind, slot }) => kind !== "backfill" || slot === slots[2]),
  { kind: "put", apply: (entry) => define(entry, entry.state.deletedAt !== undefined) },
  operate({ kind: "delete" }),
].map((move) => ({
  // Only the gate and a put reach a deleted job.
  ...move,
  apply: (entry) => (entry.state.deletedAt !== undefined && move.isOperators ? accepted(undefined) : move.apply(entry)),
}))

/** All that a later command can tell of a state. Times count only by which deadlines they have passed. */
const keyOf = ({ state, now, admitted, completed, mayHaveRun, denied, hasEnded }) => {
  const {
    owner,
    stoppedAt,
    halt,
    lastSlot,
    abandonedSlot,
    deletedAt,
    active,
    released,
    reopened,
    claim,
    grants,
    transfer,
  } = state
  const age = active && Math.min(now - active.admittedAt, drainMs)
  return [
    [
      owner,
      stoppedAt !== undefined,
      halt !== undefined,
      lastSlot,
      abandonedSlot,
      deletedAt !== undefined,
      reopened,
      released?.id,
      released?.ok,
    ],
    [active?.id, active?.run.slot, active?.run.scheduler, active?.stuck, age === drainMs, hasEnded],
    [
      claim?.run.slot,
      claim?.admitted,
      claim?.sender,
      claim?.neverRan,
      grants.map(({ slot, retry }) => `${slot}${retry ? `${retry.at > now}${retry.neverRan}` : ""}`),
    ],
    [transfer?.switchedAt === undefined && transfer?.to, admitted, completed, mayHaveRun, Math.clz32(denied)],
  ].join()
}

const bit = (slot: number) => 1 << slots.indexOf(slot)

/** What is wrong with a step from `before` to `after`, if anything. */
const breachIn = (job, before, move, after): string | undefined => {
  const [held, holds] = [before.state.active, after.state.active]
  const isAdmission = after.state.fencingToken !== before.state.fencingToken
  if (move.kind === "acquire" && !isAdmission && (held?.id !== move.id || held.run.slot !== move.slot || held.stuck)) {
    return "said yes to an operation that is not running"
  }
  if (isAdmission && before.state.stoppedAt !== undefined) return "admitted while stopped"
  if (isAdmission && before.state.deletedAt !== undefined) return "admitted a deleted job"
  const isClaimed = before.state.claim?.run.slot === move.slot
  if (isAdmission && move.owner === "cloudflare" && before.denied & bit(move.slot) && !isClaimed) {
    return "admitted a call that it had recorded as not run"
  }
  if (after.admitted & ~after.mayHaveRun) return "recorded as not run a slot that it had admitted"
  if (isAdmission && held) return "admitted beside an operation"
  if (isAdmission && move.owner !== before.state.owner) return "admitted the other scheduler"
  if (isAdmission && (job.idempotent ? before.completed : before.admitted) & bit(move.slot)) return "admitted twice"
  if ((after.state.lastSlot ?? 0) < (before.state.lastSlot ?? 0)) return "moved the last slot back"
  if (holds && after.state.owner !== before.state.owner) return "changed the owner under an operation"
  const isStopLifted = before.state.stoppedAt !== undefined && after.state.stoppedAt === undefined
  const isRevived = move.kind === "put" && before.state.deletedAt !== undefined
  if (isStopLifted && !isRevived && (holds || !["resume", "reconcile"].includes(move.kind))) return "lifted the stop"
  if (!held || holds?.id === held.id) return undefined

  const isDrained = before.hasEnded || after.now >= held.admittedAt + drainMs
  const mayClear = {
    complete: move.id === held.id && held.stuck !== "failed",
    resolve: move.id === held.id && isDrained && before.state.stoppedAt !== undefined,
    reconcile: move.id === held.id && isDrained,
    fail: job.idempotent && move.id === held.id && (!move.keep || isDrained),
    wait: job.idempotent && isDrained,
  }
  return mayClear[move.kind] ? undefined : "cleared an operation"
}

const step = (job, node, move) => {
  if (move.kind === "backfill" && node.mayHaveRun & bit(move.slot)) return undefined
  const now = node.now + (move.waitMs ?? 0)
  const decision = move.apply({ job, now, timekeeping, state: node.state, runs: [], alerts: [] })
  if (!decision.ok) return undefined
  const { state, runs } = review(decision.entry)
  const slot = move.kind === "complete" ? node.state.active?.id === move.id && node.state.active.run.slot : undefined
  return {
    state,
    now,
    admitted: node.admitted | (move.kind === "acquire" ? bit(move.slot) : 0),
    completed: node.completed | (slot && job.idempotent ? bit(slot) : 0),
    mayHaveRun: runs.reduce(
      (bits, run) => (run.mayHaveRun ? bits | bit(run.slot) : bits & ~bit(run.slot)),
      node.mayHaveRun,
    ),
    // The slots whose call Pawl has made, and then recorded as not run.
    denied: runs.reduce((bits, run) => (run.scheduler && !run.mayHaveRun ? bits | bit(run.slot) : bits), node.denied),
    // The handler of the operation that is held has said that it is over.
    hasEnded:
      state.active !== undefined &&
      (node.hasEnded ||
        (move.kind === "fail" && !move.keep && node.state.active?.stuck !== "failed" && move.id === state.active.id)),
    path: { move, from: node.path },
  }
}

const pathTo = (path) => (path ? [...pathTo(path.from), JSON.stringify(path.move)] : [])

const explore = (idempotent: boolean, moves, isRuntime = false) => {
  const listed = { id: "job", path: "/job", schedule: "@yearly", idempotent, retries: 1 }
  const file = Result.getOrThrow(readJobsFile(JSON.stringify({ jobs: [listed] })))
  const catalog = Effect.runSync(makeCatalog(file, settingsFor("https://app.test")))
  const job = isRuntime ? Effect.runSync(catalog.resolve(file.jobs[0])) : catalog.jobs.get("job")
  const { state } = review({
    job,
    now: start,
    timekeeping,
    state: initialState(job, isRuntime ? "cloudflare" : "vercel"),
    runs: [],
    alerts: [],
  })
  const first = { state, now: start, admitted: 0, completed: 0, mayHaveRun: 0, denied: 0, hasEnded: false }
  const reached = new Map([[keyOf(first), first]])
  const taken = new Set()
  for (const node of reached.values()) {
    for (const move of moves) {
      const next = step(job, node, move)
      if (next === undefined) continue
      const breach = breachIn(job, node, move, next)
      if (breach) expect.fail(`The gate ${breach}:\n${pathTo(next.path).join("\n")}`)
      taken.add(move)
      const key = keyOf(next)
      if (!reached.has(key)) reached.set(key, next)
    }
  }
  // An idempotent job frees itself at the moment from which it could be resolved.
  const untaken = new Set(moves.filter((move) => !taken.has(move)).map(({ kind }) => kind))
  expect([...untaken]).toEqual(idempotent ? ["resolve", "reconcile"] : [])
  return reached.size
}

/** The soak adds the ledger's backfills, claims and retries, which multiply the states. */
const withLedger = process.env.GATE_STATES === "with-ledger"

it.each([
  ["a job", false],
  ["an idempotent job", true],
])("the gate of %s keeps its rules in every state", { timeout: 3_600_000 }, (name, idempotent) => {
  const tally = makeTally()
  tally.add(`states of ${name}`, explore(idempotent, withLedger ? [...gateMoves, ...ledgerMoves] : gateMoves))
  tally.report()
})

it(
  "the gate of a run-time job keeps its rules in every state, with claims, puts and deletes",
  { timeout: 3_600_000 },
  () => {
    const tally = makeTally()
    tally.add("states of a run-time job", explore(false, runtimeMoves, true))
    tally.report()
  },
)
