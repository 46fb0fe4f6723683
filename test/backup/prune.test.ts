import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { Blobs } from "../../src/services/platform/Blobs.ts"
import { created } from "../../src/services/site/model/Entity.ts"
import { Commits } from "../../src/services/site/Commits.ts"
import * as Kit from "../support/backup.ts"
import { page, publishPost } from "../support/publishing.ts"
import { admin, createPost, finish, send, siteTest } from "../support/site.ts"

const { addFile, days, edit, holdBack, keysIn, query, run } = Kit

const settings = (values) => admin("PATCH", "/settings", values)
const versionsOf = (id) =>
  Effect.map(query(`SELECT commit_no FROM entity_versions WHERE id = '${id}'`), (rows) =>
    rows.map(({ commit_no }) => commit_no),
  )
const spans = query("SELECT id, from_commit, to_commit FROM pruned_spans")
const revise = (id, times, body = (n) => `Draft ${n}`) =>
  Effect.forEach(
    Array.from({ length: times }, (_, n) => n),
    (n) => Effect.map(edit(id, { body: body(n) }), ({ version }) => version),
  )
const backUpAnd = (path) => Effect.andThen(run("/backups"), run(path))
const bodyOf = (id) => Effect.map(admin("GET", `/documents/${id}`), ({ fields }) => fields.body)

describe("prune", () => {
  siteTest("keeps each type's cap, records one span, and the spans are backed up", function* () {
    yield* settings({ documentVersionsKept: 3, otherVersionsKept: 2 })
    const post = yield* createPost("Post")
    const first = yield* revise(post.id, 5)
    for (const title of "abcd") yield* settings({ title })
    yield* days(31)
    expect(yield* backUpAnd("/prune")).toEqual({ versions: 5, contents: 3, files: 0, awaitingBackup: 0 })
    expect([yield* versionsOf(post.id), (yield* versionsOf("title")).length]).toEqual([first.slice(2), 2])

    const second = yield* revise(post.id, 2)
    yield* days(31)
    yield* backUpAnd("/prune")
    expect(yield* versionsOf(post.id)).toEqual([first[4], ...second])
    const recorded = yield* spans
    expect(recorded.filter(({ id }) => id === post.id)).toEqual([
      { id: post.id, from_commit: post.version, to_commit: first[4] },
    ])
    const archive = yield* Kit.backUp
    expect(
      yield* Kit.onNewSite(function* () {
        return yield* Effect.andThen(Kit.restore(archive), spans)
      }),
    ).toEqual(recorded)
  })

  siteTest("waits for a backup that holds what it would remove", function* () {
    yield* settings({ documentVersionsKept: 1, rewindDays: 0 })
    const post = yield* createPost("Post")
    yield* revise(post.id, 2)
    expect(yield* run("/prune")).toMatchObject({ versions: 0, awaitingBackup: 2 })
    yield* run("/backups")
    yield* revise(post.id, 3)
    expect(yield* run("/prune")).toMatchObject({ versions: 3, awaitingBackup: 2 })
  })

  siteTest("does not take a backup of what a restore replaced for one of this site", function* () {
    yield* settings({ documentVersionsKept: 1, rewindDays: 0 })
    const post = yield* createPost("Post")
    const { id } = yield* run("/backups")
    yield* revise(post.id, 9)
    yield* run("/restore/replace", { source: { backup: id }, confirm: "replace" })
    yield* revise(post.id, 2)
    expect(yield* run("/prune")).toMatchObject({ versions: 0, awaitingBackup: 2 })
  })

  siteTest("keeps what is live, and what a rewind of 30 days needs", function* () {
    yield* settings({ documentVersionsKept: 1 })
    const post = yield* publishPost("Post", { fields: { body: "Live words" } })
    const [, published] = yield* versionsOf(post.id)
    const old = yield* revise(post.id, 3, (n) => `Old ${n}`)
    yield* days(40)
    const recent = yield* revise(post.id, 3)
    yield* days(29)
    yield* backUpAnd("/prune")
    expect(yield* versionsOf(post.id)).toEqual([published, old[2], ...recent])
    expect(yield* page(post.url)).toContain("Live words")

    expect((yield* finish(yield* admin("POST", "/rewind", { toCommit: old[1] }))).status).toBe("failed")
    yield* run("/rewind", { to: "2027-02-12T09:00:01Z" })
    expect(yield* bodyOf(post.id)).toBe("Old 2")
  })

  siteTest("leaves the last rewind undoable, however old", function* () {
    yield* settings({ documentVersionsKept: 1, otherVersionsKept: 1, rewindDays: 0, mediaTrashDays: 0 })
    const post = yield* createPost("Post", { fields: { body: "First" } })
    const file = yield* addFile("later.txt", "Later")
    yield* revise(post.id, 3, (n) => `${file.url} ${n}`)
    const { runId } = yield* admin("POST", "/rewind", { toCommit: post.version })
    yield* finish({ runId })
    yield* days(100)
    yield* backUpAnd("/sweep")
    expect((yield* run("/prune")).versions).toBe(3)
    yield* run("/rewind", { run: runId })
    expect([yield* bodyOf(post.id), (yield* send("GET", `/media/${file.id}/file`)).text]).toEqual([
      `${file.url} 2`,
      "Later",
    ])
  })

  siteTest("removes a spilled body once no kept backup names it", function* () {
    yield* settings({ documentVersionsKept: 1, rewindDays: 0, backupsKept: 2 })
    const post = yield* createPost("Post")
    yield* revise(post.id, 2, (n) => `${n} `.repeat(40_000))
    const { id } = yield* run("/backups")
    yield* days(2)
    expect(yield* run("/prune")).toMatchObject({ contents: 2, files: 0 })
    expect((yield* backUpAnd("/prune")).files).toBe(0)
    expect(Kit.manifestOf(yield* Kit.download(id)).inventory.files.rows).toBe(2)
    yield* days(1)
    expect((yield* backUpAnd("/prune")).files).toBe(1)
    expect([(yield* keysIn("contents/")).length, yield* bodyOf(post.id)]).toEqual([1, "1 ".repeat(40_000)])
  })

  siteTest("removes what failed writes left, and not what a write has yet to name", function* () {
    const blobs = yield* Blobs
    const { id } = yield* addFile("kept.txt", "Kept")
    const left = ["contents/a", "media/a", "packages/a", "resized/a/640", "scratch/a/1", "uploads/a/00001"]
    for (const key of [...left, `resized/${id}/640`]) yield* blobs.put(key, key)
    yield* days(8)
    const committing = yield* holdBack(({ detail }) => detail.includes("INSERT INTO commits"))
    const saving = yield* Effect.forkChild(createPost("Long", { fields: { body: "a ".repeat(40_000) } }))
    yield* committing.reached
    expect((yield* run("/prune")).files).toBe(4)
    yield* committing.release
    expect(yield* bodyOf((yield* Fiber.join(saving)).id)).toHaveLength(80_000)
    expect((yield* keysIn("")).slice(1)).toEqual([`media/${id}`, `resized/${id}/640`])
  })

  siteTest("goes through more entities and versions than one stretch holds", function* () {
    yield* settings({ otherVersionsKept: 1, rewindDays: 0 })
    const commits = yield* Commits
    const ids = Array.from({ length: 3000 }, (_, n) => `/old/${n}`)
    for (let round = 0, version = 0; round < 4; round++) {
      const changes = ids.map((id) => ({ ...created("redirect", id, { url: `/${round}` }), version }))
      version = yield* commits.commit({ actor: "system", action: "import", changes })
    }
    expect((yield* backUpAnd("/prune")).versions).toBe(9000)
    expect(yield* query("SELECT count(*) AS n, min(to_commit - from_commit) AS length FROM pruned_spans")).toEqual([
      { n: 3000, length: 3 },
    ])
  })
})

describe("sweep", () => {
  const trashed = Effect.tap(addFile("old.txt", "Old"), ({ id }) => admin("DELETE", `/media/${id}`))

  siteTest("erases after the retention, and forgets once no rewind can want the file", function* () {
    yield* settings({ backupsKept: 1 })
    const [file, kept] = [yield* trashed, yield* addFile("kept.txt", "Kept")]
    yield* days(29)
    expect(yield* run("/sweep")).toEqual({ erased: 0, forgotten: 0, awaitingBackup: 0 })
    yield* days(2)
    expect(yield* run("/sweep")).toEqual({ erased: 1, forgotten: 0, awaitingBackup: 0 })
    expect((yield* send("GET", `/media/${file.id}`)).status).toBe(404)
    const tombstone = (yield* versionsOf(file.id)).at(-1)

    yield* days(31)
    expect(yield* run("/sweep")).toEqual({ erased: 0, forgotten: 0, awaitingBackup: 1 })
    expect((yield* backUpAnd("/sweep")).forgotten).toBe(1)
    expect(yield* spans).toEqual([{ id: file.id, from_commit: file.version, to_commit: tombstone }])
    expect((yield* finish(yield* admin("POST", "/rewind", { toCommit: file.version }))).error).toContain(file.id)
    yield* backUpAnd("/prune")
    expect(yield* keysIn("media/")).toEqual([`media/${kept.id}`])
  })

  siteTest("does not stand in the way of a rewind", function* () {
    yield* settings({ mediaTrashDays: 0 })
    const file = yield* trashed
    yield* days(1)
    expect((yield* backUpAnd("/sweep")).erased).toBe(1)
    yield* backUpAnd("/prune")
    yield* run("/rewind", { toCommit: file.version })
    expect(yield* page(file.url)).toBe("Old")
  })

  siteTest("spares a file that a draft, a menu or a recent version uses", function* () {
    yield* settings({ mediaTrashDays: 0 })
    const [inDraft, inMenu, inHistory] = [yield* trashed, yield* trashed, yield* trashed]
    yield* createPost("Draft", { fields: { body: inDraft.url } })
    yield* admin("PUT", "/menus/main", { items: [{ label: "File", url: inMenu.url }] })
    yield* edit((yield* createPost("Revised", { fields: { body: inHistory.url } })).id, { body: "" })
    expect((yield* run("/sweep")).erased).toBe(0)
    yield* days(31)
    expect((yield* run("/sweep")).erased).toBe(1)
    expect((yield* send("GET", `/media/${inHistory.id}`)).status).toBe(404)
  })

  for (const [stage, statement] of [
    ["erased", "INSERT INTO commits"],
    ["forgotten", "INSERT INTO pruned_spans"],
  ]) {
    siteTest(`spares a file that comes into use just before it is ${stage}`, function* () {
      yield* settings({ mediaTrashDays: 0, rewindDays: 0 })
      const file = yield* trashed
      yield* run("/backups")
      const write = yield* holdBack(({ detail }) => detail.includes(statement))
      const started = yield* admin("POST", "/sweep")
      yield* write.reached
      yield* createPost("Just in time", { fields: { body: file.url } })
      yield* write.release
      expect((yield* finish(started)).result).toMatchObject({ [stage]: 0 })
      expect(yield* versionsOf(file.id)).toContain(file.version)
    })
  }
})
