import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { remarkLine } from "../../../lib/site/rewind/Remarks.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Confirmation, yesFlag } from "../../../services/cli/Confirmation.ts"
import { Output, type Tone } from "../../../services/cli/Output.ts"
import { formatInstant, instantExpected, parseInstant } from "../../../services/platform/Instant.ts"
import type { RewindRequest } from "../../../services/site/api/TimeTravelApi.ts"
import { type Remarks, RewindReport } from "../../../services/site/rewind/RestoreVersion.ts"
import { optionalFlag, switchFlag } from "../flags.ts"
import { afterPreview } from "./afterPreview.ts"
import { siteClient } from "./client.ts"
import { waitForRun } from "./waitForRun.ts"

const options = {
  to: optionalFlag(Flag.String("to"), 'The moment to go back to: 2027-03-01T09:00+01:00, or "2 hours ago"'),
  toCommit: optionalFlag(Flag.Int("to-commit"), "The same as a commit, from the timeline"),
  run: optionalFlag(Flag.String("undo"), "Take back only what this run did: an import, a migration, another rewind"),
  collection: optionalFlag(Flag.String("collection"), "Rewind only this collection and its documents"),
  person: optionalFlag(Flag.String("person"), "Take back only what the person with this email or id did"),
  token: optionalFlag(Flag.String("token"), "Take back only what was done with the API token that has this id"),
  dryRun: switchFlag("dry-run", "Only show what would change"),
  yes: yesFlag,
}

const momentOf = Effect.fnUntraced(function* (typed: string) {
  const [, count, unit] = /^(\d{1,5}) (second|minute|hour|day|week)s? ago$/.exec(typed.trim().toLowerCase()) ?? []
  if (unit) return (yield* Clock.currentTimeMillis) - Duration.toMillis(`${Number(count)} ${unit as Duration.Unit}`)
  return parseInstant(typed) ?? (yield* new CommandFailed({ message: `--to: ${instantExpected}, or "2 hours ago".` }))
})

const linesShown = 25

const andMore = (count: number): ReadonlyArray<string> =>
  count > linesShown ? [`and ${count - linesShown} more; --json lists more of them`] : []

const describe = (output: Output["Service"], report: RewindReport, asked: RewindRequest): string => {
  const { dryRun, to, summary, changes, converted } = report
  const moment = to.at === 0 ? "the site's beginning" : `${formatInstant(asked.to ?? to.at)} (commit ${to.commit})`
  const section = (tone: Tone, heading: string, { count, items }: Remarks): ReadonlyArray<string> =>
    count === 0
      ? []
      : [
          "",
          output.paint(tone, `${heading}: ${count}`),
          ...[...items.slice(0, linesShown).map(remarkLine), ...andMore(count)].map((line) => `  ${line}`),
        ]
  const counts = summary.map(({ type, outcome, count }) => [`  ${count}`, type, outcome])
  const rows = changes.items
    .slice(0, linesShown)
    .map(({ outcome, type, label, was }) => [outcome, type, was ? `${was} → ${label}` : label])
  return [
    changes.count === 0
      ? `Nothing to take back since ${moment}.`
      : `${dryRun ? "Would rewind" : "Rewound"} to ${moment}:\n${output.table([], counts)}`,
    ...(dryRun && rows.length > 0
      ? ["", output.table(["Outcome", "Type", "Name"], rows), ...andMore(changes.count)]
      : []),
    ...(converted > 0 ? ["", `Documents converted across a migration: ${converted}`] : []),
    ...section("warning", "Left as it is", report.conflicts),
    ...section("warning", "Needs a look", report.warnings),
    ...section("bad", "In the way of this rewind", report.obstacles),
  ].join("\n")
}

const run = Effect.fnUntraced(function* ({ dryRun, yes, to, ...given }: Command.Command.Config.Infer<typeof options>) {
  if (Option.isNone(to) && Option.isNone(given.toCommit) && Option.isNone(given.run)) {
    return yield* new CommandFailed({ message: "Say how far: --to TIME, --to-commit N or --undo RUN." })
  }
  const output = yield* Output
  const client = (yield* siteClient).timeTravel
  const asked: RewindRequest = {
    ...Record.getSomes<string, unknown>(given),
    ...(Option.isSome(to) && { to: yield* momentOf(to.value) }),
  }
  const request = Effect.fnUntraced(function* (more: RewindRequest) {
    const { runId } = yield* client.rewind({ payload: { ...asked, ...more } })
    return { runId, report: yield* waitForRun(runId, RewindReport) }
  })
  const print = Effect.fnUntraced(function* ({ runId, report }: { runId: string; report: RewindReport }) {
    const changed = !report.dryRun && report.changes.count > 0
    const undo = changed ? `\n\nTo undo this: pawl site rewind --undo ${runId}` : ""
    const json = yield* Schema.encodeEffect(RewindReport)(report)
    yield* output.result({ runId, ...json }, describe(output, report, asked) + undo)
  })

  if (dryRun || yes) return yield* print(yield* request({ dryRun }))
  const confirm = Effect.fnUntraced(function* ({ report }: { report: RewindReport }) {
    if (report.obstacles.count > 0) return yield* new CommandFailed({ message: describe(output, report, asked) })
    if (report.changes.count === 0) return
    yield* output.note(`${describe(output, report, asked)}\n`)
    yield* (yield* Confirmation).confirm("Rewind? It can be undone.", { yes })
  })
  const outcome = yield* afterPreview({
    preview: request({ dryRun: true }),
    losses: ({ report }) => report.changes,
    confirm,
    carryOut: (preview) =>
      preview.report.changes.count === 0 ? Effect.succeed(preview) : request({ seen: preview.report.seen }),
  })
  return yield* print(outcome)
})

export const rewind = Command.make("rewind", options, run).pipe(
  Command.withDescription("Take the site, or a part of it, back to a moment. A rewind can itself be undone"),
)
