import * as Effect from "effect/Effect"
import { Output } from "../../../services/cli/Output.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import type { ScheduleFilter } from "../../../services/site/publish/Schedules.ts"
import { siteClient } from "./client.ts"

/** Lists the schedules that wait for a person, if the caller may read them. */
export const noteHeldSchedules = Effect.fnUntraced(
  function* (filter: Pick<ScheduleFilter, "by">) {
    const output = yield* Output
    const { publishing } = yield* siteClient
    const { count, schedules } = yield* publishing.schedules({ query: { ...filter, held: true } })
    if (count === 0) return
    const rows = schedules.map(({ id, title, at }) => [formatInstant(at), title || "Untitled", id])
    const table = output.table(["Due", "Document or release", ""], rows)
    yield* output.note(`Held until someone publishes or schedules them again: ${count}\n${table}`)
  },
  Effect.catchTag("Forbidden", () => Effect.void),
)
