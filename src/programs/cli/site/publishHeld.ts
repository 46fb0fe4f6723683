import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Output } from "../../../services/cli/Output.ts"
import { HeldReport } from "../../../services/site/Imports.ts"
import { siteClient } from "./client.ts"
import { describeSkips, readReport } from "./importReport.ts"
import { waitForRun } from "./waitForRun.ts"

const options = {
  run: Argument.String("run").pipe(Argument.withDescription("The import's run")),
  group: Argument.String("group").pipe(Argument.withDescription("A group of held documents, as its report names it")),
}

export const publishHeld = Command.make(
  "publish-held",
  options,
  Effect.fnUntraced(function* ({ run, group }) {
    const { imports } = yield* siteClient
    const { runId } = yield* imports.publishHeld({ params: { runId: run, group } })
    const { published, scheduled, already, reportPages } = yield* waitForRun(runId, HeldReport)
    const { skipped } = yield* readReport(runId, reportPages)
    const lines = [
      ...describeSkips("Not published:", skipped),
      `Published: ${published}. Scheduled: ${scheduled}. Already published or scheduled: ${already}.`,
      ...(published + scheduled > 0 ? [`To take it back: pawl site rewind --undo ${runId}`] : []),
    ]
    yield* (yield* Output).result({ runId, published, scheduled, already, skipped }, lines.join("\n"))
  }),
).pipe(Command.withDescription("Publish the documents that an import held for one reason"))
