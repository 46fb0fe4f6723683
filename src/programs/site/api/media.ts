import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as HttpServerRequest from "effect/http/HttpServerRequest"
import { BadRequest } from "../../../services/platform/Refusals.ts"
import { CurrentActor } from "../../../services/site/Access.ts"
import type { MediaDetail } from "../../../services/site/api/MediaApi.ts"
import { defaultPageSize, pageOf } from "../../../services/site/api/Paging.ts"
import { Documents } from "../../../services/site/Documents.ts"
import { isPublic, MediaLibrary } from "../../../services/site/MediaLibrary.ts"
import type { Entity } from "../../../services/site/model/Entity.ts"
import { timeOfId } from "../../../services/site/model/Ids.ts"
import { limits } from "../../../services/site/model/Limits.ts"
import { mediaUrl, widthsOf } from "../../../services/site/model/Media.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { existing } from "../commit.ts"
import { recoverMedia, saveMedia, trashMedia, uploadMedia } from "../media/library.ts"
import { sendOriginal } from "../media/serve.ts"
import { fileTooLarge } from "../media/store.ts"
import { allowedCollections } from "../people/tokenLimits.ts"

const detailOf = ({ id, version, state }: Entity<"media">): MediaDetail => ({
  id,
  version,
  url: mediaUrl(id, state),
  widths: widthsOf(state),
  uploadedAt: timeOfId(id),
  ...state,
})

const fileIn = Effect.fnUntraced(function* (request: HttpServerRequest.HttpServerRequest, name: string) {
  if (Number(request.headers["content-length"]) > limits.mediaBytes) return yield* fileTooLarge(name)
  if (/^multipart\//i.test(request.headers["content-type"] ?? "")) {
    return yield* new BadRequest({ message: "Send the file itself as the body, not a form." })
  }
  const { body } = yield* Effect.orDie(HttpServerRequest.toWeb(request))
  return body ?? new Uint8Array()
})

export const media = HttpApiBuilder.group(SiteApi, "media", (handlers) =>
  handlers
    .handleRaw("upload", ({ request, query }) =>
      fileIn(request, query.name).pipe(
        Effect.flatMap((body) => uploadMedia({ ...query, body })),
        Effect.map(detailOf),
      ),
    )
    .handleAll({
      list: Effect.fnUntraced(function* ({ query: { limit = defaultPageSize, ...filter } }) {
        const listed = yield* (yield* MediaLibrary).list({ ...filter, limit: limit + 1 }, yield* CurrentActor)
        const { rows, next } = pageOf(listed, limit, ({ id }) => id)
        return { media: rows.map(detailOf), next }
      }),
      get: ({ params }) => existing("media", params.id).pipe(Effect.map(detailOf)),
      file: ({ params }) => existing("media", params.id).pipe(Effect.flatMap((found) => sendOriginal(found, {}))),
      uses: Effect.fnUntraced(function* ({ params }) {
        const exposures = yield* (yield* MediaLibrary).exposures([params.id])
        const uses = yield* (yield* Documents).usesOf(params.id, limits.pageSize, yield* allowedCollections)
        return { uses, public: exposures.some(isPublic) }
      }),
      save: ({ params, payload }) => saveMedia(params.id, payload).pipe(Effect.map(detailOf)),
      trash: ({ params }) => trashMedia(params.id).pipe(Effect.map(detailOf)),
      recover: ({ params }) => recoverMedia(params.id).pipe(Effect.map(detailOf)),
    }),
)
