/** The one statement that says what is at an address, and how to read its answer. */
import * as Effect from "effect/Effect"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Statement } from "effect/sql/Statement"
import {
  type Address,
  hrefOf,
  type Index,
  indexAt,
  mayHaveLocale,
  offsetOf,
} from "../../../../lib/site/public/Address.ts"
import { wildcardsOver } from "../../../../lib/site/public/Redirects.ts"
import { maxZoneOffsetMs, monthSpan } from "../../../../lib/site/query/Months.ts"
import { Unavailable } from "../../../../services/platform/Refusals.ts"
import { type Closure, siteClosed } from "../../../../services/site/Closure.ts"
import type { MoveStatus } from "../../../../services/site/model/Navigation.ts"
import { robotsPath } from "../../../../services/site/model/RootFile.ts"
import type { Moved, Page, Subject } from "../../../../services/site/public/Published.ts"
import { globalsStamp } from "../../../../services/site/public/Stamps.ts"
import type { Bound } from "./Binder.ts"
import * as Queries from "./Queries.ts"

export interface LocatedRow {
  readonly epoch: string
  readonly closed: Closure | null
  readonly globals: number
  readonly found: string | null
}

export interface FoundRow extends LocatedRow {
  readonly version: string | null
  readonly body: string | null
  readonly reads: string | null
  readonly reads_stamp: number | null
}

interface Found {
  readonly document?: string
  readonly noindex?: number | null
  readonly rootFile?: number
  readonly list?: string
  readonly locale?: string | null
  readonly languages?: string | null
  /** Nothing is there, under this locale's prefix. */
  readonly missing?: string
  readonly index?: number
  readonly stamp?: number
  readonly named?: readonly [stamp: number | null, keys: ReadonlyArray<string>]
  readonly url?: string | null
  readonly path?: string | null
  readonly from?: string
  readonly status?: MoveStatus
  readonly gone?: number
}

const sitemapAt = (path: string): (Subject & { _tag: "Sitemap" }) | undefined => {
  const match = /^\/sitemap(?:-(0|[1-9]\d{0,8}))?\.xml$/.exec(path)
  return match ? { _tag: "Sitemap", file: match[1] === undefined ? undefined : Number(match[1]) } : undefined
}

const statement = (locate: string, count: number) => ({ locate, find: Queries.withStoredPage(locate, count) })

const ofPaths = ({ path, archive, terms }: typeof Queries.locatePrefixed) => ({
  archive: statement(archive, 8),
  terms: statement(terms, 8),
  other: statement(path, 5),
})

const statements = {
  robots: statement(Queries.locateRobots, 1),
  sitemap: statement(Queries.locateSitemap, 1),
  unprefixed: ofPaths(Queries.locateUnprefixed),
  prefixed: ofPaths(Queries.locatePrefixed),
}

/** The site's zone is not known yet, so a month is taken to be as long as it is in any. */
const boundsOf = (index: Index): ReadonlyArray<string | number> => {
  if (index._tag === "Terms") return [`term:${index.kind}/`, `term:${index.kind}0`]
  const [from = -9e15, until = 9e15] = (index._tag === "Month" && monthSpan(index.month, "UTC")) || []
  return [from - maxZoneOffsetMs, until + maxZoneOffsetMs]
}

const queryFor = (address: Address): [ReturnType<typeof statement>, ReadonlyArray<unknown>] => {
  const { path, list, withQuery } = address
  if (path === robotsPath) return [statements.robots, [path]]
  const sitemap = sitemapAt(path)
  if (sitemap) return [statements.sitemap, [sitemap.file ?? null]]
  const redirects = withQuery.length === 0 ? null : JSON.stringify(withQuery)
  const params = [path, list.path, list.page === "feed" ? 0 : list.page, redirects, JSON.stringify(wildcardsOver(path))]
  const index = indexAt(address)
  const { archive, terms, other } = mayHaveLocale(address) ? statements.prefixed : statements.unprefixed
  if (index === undefined) return [other, params]
  return [index._tag === "Terms" ? terms : archive, [...params, ...boundsOf(index), offsetOf(index)]]
}

export const locating = (address: Address): Bound => {
  const [{ locate }, params] = queryFor(address)
  return [locate, params]
}

/** For `Queries.locateMany`. Undefined for an index, a sitemap and robots.txt, which have statements of their own. */
export const paramsAmongMany = (address: Address): ReadonlyArray<unknown> | undefined => {
  const [used, params] = queryFor(address)
  return used === statements.unprefixed.other || used === statements.prefixed.other ? params : undefined
}

/** As `locating`, with the stored page. `unwanted` is as in `Queries.withStoredPage`. */
export const finding = (sql: SqlClient, address: Address, unwanted: string | null): Statement<FoundRow> => {
  const [{ find }, params] = queryFor(address)
  return sql.unsafe(find, [...params, address.path, unwanted])
}

export const versionOfGlobals = ({ epoch, globals }: LocatedRow): string => `${epoch} ${globals}`

export const requireOpen = <Row extends Pick<LocatedRow, "closed">>(
  row: Row | undefined,
): Effect.Effect<Row, Unavailable> =>
  row?.closed === null
    ? Effect.succeed(row)
    : Effect.fail(row ? siteClosed(row.closed) : new Unavailable({ message: "The site is not set up." }))

/** The page's subject, followed by the keys of the stamps that belong to it. */
const subjectOf = (address: Address, found: Found): readonly [Subject, ...Array<string>] => {
  const { path, list } = address
  const inLocale = {
    ...(found.locale && { locale: found.locale }),
    ...(found.languages && { languages: JSON.parse(found.languages) }),
  }
  if (found.index) return [{ ...indexAt(address)!, ...inLocale }]
  if (found.rootFile) return [{ _tag: "RootFile", path }, `rootFile:${path}`]
  if (found.document !== undefined) {
    return [
      { _tag: "Document", id: found.document, ...(found.noindex && { noindex: true }) },
      `document:${found.document}`,
    ]
  }
  if (found.list !== undefined) {
    const shown = { id: found.list, path: list.path, ...inLocale }
    const subject: Subject =
      list.page === "feed" ? { _tag: "Feed", list: shown } : { _tag: "Listing", list: shown, page: list.page }
    return [subject, `list:${found.list}`]
  }
  const sitemap = found.stamp === undefined ? undefined : sitemapAt(path)
  if (sitemap) return [sitemap, `sitemap:${sitemap.file ?? 0}`]
  return [{ _tag: "NotFound", ...(found.missing && { locale: found.missing }) }]
}

export const answerOf = (address: Address, { epoch, globals, found: json }: LocatedRow): Page | Moved => {
  const found: Found = json === null ? {} : JSON.parse(json)
  const to = found.path ? hrefOf(found.path) : found.url
  if (to) return { _tag: "Moved", from: found.from!, to, final: Boolean(found.path), status: found.status! }

  const [subject, ...own] = subjectOf(address, found)
  const [namedStamp, namedKeys = []] = found.named ?? []
  const stamp = Math.max(globals, found.stamp ?? 0, namedStamp ?? 0)
  const keys = [globalsStamp, ...own, ...new Set(namedKeys)]
  return { _tag: "Page", address, subject, epoch, stamp, keys, ...(found.gone && { gone: true }) }
}
