import { listNotes } from "../review/notes.ts"
import { detailOf } from "../documents/present.ts"
import { approve, approveRelease, comment, requestChanges, submit } from "../review/review.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Effect from "effect/Effect"

export const review = HttpApiBuilder.group(SiteApi, "review", (handlers) =>
  handlers.handleAll({
    submit: ({ params, payload }) => Effect.map(submit(params.id, payload ?? {}), detailOf),
    approve: ({ params, payload }) => Effect.map(approve(params.id, payload ?? {}), detailOf),
    requestChanges: ({ params, payload }) => Effect.map(requestChanges(params.id, payload ?? {}), detailOf),
    notes: ({ params }) => listNotes(params.id),
    comment: ({ params, payload }) => Effect.map(comment(params.id, payload), detailOf),
    approveRelease: ({ params, payload }) => approveRelease(params.id, payload ?? {}),
  }),
)
