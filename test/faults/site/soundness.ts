/** What must hold of any site, whatever has happened to it. Worked out from the log, not by the site's own queries. */
import * as Effect from "effect/Effect"
import { expect } from "vitest"
import { Purges } from "../../../src/layers/memory/site/EdgeCache.ts"
import { Blobs } from "../../../src/services/platform/Blobs.ts"
import { cacheTag } from "../../../src/services/site/public/EdgeCache.ts"

/** Each entity's latest version, with the titles of a document's two editions and what each uses. */
export const entitiesInLog = ({ rows }) =>
  rows(`
    SELECT type, id, state,
      (SELECT title FROM contents WHERE contents.id = state ->> '$.draft.content') AS draftTitle,
      (SELECT title FROM contents WHERE contents.id = state ->> '$.live.content') AS liveTitle,
      (SELECT uses FROM contents WHERE contents.id = state ->> '$.draft.content') AS draftUses,
      (SELECT uses FROM contents WHERE contents.id = state ->> '$.live.content') AS liveUses
    FROM (SELECT type, id, max(commit_no), state FROM entity_versions GROUP BY type, id) AS latest
    WHERE state IS NOT NULL ORDER BY type, id`)

export const documentsAmong = (entities) =>
  entities.filter(({ type }) => type === "document").map(({ state, ...rest }) => ({ ...rest, ...JSON.parse(state) }))

const isOwnAncestor = (documents, { id, draft }) => {
  let { parent } = draft
  for (let hops = 0; parent && parent !== id && hops < documents.length; hops++) {
    parent = documents.find((other) => other.id === parent)?.draft.parent
  }
  return parent === id
}

/** True at every commit of an open site. */
export const expectConsistent = (world, entities = entitiesInLog(world)) => {
  const documents = documentsAmong(entities)
  const live = documents.filter((document) => document.live)
  const addresses = documents.flatMap(({ trashed, draft, live }) =>
    trashed ? [] : [...new Set([draft.path, live?.path ?? draft.path])],
  )
  const has = (type, id) => entities.some((entity) => entity.type === type && entity.id === id)
  const ids = (faulty) => documents.filter(faulty).map(({ id }) => id)
  expect({
    entities: world.rows("SELECT type || id || state AS row FROM entities ORDER BY type, id").map(({ row }) => row),
    live: world.rows("SELECT id, path, content_id AS content FROM live_documents ORDER BY id"),
    listed: world.rows("SELECT document_id AS id FROM listings WHERE list GLOB 'collection:*' ORDER BY 1"),
    pinned: world.rows(`SELECT id, release, content_id AS content FROM release_documents
                        WHERE content_id IS NULL OR content_id IN (SELECT id FROM contents) ORDER BY id, release`),
    miscounted:
      world.rows(`SELECT list FROM (SELECT list, size FROM listing_blocks UNION ALL SELECT list, -1 FROM listings)
                            GROUP BY list HAVING sum(size) <> 0`),
    sharedAddresses: addresses.filter((path, index) => addresses.indexOf(path) !== index),
    withoutContent: ids(({ live, draftTitle, liveTitle }) => draftTitle === null || (live && liveTitle === null)),
    withoutCollection: ids(({ collection }) => !has("collection", collection)),
    ownAncestors: ids((document) => isOwnAncestor(documents, document)),
  }).toEqual({
    entities: entities.map(({ type, id, state }) => type + id + state),
    live: live.map(({ id, live: { path, content } }) => ({ id, path, content })),
    listed: live.map(({ id }) => ({ id })),
    pinned: documents.flatMap(({ id, pins = [] }) =>
      pins
        .map(({ release, edition }) => ({ id, release, content: edition?.content ?? null }))
        .toSorted((a, b) => (a.release < b.release ? -1 : 1)),
    ),
    miscounted: [],
    sharedAddresses: [],
    withoutContent: [],
    withoutCollection: [],
    ownAncestors: [],
  })
}

/** True once faults have stopped and the site has had time. */
export const expectSettled = async (world) => {
  expectConsistent(world)
  const named = world.rows(`
    SELECT 'contents/' || id AS key FROM contents WHERE fields IS NULL
    UNION SELECT 'media/' || id FROM entity_versions WHERE type = 'media' AND state IS NOT NULL
    UNION SELECT 'backups/' || id || '/backup.tar.gz' FROM backups WHERE verified_at IS NOT NULL`)
  const isMissing = ({ key }) => Blobs.use((blobs) => Effect.map(blobs.head(key), (info) => info === undefined))
  const leftOver = {
    missingFiles: await world.look(Effect.filter(named, isMissing)),
    closed: world.rows("SELECT * FROM site_state WHERE closed IS NOT NULL OR rebuilding IS NOT NULL"),
    locks: world.rows("SELECT * FROM locks"),
    staged: world.rows("SELECT * FROM staged_versions"),
    unindexed: world.rows("SELECT n, content_id FROM live_documents EXCEPT SELECT rowid, content_id FROM search_index"),
    stillIndexed: world.rows("SELECT rowid FROM search_index EXCEPT SELECT n FROM live_documents"),
    // The keeper takes the place of a sleeping run that has failed, when its time comes.
    schedulesWithoutSleeper: world.rows(`
      SELECT id FROM entities e WHERE type = 'document' AND NOT state ->> '$.schedule.held' AND NOT EXISTS (
        SELECT 1 FROM runs WHERE subject = e.id AND status <> 'complete'
          AND params ->> 'at' = e.state ->> '$.schedule.at')`),
  }
  expect(Object.entries(leftOver).filter(([, found]) => found.length > 0)).toEqual([])
}

/** The edge has been told of each thing since it last changed. */
export const expectPurged = async (world) => {
  const purges = await world.look(Effect.service(Purges))
  const isPurged = ({ key, at }) =>
    purges.some((purge) => purge.at >= at && (purge.tags?.includes(cacheTag(key)) ?? true))
  const stamps = world.rows("SELECT key, at FROM stamps JOIN commits ON no = commit_no")
  expect(stamps.filter((stamp) => !isPurged(stamp))).toEqual([])
}
