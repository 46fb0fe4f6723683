import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Finding, HealthCheck } from "../../../services/platform/Health.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import type { Entities } from "../../../services/site/Entities.ts"
import { purgeDuty } from "../../../services/site/public/EdgeCache.ts"
import { Stamps } from "../../../services/site/public/Stamps.ts"
import { Sleepers } from "../../../services/site/publish/Sleepers.ts"
import type { SiteConfig } from "../../../services/site/SiteConfig.ts"
import { configuredOrigin } from "../public/pages.ts"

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

/** Only a warning, since the edge drops every page after a minute by itself. */
export const purgeCheck: HealthCheck<Stamps> = {
  name: "cache purge",
  run: Effect.gen(function* () {
    const { positions } = yield* (yield* Stamps).changes(purgeDuty, { prefix: "", limit: 0 })
    const error = positions.get(purgeDuty)?.error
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
