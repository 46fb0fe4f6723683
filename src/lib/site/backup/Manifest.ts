/** What is in an archive. docs/backup-format.md describes it, and later releases must go on reading it. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { isContentFile } from "./Files.ts"
import { sha256 } from "./Hashes.ts"
import { archivedTables } from "./Tables.ts"

export class BadArchive extends Schema.TaggedError<BadArchive>()("BadArchive", { message: Schema.String }) {
  readonly permanent = true
}

export const formatName = "pawl-backup"
export const formatVersion = 1

export const manifestPath = "manifest.json"
export const tableFolder = (table: string): string => `tables/${table}/`
export const filesInventory = "inventory/files/"
export const pagesInventory = "inventory/pages/"
export const filesFolder = "files/"

export const piecePath = (folder: string, number: number): string => `${folder}${String(number).padStart(6, "0")}.jsonl`

/** A piece is closed at about this size, which keeps a step's memory flat. */
export const pieceTargetBytes = 2 * 2 ** 20

/** Of a piece or the manifest. No writer comes near it. */
export const maxPieceBytes = 24 * 2 ** 20

const Piece = Schema.Struct({ path: Schema.String, rows: Schema.Int, size: Schema.Int, sha256: Schema.String })
export type Piece = typeof Piece.Type

const listFields = { rows: Schema.Int, sha256: Schema.String, pieces: Schema.Array(Piece) }
const List = Schema.Struct(listFields)
export type List = typeof List.Type

const Heading = Schema.Struct({ format: Schema.Literal(formatName), version: Schema.Int })

export const Manifest = Schema.Struct({
  ...Heading.fields,
  id: Schema.String,
  createdAt: Schema.String,
  commit: Schema.Int,
  documents: Schema.Int,
  tables: Schema.Record(Schema.String, Schema.Struct({ columns: Schema.Array(Schema.String), ...listFields })),
  inventory: Schema.Struct({ files: List, pages: List }),
  missingFiles: Schema.Array(Schema.String),
})
export type Manifest = typeof Manifest.Type

/** A row of the inventory of files. */
export const ListedFile = Schema.Struct({
  key: Schema.String.check(Schema.makeFilter((key) => isContentFile(key) || "Expected the key of a file of content")),
  size: Schema.Int,
  sha256: Schema.String,
})
export type ListedFile = typeof ListedFile.Type

/** A list's hash is that of what `sha256sum` prints for its pieces, so it can be made in steps and checked in a shell. */
export const listOf = (pieces: ReadonlyArray<Piece>): List => ({
  rows: pieces.reduce((sum, { rows }) => sum + rows, 0),
  sha256: sha256(pieces.map((piece) => `${piece.sha256}  ${piece.path}\n`).join("")),
  pieces: pieces.map(({ path, rows, size, sha256 }) => ({ path, rows, size, sha256 })),
})

/** Each list with the folder that holds its pieces. */
export const listsIn = ({ tables, inventory }: Manifest): ReadonlyArray<readonly [folder: string, list: List]> => [
  ...Object.entries(tables).map(([name, list]) => [tableFolder(name), list] as const),
  [filesInventory, inventory.files],
  [pagesInventory, inventory.pages],
]

export const toJsonLines = (rows: ReadonlyArray<unknown>): string =>
  rows.map((row) => `${JSON.stringify(row)}\n`).join("")

const decodeJson = <A>(schema: Schema.Codec<A, unknown>, path: string, json: string): Effect.Effect<A, BadArchive> =>
  Effect.mapError(
    Schema.decodeEffect(Schema.fromJsonString(schema))(json),
    ({ message }) => new BadArchive({ message: `${path} in the archive cannot be read: ${message.slice(0, 300)}` }),
  )

export const fromJsonLines = <A>(
  row: Schema.Codec<A, unknown>,
  path: string,
  text: string,
): Effect.Effect<ReadonlyArray<A>, BadArchive> =>
  decodeJson(Schema.Array(row), path, `[${text.trimEnd().replaceAll("\n", ",")}]`)

const fromNewerPawl = (what: string): BadArchive =>
  new BadArchive({ message: `The archive was made by a newer Pawl: ${what}. Update Pawl, then restore it.` })

export const readManifest = Effect.fnUntraced(function* (json: string) {
  const { version } = yield* decodeJson(Heading, manifestPath, json)
  if (version > formatVersion) {
    return yield* fromNewerPawl(`its format is version ${version}, and this release reads up to ${formatVersion}`)
  }
  const manifest = yield* decodeJson(Manifest, manifestPath, json)
  for (const [name, { columns }] of Object.entries(manifest.tables)) {
    const known = archivedTables.find((table) => table.name === name)?.columns ?? []
    const unknown = columns.find((column) => !known.includes(column))
    if (unknown !== undefined) return yield* fromNewerPawl(`this release has no ${name}.${unknown}`)
  }
  for (const [folder, { sha256, pieces }] of listsIn(manifest)) {
    if (listOf(pieces).sha256 === sha256) continue
    return yield* new BadArchive({ message: `The archive was altered: the manifest's hash of ${folder} is wrong.` })
  }
  if (!manifest.tables["commits"]?.rows) return yield* new BadArchive({ message: "The archive holds no commits." })
  return manifest
})

const ownPath = /(?:^|\/)(manifest\.json|(?:tables|inventory)\/\w+\/\d+\.jsonl)$/

/**
 * An entry's path as the manifest writes it, or undefined if it is none of ours. Repacking an archive may put it all
 * under "./" or a folder, and macOS adds files of its own.
 */
export const pathInManifest = (path: string): string | undefined => {
  if (/(?:^|\/)(?:\._[^/]*|\.DS_Store)$/.test(path)) return undefined
  for (const { index } of `/${path}`.matchAll(/\/(?=files\/)/g)) {
    if (isContentFile(path.slice(index + filesFolder.length))) return path.slice(index)
  }
  return ownPath.exec(path)?.[1]
}
