/** From a checked archive into the bucket and the database. */
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type * as Tar from "effect/encoding/Tar"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import {
  BadArchive,
  filesFolder,
  fromJsonLines,
  pathInManifest,
  tableFolder,
} from "../../../../../lib/site/backup/Manifest.ts"
import { type ReadError, readSegment } from "../../../../../lib/site/backup/Segments.ts"
import type { ArchivedTable } from "../../../../../lib/site/backup/Tables.ts"
import { CurrentRun } from "../../../../../services/platform/Steps.ts"
import { ArchiveEntries, Restores } from "../../../../../services/site/backup/Restores.ts"
import type { Row } from "../../../../../services/site/backup/Snapshots.ts"
import { chunked } from "../../../../platform/inChunks.ts"
import { putOnce } from "../../../backup/bucket.ts"
import { type OpenArchive, pieceText, readingArchive } from "./check.ts"

const smallFileBytes = 2 * 2 ** 20

/** An entry must be read before the next. A small one is read into memory, so that its put can overlap with others. */
const readFile = Effect.fnUntraced(function* ({ header, body }: Tar.Entry<ReadError>) {
  const path = pathInManifest(header.path)
  if (!path?.startsWith(filesFolder)) return Effect.void
  const key = path.slice(filesFolder.length)
  if (header.size <= smallFileBytes) return putOnce(key, yield* Stream.mkUint8Array(body))
  yield* putOnce(key, { stream: yield* Stream.toReadableStreamEffect(body), size: header.size })
  return Effect.void
})

/** Nothing names these files until the tables are in, so the site can stay open meanwhile. */
export const copyFiles = (open: OpenArchive, from: number) =>
  chunked({ cursor: Schema.Int, from, ...readingArchive }, function* (offset) {
    const archive = yield* open
    const { end } = yield* readSegment(archive, offset, (entries) =>
      entries.pipe(
        Stream.mapEffect(readFile),
        Stream.mapEffect((put) => put, { concurrency: 4 }),
        Stream.runDrain,
      ),
    )
    return { cursor: end, done: end >= archive.size, progress: { done: end, total: archive.size, unit: "bytes" } }
  })

const AnyRow = Schema.declare((row): row is Row => typeof row === "object" && row !== null)

const Cursor = Schema.Struct({ table: Schema.String, after: Schema.String, rows: Schema.Int })

const startOf = ([first]: ReadonlyArray<ArchivedTable>) => ({ table: first?.name ?? "", after: "", rows: 0 })

export const insertTables = (tables: ReadonlyArray<ArchivedTable>, total?: number) =>
  chunked({ cursor: Cursor, from: startOf(tables), errors: BadArchive }, function* (at) {
    const restores = yield* Restores
    const run = yield* CurrentRun
    for (const table of Arr.dropWhile(tables, ({ name }) => name !== at.table)) {
      const after = table.name === at.table ? at.after : ""
      const piece = yield* (yield* ArchiveEntries).next(run.id, tableFolder(table.name), after)
      if (piece === undefined) continue
      const rows = yield* fromJsonLines(AnyRow, piece.path, yield* pieceText(piece))
      const cursor = { table: table.name, after: piece.path, rows: at.rows + rows.length }
      return {
        cursor,
        done: false,
        writes: [restores.requireClosedBy(run.id), restores.insert(table, rows)],
        progress: { done: cursor.rows, ...(total !== undefined && { total }), unit: "rows" },
      }
    }
    return { cursor: at, done: true }
  })
