import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { Runs } from "../../../services/platform/Runs.ts"
import { CurrentActor } from "../../../services/site/Access.ts"
import { Schedules } from "../../../services/site/publish/Schedules.ts"
import { RebuildSearchIndex } from "../../../services/site/publish/Workflows.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { orUnavailable } from "../../platform/answer.ts"
import { createPreviewLink, listPreviewLinks, previewUnsaved, revokePreviewLinks } from "../public/previewRequests.ts"
import { cancelSchedule, requestPublish, requestSchedule, requestUnpublish } from "../publish/requests.ts"

export const publishing = HttpApiBuilder.group(SiteApi, "publishing", (handlers) =>
  handlers.handleAll({
    publish: ({ params, query, payload }) => orUnavailable(requestPublish(params.id, query.version, payload?.version)),
    unpublish: ({ params }) => orUnavailable(requestUnpublish(params.id)),
    schedule: ({ params, payload }) => orUnavailable(requestSchedule(params.id, payload.at, payload.version)),
    cancelSchedule: ({ params }) => orUnavailable(cancelSchedule(params.id)),
    schedules: ({ query }) => orUnavailable(Schedules.use((schedules) => schedules.list(query))),
    createPreviewLink: ({ params, query }) => orUnavailable(createPreviewLink(params.id, query.hours)),
    previewLinks: ({ params }) => orUnavailable(listPreviewLinks(params.id)),
    revokePreviewLink: ({ params }) => orUnavailable(revokePreviewLinks(params.id, params.link)),
    revokePreviewLinks: ({ params }) => orUnavailable(revokePreviewLinks(params.id)),
    preview: ({ payload }) => orUnavailable(previewUnsaved(payload)),
    rebuildSearch: Effect.fnUntraced(
      function* () {
        const { id: actor } = yield* CurrentActor
        return { runId: yield* (yield* Runs).start(RebuildSearchIndex, { force: true }, { actor }) }
      },
      Effect.catchTag("GuardFailed", Effect.die),
      orUnavailable,
    ),
  }),
)
