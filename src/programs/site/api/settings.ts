import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { readSettings } from "../../../services/site/Entities.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { saveSettings } from "../settings.ts"

export const settings = HttpApiBuilder.group(SiteApi, "settings", (handlers) =>
  handlers.handleAll({
    get: () => readSettings,
    save: ({ payload }) => saveSettings(payload),
  }),
)
