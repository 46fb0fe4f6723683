import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Engine } from "../../src/layers/memory/Engine.ts"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { tendSchedules } from "../../src/programs/site/workflows/scheduledPublish/tendSchedules.ts"
import { tendRuns } from "../../src/programs/platform/tendRuns.ts"
import * as Kit from "../support/backup.ts"
import { browser, join, password } from "../support/people.ts"
import { act, found, page, publishPost, settled, storedPages } from "../support/publishing.ts"
import { admin, createPost, finish, send, siteTest, visit } from "../support/site.ts"

const { backUp, contentOfSite, furnish, furnishedArchive, holdBack, keysIn, onNewSite, restore, run, upload } = Kit

const statusOf = (path) => Effect.map(visit(path), ({ status }) => status)
const signIn = (email) =>
  Effect.map(browser()("POST", "/api/auth/sign-in", { email, password }), ({ status }) => status)
const inserting =
  (table) =>
  ({ detail }) =>
    detail.includes(`INSERT INTO ${table} (`)

describe("into a new site", () => {
  // Also what the users of other systems report: a dump that fails on FTS5, and media and relations lost from blocks.
  siteTest("content, history, media, pages, redirects and search all come back", function* () {
    const { file, post, long, cock } = yield* furnish
    const paths = ["/", "/posts/moved", post.url, long.url, "/tags/pies", "/feed.xml", "/sitemap.xml", file.url]
    const look = Effect.all({
      content: contentOfSite,
      pages: Effect.forEach(paths, (path) =>
        Effect.map(visit(encodeURI(decodeURI(path))), ({ status, text }) => [status, text]),
      ),
      hits: found("butter"),
      history: admin("GET", `/documents/${post.id}/versions`),
      blocks: admin("GET", `/documents/${cock.id}`),
      uses: admin("GET", `/media/${file.id}/uses`),
    })
    const [before, archive] = [yield* look, yield* backUp]
    expect([before.hits, before.pages.map(([status]) => status)]).toEqual([
      [long.url],
      [200, 200, 301, 200, 200, 200, 200, 200],
    ])

    yield* onNewSite(function* () {
      yield* page("/")
      expect(yield* restore(archive, 1000)).toMatchObject({ documents: 4, files: 2, previous: null })
      expect(yield* look).toEqual(before)
      expect(Kit.manifestOf(yield* backUp).tables).toEqual(Kit.manifestOf(archive).tables)
      expect([...(yield* keysIn("uploads/")), ...(yield* keysIn("scratch/"))]).toEqual([])
      expect(yield* statusOf((yield* publishPost("New")).url)).toBe(200)
    })
  })

  siteTest("a pending schedule is kept, and one that fell due meanwhile is held", function* () {
    const [soon, later] = [yield* createPost("Soon"), yield* createPost("Later")]
    yield* act(soon.id, "schedule", { at: "2027-01-05T09:00:00Z" })
    yield* act(later.id, "schedule", { at: "2027-01-09T09:00:00Z" })
    const archive = yield* backUp
    yield* onNewSite(function* () {
      const engine = yield* Engine
      yield* engine.advance("2 days")
      yield* restore(archive)
      yield* Effect.all([tendSchedules.run, tendRuns.run, settled])
      expect([yield* statusOf(soon.url), yield* statusOf(later.url)]).toEqual([404, 404])
      expect((yield* admin("GET", `/documents/${soon.id}`)).held).toBe(true)
      yield* engine.advance("4 days")
      expect([yield* statusOf(soon.url), yield* statusOf(later.url)]).toEqual([404, 200])
    })
  })

  siteTest("people can sign in once admitted, and the new site keeps its admin, tokens and origin", function* () {
    const [ada, old] = [yield* join("Ada", "editor"), yield* join("Root", "author")]
    const lost = yield* admin("POST", "/tokens", { name: "Old", permissions: ["read"] })
    yield* admin("PATCH", "/settings", { origin: "https://old.example", title: "Old" })
    const archive = yield* backUp
    yield* onNewSite(function* () {
      const root = yield* join("Root", "admin")
      const { token } = yield* admin("POST", "/tokens", { name: "New", permissions: ["read"] })
      yield* admin("PATCH", "/settings", { origin: "https://new.example", title: "New" })
      yield* restore(archive)

      yield* admin("PATCH", `/people/${ada.id}`, { suspended: false })
      expect([yield* signIn(ada.email), yield* signIn(root.email)]).toEqual([200, 200])
      expect((yield* root.ask("GET", "/api/admin/backups")).status).toBe(200)
      expect(yield* admin("GET", "/settings", undefined, token)).toMatchObject({
        origin: "https://new.example",
        title: "Old",
      })
      expect((yield* send("GET", "/settings", undefined, lost.token)).status).toBe(401)
      expect((yield* admin("GET", "/names")).names[old.id]).toBe("Root")
    })
  })

  siteTest("visitors and editors are turned away until the site is whole", function* () {
    const source = yield* upload(yield* furnishedArchive)
    const indexing = yield* holdBack(({ detail }) => detail.includes("INTO search_index"))
    const started = yield* admin("POST", "/restore", { source })
    yield* indexing.reached
    const paths = ["/", "/posts/moved", "/feed.xml", "/sitemap.xml", "/api/search?q=butter", "/api/health"]
    expect(yield* Effect.forEach(paths, statusOf)).toEqual(paths.map(() => 503))
    expect((yield* send("POST", "/documents", { collection: "posts", fields: {} })).status).toBe(503)
    yield* indexing.release
    yield* finish(started)
    expect(yield* statusOf("/posts/moved")).toBe(200)
  })
})

describe("a site that is not empty", () => {
  siteTest("is refused", function* () {
    yield* createPost("Mine")
    const reply = yield* send("POST", "/restore", { source: yield* upload(yield* furnishedArchive) })
    expect([reply.status, reply.json.reason]).toEqual([409, { _tag: "SiteNotEmpty" }])
  })

  siteTest("is refused even if it was empty when the archive was checked", function* () {
    const source = yield* upload(yield* furnishedArchive)
    const closing = yield* holdBack(({ detail }) => detail.includes("SET closed = coalesce"))
    const started = yield* admin("POST", "/restore", { source })
    yield* closing.reached
    const { id } = yield* createPost("Just in time")
    yield* closing.release
    expect(yield* finish(started)).toMatchObject({ status: "failed", error: expect.stringContaining("not empty") })
    yield* Kit.edit(id, { title: "Still here" })
  })

  siteTest("is replaced only when confirmed, and its backup leads back", function* () {
    const source = yield* upload(yield* furnishedArchive)
    const file = yield* Kit.addFile("mine.txt", "Mine")
    const mine = yield* publishPost("Mine", { fields: { body: "Marmalade" } })
    const before = yield* contentOfSite
    expect((yield* send("POST", "/restore/replace", { source })).json.message).toContain('"confirm": "replace"')

    const { previous } = yield* run("/restore/replace", { source, confirm: "replace" })
    expect([yield* statusOf(mine.url), yield* statusOf("/posts/moved"), yield* found("marmalade")]).toEqual([
      404,
      200,
      [],
    ])
    yield* (yield* Engine).advance("10 days")
    yield* run("/prune")
    yield* run("/restore/replace", { source: { backup: previous }, confirm: "replace" })
    expect([yield* contentOfSite, yield* page(file.url), yield* found("marmalade")]).toEqual([
      before,
      "Mine",
      [mine.url],
    ])
  })

  siteTest("does not get back a removed person", function* () {
    const eve = yield* join("Eve", "editor")
    yield* createPost("Mine")
    const { id } = yield* run("/backups")
    yield* admin("DELETE", `/people/${eve.id}`)
    yield* run("/restore/replace", { source: { backup: id }, confirm: "replace" })
    expect(yield* signIn(eve.email)).toBe(401)
  })

  siteTest("stays as it was if its backup fails", function* () {
    const source = yield* upload(yield* furnishedArchive)
    const mine = yield* publishPost("Mine")
    yield* (yield* Seam).inject(({ operation, detail }) =>
      operation === "put" && detail.startsWith("backups/") ? "fail" : undefined,
    )
    expect((yield* finish(yield* admin("POST", "/restore/replace", { source, confirm: "replace" }))).status).toBe(
      "failed",
    )
    expect(yield* statusOf(mine.url)).toBe(200)
  })

  siteTest("is like a new one once cleared, but keeps as many backups", function* () {
    const fresh = yield* contentOfSite
    yield* furnish
    expect((yield* send("POST", "/clear", {})).status).toBe(400)
    expect((yield* run("/clear", { confirm: "clear" })).previous).not.toBeNull()
    expect([yield* contentOfSite, yield* storedPages, yield* statusOf("/posts/moved")]).toEqual([fresh, {}, 404])
    yield* admin("PATCH", "/settings", { backupsKept: 365 })
    yield* run("/clear", { confirm: "clear" })
    expect((yield* admin("GET", "/settings")).backupsKept).toBe(365)
  })
})

describe("a restore that fails halfway", () => {
  const failHalfway = Effect.gen(function* () {
    const seam = yield* Seam
    const source = yield* upload(yield* furnishedArchive)
    yield* admin("PATCH", "/settings", { origin: "https://new.example" })
    yield* seam.inject((call) => (inserting("entity_versions")(call) ? "fail" : undefined))
    const started = yield* admin("POST", "/restore", { source })
    expect([(yield* finish(started)).status, yield* statusOf("/")]).toEqual(["failed", 503])
    yield* seam.heal
    return started
  })

  siteTest("shows on Health, and is neither backed up, pruned nor swept", function* () {
    yield* failHalfway
    expect((yield* admin("GET", "/health")).checks).toContainEqual(
      expect.objectContaining({ name: "restore", status: "failing" }),
    )
    for (const path of ["/backups", "/prune", "/sweep"]) {
      expect((yield* finish(yield* admin("POST", path))).skipped).toContain("has not finished")
    }
  })

  siteTest("can be retried", function* () {
    yield* run(`/runs/${(yield* failHalfway).runId}/retry`)
    expect(yield* page("/posts/moved")).toContain("https://new.example/posts/moved")
  })

  siteTest("can be cleared", function* () {
    yield* failHalfway
    expect(yield* run("/clear", { confirm: "clear" })).toMatchObject({ previous: null })
    expect([yield* statusOf("/"), yield* admin("GET", "/restore")]).toEqual([200, { empty: true }])
  })
})

siteTest(
  "a restore that fails once the site is open is retried from there, and keeps what was written since",
  function* () {
    const seam = yield* Seam
    const source = yield* upload(yield* furnishedArchive)
    yield* seam.inject(({ operation, detail }) =>
      operation === "list" && detail.includes("scratch/") ? "fail" : undefined,
    )
    const started = yield* admin("POST", "/restore/replace", { source, confirm: "replace" })
    expect([(yield* finish(started)).status, yield* statusOf("/posts/moved")]).toEqual(["failed", 200])
    yield* seam.heal

    const { id } = yield* createPost("Since")
    yield* run(`/runs/${started.runId}/retry`)
    expect([(yield* send("GET", `/documents/${id}`)).status, yield* keysIn("uploads/")]).toEqual([200, []])
  },
)

siteTest("a backup and a restore come to the same end whichever call loses its reply", function* () {
  yield* furnish
  const [content, seam] = [yield* contentOfSite, yield* Seam]
  const { id } = yield* run("/backups")
  const replace = { source: { backup: id }, confirm: "replace" }
  const { calls } = yield* seam.record(run("/restore/replace", replace))
  const changes = ({ operation, detail }) => /^(put|delete)$/.test(operation) || /INSERT|UPDATE|DELETE/.test(detail)
  for (let failing = 1; failing < calls.filter(changes).length; failing++) {
    let seen = 0
    yield* seam.inject((call) => (changes(call) && seen++ === failing ? "lose-reply" : undefined))
    const { previous } = yield* run("/restore/replace", replace)
    yield* seam.heal
    expect(yield* contentOfSite).toEqual(content)
    expect(yield* admin("GET", `/backups/${previous}`)).toMatchObject({ documents: 4, files: 2, missingFiles: [] })
  }
})
