import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { CurrentOperator } from "../../../services/cron/api/Auth.ts"
import { CronApi } from "../../../services/cron/CronApi.ts"
import { Ledger } from "../../../services/cron/Ledger.ts"
import { endWindow, openWindow } from "../holds.ts"

export const windowHandlers = HttpApiBuilder.group(CronApi, "windows", (handlers) =>
  handlers.handleAll({
    list: Effect.fnUntraced(function* () {
      const { apps } = yield* CurrentOperator
      return { windows: yield* (yield* Ledger).call("windows", { apps }) }
    }),
    open: ({ payload }) => openWindow(payload),
    end: ({ params }) => endWindow(params.id),
  }),
)
