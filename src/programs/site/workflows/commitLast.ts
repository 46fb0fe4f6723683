/** The commit that ends bulk work, which is sound only if nobody wrote between its reads and itself. */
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
 * The work of a step. `attempt` reads, decides and commits, with `sealed(result)` in its batch: a step that is run
 * again after that batch gives the same result and commits nothing. Editors go first, twice, and then wait a moment.
 */
export const commitLast = Effect.fnUntraced(function* <A, E, R>(
  codec: Codec<A>,
  attempt: (sealed: (result: A) => Effect.Effect<Write>) => Effect.Effect<A, E, R>,
) {
  const run = yield* CurrentRun
  if (run.cursor !== undefined) return yield* fromJsonText(codec, run.cursor, "The result")
  const [batch, pause] = [yield* Batch, yield* WritePause]
  const sealed = (result: A): Effect.Effect<Write> =>
    Effect.map(toJsonText(codec, result, "The result"), (text) => [...run.saveCursor(text), ...pause.end])

  const withWritersPaused = Effect.acquireUseRelease(
    Effect.flatMap(Clock.currentTimeMillis, (now) => batch.write(pause.begin(run.id, now + pauseMs))),
    () => attempt(sealed),
    () => Effect.ignore(batch.write(pause.end)),
  )
  return yield* attempt(sealed).pipe(
    Effect.retry({ times: racesBeforePause - 1, while: lostRace }),
    Effect.catch((error) => (lostRace(error) ? withWritersPaused : Effect.fail(error))),
  )
})
