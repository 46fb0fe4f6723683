import { releaseHead } from "../releases/open.ts"
import { createReleaseLink, listReleaseLinks, revokeReleaseLinks } from "../releases/preview.ts"
import { CurrentActor } from "../../../services/site/Access.ts"
import { discardRelease } from "../releases/discard.ts"
import { undoRelease } from "../releases/undo.ts"
import { publishRelease, scheduleRelease, unscheduleRelease } from "../releases/publish.ts"
import { keepChange, takeOutChange } from "../releases/pending.ts"
import { describeRelease, releaseSummaryOf } from "../releases/present.ts"
import { defaultPageSize, pageOf } from "../../../services/site/api/Paging.ts"
import { createRelease, deleteRelease, renameRelease } from "../releases/manage.ts"
import { addDocuments, keepDocument, takeOutDocument, type Wanted } from "../releases/pins.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { Releases } from "../../../services/site/releases/Releases.ts"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Effect from "effect/Effect"

const add = (id: string, wanted: ReadonlyArray<Wanted>) =>
  addDocuments(id, wanted).pipe(Effect.andThen(releaseHead(id)), Effect.map(releaseSummaryOf))

export const releases = HttpApiBuilder.group(SiteApi, "releases", (handlers) =>
  handlers.handleAll({
    list: Effect.fnUntraced(function* ({ query: { limit = defaultPageSize, ...filter } }) {
      const { token, collections } = yield* CurrentActor
      const heads = yield* (yield* Releases).list({ ...filter, ...(collections && { token }), limit: limit + 1 })
      const { rows, next } = pageOf(heads, limit, ({ release }) => release.id)
      return { releases: rows.map(releaseSummaryOf), next }
    }),
    create: ({ payload }) => Effect.map(createRelease(payload.name, payload), releaseSummaryOf),
    get: ({ params }) => describeRelease(params.id),
    rename: ({ params, payload }) => renameRelease(params.id, payload.name),
    delete: ({ params }) => deleteRelease(params.id),
    discard: ({ params }) => discardRelease(params.id),
    addDocument: ({ params, payload }) => add(params.id, [{ id: params.document, ...payload }]),
    addDocuments: ({ params, payload }) => add(params.id, payload.documents),
    removeDocument: ({ params }) => takeOutDocument(params.id, params.document),
    removeChange: ({ params, query }) => takeOutChange(params.id, query.type, query.id),
    createPreviewLink: ({ params, query }) => createReleaseLink(params.id, query.hours),
    previewLinks: ({ params }) => listReleaseLinks(params.id),
    revokePreviewLinks: ({ params }) => revokeReleaseLinks(params.id),
    keep: ({ params, payload: { type, id } }) =>
      type === "document" ? keepDocument(params.id, id) : keepChange(params.id, type, id),
    publish: ({ params, payload }) => publishRelease(params.id, payload?.version),
    schedule: ({ params, payload }) => scheduleRelease(params.id, payload.at, payload.version),
    cancelSchedule: ({ params }) => unscheduleRelease(params.id),
    undo: ({ params }) => undoRelease(params.id),
  }),
)
