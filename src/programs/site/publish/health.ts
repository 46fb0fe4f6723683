import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { counted } from "../../../services/platform/Counted.ts"
import type { Finding, HealthCheck } from "../../../services/platform/Health.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import type { Entities } from "../../../services/site/Entities.ts"
import { purgeTask } from "../../../services/site/public/EdgeCache.ts"
import { Stamps } from "../../../services/site/public/Stamps.ts"
import { Schedules } from "../../../services/site/publish/Schedules.ts"
import { ScheduledRuns } from "../../../services/site/publish/ScheduledRuns.ts"
import type { SiteConfig } from "../../../services/site/SiteConfig.ts"
import { configuredOrigin } from "../public/pages.ts"

/** Longer than a step's retries and the keeper's next check. */
const graceMs = 10 * 60_000

export const schedulesCheck: HealthCheck<Schedules | ScheduledRuns> = {
  name: "schedules",
  run: Effect.gen(function* () {
    const now = yield* Clock.currentTimeMillis
    const due = ({ title, at }: { title: string; at: number }): string =>
      `"${title || "Untitled"}" ${at > now ? "is" : "was"} due at ${formatInstant(at)}`
    const late = yield* (yield* ScheduledRuns).overdue(now - graceMs)
    if (late) {
      return { status: "failing", detail: `${due(late)} and is not published. See: pawl site runs` } satisfies Finding
    }
    const { count, schedules } = yield* (yield* Schedules).list({ held: true })
    if (schedules[0] === undefined) return { status: "ok", detail: "None is overdue." } satisfies Finding
    const others = count > 1 ? `, with ${counted(count - 1, "other")}` : ""
    const detail = `${due(schedules[0])} and is held${others}. Publish it, or change or cancel its schedule.`
    return { status: "warning", detail } satisfies Finding
  }),
}

/** Only a warning, since the edge drops every page after a minute by itself. */
export const purgeCheck: HealthCheck<Stamps> = {
  name: "cache purge",
  run: Effect.gen(function* () {
    const { positions } = yield* (yield* Stamps).changes(purgeTask, { prefix: "", limit: 0 })
    const error = positions.get(purgeTask)?.error
    return error === undefined
      ? { status: "ok", detail: "None has failed since the last success." }
      : { status: "warning", detail: `Visitors may see a change up to a minute late. ${error}` }
  }),
}

export const originCheck: HealthCheck<Entities | SiteConfig> = {
  name: "origin",
  run: Effect.map(configuredOrigin, (origin): Finding =>
    origin === ""
      ? {
          status: "warning",
          detail:
            "None is set, so publishing renders no page ahead of its first visitor. Set the site's address in Settings.",
        }
      : { status: "ok", detail: "The site knows its address." },
  ),
}
