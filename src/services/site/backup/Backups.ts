/** ExportBackup, and the record of the archives that it has made. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Piece } from "../../../lib/site/backup/Manifest.ts"
import type { Write } from "../../platform/Batch.ts"
import { formatInstant, Instant } from "../../platform/Instant.ts"
import type { StorageError } from "../../platform/StorageError.ts"
import { defineWorkflow } from "../../platform/Workflow.ts"

export const BackupId = Schema.String.check(
  Schema.isPattern(/^\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d\.\d{3}Z$/, {
    message: "Expected the id of a backup, such as 2027-03-01T03-00-00.000Z",
  }),
)

/** Its time, without the colons that Windows refuses in a file's name. */
export const backupIdAt = (createdAt: number): string => formatInstant(createdAt).replaceAll(":", "-")

export const Backup = Schema.Struct({
  id: Schema.String,
  createdAt: Instant,
  /** It holds the site as it was after this commit. */
  commit: Schema.Int,
  documents: Schema.Int,
  /** Of the stored archive. A download adds about `fileBytes`. */
  size: Schema.Int,
  files: Schema.Int,
  fileBytes: Schema.Int,
  /** Up to 100 files that the content names, and that were not in the bucket. */
  missingFiles: Schema.Array(Schema.String),
  /** How many parts a download has. */
  parts: Schema.Int,
  copiedAt: Schema.NullOr(Instant),
})
export type Backup = typeof Backup.Type

export const ExportBackup = defineWorkflow({
  name: "ExportBackup",
  binding: "EXPORT",
  params: Schema.Struct({ nightly: Schema.Boolean }),
  result: Backup,
})

export const BegunBackup = Schema.Struct({
  id: Schema.String,
  createdAt: Schema.Int,
  epoch: Schema.String,
  commit: Schema.Int,
  documents: Schema.Int,
  rows: Schema.Int,
  /** How many pieces it begins with. */
  pieces: Schema.Int,
})
export type BegunBackup = typeof BegunBackup.Type

export interface StoredPiece extends Piece {
  readonly position: number
  readonly packedSize: number
}

export interface HashedFile {
  readonly key: string
  readonly uploadedAt: number
  readonly sha256: string
}

type Read<A> = Effect.Effect<A, StorageError>

export class Backups extends Context.Service<
  Backups,
  {
    /** Those that were verified, newest first. */
    readonly list: Read<ReadonlyArray<Backup>>
    get(id: string): Read<Backup | undefined>
    readonly latest: Read<Backup | undefined>
    /** When the newest backup that has been downloaded was made, even if it has since expired. */
    readonly lastCopyMadeAt: Read<number | undefined>
    /** Of every backup, verified or not. */
    readonly ids: Read<ReadonlyArray<string>>
    /**
     * Ids of all but the newest `kept`, and the last of each of as many days, so that a burst of backups does not push
     * out the nights before it. Those that were never finished are among them.
     */
    expired(kept: number): Read<ReadonlyArray<string>>
    pieces(id: string, page?: { readonly from: number; readonly limit: number }): Read<ReadonlyArray<StoredPiece>>
    /** What earlier backups found for these keys. */
    hashes(keys: ReadonlyArray<string>): Read<ReadonlyArray<HashedFile>>
    begin(backup: BegunBackup, runId: string): Write
    addPieces(id: string, pieces: ReadonlyArray<StoredPiece>): Write
    /** Keeps these blobs for as long as the backup. */
    addFiles(backup: BegunBackup, files: ReadonlyArray<HashedFile>, bytes: number): Write
    describe(id: string, size: number, missingFiles: ReadonlyArray<string>): Write
    markVerified(id: string, now: number): Write
    markCopied(id: string, now: number): Write
    /** From here on they cannot be downloaded, and hold no blobs. */
    withdraw(ids: ReadonlyArray<string>): Write
    forget(ids: ReadonlyArray<string>): Write
  }
>()("pawl/site/Backups") {}
