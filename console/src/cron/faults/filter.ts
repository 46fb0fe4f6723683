/** The filter of the list of faults, as the screen's address has it. */
import * as Schema from "effect/Schema"
import type { FaultFilter } from "../../../../src/services/cron/api/FaultsApi.ts"
import { FaultOutcome } from "../../../../src/services/cron/Run.ts"

export const faultsLink = (filter: FaultFilter): string =>
  `/faults?${new URLSearchParams(Object.entries(filter).map(([key, value]) => [key, String(value)])).toString()}`

export const filterOf = (get: (key: string) => string): FaultFilter => {
  const time = (key: string) => (/^\d{1,14}$/.test(get(key)) ? Number(get(key)) : undefined)
  const outcome = get("outcome")
  return {
    outcome: Schema.is(FaultOutcome)(outcome) ? outcome : undefined,
    app: get("app") || undefined,
    prefix: get("prefix").trim() || undefined,
    from: time("from"),
    to: time("to"),
  }
}
