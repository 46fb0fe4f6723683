/** The commands of the fence and of operators, each in one transaction. */
import * as Effect from "effect/Effect"
import type { GateCommand, GateReply } from "../../../services/cron/api/GateApi.ts"
import { Catalog } from "../../../services/cron/Catalog.ts"
import type { Acted, LedgerInput } from "../../../services/cron/Ledger.ts"
import { LedgerStore } from "../../../services/cron/LedgerStore.ts"
import { act, type Action } from "../../../lib/cron/rules/Actions.ts"
import type { Entry } from "../../../lib/cron/rules/Entry.ts"
import { acquire, complete, fail } from "../../../lib/cron/rules/Gate.ts"
import { maxGrants } from "../../../lib/cron/rules/Outcomes.ts"
import { review } from "../../../lib/cron/rules/Review.ts"
import { timetableOf } from "../../../lib/cron/rules/Timetable.ts"
import { counted } from "../../../services/platform/Counted.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { jobNamed, type Transaction } from "./transactions.ts"
import { wakeupsOf } from "./dispatch.ts"
import { refusalMessage } from "../../../lib/cron/views/Refusals.ts"
import { snapshotOf } from "../../../lib/cron/views/Summary.ts"

const decide = (entry: Entry, command: GateCommand, redact: (text: string) => string) => {
  switch (command.kind) {
    case "acquire":
      return acquire(entry, command)
    case "complete":
      return complete(entry, command)
    case "fail":
      return fail(entry, command, redact(command.cause ?? "The handler failed"), command.keep ?? false)
  }
}

const commit = (tx: Transaction, entry: Entry, origin: string): Entry => {
  if (tx.summary().origin === undefined) tx.amend({ origin })
  return tx.put(review(entry))
}

export const gate = Effect.fnUntraced(function* (tx: Transaction, { job, command, origin }: LedgerInput<"gate">) {
  const decision = decide(tx.open(yield* jobNamed(job)), command, (yield* Catalog).redact)
  if (!decision.ok) return decision satisfies GateReply
  const { entry, ...reply } = decision
  commit(tx, entry, origin)
  return command.kind === "acquire" ? { ...reply, job } : reply
})

const detailOf = (action: Action, { state }: Entry): string => {
  switch (action.kind) {
    case "stop":
    case "resume":
      return [action.scope === "all" ? "gate and ledger" : action.scope, action.note].filter(Boolean).join(": ")
    case "owner":
      return action.owner
    case "resolve":
    case "reconcile":
      return [`operation ${action.id}`, action.outcome && `found ${action.outcome}`, action.note]
        .filter(Boolean)
        .join(": ")
    case "backfill":
      return `${counted(action.slots.length, "slot")} from ${formatInstant(action.slots[0] ?? 0)} to ${formatInstant(action.slots.at(-1) ?? 0)}`
    case "confirm-handover":
      return `slot ${formatInstant(state.transfer?.firstRun?.slot ?? 0)} ran, and its duplicate was refused`
    default:
      return ""
  }
}

export const operate = Effect.fnUntraced(function* (tx: Transaction, { job, action, operator }: LedgerInput<"act">) {
  const { appOf, redact } = yield* Catalog
  const before = tx.open(yield* jobNamed(job))
  const decision = act(
    before,
    "note" in action ? { ...action, note: action.note && redact(action.note, 1000) } : action,
    operator.name,
  )
  if (!decision.ok) {
    return { ...decision, message: refusalMessage(before, decision.reason), ...snapshotOf(before) } satisfies Acted
  }
  const entry = commit(tx, decision.entry, operator.origin)
  if (tx.summary().origin !== operator.origin) tx.amend({ origin: operator.origin })
  const name = action.kind === "reconcile" ? "resolve" : action.kind
  const detail = redact(detailOf(action, entry), 1500)
  tx.changes.audit.push({ at: tx.now, job, action: name, operator: operator.name, detail })
  const sendsNow = action.kind === "run" || action.kind === "backfill"
  return { ok: true, wakeups: sendsNow ? wakeupsOf(tx, appOf(entry.job)) : [], ...snapshotOf(entry) } satisfies Acted
})

export const backfill = Effect.fnUntraced(function* (
  tx: Transaction,
  { job, from, to, operator }: LedgerInput<"backfill">,
) {
  const entry = tx.open(yield* jobNamed(job))
  const { floor, cursor, grants, gaps, watched, vercelFirstSeenAt, ownerSince } = entry.state
  // Later slots are still the schedule's to send.
  const range = { after: Math.max(from, floor) - 1, through: Math.min(to, watched ? cursor : tx.now) }
  const stored = yield* (yield* LedgerStore).runs(job, { ...range, limit: Number.MAX_SAFE_INTEGER })
  const taken = new Set([...stored.filter((run) => run.mayHaveRun), ...grants].map(({ slot }) => slot))

  const timetable = timetableOf(entry)
  const slots: Array<number> = []
  let alreadyRan = 0
  let slot = timetable.next(range.after)
  for (; slot <= range.through && slots.length + grants.length < maxGrants; slot = timetable.next(slot)) {
    if (taken.has(slot)) alreadyRan++
    else slots.push(slot)
  }
  const recorded = new Set(stored.map((run) => run.slot))
  const fencedSince = entry.job.fenced ? (vercelFirstSeenAt ?? ownerSince ?? 0) : 0
  const isWitnessed = (each: number) =>
    each >= fencedSince && (recorded.has(each) || gaps.some(({ after, through }) => after < each && each <= through))
  const unwitnessed = slots.filter((each) => !isWitnessed(each)).length
  const plan = {
    slots,
    alreadyRan,
    unwitnessed,
    trimmedBefore: from < floor ? floor : null,
    more: slot <= range.through,
  }
  if (operator === undefined || slots.length === 0) return { plan, acted: undefined }
  return { plan, acted: yield* operate(tx, { job, action: { kind: "backfill", slots }, operator }) }
})
