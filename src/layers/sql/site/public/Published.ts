import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Record from "effect/Record"
import type { Statement } from "effect/sql/Statement"
import { Blobs } from "../../../../services/platform/Blobs.ts"
import type { Values } from "../../../../services/site/model/Content.ts"
import type { LiveEdition } from "../../../../services/site/model/Document.ts"
import { type EntityType, readState, type State } from "../../../../services/site/model/Entity.ts"
import { mediaIdsIn } from "../../../../services/site/model/Ids.ts"
import { settingsOf } from "../../../../services/site/model/Settings.ts"
import type { Entry, Globals, Linked, PageData, SitemapEntry } from "../../../../services/site/public/PageData.ts"
import { type Page, Published, type ReadError } from "../../../../services/site/public/Published.ts"
import { Database } from "../../Database.ts"
import { spilledValues } from "../ContentRows.ts"
import { answerOf, type LocatedRow, locating, requireOpen } from "./Located.ts"
import * as Queries from "./Queries.ts"

interface StateRow {
  readonly type: string
  readonly id: string
  readonly state: string | null
}

interface EntryRow extends Pick<Entry, "id" | "collection" | "path" | "title" | "excerpt"> {
  readonly edition: string
  readonly content_id: string
  readonly fields: string | null
}

const rowsOf = (rows: ReadonlyArray<StateRow>, wanted: string): ReadonlyArray<readonly [id: string, state: string]> =>
  rows.flatMap(({ type, id, state }) => (type === wanted && state !== null ? [[id, state] as const] : []))

const statesOf = <T extends EntityType>(rows: ReadonlyArray<StateRow>, type: T): Map<string, State<T>> =>
  new Map(rowsOf(rows, type).map(([id, state]) => [id, readState(type, state)]))

const globalsOf = (rows: ReadonlyArray<StateRow>): Globals => ({
  settings: settingsOf(Array.from(statesOf(rows, "setting"), ([id, state]) => ({ id, state }))),
  menus: statesOf(rows, "menu"),
  withdrawnLinks: new Set(rowsOf(rows, "withdrawn link").map(([url]) => url)),
  collections: statesOf(rows, "collection"),
  packages: statesOf(rows, "package"),
})

const linkedOf = (rows: ReadonlyArray<StateRow>): Linked => ({
  terms: statesOf(rows, "term"),
  media: statesOf(rows, "media"),
  documents: new Map(rowsOf(rows, "document").map(([id, link]) => [id, JSON.parse(link)])),
})

const onlyMedia = (values: Values): Values =>
  Record.filter(values, (value) => typeof value === "string" && mediaIdsIn(value)[0] === value)

const selecting = (ids: string, values: "all" | "media") => ({
  values,
  entries: Queries.entries(ids, values),
  linked: Queries.linked(Queries.idsNamedBy(ids)),
})

const selections = {
  document: selecting("SELECT +?1 AS document_id", "all"),
  // Reads one entry more than a page holds, which tells whether there is a next page without counting the list.
  page: selecting(Queries.idsOnPage("+?1", "?2", 1), "media"),
  after: selecting(
    `SELECT document_id FROM listings WHERE list = coalesce(?1, ${Queries.homeList}) AND (date, document_id) < (?2, ?3)
     ORDER BY date DESC, document_id DESC LIMIT ?4`,
    "media",
  ),
}

const linkedByIds = Queries.linked("SELECT value AS id FROM json_each(?1)")

const make = Effect.gen(function* () {
  const db = yield* Database
  const blobs = yield* Blobs
  const { sql } = db
  const isOpen = sql.unsafe<LocatedRow>(Queries.locateGlobals)

  /** Reads `statements` in one batch with the globals and with what is at an address. */
  const withGlobals = <const S extends ReadonlyArray<Statement<unknown>>>(
    where: Statement<LocatedRow>,
    ...statements: S
  ) =>
    Effect.gen(function* () {
      const [[located], globals, ...rows] = yield* db.read([
        where,
        sql.unsafe<StateRow>(Queries.globals),
        ...statements,
      ])
      return { located: yield* requireOpen(located), globals: globalsOf(globals), rows }
    })

  const entryOf = ({ edition, content_id, fields, ...row }: EntryRow, values: "all" | "media") =>
    Effect.map(fields === null ? spilledValues(blobs, content_id) : Effect.succeed(fields), (json): Entry => {
      const { date, publishedAt, terms, parent }: LiveEdition = JSON.parse(edition)
      const all: Values = JSON.parse(json)
      return { ...row, date, publishedAt, terms, parent, values: values === "all" ? all : onlyMedia(all) }
    })

  const select = Effect.fnUntraced(function* (
    where: Statement<LocatedRow>,
    selection: (typeof selections)["page"],
    params: ReadonlyArray<unknown>,
  ) {
    const { located, globals, rows } = yield* withGlobals(
      where,
      sql.unsafe<EntryRow>(selection.entries, params),
      sql.unsafe<StateRow>(selection.linked, params),
    )
    const entries = yield* Effect.forEach(rows[0], (row) => entryOf(row, selection.values), { concurrency: 2 })
    return { located, globals, entries, linked: linkedOf(rows[1]) }
  })

  const gather = Effect.fnUntraced(function* ({
    address,
    subject,
  }: Page): Effect.fn.Return<{ located: LocatedRow; globals: Globals; data: PageData | undefined }, ReadError> {
    const where = locating(sql, address)
    switch (subject._tag) {
      case "Document": {
        const { entries, linked, ...read } = yield* select(where, selections.document, [subject.id])
        return { ...read, data: entries[0] && { _tag: "Document", entry: entries[0], linked } }
      }
      case "Listing": {
        const { entries, linked, ...read } = yield* select(where, selections.page, [subject.list.id, subject.page])
        const length = read.globals.settings.postsPerPage
        return {
          ...read,
          data: { ...subject, entries: entries.slice(0, length), more: entries.length > length, linked },
        }
      }
      case "Feed": {
        const { entries, linked, ...read } = yield* select(where, selections.page, [subject.list.id, 0])
        return { ...read, data: { ...subject, entries, linked } }
      }
      case "Sitemap": {
        const { rows, ...read } = yield* withGlobals(
          where,
          sql.unsafe<{ file: number }>(Queries.laterSitemapFiles),
          sql.unsafe<SitemapEntry>(Queries.sitemapEntries, [subject.file ?? 0]),
        )
        const [later, entries] = rows
        return subject.file === undefined && later.length > 0
          ? { ...read, data: { _tag: "SitemapIndex", files: [0, ...later.map(({ file }) => file)] } }
          : { ...read, data: { _tag: "Sitemap", entries, first: !subject.file } }
      }
      default:
        return { ...(yield* withGlobals(where)), data: subject }
    }
  })

  return Published.of({
    locate: (address) =>
      db.first(locating(sql, address)).pipe(
        Effect.flatMap(requireOpen),
        Effect.map((row) => answerOf(address, row)),
      ),
    read: (wanted) =>
      Effect.map(gather(wanted), ({ located, globals, data }) => {
        const page = answerOf(wanted.address, located)
        const same = page._tag === "Page" && JSON.stringify(page.subject) === JSON.stringify(wanted.subject)
        return same && data ? { page, globals, data } : undefined
      }),
    surroundings: (ids) =>
      withGlobals(isOpen, sql.unsafe<StateRow>(linkedByIds, [JSON.stringify(ids)])).pipe(
        Effect.map(({ globals, rows }) => ({ globals, linked: linkedOf(rows[0]) })),
      ),
    document: (id) => select(isOpen, selections.document, [id]),
    entries: (list, { after = { date: Number.MAX_SAFE_INTEGER, id: "" }, limit }) =>
      select(isOpen, selections.after, [list ?? null, after.date, after.id, limit]),
  })
})

export const layer: Layer.Layer<Published, never, Database | Blobs> = Layer.effect(Published, make)
