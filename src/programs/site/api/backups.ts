import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as HttpServerRequest from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import { uploadPartKey } from "../../../lib/site/backup/Files.ts"
import { Blobs } from "../../../services/platform/Blobs.ts"
import { BadRequest, TooLarge, Unavailable } from "../../../services/platform/Refusals.ts"
import { maxUploadPartBytes, uploadPartBytes } from "../../../services/site/api/BackupsApi.ts"
import { Backups, ExportBackup } from "../../../services/site/backup/Backups.ts"
import { PrunePolicies, SweepMedia } from "../../../services/site/backup/Pruning.ts"
import { holdsContent, type RestoreParams, Restores } from "../../../services/site/backup/Restores.ts"
import { ImportContent } from "../../../services/site/ImportContent.ts"
import { newId } from "../../../services/site/model/Ids.ts"
import { Timeline } from "../../../services/site/rewind/Timeline.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { downloadPart, downloadWhole, existingBackup, noteCopy } from "../backup/download.ts"
import { startAsActor } from "../commit.ts"
import { admitRestore, requireAsConfirmed } from "../workflows/importContent/archive/rebuild.ts"

const download = Effect.fnUntraced(function* (id: string, part: number | undefined) {
  const backup = yield* existingBackup(id)
  const body = part === undefined ? yield* downloadWhole(backup) : yield* downloadPart(backup, part)
  return HttpServerResponse.raw(body, {
    contentType: "application/gzip",
    headers: { "content-disposition": `attachment; filename="pawl-${backup.id}.tar.gz"` },
  })
})

export const backups = HttpApiBuilder.group(SiteApi, "backups", (handlers) =>
  handlers.handleAll({
    list: () => Backups.use(({ list }) => Effect.map(list, (backups) => ({ backups }))),
    start: () => startAsActor(ExportBackup, { nightly: false }),
    get: ({ params }) => existingBackup(params.id),
    download: ({ params, query }) => download(params.id, query.part),
    copied: ({ params }) =>
      existingBackup(params.id).pipe(
        Effect.flatMap(({ id }) => noteCopy(id)),
        Effect.catchTag("GuardFailed", Effect.die),
      ),
  }),
)

const storePart = Effect.fnUntraced(function* (key: string, request: HttpServerRequest.HttpServerRequest) {
  const size = Number(request.headers["content-length"])
  if (size > maxUploadPartBytes) {
    return yield* new TooLarge({ message: `A part may have ${maxUploadPartBytes} bytes. Send the file in several.` })
  }
  const { body } = yield* Effect.orDie(HttpServerRequest.toWeb(request))
  if (!(size > 0) || body === null || /^multipart\//i.test(request.headers["content-type"] ?? "")) {
    return yield* new BadRequest({ message: "Send the part itself as the body, with its Content-Length, not a form." })
  }
  yield* (yield* Blobs)
    .put(key, { stream: body, size })
    .pipe(Effect.catchTag("KeyBusy", () => new Unavailable({ message: "This part was sent less than a second ago." })))
})

const startRestore = Effect.fnUntraced(function* ({ name, ...params }: RestoreParams & { readonly name?: string }) {
  yield* admitRestore(params)
  return yield* startAsActor(ImportContent, params, { label: name })
})

export const restore = HttpApiBuilder.group(SiteApi, "restore", (handlers) =>
  handlers
    .handleRaw("uploadPart", ({ request, params }) => storePart(uploadPartKey(params.id, params.part), request))
    .handleAll({
      startUpload: () => Effect.map(newId("upload"), (id) => ({ id, partBytes: uploadPartBytes })),
      target: Effect.fnUntraced(function* () {
        if (!holdsContent(yield* (yield* Restores).condition)) return { empty: true }
        return { empty: false, seen: (yield* (yield* Timeline).present).head }
      }),
      restore: ({ payload }) => startRestore({ kind: "archive", replace: false, ...payload }),
      replace: ({ payload: { confirm: _, ...asked } }) => startRestore({ kind: "archive", replace: true, ...asked }),
      clear: ({ payload: { confirm: _, ...asked } }) =>
        Effect.andThen(requireAsConfirmed(asked.seen), startAsActor(ImportContent, { kind: "clear", ...asked })),
      prune: () => startAsActor(PrunePolicies, {}),
      sweep: () => startAsActor(SweepMedia, {}),
    }),
)
