/** The commands of the fence and of operators, each in one transaction. */
import * as Effect from "effect/Effect"
import { act, type Action } from "../../../lib/cron/rules/Actions.ts"
import { type Entry, refuse } from "../../../lib/cron/rules/Entry.ts"
import { acquire, complete, fail } from "../../../lib/cron/rules/Gate.ts"
import { isOutdated, liftsOperatorsStop, noteAction, repeatOf, slotsQueued } from "../../../lib/cron/rules/Operators.ts"
import { review } from "../../../lib/cron/rules/Review.ts"
import { reaches } from "../../../lib/cron/rules/Roles.ts"
import { dispatchLeaseMs } from "../../../lib/cron/rules/Timekeeping.ts"
import { actionName, refusalOf } from "../../../lib/cron/views/Refusals.ts"
import { snapshotOf } from "../../../lib/cron/views/Summary.ts"
import { counted } from "../../../lib/platform/Counted.ts"
import { minuteMs } from "../../../lib/platform/Durations.ts"
import { GateCommand, type GateReply } from "../../../services/cron/api/GateApi.ts"
import type { Absent, Acted, JobOperations, LedgerInput } from "../../../services/cron/Ledger.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { extendLease } from "./alarm.ts"
import type { Shard, Transaction } from "./Transaction.ts"

const decide = (entry: Entry, command: GateCommand, { redact, keptOf }: Shard["catalog"]) => {
  switch (command.kind) {
    case "acquire":
      return acquire(entry, command)
    case "complete":
      return complete(entry, command, keptOf(command))
    case "fail":
      return fail(entry, command, redact(command.cause ?? "The handler failed"), command.keep ?? false, keptOf(command))
  }
}

const commit = (tx: Transaction, entry: Entry, origin: string): Entry => {
  if (tx.summary.origin === undefined) tx.amend({ origin })
  return tx.put(review(entry))
}

export const absent = ({ children }: Transaction): Absent => ({ absent: true, children })

/** A deleted job's gate still answers: it takes the end of a run under way, and admits no other. */
export const gate = (tx: Transaction, { job, app, command, origin }: LedgerInput<"gate">) =>
  Effect.map(tx.load([job]), (): GateReply | Absent => {
    const before = tx.open(job)
    // While a deploy spreads, a Worker of the last release names no app.
    if (before === undefined || before.job.app !== (app ?? before.job.app)) return absent(tx)
    const decision = decide(before, command, tx.shard.catalog)
    if (!decision.ok) return decision
    const { entry, ...reply } = decision
    commit(tx, entry, origin)
    return command.kind === "acquire" ? { ...reply, job } : reply
  })

const detailOf = (action: Action, before: Entry, { state }: Entry): string => {
  switch (action.kind) {
    case "stop":
    case "resume":
      return [action.scope === "all" ? "gate and ledger" : action.scope, action.note].filter(Boolean).join(": ")
    case "stop-all":
    case "resume-all":
      return ["with every job", action.note].filter(Boolean).join(": ")
    case "owner":
    case "rollback": {
      const dropped = before.state.grants.length - (action.kind === "owner" ? state.grants.length : 0)
      return [action.kind === "owner" && action.owner, dropped > 0 && `drops ${counted(dropped, "queued run")}`]
        .filter(Boolean)
        .join(": ")
    }
    case "resolve":
    case "reconcile":
      return [`operation ${action.id}`, action.outcome && `found ${action.outcome}`, action.note]
        .filter(Boolean)
        .join(": ")
    case "backfill":
      return `${counted(action.slots.length, "slot")} from ${formatInstant(action.slots[0] ?? 0)} to ${formatInstant(action.slots.at(-1) ?? 0)}`
    case "probe":
      return `${before.job.method} ${before.job.path}, with no fence known to be there`
    case "confirm-handover":
      return `slot ${formatInstant(state.transfer?.firstRun?.slot ?? 0)} ran, and its duplicate was refused`
    default:
      return ""
  }
}

export const operate = (
  tx: Transaction,
  before: Entry,
  { action: given, operator }: JobOperations["act"][0],
  isAudited = true,
): Acted => {
  const { redact } = tx.shard.catalog
  if (!reaches(operator, before.job)) return { ok: false, ...refusalOf(before, "forbidden"), ...snapshotOf(before) }
  const earlier = repeatOf(before, given.kind, operator)
  if (earlier) return { ok: true, slots: earlier.slots, repeated: true, ...snapshotOf(before) }
  const action = "note" in given ? { ...given, note: given.note && redact(given.note, 1000) } : given
  const decision = isOutdated(before, action, operator)
    ? refuse("changed")
    : liftsOperatorsStop(before, action, operator)
      ? refuse("stopped")
      : act(before, action, operator.name)
  if (!decision.ok) return { ok: false, ...refusalOf(before, decision.reason), ...snapshotOf(before) }
  const entry = commit(tx, noteAction(before, decision.entry, action, operator), operator.origin)
  if (tx.summary.origin !== operator.origin) tx.amend({ origin: operator.origin })
  const name = actionName(action.kind)
  const detail = redact(detailOf(action, before, entry), 1500)
  if (isAudited)
    tx.changes.audit.push({
      at: tx.now,
      job: entry.job.id,
      app: entry.job.app,
      action: name,
      operator: operator.name,
      detail,
    })
  // A new trigger can take 15 minutes to start, and an operator who asks for a run need not wait for it.
  if ((action.kind === "run" || action.kind === "backfill") && tx.summary.timekeeping.leaseUntil < tx.now + minuteMs) {
    extendLease(tx, tx.now + dispatchLeaseMs)
  }
  return { ok: true, slots: slotsQueued(decision.entry, action), repeated: false, ...snapshotOf(entry) }
}
