/** The checks that one run of CheckPlatform answers. */
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { hasEnded, type Run } from "../../../services/platform/Runs.ts"
import { Observations, type Provoked, queriesPerStep, sleepMs } from "../../../services/site/Check.ts"
import { sandboxLimits } from "../../../services/site/packages/Sandbox.ts"
import type { siteClient } from "../site/client.ts"
import { type Check, failed, inSeconds, notApplicable, ok, pleaseReport, type Verdict } from "./verdict.ts"

/** `harm` is what Pawl does when it takes the refusal for some other error. */
const wording = (seen: Provoked, ifAccepted: Verdict, harm: string): Verdict => {
  if (seen === "recognised") return ok("Pawl recognises the error that this causes.")
  if (seen === "accepted") return ifAccepted
  return failed(`Pawl does not recognise the error: ${seen.error}`, `${harm} ${pleaseReport}`)
}

const unexpected = (detail: string): Verdict => failed(detail, pleaseReport)

const noLoader = notApplicable("The Worker has no [[worker_loaders]], so no plugin runs.")

const maxOversleepMs = 30_000

const judges: Record<string, (seen: Observations) => Verdict> = {
  workflow: ({ sleptMs }) =>
    sleptMs > sleepMs - 1000 && sleptMs < sleepMs + maxOversleepMs
      ? ok(`It woke from a sleep of ${inSeconds(sleepMs)} after ${inSeconds(sleptMs)}.`)
      : failed(
          `It woke from a sleep of ${inSeconds(sleepMs)} after ${inSeconds(sleptMs)}.`,
          "Scheduled posts are as far off their time. See cloudflarestatus.com, and check again later.",
        ),
  "timed-out step": ({ timedOutStep }) =>
    wording(timedOutStep, unexpected("A step ran past its timeout."), "A run whose step hangs is begun again."),
  "duplicate instance": ({ duplicateInstance }) =>
    wording(duplicateInstance, unexpected("An id was taken twice."), "The keeper keeps trying to start a run."),
  "unknown instance": ({ unknownInstance }) =>
    wording(
      unknownInstance,
      unexpected("An instance that was never made is said to be alive."),
      "A lost run is not revived.",
    ),
  "busy key": ({ busyKey }) =>
    wording(
      busyKey,
      notApplicable("R2 took six quick writes to one key, so there was no error to recognise."),
      "The same file uploaded twice at once can fail.",
    ),
  "D1 batch": ({ largeBatch }) =>
    largeBatch === null
      ? ok(`A batch of ${2 * queriesPerStep} statements is within the limit on queries.`)
      : failed(largeBatch, `Large imports and restores may fail. ${pleaseReport}`),
  "D1 queries": ({ manyQueries }) =>
    manyQueries === null
      ? ok(`Two steps in a row made ${queriesPerStep} queries each.`)
      : failed(
          manyQueries,
          `Long runs may fail. The configuration needs its [limits], on Workers Paid. If it has: ${pleaseReport}`,
        ),
  plugins: ({ plugins }) => {
    if (plugins === null) return noLoader
    return plugins.idle.error === null
      ? ok("A trial plugin ran.")
      : failed(`A plugin that does nothing failed: ${plugins.idle.error}`, "Dynamic Workers need Workers Paid.")
  },
  "plugin CPU limit": ({ plugins }) => {
    if (plugins === null) return noLoader
    if (plugins.idle.error !== null) return notApplicable("The trial plugin did not run.")
    if (plugins.spinning === null) return notApplicable("The local runtime has no CPU limit.")
    const { error, tookMs } = plugins.spinning
    return error !== null && tookMs < sandboxLimits.wallMs
      ? ok(`A plugin that computes without pause was stopped: ${error}`)
      : failed(
          `A plugin computed for longer than its ${inSeconds(sandboxLimits.cpuMs)}.`,
          `You pay for that time: install only plugins that you trust. ${pleaseReport}`,
        )
  },
}

const unfinished = ({ id, status, steps, error }: Run): Verdict => {
  const where = steps.length === 0 ? "before its first step" : `at the step "${steps.at(-1)?.name}"`
  const what = status === "complete" ? "Its instance died" : `Its run is ${status}`
  return failed(
    `${what} ${where}. ${error ?? steps.at(-1)?.error ?? ""}`.trim(),
    `Publishing needs Workflows too. See: pawl site runs ${id}, the Worker's log, and cloudflarestatus.com`,
  )
}

export const workflowChecks = Effect.fnUntraced(function* (client: Effect.Success<typeof siteClient>) {
  const follow = Effect.gen(function* () {
    const { runId } = yield* client.check.start()
    const run = yield* Effect.repeat(Effect.retry(client.runs.get({ params: { id: runId } }), { times: 2 }), {
      until: ({ status }) => hasEnded(status),
      schedule: Schedule.spaced("2 seconds").pipe(Schedule.upTo({ duration: "4 minutes" })),
    })
    return { run, seen: yield* Schema.decodeUnknownEffect(Schema.NullOr(Observations))(run.result) }
  })
  const outcome = yield* Effect.cached(follow)
  return Object.entries(judges).map(([name, judge]): Check => ({
    name,
    quick: false,
    run: Effect.map(outcome, ({ run, seen }) => {
      if (seen !== null) return judge(seen)
      return name === "workflow" ? unfinished(run) : notApplicable("It needs the Workflow, which did not finish.")
    }),
  }))
})
