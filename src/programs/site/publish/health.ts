import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Finding, HealthCheck } from "../../../services/platform/Health.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { Sleepers } from "../../../services/site/publish/Sleepers.ts"

/** Longer than a step's retries and the keeper's next turn. */
const graceMs = 10 * 60_000

export const schedulesCheck: HealthCheck<Sleepers> = {
  name: "schedules",
  run: Effect.gen(function* () {
    const late = yield* (yield* Sleepers).overdue((yield* Clock.currentTimeMillis) - graceMs)
    if (late === undefined) return { status: "ok", detail: "None is overdue." } satisfies Finding
    const due = `"${late.title || "Untitled"}" was due at ${formatInstant(late.at)}`
    return late.held
      ? { status: "warning", detail: `${due} and is held. Publish it, or change or cancel its schedule.` }
      : { status: "failing", detail: `${due} and is not published. See: pawl site runs` }
  }),
}
