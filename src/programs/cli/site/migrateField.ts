import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import { FieldType } from "../../../lib/site/fields/FieldTypes.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Confirmation, yesFlag } from "../../../services/cli/Confirmation.ts"
import { Output } from "../../../services/cli/Output.ts"
import { MigrationReport, type MigrationRequest } from "../../../services/site/migrate/MigrateField.ts"
import { Reading } from "../../../services/site/model/Collection.ts"
import { optionalFlag, switchFlag } from "../flags.ts"
import { afterPreview } from "./afterPreview.ts"
import { siteClient } from "./client.ts"
import { waitForRun } from "./waitForRun.ts"

const folded = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, "")

const { decimalMark, dateOrder } = Reading.fields

const options = {
  collection: Argument.String("collection").pipe(Argument.withDescription("Such as posts")),
  field: Argument.String("field").pipe(Argument.withDescription("The field's name")),
  to: Flag.String("to").pipe(Flag.withDescription(`The new type: ${FieldType.literals.join(", ")}`)),
  choices: Flag.String("option").pipe(
    Flag.withDescription("A choice of the select; repeat it for each. Without any, they are the values in use"),
    Flag.atLeast(0),
  ),
  reading: {
    decimalMark: optionalFlag(Flag.Literals("decimal-mark", decimalMark.schema.literals), "How to read 1,500"),
    dateOrder: optionalFlag(Flag.Literals("date-order", dateOrder.schema.literals), "How to read 03/04/2026"),
    timeZone: optionalFlag(Flag.String("time-zone"), "Of dates that name no offset; by default the site's"),
    separator: optionalFlag(Flag.String("separator"), "What stands between the items of a list in text"),
    stripMarkup: optionalFlag(Flag.Boolean("strip-markup"), "Let HTML lose what the new type cannot hold"),
    clear: optionalFlag(Flag.Boolean("clear"), "Drop the values that do not convert. History keeps them"),
  },
  dryRun: switchFlag("dry-run", "Only show what would happen"),
  yes: yesFlag,
}

const rowsShown = 25

const waysOn =
  "Edit these values, and publish those that are live; or say how to read them (--decimal-mark, --date-order, --separator, --strip-markup); or --clear them."

const describe = (output: Output["Service"], report: MigrationReport): string => {
  const { dryRun, collection, field, from, to, reading, cleared, unconvertible, problems, examples } = report
  const counts = [
    ["Documents", `${report.documents}`],
    [dryRun ? "Values that convert" : "Values converted", `${report.converted}`],
    ...(cleared > 0 ? [[dryRun ? "Values to be cleared" : "Values cleared", `${cleared}`]] : []),
    ...(unconvertible > 0 ? [["Values that do not convert", output.paint("bad", `${unconvertible}`)]] : []),
    ...(reading.timeZone ? [["Dates without an offset are in", reading.timeZone]] : []),
    ...(to === "select" ? [["Options", report.options.join(", ")]] : []),
  ]
  const rows = problems
    .slice(0, rowsShown)
    .map((it) => [it.title.slice(0, 40), it.document, it.edition, `${it.value} ${it.reason}`])
  const samples = examples.map((it) => [it.before, it.after])
  const unlisted = cleared + unconvertible - rows.length
  return [
    dryRun ? `${collection}.${field}, from ${from} to ${to}:` : `${collection}.${field} is now ${to}.`,
    output.table([], counts),
    ...(dryRun && samples.length > 0 ? ["", output.table(["Before", "After"], samples)] : []),
    ...(rows.length > 0 ? ["", output.table(["Document", "", "Edition", "Value"], rows)] : []),
    ...(unlisted > 0 ? [`and ${unlisted} more; --json lists more of them`] : []),
    ...(unconvertible > 0 ? ["", waysOn] : []),
  ].join("\n")
}

const run = Effect.fnUntraced(function* (given: Command.Command.Config.Infer<typeof options>) {
  const to = FieldType.literals.find((type) => folded(type) === folded(given.to))
  if (to === undefined)
    return yield* new CommandFailed({ message: `--to: Expected one of ${FieldType.literals.join(", ")}.` })
  const output = yield* Output
  const client = (yield* siteClient).migrations
  const asked = {
    to,
    ...Record.getSomes<string, unknown>(given.reading),
    ...(given.choices.length > 0 && { options: given.choices }),
  }
  const request = Effect.fnUntraced(function* (more: Pick<MigrationRequest, "dryRun" | "seen">) {
    const params = { id: given.collection, field: given.field }
    const { runId } = yield* client.migrate({ params, payload: { ...asked, ...more } })
    return { runId, ...(yield* waitForRun(runId, MigrationReport)) }
  })

  const confirm = Effect.fnUntraced(function* (preview: MigrationReport) {
    if (preview.unconvertible > 0) {
      return yield* new CommandFailed({ message: `${describe(output, preview)}\nNothing was changed.` })
    }
    yield* output.note(`${describe(output, preview)}\n`)
    yield* (yield* Confirmation).confirm("Migrate? It can be undone.", given)
  })
  const report = yield* given.dryRun || given.yes
    ? request({ dryRun: given.dryRun })
    : afterPreview({
        preview: request({ dryRun: true }),
        losses: ({ cleared, problems }) => [cleared, problems],
        confirm,
        carryOut: ({ seen }) => request(seen === undefined ? {} : { seen }),
      })
  const undo = report.dryRun ? "" : `\n\nTo undo this: pawl site rewind --undo ${report.runId}`
  return yield* output.result(report, describe(output, report) + undo)
})

export const migrateField = Command.make("migrate-field", options, run).pipe(
  Command.withDescription("Change the type of a field and convert its values, while the site stays open"),
)
