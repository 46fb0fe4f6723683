import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as Schema from "effect/Schema"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { Access, Needs } from "../Access.ts"
import { Backup } from "../backup/Backups.ts"
import { ArchiveSource, Seen, UploadId } from "../backup/Restores.ts"
import { limits } from "../model/Limits.ts"
import { RunAccepted } from "./RunsApi.ts"

/** What to send in each part but the last. A request may have 100 MB on every Cloudflare plan. */
export const uploadPartBytes = 32 * 2 ** 20
export const maxUploadPartBytes = 100_000_000

const PartNumber = Schema.Int.check(Schema.isBetween({ minimum: 1, maximum: 10_000 }))

/** The name of the file that was uploaded. The run shows it as its `label`. */
export const UploadName = Schema.optionalKey(Schema.String.check(Schema.isMaxLength(limits.fileNameLength)))

const params = { id: Schema.String }

export class BackupsApi extends HttpApiGroup.make("backups")
  .add(
    HttpApiEndpoint.get("list", "/", { success: Schema.Struct({ backups: Schema.Array(Backup) }) }),
    HttpApiEndpoint.post("start", "/", { success: RunAccepted }),
    HttpApiEndpoint.get("get", "/:id", { params, success: Backup, error: NotFound }),
    /** The archive with its files: all of it, or one part. The parts end to end are the whole. */
    HttpApiEndpoint.get("download", "/:id/archive", {
      params,
      query: { part: Schema.optionalKey(Schema.Int) },
      success: HttpApiSchema.StreamUint8Array({ contentType: "application/gzip" }),
      error: NotFound,
    }),
    /** Says that every part is safe outside the account. A whole download says so by itself. */
    HttpApiEndpoint.post("copied", "/:id/copied", { params, error: NotFound }),
  )
  .annotateEndpoints(Needs, "backup")
  .middleware(Access)
  .prefix("/api/admin/backups") {}

/** A request that removes content must name the action in `confirm`, so that it cannot happen by accident. */
const confirmation = <const Word extends string>(word: Word) =>
  Schema.Literal(word).annotateKey({ messageMissingKey: `Send "confirm": "${word}" to go ahead` })

export class RestoreApi extends HttpApiGroup.make("restore")
  .add(
    HttpApiEndpoint.post("startUpload", "/uploads", {
      success: Schema.Struct({ id: Schema.String, partBytes: Schema.Int }).pipe(HttpApiSchema.status(201)),
    }),
    /** The body is the part itself. Parts count from 1, may differ in size, and can be sent again. */
    HttpApiEndpoint.put("uploadPart", "/uploads/:id/:part", {
      params: { id: UploadId, part: PartNumber },
      payload: Schema.Uint8Array.pipe(HttpApiSchema.asUint8Array()),
    }),
    /** Whether `restore` would find the site empty. If not, `seen` is for `replace` or `clear`. */
    HttpApiEndpoint.get("target", "/restore", { success: Schema.Struct({ empty: Schema.Boolean, seen: Seen }) }),
    HttpApiEndpoint.post("restore", "/restore", {
      payload: Schema.Struct({ source: ArchiveSource, name: UploadName }),
      success: RunAccepted,
      error: [NotFound, Conflict],
    }),
    /** Checks the archive, backs the site up, clears it and restores the archive. */
    HttpApiEndpoint.post("replace", "/restore/replace", {
      payload: Schema.Struct({ source: ArchiveSource, name: UploadName, confirm: confirmation("replace"), seen: Seen }),
      success: RunAccepted,
      error: [NotFound, Conflict],
    }),
    /** Backs the site up and clears it. */
    HttpApiEndpoint.post("clear", "/clear", {
      payload: Schema.Struct({ confirm: confirmation("clear"), seen: Seen }),
      success: RunAccepted,
      error: Conflict,
    }),
    HttpApiEndpoint.post("prune", "/prune", { success: RunAccepted }),
    HttpApiEndpoint.post("sweep", "/sweep", { success: RunAccepted }),
  )
  .annotateEndpoints(Needs, "restore")
  .middleware(Access)
  .prefix("/api/admin") {}
