/**
 * The SQL of the public path, as constant text with numbered parameters: every request runs one of these, so nothing
 * is put together again for each. SQLite plans a join again for each value of a bare parameter in its conditions, which
 * takes ten times as long as running it. It leaves `+?1` alone.
 */
import { goneStatus } from "../../../../services/site/model/Navigation.ts"
import { defaultSettings, type Settings } from "../../../../services/site/model/Settings.ts"
import { feedLength, sitemapFileLength } from "../../../../services/site/public/Published.ts"
import { globalsStamp } from "../../../../services/site/public/Stamps.ts"
import { notFoundPath } from "../../../../services/site/public/StoredPages.ts"
import { isWithdrawn } from "../MenuLinks.ts"
import { jsonPath, typesWhere } from "../StatePaths.ts"

const setting = (name: keyof Settings, fallback: string | number): string =>
  `coalesce((SELECT state ->> ${jsonPath("setting", "value")} FROM entities WHERE type = 'setting' AND id = '${name}'), ${fallback})`

export const homeList = `'collection:' || ${setting("homeCollection", `'${defaultSettings.homeCollection}'`)}`

export const siteLanguage = setting("language", `'${defaultSettings.language}'`)

export const otherLanguages = setting("languages", "'[]'")

const pageLength = setting("postsPerPage", defaultSettings.postsPerPage)

/** The list that is shown at a path, or NULL. */
const listAt = (path: string): string => `iif(${path} = '/', ${homeList}, coalesce(
  (SELECT 'collection:' || id FROM entities WHERE type = 'collection' AND state ->> ${jsonPath("collection", "listingPath")} = ${path}),
  (SELECT 'term:' || id FROM entities WHERE type = 'term' AND id = substr(${path}, 2))))`

/** How a statement finds the list and the language of the listing whose path is ?2. */
export interface Naming {
  readonly list: string
  /** As the settings spell it, or NULL. */
  readonly tag: string
  readonly locale: string
  readonly home: string
}

export const unprefixed: Naming = { list: listAt("?2"), tag: "NULL", locale: "''", home: "'/'" }

const firstSegment = "substr(?2, 2, instr(substr(?2, 2) || '/', '/') - 1)"
const prefixTag = `(SELECT value FROM json_each(${otherLanguages}) WHERE lower(value) = ${firstSegment})`

/** For a path whose first segment may be a language. No other pays for looking that up. */
export const prefixed: Naming = {
  list: `(SELECT ${listAt("rest")} FROM (
    SELECT iif(${prefixTag} IS NULL, ?2, '/' || substr(?2, length(${firstSegment}) + 3)) AS rest LIMIT 1))`,
  tag: prefixTag,
  locale: `coalesce(lower(${prefixTag}), '')`,
  home: `'/' || lower(${prefixTag})`,
}

/** Up to here, skipping documents one by one is quicker than adding up the sizes of blocks. */
const shortSkip = 500

/** A JSON list of the ids on one page of a list, and `extra` more. Page 0 is the feed. None of these may come from an outer query's row. */
export const idsOnPage = (list: string, locale: string, page: string, extra = 0): string => {
  const skip = `(max(${page} - 1, 0) * ${pageLength})`
  // The oldest of the blocks that lie wholly before the page, or else a place before them all.
  const skipped = (columns: string): string => `(
    SELECT ${columns} FROM (
      SELECT date, document_id, sum(size) OVER (ORDER BY date DESC, document_id DESC) AS total FROM listing_blocks
      WHERE list = iif(${page} > 1 AND ${skip} > ${shortSkip}, ${list}, NULL) AND locale = ${locale} UNION ALL SELECT 9e15, '', 0)
    WHERE total <= ${skip} ORDER BY total DESC LIMIT 1)`
  return `(SELECT json_group_array(document_id) FROM (
    SELECT document_id, date FROM listings WHERE list = ${list} AND locale = ${locale} AND (date, document_id) < ${skipped("date, document_id")}
    ORDER BY date DESC, document_id DESC
    LIMIT iif(${page} = 0, ${feedLength}, ${pageLength} + ${extra}) OFFSET ${skip} - ${skipped("total")}))`
}

/** Joins to the live row `l` what it names, each id as `named.atom`: its terms, its parent and its content's uses. */
const named = `contents c ON c.id = l.content_id
  CROSS JOIN json_tree(json_array(l.edition -> 'terms', l.edition -> 'parent', json(c.uses))) named ON named.type = 'text'`

export const typeOf = (id: string): string =>
  `iif(instr(${id}, '/'), 'term', iif(${id} GLOB 'media_*', 'media', 'document'))`

/** The key of the stamp of a term, a media file or a document. */
export const keyOfNamed = (id: string): string => `${typeOf(id)} || ':' || ${id}`

const namedKey = keyOfNamed("named.atom")

export const stampOf = (key: string): string => `coalesce((SELECT commit_no FROM stamps WHERE key = ${key}), 0)`

/** `[highest stamp, keys]` of what the live rows `l` in `from` name. Stamps mean nothing in a preview, so these are `main`'s. */
const namedStamps = (from: string, where = "true"): string => `json((
  SELECT json_array(max(s.commit_no), json_group_array(${namedKey}))
  FROM ${from} CROSS JOIN ${named} LEFT JOIN stamps s ON s.key = ${namedKey} WHERE ${where}))`

const redirectUrl = `r.state ->> ${jsonPath("redirect", "url")}`
const redirectPath = `(SELECT path FROM live_documents WHERE id = r.state ->> ${jsonPath("redirect", "document")})`
const redirectStatus = `coalesce(r.state ->> ${jsonPath("redirect", "status")}, 301)`

// A redirect that names a document answers only while that is live.
const answers = `(${redirectStatus} = ${goneStatus} OR coalesce(${redirectUrl}, ${redirectPath}) IS NOT NULL)`

/** The first redirect that answers, of a JSON list of ids. */
const redirectAmong = (ids: string, { tag }: Naming): string => `(
  SELECT iif(${redirectStatus} = ${goneStatus}, json_object('missing', coalesce(${tag}, ''), 'gone', true),
    json_object('from', r.id, 'url', ${redirectUrl}, 'path', ${redirectPath}, 'status', ${redirectStatus}))
  FROM json_each(${ids}) j CROSS JOIN entities r ON r.id = j.value WHERE r.type = 'redirect' AND ${answers})`

/** ?1 the address after which to start; ?2 the limit. A live document comes before a redirect from its path. */
export const redirectsAfter = `
  SELECT r.id, json_object('to', coalesce(${redirectUrl}, ${redirectPath}), 'status', ${redirectStatus}) AS state
  FROM entities r WHERE r.type = 'redirect' AND r.id > +?1 AND NOT EXISTS (SELECT 1 FROM live_documents WHERE path = r.id)
    AND ${answers} ORDER BY r.id LIMIT ?2`

/**
 * ?1 a JSON list of addresses, each as the parameters of `atPath`. Gives for each its redirect, 'page', NULL if nothing is
 * there, or 'unknown' if that takes a statement of its own: for a later page of a list, and below a language's prefix.
 */
export const locateMany = `
  SELECT coalesce(
    ${redirectAmong("a.value ->> 3", unprefixed)},
    (SELECT 'page' FROM live_documents WHERE path = a.value ->> 0),
    (SELECT 'unknown' FROM json_each(${otherLanguages}) spoken WHERE (a.value ->> 0) || '/' GLOB '/' || lower(spoken.value) || '/*'),
    (SELECT iif(a.value ->> 2 > 1, 'unknown', 'page') FROM (SELECT ${listAt("(a.value ->> 1)")} AS id) x
      WHERE x.id GLOB 'collection:*' OR EXISTS (SELECT 1 FROM listings WHERE list = x.id AND locale = '')),
    (SELECT 'page' FROM entities WHERE type = 'rootFile' AND id = a.value ->> 0),
    ${redirectAmong("json_array(a.value ->> 0)", unprefixed)},
    ${redirectAmong("a.value ->> 4", unprefixed)}) AS state
  FROM json_each(?1) a ORDER BY a.key`

const documentAtPath = `(
  SELECT json_object('document', d.id, 'noindex', d.edition ->> '$.seo.noindex', 'stamp', ${stampOf("'document:' || d.id")},
    'named', ${namedStamps("main.live_documents l", "l.n = d.n")})
  FROM live_documents d WHERE d.path = ?1)`

/** The text of a JSON list of the languages in which `rows` has any, with '' for the main one. NULL on a site in one language. */
const languagesWith = (rows: string): string => `iif(${otherLanguages} = '[]', NULL, '' || (
  SELECT json_group_array(spoken.value) FROM json_each(json_insert(${otherLanguages}, '$[#]', '')) spoken
  WHERE EXISTS (${rows} AND locale = lower(spoken.value))))`

// A term with nothing live has no listing, or the tags of a draft would show. Nor are there later pages of "/" while a
// document is the home page.
const listingAtPath = ({ list, tag, locale, home }: Naming): string => `(
  SELECT json_object('list', x.id, 'locale', ${tag}, 'stamp', max(${stampOf("'list:' || x.id")}, ${stampOf("x.id")}),
    'languages', iif(?3 = 1 AND x.id GLOB 'term:*', ${languagesWith("SELECT 1 FROM listings WHERE list = x.id")}, NULL),
    'named', ${namedStamps("json_each(x.ids) shown CROSS JOIN main.live_documents l ON l.id = shown.value")})
  FROM (SELECT id, ${idsOnPage(list, locale, "?3")} AS ids FROM (SELECT ${list} AS id LIMIT 1) WHERE id IS NOT NULL
    AND NOT (?3 > 1 AND ?2 IS ${home} AND EXISTS (SELECT 1 FROM live_documents WHERE path = +?2)) LIMIT 1) x
  WHERE (?3 <= 1 AND x.id GLOB 'collection:*') OR x.ids <> '[]')`

const rootFile = `json_object('rootFile', true, 'stamp', ${stampOf("'rootFile:' || ?1")})`

const storedRootFile = "entities WHERE type = 'rootFile' AND id = +?1"

const located = (found: string): string =>
  `SELECT epoch, closed, ${stampOf(`'${globalsStamp}'`)} AS globals, ${found} AS found FROM site_state`

/**
 * ?1 the path; ?2 and ?3 the listing and page that it may be; ?4 the ids of redirects for its query, or NULL; ?5 those
 * of wildcard redirects, which come last of all. `coalesce` stops at the first answer, so a post pays for nothing that comes after it.
 */
const atPath = (naming: Naming): string => `
  iif(?4 IS NULL, NULL, ${redirectAmong("?4", naming)}),
  ${documentAtPath}, ${listingAtPath(naming)}, (SELECT ${rootFile} FROM ${storedRootFile}), ${redirectAmong("json_array(?1)", naming)}`

const locateIn = (naming: Naming) => {
  const { tag, locale } = naming
  const isPrefixed = naming === prefixed
  const locate = (...indexes: ReadonlyArray<string>): string => {
    const missing = isPrefixed
      ? [`(SELECT json_object('missing', tag) FROM (SELECT ${tag} AS tag) WHERE tag IS NOT NULL)`]
      : []
    return located(`coalesce(${[atPath(naming), ...indexes, redirectAmong("?5", naming), ...missing].join(", ")})`)
  }
  // An index answers where nothing else does, if it has a row on its page.
  const index = (rows: string, languages = "NULL"): string =>
    `(SELECT json_object('index', true, 'locale', ${tag}, 'languages', ${languages}) FROM (
      ${rows} AND ${isPrefixed ? `locale = lower(${tag})` : `locale = ${locale}`} LIMIT 1 OFFSET +?8))`
  const dated = `SELECT 1 FROM listings WHERE list = ${homeList} AND date >= +?6 AND date < +?7`
  return {
    path: locate(),
    /** ?6 and ?7 bound the dates, and ?8 rows come before the page. */
    archive: locate(index(dated, languagesWith(dated))),
    /** The same, where ?6 and ?7 bound the names of lists. */
    terms: locate(index("SELECT DISTINCT list FROM listing_blocks WHERE list > +?6 AND list < +?7")),
  }
}

export const locateUnprefixed = locateIn(unprefixed)
export const locatePrefixed = locateIn(prefixed)

/** `FROM …`, which has as `t` the other live documents in the group of the live row `l`. */
const fromOthersInGroup = (l: string): string => `
  FROM (SELECT id, path, title, edition FROM live_documents WHERE original = coalesce(${l}.original, ${l}.id)
    UNION ALL SELECT id, path, title, edition FROM live_documents WHERE id = ${l}.original) t WHERE t.id <> ${l}.id`

/** A JSON list of the live translations of the live row `l`, or NULL on a site in one language. */
export const translationsOf = (l: string): string => `iif(${otherLanguages} = '[]', NULL, (
  SELECT json_group_array(json_patch('{}', json_object(
    'id', t.id, 'locale', t.edition ->> 'locale', 'path', t.path, 'title', t.title, 'seo', t.edition -> 'seo')))
  ${fromOthersInGroup(l)}))`

/** The column `translations` of the menu link `m`, which may lead to the document by the redirect that a move left. */
export const translationsOfLink = `iif(${otherLanguages} = '[]', NULL, (
  SELECT (SELECT nullif(json_group_object(t.edition ->> 'locale', t.path), '{}') ${fromOthersInGroup("l")} AND t.edition ->> 'locale' IS NOT NULL)
  FROM live_documents l WHERE +l.locale = '' AND l.id = coalesce(
    (SELECT id FROM live_documents WHERE path = m.path),
    (SELECT state ->> ${jsonPath("redirect", "document")} FROM entities WHERE type = 'redirect' AND id = m.path))))`

const inFile = (file: string): string =>
  `n >= ${file} * ${sitemapFileLength} AND n < (${file} + 1) * ${sitemapFileLength}`

const sitemapStamps = "stamps WHERE key > 'sitemap:' AND key < 'sitemap;'"

/**
 * ?1 the file, or NULL for /sitemap.xml. The first file is always there, since it has the listings. A document of any
 * file can take a listing's address, so the first changes with them all.
 */
export const locateSitemap = located(`iif(
  ?1 IS NULL OR ?1 = 0 OR EXISTS (SELECT 1 FROM live_documents WHERE ${inFile("?1")}),
  json_object('stamp', iif(?1 IS NULL OR ?1 = 0,
    (SELECT coalesce(max(+commit_no), 0) FROM ${sitemapStamps}), ${stampOf("'sitemap:' || CAST(?1 AS INTEGER)")})),
  NULL)`)

/** ?1 the path. It is there even if none is stored. */
export const locateRobots = located(rootFile)

export const rootFileText = `SELECT state ->> ${jsonPath("rootFile", "text")} AS text FROM ${storedRootFile}`

export const locateGlobals = located("'{}'")

/** The highest stamp of what a stored page's queries read. */
export const stampOfReads =
  "iif(reads IS NULL, 0, (SELECT max(commit_no) FROM json_each(reads) CROSS JOIN stamps s ON s.key = value))"

/**
 * Adds the stored page to a statement that has `count` parameters. The next is the path. The one after holds the
 * versions, in quotes, of which no body is wanted, or is NULL if none is wanted at all.
 */
export const withStoredPage = (locate: string, count: number): string => `
  SELECT here.*, version, iif(instr(?${count + 2}, '"' || version || '"') = 0, body, NULL) AS body, reads,
    ${stampOfReads} AS reads_stamp
  FROM (${locate} LIMIT 1) here LEFT JOIN stored_pages ON path = iif(found IS NULL, '${notFoundPath}',
    iif(found GLOB '{"missing"*', '${notFoundPath}' || (found ->> 'missing'), ?${count + 1}))`

export const laterSitemapFiles = `
  SELECT file FROM (SELECT CAST(substr(key, 9) AS INTEGER) AS file FROM ${sitemapStamps})
  WHERE file > 0 AND EXISTS (SELECT 1 FROM live_documents WHERE ${inFile("file")}) ORDER BY file`

export const sitemapEntries = `
  SELECT path, edition ->> 'publishedAt' AS publishedAt, edition -> 'seo' AS seo,
    edition ->> 'locale' AS locale, ${translationsOf("l")} AS translations
  FROM live_documents l WHERE ${inFile("?1")} ORDER BY +path`

/** The addresses of the home page and of collections' listings, in any language, at which a document is live. */
export const takenListingPaths = `
  SELECT l.path FROM (SELECT '' AS path UNION ALL
      SELECT state ->> ${jsonPath("collection", "listingPath")} FROM entities WHERE type = 'collection') listing,
    (SELECT '' AS path UNION ALL SELECT '/' || lower(value) FROM json_each(${otherLanguages})) prefix
  CROSS JOIN live_documents l ON l.path = iif(prefix.path || listing.path = '', '/', prefix.path || listing.path)`

/** Those of some rows of `menu_links` that are not shown as they were typed. */
const changedLinks = (links: string): string => `
  SELECT iif(withdrawn, 'withdrawn link', 'translated link') AS type, url AS id, coalesce(translations, 'null') AS state
  FROM ${links} WHERE withdrawn OR translations IS NOT NULL`

export const globals = `
  SELECT type, id, state FROM entities WHERE type IN ${typesWhere(({ stales }) => stales === "every page")}
  UNION ALL ${changedLinks("menu_links")}
  UNION ALL SELECT 'live language', value, 'null' FROM entities e, json_each(e.state, ${jsonPath("setting", "value")})
    WHERE e.type = 'setting' AND e.id = 'languages'
      AND EXISTS (SELECT 1 FROM live_documents WHERE locale = lower(value) AND locale <> '')`

/** ?1 a JSON list of links, each as `[url, path]`. */
export const changedLinksAmong = changedLinks(`(
  SELECT url, ${isWithdrawn} AS withdrawn, ${translationsOfLink} AS translations
  FROM (SELECT value ->> 0 AS url, value ->> 1 AS path FROM json_each(?1)) m LIMIT -1)`)
