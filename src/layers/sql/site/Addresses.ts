import * as Effect from "effect/Effect"
import { addressOfPath, hrefOf } from "../../../lib/site/public/Address.ts"
import { Addresses, type Claim } from "../../../services/site/Addresses.ts"
import { storeLayer } from "../Database.ts"
import { entityOf, type EntityRow } from "./Entities.ts"
import { otherLanguages } from "./public/Queries.ts"
import { inCollection, inRedirect } from "./StatePaths.ts"

export const layer = storeLayer(Addresses, ({ sql, all }) => ({
  // A listing also claims its later pages and its feed, in each language. A redirect that a term's listing hides claims nothing.
  claimsOn: (wanted) =>
    all(sql<Claim>`
      SELECT * FROM (
        SELECT w.wanted_by AS id, w.path, coalesce(
          (SELECT 'document' FROM documents WHERE path = w.path AND NOT trashed AND id <> w.wanted_by),
          (SELECT 'document' FROM live_documents WHERE path = w.path AND id <> w.wanted_by),
          (SELECT 'redirect' FROM entities WHERE type = 'redirect' AND id = w.path AND state ->> ${inRedirect("document")} IS NOT w.wanted_by
             AND NOT EXISTS (SELECT 1 FROM listings WHERE list = 'term:' || substr(w.path, 2) AND locale = '')),
          iif(w.path = '/', 'listing', NULL),
          (SELECT 'listing' FROM json_each(${sql.literal(otherLanguages)}) tag WHERE w.list || '/' GLOB '/' || lower(tag.value) || '/*' AND (
             length(w.list) = length(tag.value) + 1
             OR EXISTS (SELECT 1 FROM entities WHERE type = 'term' AND id = substr(w.list, length(tag.value) + 3))
             OR EXISTS (SELECT 1 FROM entities WHERE type = 'collection'
                        AND state ->> ${inCollection("listingPath")} = substr(w.list, length(tag.value) + 2)))),
          (SELECT 'listing' FROM entities WHERE type = 'term' AND id IN (substr(w.path, 2), substr(w.list, 2))),
          (SELECT 'listing' FROM entities WHERE type = 'collection' AND state ->> ${inCollection("listingPath")} IN (w.path, w.list)),
          (SELECT 'release' FROM releases r CROSS JOIN release_documents p ON p.release = r.id AND p.path = w.path
           WHERE r.published_at IS NULL AND p.id <> w.wanted_by),
          (SELECT 'former' FROM documents WHERE (path = w.path OR former_path = w.path) AND id <> w.wanted_by
             AND (NOT trashed OR owner <> w.owned_by))) AS "by"
        FROM (SELECT value ->> 0 AS path, value ->> 1 AS list, value ->> 2 AS wanted_by, value ->> 3 AS owned_by
              FROM json_each(${JSON.stringify(wanted.map(({ path, id, owner }) => [path, addressOfPath(path).list.path, id, owner]))})) w
      ) WHERE "by" IS NOT NULL`),
  menuLinks: all(
    sql<{ url: string; path: string; withdrawn: number }>`SELECT url, path, withdrawn FROM menu_links`,
  ).pipe(Effect.map((rows) => rows.map((row) => ({ ...row, withdrawn: Boolean(row.withdrawn) })))),
  redirectsTo: (paths) => {
    const spellings = paths.flatMap((path) => (path === "/" ? "" : [path, hrefOf(path)]))
    return all(sql<EntityRow>`
      SELECT id, version, state FROM entities INDEXED BY redirects_by_target WHERE type GLOB 'redirect'
        AND rtrim(substr(state ->> 'url', 1, instr(replace(state ->> 'url', '#', '?') || '?', '?') - 1), '/')
          IN (SELECT value FROM json_each(${JSON.stringify(spellings)}))`).pipe(
      Effect.map((rows) => rows.map((row) => entityOf("redirect", row))),
    )
  },
}))
