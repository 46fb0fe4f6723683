import { limits } from "../../../services/site/model/Limits.ts"
import { Calendar } from "../../../services/site/publish/Calendar.ts"
import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { Schedules } from "../../../services/site/publish/Schedules.ts"
import { RebuildSearchIndex } from "../../../services/site/publish/Workflows.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { startAsActor } from "../commit.ts"
import { allowedCollections } from "../people/tokenLimits.ts"
import { createPreviewLink, listPreviewLinks, previewUnsaved, revokePreviewLinks } from "../public/previewRequests.ts"
import {
  cancelSchedule,
  cancelTakedown,
  requestPublish,
  requestSchedule,
  requestTakedown,
  requestUnpublish,
} from "../publish/requests.ts"

export const publishing = HttpApiBuilder.group(SiteApi, "publishing", (handlers) =>
  handlers.handleAll({
    publish: ({ params, query, payload }) => requestPublish(params.id, query.version, payload?.version),
    unpublish: ({ params, payload }) =>
      payload?.at === undefined ? requestUnpublish(params.id) : requestTakedown(params.id, payload.at),
    cancelTakedown: ({ params }) => cancelTakedown(params.id),
    schedule: ({ params, payload }) => requestSchedule(params.id, payload.at, payload.version),
    cancelSchedule: ({ params }) => cancelSchedule(params.id),
    schedules: ({ query }) =>
      Effect.flatMap(allowedCollections, (allowed) => Schedules.use(({ list }) => list(query, allowed))),
    calendar: Effect.fnUntraced(function* ({ query }) {
      const entries = yield* (yield* Calendar).between(query, limits.listLength + 1)
      return { entries: entries.slice(0, limits.listLength), more: entries.length > limits.listLength }
    }),
    createPreviewLink: ({ params, query }) => createPreviewLink(params.id, query.hours),
    previewLinks: ({ params }) => listPreviewLinks(params.id),
    revokePreviewLink: ({ params }) => revokePreviewLinks(params.id, params.link),
    revokePreviewLinks: ({ params }) => revokePreviewLinks(params.id),
    preview: ({ payload }) => previewUnsaved(payload),
    rebuildSearch: () => startAsActor(RebuildSearchIndex, { force: true }),
  }),
)
