/** Reads the rows of `Selecting.ts`. No value of a private field gets past here. */
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import { Blobs } from "../../../../services/platform/Blobs.ts"
import { publicFields } from "../../../../services/site/model/Collection.ts"
import type { Values } from "../../../../services/site/model/Content.ts"
import { type EntityType, readState, type State } from "../../../../services/site/model/Entity.ts"
import { settingsOf } from "../../../../services/site/model/Settings.ts"
import { excerptOf } from "../../../../lib/site/values/PlainText.ts"
import type { Answer } from "../../../../services/site/public/Answers.ts"
import type { Entry, Globals } from "../../../../services/site/public/PageData.ts"
import { spilledValues } from "../ContentRows.ts"
import { isAbridged } from "../ShortFields.ts"
import type { DocumentState, Row, Summary } from "./Selecting.ts"

export interface StateRow {
  readonly type: string
  readonly id: string
  readonly state: string | null
}

export const rowsOf = (
  rows: ReadonlyArray<StateRow>,
  wanted: string,
): ReadonlyArray<readonly [id: string, state: string]> =>
  rows.flatMap(({ type, id, state }) => (type === wanted && state !== null ? [[id, state] as const] : []))

export const statesOf = <T extends EntityType>(rows: ReadonlyArray<StateRow>, type: T): Map<string, State<T>> =>
  new Map(rowsOf(rows, type).map(([id, state]) => [id, readState(type, state)]))

export const menuLinksOf = (rows: ReadonlyArray<StateRow>): Pick<Globals, "withdrawnLinks" | "translatedLinks"> => ({
  withdrawnLinks: new Set(rowsOf(rows, "withdrawn link").map(([url]) => url)),
  translatedLinks: new Map(rowsOf(rows, "translated link").map(([url, paths]) => [url, JSON.parse(paths)])),
})

export const globalsOf = (rows: ReadonlyArray<StateRow>): Globals => ({
  settings: settingsOf(Array.from(statesOf(rows, "setting"), ([id, state]) => ({ id, state }))),
  menus: statesOf(rows, "menu"),
  ...menuLinksOf(rows),
  liveLanguages: new Set(rowsOf(rows, "live language").map(([tag]) => tag)),
  collections: statesOf(rows, "collection"),
  packages: statesOf(rows, "package"),
})

export const summaryOf = (rows: ReadonlyArray<Row>): Summary => JSON.parse(rowsOf(rows, "summary")[0]![1])

/** A field that was asked for and has no value is null in the row. Undefined if a value has to come from R2. */
const valuesAtHand = ({ fields }: Row): Values | undefined => {
  const values: Values | undefined = fields === null ? undefined : JSON.parse(fields)
  return values && Object.values(values).some(isAbridged) ? undefined : values
}

const entryOf = (row: Row, all: Values, globals: Globals): Entry | undefined => {
  const [
    { slug, path, date, publishedAt, terms, parent, seo, locale, translationOf },
    collectionId,
    title,
    stored,
    translations,
  ]: DocumentState = JSON.parse(row.state!)
  const collection = globals.collections.get(collectionId)
  if (collection === undefined) return undefined
  const shown = new Set(publicFields(collection).map(({ id }) => id))
  const values = Record.filter(all, (value, id) => value !== null && shown.has(id))
  const excerpt = stored ?? excerptOf(collection, values)
  return {
    id: row.id,
    collection: collectionId,
    slug,
    path,
    title,
    excerpt,
    date,
    publishedAt,
    terms,
    parent,
    seo,
    locale,
    translationOf,
    translations: translations ?? undefined,
    values,
  }
}

const valuesInR2 = Effect.fnUntraced(function* (row: Row) {
  const [{ content }]: DocumentState = JSON.parse(row.state!)
  const all: Values = JSON.parse(yield* spilledValues(yield* Blobs, content))
  const asked: Values = row.fields === null ? all : JSON.parse(row.fields)
  return Record.filter(all, (_, id) => Object.hasOwn(asked, id))
})

/** Documents in a collection that `globals` lacks are left out. */
export const selected = Effect.fnUntraced(function* (rows: ReadonlyArray<Row>, globals: Globals) {
  const found = {
    entry: new Map<string, Entry>(),
    expanded: new Map<string, Entry>(),
    document: new Map<string, Entry>(),
  }
  const add = (row: Row, values: Values): void => {
    const entry = entryOf(row, values, globals)
    if (entry) found[row.type as keyof typeof found].set(row.id, entry)
  }
  const spilled = rows.filter((row) => {
    if (!(row.type in found) || row.state === null) return false
    const values = valuesAtHand(row)
    if (values) add(row, values)
    return values === undefined
  })
  yield* Effect.forEach(spilled, (row) => Effect.map(valuesInR2(row), (values) => add(row, values)), { concurrency: 4 })

  const entriesWith = (ids: ReadonlyArray<string | null>) => ids.flatMap((id) => found.entry.get(id ?? "") ?? [])
  const summary = summaryOf(rows)
  const { ids, reads } = summary
  const referrers = new Map<string, Record<string, ReadonlyArray<Entry>>>()
  for (const [id, name, others] of summary.referrers)
    referrers.set(id, { ...referrers.get(id), [name]: entriesWith(others) })
  const answer: Answer = {
    entries: entriesWith(ids ?? []),
    counts: [],
    next: null,
    linked: {
      terms: statesOf(rows, "term"),
      media: statesOf(rows, "media"),
      documents: new Map([...found.document, ...found.expanded]),
    },
    expanded: found.expanded,
    referrers,
    reads: { stamp: reads?.[0] ?? 0, keys: reads?.[1] ?? [] },
  }
  return answer
})
