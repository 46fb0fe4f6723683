import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { readSettings } from "../../../services/site/Entities.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { orUnavailable } from "../../platform/answer.ts"
import { saveSettings } from "../settings.ts"

export const settings = HttpApiBuilder.group(SiteApi, "settings", (handlers) =>
  handlers.handleAll({
    get: () => orUnavailable(readSettings),
    save: ({ payload }) => orUnavailable(saveSettings(payload)),
  }),
)
