/**
 * A loop does none of its Workflow's work. It starts each night's work as a run of its own, so a bad night cannot end
 * it, and the run's id names the day, so no night runs twice.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { dayMs, hourMs } from "../../lib/platform/Durations.ts"
import { formatInstant } from "../../services/platform/Instant.ts"
import { Runs, systemActor } from "../../services/platform/Runs.ts"
import { plannedStep, Skipped, Steps } from "../../services/platform/Steps.ts"
import { type Definition, fromJsonText, type Payload } from "../../services/platform/Workflow.ts"
import { sleepUntil } from "./sleepUntil.ts"

export interface Daily<Params> {
  readonly atHourUtc: number
  readonly params: Params
}

const latestNight = (atHourUtc: number, now: number): number =>
  Math.floor((now - atHourUtc * hourMs) / dayMs) * dayMs + atHourUtc * hourMs

/** Also makes up for a night on which the loop was dead. Gives the time of the next. */
const startLatestNight = Effect.fnUntraced(function* <Params>(
  definition: Definition<Params>,
  daily: Daily<Params>,
  since: number,
) {
  const night = latestNight(daily.atHourUtc, yield* Clock.currentTimeMillis)
  const id = `${definition.name}-${formatInstant(night).slice(0, 10)}`
  if (night >= since) yield* (yield* Runs).start(definition, daily.params, { id, actor: systemActor })
  return night + dayMs
})

export const dailyLoop = Effect.fnUntraced(function* <Params>(
  definition: Definition<Params>,
  daily: Daily<Params> | undefined,
  instance: Payload,
) {
  if (daily === undefined) return yield* new Skipped({ reason: `${definition.name} no longer runs daily.` })
  const steps = yield* Steps
  const since = yield* fromJsonText(Schema.Finite, instance.params, "The loop's start")

  for (let continues = false; ; continues = true) {
    const next = yield* plannedStep(
      { name: "start the night's run", result: Schema.Finite, repeatable: true, continues },
      startLatestNight(definition, daily, since),
    )
    yield* steps.handOverIfLong
    yield* sleepUntil("wait for the next night", next, { continues })
  }
})
