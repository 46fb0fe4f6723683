import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { defaultPageSize } from "../../../services/site/api/Paging.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { readTimeline } from "../timeline.ts"
import { requestRewind } from "../workflows/restoreVersion/request.ts"

export const timeTravel = HttpApiBuilder.group(SiteApi, "timeTravel", (handlers) =>
  handlers.handleAll({
    timeline: ({ query }) => readTimeline({ limit: defaultPageSize, ...query }),
    rewind: ({ payload }) => requestRewind(payload),
  }),
)
