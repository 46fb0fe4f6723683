import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { withAdvice } from "../explain.ts"
import { siteClient } from "./client.ts"

const tones = { ok: "good", warning: "warning", failing: "bad" } as const

const show = Effect.gen(function* () {
  const output = yield* Output
  const report = yield* (yield* siteClient).health.report()

  const checks = report.checks.map(({ name, status, detail, reasons = [] }) => [
    name,
    output.paint(tones[status], status),
    withAdvice(detail, ...reasons),
  ])
  const loops = report.loops.map(({ workflow, alive, nextWakeAt, instanceId }) => [
    workflow,
    alive ? output.paint("good", "alive") : output.paint("bad", "dead"),
    nextWakeAt ?? "",
    instanceId,
  ])
  const sections = [
    output.table(["Check", "Status", "Detail"], checks),
    output.table(["Loop", "State", "Next wake", "Instance"], loops),
    ...(report.lock ? [`${report.lock.workflow} holds the lock, as the run ${report.lock.runId}.`] : []),
  ]
  yield* output.result(report, sections.join("\n\n"))
  if (!report.ok) return yield* new CommandFailed({ message: "The site needs attention." })
})

export const health = Command.make("health", {}, () => show).pipe(
  Command.withDescription("Show the nightly loops, stuck runs and other checks; fails if any check does"),
)
