import * as Argument from "effect/cli/Argument"
import * as Clock from "effect/Clock"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Flag from "effect/cli/Flag"
import * as Option from "effect/Option"
import { sumBackfills, sumOf } from "../../../lib/cron/Totals.ts"
import { counted } from "../../../lib/platform/Counted.ts"
import { dayMs } from "../../../lib/platform/Durations.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Confirmation, yesFlag } from "../../../services/cli/Confirmation.ts"
import { Output } from "../../../services/cli/Output.ts"
import { Progress } from "../../../services/cli/Progress.ts"
import { Backfilled, Fault, FaultFilter, Faults, maxFaultsPerRequest } from "../../../services/cron/api/FaultsApi.ts"
import { FaultOutcome } from "../../../services/cron/Run.ts"
import { countFlag, optionalFlag, switchFlag, timeFlag } from "../flags.ts"
import { withAdvice } from "./advice.ts"
import { cronClient, jobArgument, prefixFlag } from "./control.ts"
import { firstLines, outcomeTones, shortTime, show } from "./print.ts"

const flags = {
  job: Argument.optional(jobArgument),
  prefix: prefixFlag,
  app: optionalFlag(Flag.String("app"), "Only this app's jobs"),
  outcome: optionalFlag(Flag.Literals("outcome", FaultOutcome.literals), "Only slots with this outcome"),
  from: Flag.optional(timeFlag("from", "The first slot (a day before the last by default)")),
  to: Flag.optional(timeFlag("to", "The last slot (now by default)")),
  limit: countFlag("limit", "How many to list", 50, 1_000_000),
  backfill: switchFlag("backfill", "Queue all of them that can be sent, however many are listed"),
  yes: yesFlag,
}

const remedyOf = ({ canBackfill, queued, operation }: Fault): string =>
  operation ? "resolve" : queued ? "queued" : canBackfill ? "backfill" : ""

const list = Effect.fnUntraced(function* (filter: FaultFilter, limit: number) {
  const { paint, table } = yield* Output
  const client = yield* cronClient
  const found: Array<Fault> = []
  let after: string | null | undefined
  while (after !== null && found.length < limit) {
    const query = { ...filter, after, limit: Math.min(limit - found.length, maxFaultsPerRequest) }
    const page: Faults = yield* client.faults.list({ query })
    found.push(...page.faults)
    after = page.next
  }
  const rows = found.map((fault) => [
    shortTime(fault.slot),
    fault.job,
    paint(outcomeTones[fault.outcome], fault.outcome),
    remedyOf(fault),
    [fault.cause, fault.firstSlot && `So with every slot from ${shortTime(fault.firstSlot)}`]
      .filter(Boolean)
      .join(". "),
  ])
  const lines = [
    rows.length === 0
      ? `None since ${shortTime(filter.from ?? 0)}.`
      : table(["Slot", "Job", "Outcome", "Next", "Cause"], rows),
    after && "There may be more: raise --limit.",
    found.some(({ canBackfill }) => canBackfill) && "To send those that can be sent, add --backfill.",
  ]
  yield* show(Faults, { faults: found, next: after ?? null }, lines.filter(Boolean).join("\n"))
})

const backfillAll = Effect.fnUntraced(function* (filter: FaultFilter, dryRun: boolean) {
  const client = yield* cronClient
  const bar = yield* (yield* Progress).bar
  const pages: Array<Backfilled> = []
  for (let after: string | null | undefined; after !== null; after = pages.at(-1)!.next) {
    pages.push(yield* client.faults.backfill({ payload: { filter, dryRun, ...(after && { after }) } }))
    const slots = sumOf(pages, (page) => page.slots)
    yield* bar.update({ label: dryRun ? "Slots found:" : "Slots queued:", done: slots })
  }
  const done = sumBackfills(pages)
  const refused = [...new Map(done.refused.map((each) => [each.id, each])).values()]
  return { ...done, refused, missing: [], next: null } satisfies Backfilled
}, Effect.scoped)

const backfill = Effect.fnUntraced(function* (filter: FaultFilter, yes: boolean) {
  const leftOut = ({ leftOut }: Backfilled) =>
    leftOut > 0 ? ` Left out, because they may have run or are queued: ${leftOut}.` : ""
  let done = yield* backfillAll(filter, !yes)
  if (!yes && done.slots > 0) {
    yield* (yield* Confirmation).confirm(`Send ${counted(done.slots, "slot")}, oldest first?${leftOut(done)}`, { yes })
    done = yield* backfillAll(filter, false)
  }
  yield* show(Backfilled, done, `${counted(done.slots, "slot")} queued.${leftOut(done)}`)
  const refusals = done.refused.map(({ id, message, reason }) =>
    reason === "too-many" ? `${message} Repeat this when they are done.` : withAdvice(id, message, reason),
  )
  if (refusals.length > 0) return yield* new CommandFailed({ message: firstLines(refusals) })
})

export const faults = Command.make(
  "faults",
  flags,
  Effect.fnUntraced(function* ({ limit, backfill: sends, yes, ...given }) {
    const client = yield* cronClient
    const job = Option.getOrUndefined(given.job)
    // A mistyped id must not read as a job with no faults.
    if (job !== undefined) yield* client.jobs.history({ params: { job }, query: { limit: 1 } })
    const last = Option.getOrUndefined(given.to) ?? (yield* Clock.currentTimeMillis)
    const filter = {
      job,
      app: Option.getOrUndefined(given.app),
      prefix: Option.getOrUndefined(given.prefix),
      outcome: Option.getOrUndefined(given.outcome),
      from: Option.getOrElse(given.from, () => last - dayMs),
      to: Option.getOrUndefined(given.to),
    }
    if (sends) yield* backfill(filter, yes)
    else yield* list(filter, limit)
  }),
).pipe(Command.withDescription("List the missed, failed and unknown slots of every job, or backfill them"))
