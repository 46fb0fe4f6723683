import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { CurrentOperator } from "../../../services/cron/api/Auth.ts"
import { CronApi } from "../../../services/cron/CronApi.ts"
import { BadRequest } from "../../../services/platform/Refusals.ts"
import { backfillFaults, backfillSlots, faults, resolveMany } from "../faults.ts"

export const faultHandlers = HttpApiBuilder.group(CronApi, "faults", (handlers) =>
  handlers.handleAll({
    list: ({ query: { after, limit = 100, ...filter } }) => faults(filter, after, limit),
    resolve: ({ payload: { operations, ...finding } }) => resolveMany(operations, finding),
    backfill: Effect.fnUntraced(function* ({ payload: { slots, filter, after, dryRun = false } }) {
      const bulk = { dryRun, operator: yield* CurrentOperator }
      if (slots && !filter) return yield* backfillSlots(bulk, slots)
      if (filter && !slots) return yield* backfillFaults(bulk, filter, after)
      return yield* new BadRequest({ message: 'Give either "slots" or "filter".', field: "slots" })
    }),
  }),
)
