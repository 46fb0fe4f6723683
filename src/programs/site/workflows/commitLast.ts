/** The final commit of a bulk run, which is valid only if nobody else has written since it read the site. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Batch, GuardFailed, type Write } from "../../../services/platform/Batch.ts"
import { CurrentRun } from "../../../services/platform/Steps.ts"
import { type Codec, fromJsonText, toJsonText } from "../../../services/platform/Workflow.ts"
import { Outdated } from "../../../services/site/Commits.ts"
import { WritePause } from "../../../services/site/WritePause.ts"

const racesBeforePause = 2
const pauseMs = 3_000

export const lostRace = (error: unknown): boolean =>
  error instanceof Outdated || (error instanceof GuardFailed && error.guard === "latest")

/**
 * The work of a step. `attempt` reads, decides and commits, with `saveResult(result)` in its batch, so that a repeat of
 * the step returns that result and commits nothing. After losing two races it blocks other writers briefly.
 */
export const commitLast = Effect.fnUntraced(function* <A, E, R>(
  codec: Codec<A>,
  attempt: (saveResult: (result: A) => Effect.Effect<Write>) => Effect.Effect<A, E, R>,
) {
  const run = yield* CurrentRun
  if (run.cursor !== undefined) return yield* fromJsonText(codec, run.cursor, "The result")
  const [batch, pause] = [yield* Batch, yield* WritePause]
  const saveResult = (result: A): Effect.Effect<Write> =>
    Effect.map(toJsonText(codec, result, "The result"), (text) => [...run.saveCursor(text), ...pause.end])

  const withWritersPaused = Effect.acquireUseRelease(
    Effect.flatMap(Clock.currentTimeMillis, (now) => batch.write(pause.begin(run.id, now + pauseMs))),
    () => attempt(saveResult),
    () => Effect.ignore(batch.write(pause.end)),
  )
  return yield* attempt(saveResult).pipe(
    Effect.retry({ times: racesBeforePause - 1, while: lostRace }),
    Effect.catch((error) => (lostRace(error) ? withWritersPaused : Effect.fail(error))),
  )
})
