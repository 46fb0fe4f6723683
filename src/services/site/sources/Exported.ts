/**
 * The folder that `pawl site export` writes. Other generators can build from `content` and `static`; `pawl` holds
 * what only Pawl reads.
 */
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as Yaml from "yaml"
import { formatInstant } from "../../platform/Instant.ts"
import { exportedMediaId } from "./FileNames.ts"
import { Collection } from "../model/Collection.ts"
import { type Content, valuesByName } from "../model/Content.ts"
import type { Edition } from "../model/Document.ts"
import type { Entity } from "../model/Entity.ts"
import { mediaUrl } from "../model/Media.ts"
import { Menu, Redirect } from "../model/Navigation.ts"
import { Setting } from "../model/Settings.ts"
import { Term, termId, TermKind, termKindOf } from "../model/Term.ts"
import { settings } from "./Furnishings.ts"
import { type Item, leftOut, type Native } from "./Items.ts"

/** Safe on every file system, and not hidden. */
const fileName = (name: string): string =>
  name
    .replace(/[\p{Cc}<>:"/\\|?*]|^\.|[. ]$/gu, "_")
    .replace(/^(?:con|prn|aux|nul|com\d|lpt\d|_?index|node_modules|_?drafts)(?=\.|$)/i, "$&_")

export const exportedMediaPath = (id: string, name: string): string => `static/media/${id}/${fileName(name)}`

const rows = <T extends string, S extends Schema.Top>(type: T, state: S) =>
  Schema.Struct({
    format: Schema.Literal(1),
    type: Schema.Literal(type),
    entities: Schema.Record(Schema.String, state),
  })

const DataFile = Schema.fromJsonString(
  Schema.Union([
    rows("collection", Collection),
    rows("setting", Setting),
    rows("menu", Menu),
    rows("term", Term),
    rows("redirect", Redirect),
    rows(
      "media",
      Schema.Struct({ name: Schema.String, alt: Schema.String, shared: Schema.optionalKey(Schema.Boolean) }),
    ),
  ]),
)
export type DataType = (typeof DataFile.Type)["type"]

export const dataFile = (
  type: DataType,
  page: number,
  entities: ReadonlyArray<readonly [string, unknown]>,
): { readonly path: string; readonly text: string } => ({
  path: `pawl/${type}-${page}.json`,
  text: `${JSON.stringify({ format: 1, type, entities: Object.fromEntries(entities) }, undefined, 2)}\n`,
})

export const exportedItems = (
  json: string,
  root: string,
  paths: ReadonlySet<string>,
): Result.Result<Array<Item>, string> =>
  Result.mapBoth(Schema.decodeResult(DataFile)(json), {
    onFailure: ({ message }) => `${message.slice(0, 300)}. Was it written by a newer Pawl?`,
    onSuccess: ({ type, entities }) => {
      if (type === "setting")
        return settings(Object.fromEntries(Object.entries(entities).map(([id, { value }]) => [id, value])))
      if (type !== "media")
        return Object.entries(entities).map(([id, state]) => ({ _tag: "Furnishing", type, id, state }) as Item)
      return Object.entries(entities).map(([id, { name, alt, shared }]): Item => {
        const path = root + exportedMediaPath(id, name)
        return paths.has(path) && exportedMediaId(path) === id
          ? { _tag: "MediaFile", key: id, id, name, alt, shared, location: { path } }
          : leftOut(exportedMediaPath(id, name), "The file is not in the folder.")
      })
    },
  })

export interface Exporting {
  readonly document: Entity<"document">
  readonly collection: Collection
  /** Of the live edition if there is one, and of the draft. */
  readonly shown: Content
  readonly draft: Content
  readonly terms: ReadonlyMap<string, Entity<"term">>
  readonly media: ReadonlyMap<string, Entity<"media">>
}

/** Text that front matter or a body would give back changed goes under `pawl.fields` instead. */
const isPlainValue = (value: unknown): value is string =>
  typeof value === "string" && value !== "" && value === value.trim()
const isPlainBody = (value: unknown): value is string => typeof value === "string" && !/^[ \t]*\n|\r/.test(value)

const termNames = ({ terms: ids }: Edition, known: Exporting["terms"]) => {
  const terms = ids.flatMap((id) => known.get(id) ?? [])
  const names = TermKind.literals.map(
    (kind) => [kind, terms.filter(({ id }) => termKindOf(id) === kind).map(({ state }) => state.name)] as const,
  )
  const renamed = terms
    .filter(({ id, state }) => id !== termId(termKindOf(id), state.name))
    .map(({ id, state }) => [`${termKindOf(id)}:${state.name}`, id] as const)
  return { lists: Object.fromEntries(names.filter(([, list]) => list.length > 0)), renamed }
}

export const documentFile = ({
  document,
  collection,
  shown,
  draft,
  terms,
  media,
}: Exporting): { readonly path: string; readonly text: string } => {
  const { id, state } = document
  const edition = state.live ?? state.draft
  const values = valuesByName(collection, shown.values)
  const { title, summary, image, body } = values
  const cover = typeof image === "string" ? media.get(image) : undefined
  const plain = {
    ...(isPlainValue(title) && { title }),
    ...(isPlainValue(summary) && { summary }),
    ...(cover && { image: mediaUrl(cover.id, cover.state) }),
  }
  const fields = Object.entries(values).filter(
    ([name]) => !(name in plain) && !(name === "body" && isPlainBody(body) && body !== ""),
  )
  const edited = valuesByName(collection, draft.values)
  const edits = collection.fields.filter(({ name }) => JSON.stringify(edited[name]) !== JSON.stringify(values[name]))
  const { lists, renamed } = termNames(edition, terms)
  const pawl: Native = {
    id,
    ...(edition.parent !== null && { parent: edition.parent }),
    ...(renamed.length > 0 && { terms: Object.fromEntries(renamed) }),
    ...(fields.length > 0 && { fields: Object.fromEntries(fields) }),
    ...(edits.length > 0 && { draft: Object.fromEntries(edits.map(({ name }) => [name, edited[name] ?? null])) }),
    ...(state.schedule?.held === false && { scheduledAt: state.schedule.at }),
  }
  const head = {
    ...plain,
    ...(edition.date !== null && { date: formatInstant(edition.date) }),
    ...(state.live && state.live.publishedAt !== edition.date && { updated: formatInstant(state.live.publishedAt) }),
    ...(state.live === null && { draft: true }),
    collection: state.collection,
    url: encodeURI(edition.path),
    slug: edition.slug,
    ...lists,
    pawl,
  }
  return {
    // The end of the id keeps two addresses that differ only in case from being one file.
    path: `content/${fileName(state.collection)}/${fileName(edition.slug.slice(0, 60).toWellFormed())}-${id.slice(-8)}.md`,
    text: `---\n${Yaml.stringify(head, { lineWidth: 0, blockQuote: false, aliasDuplicateObjects: false })}---\n\n${isPlainBody(body) ? body : ""}`,
  }
}
