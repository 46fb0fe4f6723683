/** From the ids of some live documents to all that is shown of them, in one statement. `Selected.ts` reads its rows. */
import { queryLimits } from "../../../../services/site/public/Query.ts"
import { fieldsOfCollection, noValue, typesThat, unreadField } from "../FieldIndex.ts"
import { abridgedKey, knownFields } from "../ShortFields.ts"
import { keyOfNamed, typeOf } from "./Queries.ts"

export interface Row {
  readonly type: "summary" | "entry" | "expanded" | "referrers" | "count" | "document" | "term" | "media"
  readonly id: string
  /** JSON: for a document, its edition. Null for something that is named and not there. */
  readonly state: string | null
  readonly collection: string
  readonly title: string
  /** Null if it has to be worked out from the values. */
  readonly excerpt: string | null
  /** Null if the values are in R2. */
  readonly fields: string | null
  /** An entry's sort key, or a count. */
  readonly key: string | number | null
}

/** The state of the one row of the type "summary". */
export interface Summary {
  /** Null if they could not be found within the bounds. */
  readonly ids: ReadonlyArray<string | null> | null
  /** About how many bytes the documents have. Past the budget they are left out. */
  readonly weight: number
  readonly reads: readonly [stamp: number | null, keys: ReadonlyArray<string>] | null
  /** Contents that the index of field values still lacks. */
  readonly unread: ReadonlyArray<string> | null
}

/** Each part is SQL. */
export interface Selection {
  /** A JSON list. */
  readonly ids: string
  /** How many of them to give, if not all. */
  readonly limit?: string
  /** Which fields to give besides those of media: a test on the field `f`. */
  readonly fields: "all" | "none" | { readonly where: string }
  /** The bytes that may be given, if the fields can be long. */
  readonly budget?: { readonly bytes: string; readonly countsEntries: boolean }
  /** Completes a test on the keys of the fields whose targets are given whole. */
  readonly expand?: string
  /** A JSON object of the keys of referring fields, by name. */
  readonly referrers?: string
  /** Of the document `shown.id`. */
  readonly sortKey?: string
  /** A query for the `id`s of more terms, media and documents to give. */
  readonly alsoNamed?: string
  /** A query for the `key`s of stamps. With it, the summary has these and those of all that is named. */
  readonly stamps?: string
  readonly usesIndex?: boolean
}

/** The same test as `isLong` in Plan.ts. */
export const isShortField = `(f.value ->> 'type' NOT IN ${typesThat(({ isLong }) => isLong)}
  OR (f.value ->> 'name' = 'summary' AND f.value ->> 'type' = 'longText'))`

/** What a document weighs beside its values, so that a budget also bounds how many are given. */
const rowWeight = 2_000

const unreadPerTry = 20

export const unreadContents = `json((SELECT json_group_array(content_id) FROM (
  SELECT (SELECT content_id FROM live_documents WHERE id = document_id) AS content_id FROM field_values
  WHERE field = ${unreadField} LIMIT ${unreadPerTry})))`

/** `[highest stamp, keys]` of a query for `key`s. */
export const readsOf = (keys: string): string => `json((
  SELECT json_array(max((SELECT commit_no FROM stamps WHERE key = k.key)), json_group_array(k.key)) FROM (${keys}) k))`

export const row = (type: string, id: string, state: string, key = "NULL"): string =>
  `SELECT ${type} AS type, ${id} AS id, ${state} AS state, NULL AS collection, NULL AS title, NULL AS excerpt, NULL AS fields, ${key} AS key`

/** A row for each term, media file and live document in the table `named`. */
export const namedRows = `
  ${row(typeOf("named.id"), "named.id", `(SELECT state FROM entities WHERE type = ${typeOf("named.id")} AND id = named.id)`)}
  FROM named WHERE ${typeOf("named.id")} <> 'document'
  UNION ALL SELECT 'document', l.id, l.edition, l.collection, l.title, iif(l.stale_excerpt, NULL, l.excerpt),
    iif(l.stale_excerpt, (SELECT fields FROM contents WHERE id = l.content_id), '{}'), NULL
  FROM named CROSS JOIN live_documents l ON l.id = named.id WHERE ${typeOf("named.id")} = 'document'`

const wantedOf = ({ expand, referrers }: Selection): string =>
  [
    "SELECT 'entry' AS role, id FROM page",
    expand &&
      `SELECT * FROM (
        SELECT DISTINCT 'expanded', v.value FROM page CROSS JOIN field_values v ON v.document_id = page.id
        WHERE +v.field ${expand} AND v.value <> ${noValue} LIMIT ${(3 * queryLimits.replyBytes) / rowWeight + 1})`,
    referrers && "SELECT 'entry', value FROM referring, json_each(referring.ids)",
  ]
    .filter(Boolean)
    .join(" UNION ")

const referring = (fields: string): string => `referring AS MATERIALIZED (
  SELECT page.id, field.key AS name, (SELECT json_group_array(document_id) FROM (
    SELECT document_id FROM field_values v WHERE v.field = field.value AND v.sort_key = lower(page.id)
    ORDER BY date DESC, document_id DESC LIMIT ${queryLimits.referrers})) AS ids
  FROM page, json_each(${fields}) field)`

const withContents = "wanted CROSS JOIN live_documents l ON l.id = wanted.id CROSS JOIN contents c ON c.id = l.content_id"

const picks = (where: string): string => `picks AS MATERIALIZED (
  SELECT DISTINCT f.value ->> 'id' AS id, '$.' || (f.value -> 'id') AS path FROM entities k, ${fieldsOfCollection}
  WHERE k.type = 'collection' AND (f.value ->> 'type' = 'media' OR ${where}))`

const picked = `iif(c.fields IS NULL AND ${knownFields} IS NULL, NULL,
  (SELECT json_group_object(picks.id, ${knownFields} -> picks.path) FROM picks))`

const valuesOf = ({ fields }: Selection): string => {
  if (fields === "all") return "c.fields"
  const some = fields === "none" ? `iif(instr(c.uses, '"media_'), ${picked}, '{}')` : picked
  return `iif(wanted.role = 'expanded' OR l.stale_excerpt, c.fields, ${some})`
}

// Of a content's uses, only those in the values that are given.
const namedByShown = `
  SELECT value AS id FROM shown, json_each(shown.edition, '$.terms')
  UNION SELECT parent FROM shown WHERE parent IS NOT NULL
  UNION SELECT value FROM shown, json_each(shown.uses)
  WHERE shown.fields IS NULL OR instr(shown.fields, value) OR instr(shown.fields, '"${abridgedKey}"')`

export const selecting = (selection: Selection): string => {
  const { ids, limit, fields, budget, referrers, sortKey, alsoNamed, stamps, usesIndex } = selection
  const tables = [
    `found AS MATERIALIZED (SELECT ${ids} AS ids)`,
    `page AS MATERIALIZED (SELECT value AS id FROM found, json_each(found.ids)${limit ? ` WHERE key < ${limit}` : ""})`,
    referrers && referring(referrers),
    `wanted AS (${wantedOf(selection)})`,
    budget &&
      `weighed AS MATERIALIZED (SELECT total(${rowWeight} + iif(role = 'expanded' OR ${budget.countsEntries}, coalesce(
        (SELECT size FROM contents WHERE id = (SELECT content_id FROM live_documents WHERE id = wanted.id)), 0), 0)) AS weight
      FROM wanted)`,
    fields !== "all" && picks(fields === "none" ? "false" : fields.where),
    `shown AS MATERIALIZED (
      SELECT wanted.role, l.id, l.edition, l.parent, l.collection, l.title, iif(l.stale_excerpt, NULL, l.excerpt) AS excerpt,
        c.uses, ${valuesOf(selection)} AS fields
      FROM ${withContents}${budget ? ` WHERE (SELECT weight FROM weighed) <= ${budget.bytes}` : ""})`,
    `named AS MATERIALIZED (${namedByShown}${alsoNamed ? ` UNION ${alsoNamed}` : ""})`,
  ]
  const summary = `json_object('ids', json(found.ids), 'weight', ${budget ? "(SELECT weight FROM weighed)" : 0},
    'reads', ${stamps ? readsOf(`SELECT ${keyOfNamed("named.id")} AS key FROM named UNION ${stamps}`) : "NULL"},
    'unread', ${usesIndex ? unreadContents : "NULL"})`
  const rows = [
    `${row("'summary'", "''", summary)} FROM found`,
    `SELECT role, id, edition, collection, title, excerpt, fields, ${sortKey ? `nullif(${sortKey}, ${noValue})` : "NULL"} FROM shown`,
    namedRows,
    referrers && `${row("'referrers'", "id", "ids", "name")} FROM referring`,
  ]
  return `WITH ${tables.filter(Boolean).join(",\n")}\n${rows.filter(Boolean).join("\nUNION ALL ")}`
}
