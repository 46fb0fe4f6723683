import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { CronApi } from "../../../services/cron/CronApi.ts"
import { backupPage, restore } from "../backup.ts"

export const backupHandlers = HttpApiBuilder.group(CronApi, "backup", (handlers) =>
  handlers.handleAll({
    page: ({ payload }) => backupPage(payload.after),
    restore: ({ payload }) => restore(payload.backup, payload.records),
  }),
)
