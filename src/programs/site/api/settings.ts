import { changingRelease, readingRelease } from "../releases/pending.ts"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { readSettings } from "../../../services/site/Entities.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { saveSettings } from "../settings.ts"

export const settings = HttpApiBuilder.group(SiteApi, "settings", (handlers) =>
  handlers.handleAll({
    get: ({ query }) => readingRelease(query.release, readSettings),
    save: ({ query, payload }) => changingRelease(query.release, saveSettings(payload)),
  }),
)
