/** Media files as visitors get them, at /media/<id>/<name>. */
import { releaseLinkShows } from "../public/releasePreview.ts"
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import { HttpServerRequest, ParsedSearchParams } from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import { type ByteRange, rangeOf } from "../../../lib/site/files/ByteRange.ts"
import { Blobs } from "../../../services/platform/Blobs.ts"
import { CurrentActor } from "../../../services/site/Access.ts"
import { Images, resizedType } from "../../../services/site/Images.ts"
import { type Exposure, isPublic, MediaLibrary } from "../../../services/site/MediaLibrary.ts"
import type { Entity } from "../../../services/site/model/Entity.ts"
import { mediaKey, mediaTag, photoWidths, resizedKey, widthsOf } from "../../../services/site/model/Media.ts"
import { publicHeaders } from "../../../services/site/public/EdgeCache.ts"
import { globalsStamp } from "../../../services/site/public/Stamps.ts"
import { requireBlob } from "../backup/bucket.ts"
import { mediaViewer } from "../people/browser.ts"
import { hiddenAmong } from "../people/tokenLimits.ts"
import { actorOfBearer, isPreviewToken, presentedBearer } from "../people/tokens.ts"
import { sharedDraft } from "../public/preview.ts"
import { hasSeen } from "../public/replies.ts"

type Headers = Readonly<Record<string, string>>

const inert = /^(?:image\/(?!svg)|audio\/|video\/|application\/pdf$)/
const readable = /^(?:image\/svg|text\/(?:plain|vtt))/
const noScript = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"

/** An upload must never run as a page of this site, so risky types are sandboxed or sent as downloads. */
const safetyHeaders = (contentType: string): Headers => ({
  "x-content-type-options": "nosniff",
  ...(!inert.test(contentType) && { "content-security-policy": noScript }),
  ...(!inert.test(contentType) && !readable.test(contentType) && { "content-disposition": "attachment" }),
})

const storedBytes = (id: string, range?: ByteRange) =>
  Blobs.use((blobs) => Effect.map(requireBlob(blobs, mediaKey(id), range), ({ stream }) => stream))

export const sendOriginal = Effect.fnUntraced(function* ({ id, state }: Entity<"media">, caching: Headers) {
  const request = yield* HttpServerRequest
  const etag = `"${id}"`
  const headers = { ...caching, ...safetyHeaders(state.contentType), etag, "accept-ranges": "bytes" }
  if (hasSeen(request, etag)) return HttpServerResponse.empty({ status: 304, headers })

  const range = (request.headers["if-range"] ?? etag) === etag ? rangeOf(request.headers.range, state.size) : "whole"
  if (range === "unsatisfiable") {
    return HttpServerResponse.empty({ status: 416, headers: { "content-range": `bytes */${state.size}` } })
  }
  const part = range === "whole" ? undefined : range
  return HttpServerResponse.raw(request.method === "HEAD" ? null : yield* storedBytes(id, part), {
    status: part ? 206 : 200,
    contentType: state.contentType,
    contentLength: part?.length ?? state.size,
    headers: part
      ? { ...headers, "content-range": `bytes ${part.offset}-${part.offset + part.length - 1}/${state.size}` }
      : headers,
  })
})

const sendResized = Effect.fnUntraced(function* (id: string, width: number, caching: Headers) {
  const blobs = yield* Blobs
  const etag = `"${id}-${width}"`
  const headers = { ...caching, ...safetyHeaders(resizedType), etag }
  if (hasSeen(yield* HttpServerRequest, etag)) return HttpServerResponse.empty({ status: 304, headers })

  const kept = yield* blobs.get(resizedKey(id, width))
  if (kept) return HttpServerResponse.raw(kept.stream, { contentType: resizedType, contentLength: kept.size, headers })
  const bytes = yield* (yield* Images).resize(yield* storedBytes(id), width)
  yield* Effect.ignore(blobs.put(resizedKey(id, width), bytes))
  return HttpServerResponse.uint8Array(bytes, { contentType: resizedType, headers })
})

const lifetimeSeconds = 3600
const unresizedLifetimeSeconds = 60

/** A file can be deleted or made private. These tags purge it from the edge cache; browsers' caches stay. */
const cachingFor = (exposure: Exposure, seconds: number): Headers => {
  if (!isPublic(exposure)) return { "cache-control": "private, no-store", "x-robots-tag": "noindex" }
  const keys = [
    mediaTag(exposure.media.id),
    ...(exposure.shownBy === undefined ? [] : [globalsStamp, exposure.shownBy]),
  ]
  return { ...publicHeaders([...new Set(keys)]), "cache-control": `public, max-age=${seconds}` }
}

/** Whether the request is from someone who may read drafts, or from a preview link's page that shows the file. */
const maySeeUnpublished = Effect.fnUntraced(function* (id: string, preview: unknown) {
  if (typeof preview === "string" && (yield* isPreviewToken(preview)))
    return yield* (yield* MediaLibrary).showsInPreview(id)
  if (typeof preview === "string" && (yield* sharedDraft(preview))?.content.uses.includes(id)) return true
  if (typeof preview === "string" && (yield* releaseLinkShows(preview, id))) return true
  const bearer = yield* presentedBearer
  if (bearer === undefined) return (yield* mediaViewer) !== undefined
  const actor = yield* actorOfBearer(bearer)
  if (!actor?.permissions.includes("read")) return false
  return (yield* Effect.provideService(hiddenAmong([id]), CurrentActor, actor)).length === 0
})

const serveMedia = Effect.gen(function* () {
  const id = `media_${(yield* HttpRouter.params).ulid}`
  const { w, preview } = yield* ParsedSearchParams
  const width = photoWidths.find((offered) => String(offered) === w)
  if (w !== undefined && width === undefined) {
    return HttpServerResponse.text(`"w" must be one of ${photoWidths.join(", ")}.`, { status: 400 })
  }
  const [exposure] = yield* (yield* MediaLibrary).exposures([id])
  if (exposure?.media.state.deletedAt !== null || !(isPublic(exposure) || (yield* maySeeUnpublished(id, preview)))) {
    return HttpServerResponse.text("There is no such file.", { status: 404 })
  }

  const { media } = exposure
  if (width === undefined || !widthsOf(media.state).includes(width)) {
    return yield* sendOriginal(media, cachingFor(exposure, lifetimeSeconds))
  }
  return yield* sendResized(id, width, cachingFor(exposure, lifetimeSeconds)).pipe(
    // The original is safe to serve instead: its location data is removed and its orientation is kept.
    Effect.catchTag("NotResized", ({ message }) =>
      Effect.andThen(Effect.logWarning(message), sendOriginal(media, cachingFor(exposure, unresizedLifetimeSeconds))),
    ),
  )
})

/** The prefix is part of the route, so that documents may live under /media too. */
export const mediaRoutes = HttpRouter.add("GET", "/media/media_:ulid/:name", serveMedia)
