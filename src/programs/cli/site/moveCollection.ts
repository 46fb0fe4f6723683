import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { summaryOfMove } from "../../../lib/site/MoveSummary.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Confirmation, yesFlag } from "../../../services/cli/Confirmation.ts"
import { Output } from "../../../services/cli/Output.ts"
import { type Move, MoveReport } from "../../../services/site/migrate/AddressMove.ts"
import { optionalFlag, switchFlag } from "../flags.ts"
import { siteClient } from "./client.ts"
import { waitForRun } from "./waitForRun.ts"

const options = {
  collection: Argument.String("collection").pipe(Argument.withDescription("Such as posts")),
  pattern: optionalFlag(Flag.String("pattern"), "The address of each document, such as /{year}/{slug}"),
  listing: optionalFlag(Flag.String("listing"), "The address of the listing; empty for none"),
  dryRun: switchFlag("dry-run", "Only show what would move"),
  yes: yesFlag,
}

const describe = (output: Output["Service"], report: MoveReport): string => {
  const table = (heading: string, moves: ReadonlyArray<Move>) =>
    moves.length === 0
      ? []
      : [
          "",
          output.table(
            ["From", heading],
            moves.map(({ from, to }) => [from, to]),
          ),
        ]
  const blocked = report.blocked > 0 ? [`Documents whose new address is taken: ${report.blocked}.`] : []
  return [
    ...summaryOfMove(report),
    ...blocked,
    ...table("To", report.examples),
    ...table("Taken", report.obstacles),
  ].join("\n")
}

const run = Effect.fnUntraced(function* (given: Command.Command.Config.Infer<typeof options>) {
  const output = yield* Output
  const client = (yield* siteClient).collections
  const asked = {
    ...(Option.isSome(given.pattern) && { urlPattern: given.pattern.value }),
    ...(Option.isSome(given.listing) && { listingPath: given.listing.value || null }),
  }
  const request = Effect.fnUntraced(function* (dryRun: boolean) {
    const { runId } = yield* client.move({ params: { id: given.collection }, payload: { ...asked, dryRun } })
    return { runId, ...(yield* waitForRun(runId, MoveReport)) }
  })
  if (!given.dryRun && !given.yes) {
    const preview = yield* request(true)
    if (preview.blocked > 0)
      return yield* new CommandFailed({ message: `${describe(output, preview)}\nNothing was moved.` })
    yield* output.note(`${describe(output, preview)}\n`)
    yield* (yield* Confirmation).confirm("Move? It can be undone.", given)
  }
  const report = yield* request(given.dryRun)
  const undo = report.dryRun ? "" : `\n\nDone. To undo this: pawl site rewind --undo ${report.runId}`
  return yield* output.result(report, describe(output, report) + undo)
})

export const moveCollection = Command.make("move-collection", options, run).pipe(
  Command.withDescription("Give a collection new addresses, and move its documents there with redirects"),
)
