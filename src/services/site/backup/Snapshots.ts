/** The site as of one commit. Reliable only under the lock, which keeps anything from being removed from the log. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { FileRule } from "../../../lib/site/backup/Files.ts"
import type { ArchivedTable } from "../../../lib/site/backup/Tables.ts"
import type { StorageError } from "../../platform/StorageError.ts"

export type Row = Readonly<Record<string, unknown>>

/** The values of a table's key. Empty comes before the first row. */
export const RowKey = Schema.Array(Schema.Union([Schema.String, Schema.Int]))
export type RowKey = typeof RowKey.Type

export interface Snapshot {
  readonly epoch: string
  readonly commit: number
  readonly documents: number
  /** About how many rows there are to read. */
  readonly rows: number
  /** A restore or a clear has begun and not ended. */
  readonly rebuilding: boolean
  readonly lastBackupAt: number
  /** The rows of each of `identityTables`. */
  readonly identities: ReadonlyArray<ReadonlyArray<Row>>
}

type Read<A> = Effect.Effect<A, StorageError>

export class Snapshots extends Context.Service<
  Snapshots,
  {
    readonly take: Read<Snapshot>
    /** The next rows, up to `limit` of them and about `pieceTargetBytes`. */
    rows(
      table: ArchivedTable,
      page: { readonly commit: number; readonly after: RowKey; readonly limit: number },
    ): Read<{ readonly rows: ReadonlyArray<Row>; readonly more: boolean }>
    /** Those of the names that the log holds, up to a commit or in all. */
    named(rule: FileRule, names: ReadonlyArray<string>, commit?: number): Read<ReadonlySet<string>>
    /** Keys that the log names up to the commit, and that the backup made at `createdAt` did not find. */
    missingFiles(commit: number, createdAt: number): Read<ReadonlyArray<string>>
  }
>()("pawl/site/Snapshots") {}
