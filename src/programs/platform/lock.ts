/** Steps for Workflows that must not overlap: backup, import, rewind, migration, prune and sweep. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { Locks } from "../../services/platform/Locks.ts"
import { CurrentRun, plannedStep, Skipped, type Step, Steps } from "../../services/platform/Steps.ts"
import { nextRetryAt } from "./retryBudget.ts"
import { sleepUntil } from "./sleepUntil.ts"

export interface LockOptions {
  /** Names of Workflows. If one of them holds the lock, this run ends as skipped instead of waiting. */
  readonly yieldTo?: ReadonlyArray<string>
}

const name = "take the lock"
/** After these, it asks twice a minute. */
const backoff = Schedule.exponential("250 millis").pipe(Schedule.upTo({ times: 7 }))
const longestWaitMs = 30_000
const NextTry = Schema.NullOr(Schema.Finite)

/** Null once the lock is ours, and otherwise when to ask again. */
const ask = Effect.fnUntraced(function* ({ yieldTo = [] }: LockOptions, tries: number) {
  const holder = yield* (yield* Locks).acquire
  if (holder.runId === (yield* CurrentRun).id) return null
  if (yieldTo.includes(holder.workflow)) return yield* new Skipped({ reason: "Other bulk work was running." })
  return (yield* nextRetryAt(backoff, tries)) ?? (yield* Clock.currentTimeMillis) + longestWaitMs
})

/** Waits for the lock for as long as it takes. The run then holds it until it ends, however it ends. */
export const takeLock: (options?: LockOptions) => Step<void, never, Locks> = Effect.fnUntraced(function* (
  options = {},
) {
  const steps = yield* Steps
  for (let tries = 0; ; tries++) {
    const nextTry = yield* plannedStep(
      { name, result: NextTry, repeatable: true, continues: tries > 0 },
      ask(options, tries),
    )
    if (nextTry === null) return
    yield* steps.handOverIfLong
    yield* sleepUntil(name, nextTry, { continues: true })
  }
})

/** For a run with long work left that others may overlap. */
export const releaseLock: Step<void, never, Locks> = plannedStep(
  { name: "release the lock", repeatable: true },
  Locks.use((locks) => locks.release),
)
