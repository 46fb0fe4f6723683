import { readdirSync, readFileSync } from "node:fs"
import { DatabaseSync } from "node:sqlite"
import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { addFile, days, edit, query, run } from "../support/backup.ts"
import { browser, join, tokenIn } from "../support/people.ts"
import { act, page, publishPost } from "../support/publishing.ts"
import { admin, createPost, send, siteTest, visit } from "../support/site.ts"

const share = (id, token?) => admin("POST", `/documents/${id}/preview-links?hours=720`, undefined, token)
const shareAs = ({ ask }, id) => Effect.map(ask("POST", `/api/admin/documents/${id}/preview-links`), ({ json }) => json)
const statuses = (...links) => Effect.forEach(links, ({ url }) => Effect.map(visit(url), ({ status }) => status))
const listed = (id) => Effect.map(admin("GET", `/documents/${id}/preview-links`), ({ links }) => links)
const postBy = ({ ask }) =>
  Effect.map(ask("POST", "/api/admin/documents", { collection: "posts", fields: { title: "Own" } }), ({ json }) => json)
const tokenOf = ({ ask }, permissions) =>
  Effect.map(ask("POST", "/api/admin/tokens", { name: "script", permissions }), ({ json }) => json)

describe("a preview link shows the text that it was made for", () => {
  siteTest("and nothing written since, through autosaves", function* () {
    const { id } = yield* createPost("Tart")
    yield* edit(id, { body: "For the client" }, { autosave: true, tags: ["Sweet"] })
    const { url } = yield* share(id)
    yield* edit(id, { title: "Private title", body: "Private note" }, { autosave: true, tags: ["Private"] })
    yield* edit(id, { body: "Private again" }, { autosave: true })
    expect(yield* page(url)).toMatch(/Tart[^]*For the client[^]*Sweet/)
    expect(yield* page(url)).not.toContain("Private")
  })

  siteTest("through a migration of its field", function* () {
    const { id } = yield* createPost("Tart", { fields: { body: "With **butter**" } })
    const { url } = yield* share(id)
    yield* run("/collections/posts/fields/body/migrate", { to: "html" })
    expect(yield* page(url)).toContain("With <strong>butter</strong>")
  })

  siteTest("through prune and sweep, which take it once the link has ended", function* () {
    yield* admin("PATCH", "/settings", { rewindDays: 1, documentVersionsKept: 1, mediaTrashDays: 1 })
    const file = yield* addFile("notes.txt", "notes")
    const { id } = yield* createPost("Tart", { fields: { body: `[Shared](${file.url})` } })
    const link = yield* share(id)
    yield* edit(id, { body: "Later" })
    yield* admin("DELETE", `/media/${file.id}`)
    const tidy = Effect.all([days(3), run("/backups"), run("/prune"), run("/sweep")])
    const left = Effect.all([
      Effect.map(query(`SELECT 1 FROM contents WHERE document_id = '${id}'`), (rows) => rows.length),
      Effect.map(send("GET", `/media/${file.id}`), ({ status }) => status),
    ])
    yield* tidy
    expect(yield* page(link.url)).toContain("Shared")
    expect(yield* left).toEqual([2, 200])
    yield* admin("DELETE", `/documents/${id}/preview-links/${link.id}`)
    yield* tidy
    expect(yield* left).toEqual([1, 404])
  })
})

describe("a preview link ends for good", () => {
  siteTest("when it is revoked by itself; the list has those that work", function* () {
    const [ada, bob] = [yield* join("Ada", "editor"), yield* join("Bob", "author")]
    const { id, version } = yield* createPost("Tart")
    const [first, brief] = [yield* share(id), yield* shareAs(ada, id)]
    expect(brief).toMatchObject({ madeBy: ada.id, version, expiresAt: "2027-01-07T09:00:00.000Z" })
    expect(yield* listed(id)).toEqual(expect.arrayContaining([first, brief]))
    expect((yield* bob.ask("GET", `/api/admin/documents/${id}/preview-links`)).status).toBe(403)

    const own = yield* postBy(bob)
    expect((yield* bob.ask("DELETE", `/api/admin/documents/${own.id}/preview-links/${first.id}`)).status).toBe(404)
    yield* admin("DELETE", `/documents/${id}/preview-links/${first.id}`)
    expect([yield* statuses(first, brief), yield* listed(id)]).toEqual([[404, 200], [brief]])
    yield* TestClock.adjust("3 days")
    expect(yield* listed(id)).toEqual([])
  })

  siteTest("when its document is trashed or unpublished, but not when it is published", function* () {
    const [trashed, withdrawn, live] = [yield* createPost("A"), yield* publishPost("B"), yield* createPost("C")]
    const links = yield* Effect.forEach([trashed, withdrawn, live], ({ id }) => share(id))
    yield* admin("DELETE", `/documents/${trashed.id}`)
    yield* admin("POST", `/documents/${trashed.id}/recover`)
    yield* act(withdrawn.id, "unpublish")
    yield* act(live.id, "publish")
    expect(yield* statuses(...links)).toEqual([404, 404, 200])
  })

  siteTest("when a rewind or a restore takes its document away, though it comes back", function* () {
    const kept = yield* createPost("Kept")
    const rewound = yield* createPost("Rewound")
    const links = [yield* share(kept.id), yield* share(rewound.id)]
    yield* run("/rewind", { toCommit: kept.version })
    yield* run("/rewind", { toCommit: rewound.version })
    expect(yield* statuses(...links)).toEqual([200, 404])
    const { id: backup } = yield* run("/backups")
    yield* run("/restore/replace", { source: { backup }, confirm: "replace" })
    expect(yield* statuses(...links)).toEqual([404, 404])
  })

  siteTest("when its maker is removed, or loses the role that it took", function* () {
    yield* join("Root", "admin")
    const [ada, bob] = [yield* join("Ada", "admin"), yield* join("Bob", "author")]
    const [own, others] = [yield* postBy(ada), yield* postBy(bob)]
    const theme = (yield* ada.ask("POST", "/api/admin/themes/default/preview")).json
    const links = [yield* shareAs(ada, own.id), yield* shareAs(ada, others.id), theme, yield* shareAs(bob, others.id)]
    expect(yield* statuses(...links)).toEqual([200, 200, 200, 200])
    yield* admin("PATCH", `/people/${ada.id}`, { role: "author" })
    yield* admin("PATCH", `/people/${ada.id}`, { role: "admin" })
    expect(yield* statuses(...links)).toEqual([200, 404, 404, 200])
    yield* admin("DELETE", `/people/${ada.id}`)
    expect(yield* statuses(...links)).toEqual([404, 404, 404, 200])
  })
})

describe("whoever had an account or a token is shut out", () => {
  const opens = (link) =>
    Effect.map(browser()("POST", "/api/auth/link/read", { token: tokenIn(link) }), (r) => r.status)
  const invite = (token) => admin("POST", "/people", { email: "friend@example.org", role: "admin" }, token)

  siteTest("by a reset link: its sign-ins, tokens, invitations and preview links end", function* () {
    const ada = yield* join("Ada", "admin")
    const { token } = yield* tokenOf(ada, ["read", "write", "people"])
    const { id } = yield* postBy(ada)
    const links = [yield* shareAs(ada, id), yield* share(id, token), yield* share(id)]
    const invitation = yield* invite(token)
    expect(yield* opens(invitation)).toBe(200)

    const reset = yield* admin("POST", `/people/${ada.id}/link`)
    yield* browser()("POST", "/api/auth/link", { token: tokenIn(reset), password: "a password of her own" })
    expect((yield* send("GET", "/me", undefined, token)).status).toBe(401)
    expect((yield* ada.ask("GET", "/api/admin/me")).status).toBe(401)
    expect([yield* opens(invitation), yield* statuses(...links)]).toEqual([401, [404, 404, 200]])
    expect((yield* admin("GET", "/tokens")).tokens).toEqual([])
  })

  siteTest("by revoking the token: the links that were made with it end, and its owner's stay", function* () {
    const ada = yield* join("Ada", "admin")
    const made = yield* tokenOf(ada, ["write", "people"])
    const { id } = yield* postBy(ada)
    const links = [yield* shareAs(ada, id), yield* share(id, made.token)]
    const invitation = yield* invite(made.token)
    yield* admin("DELETE", `/tokens/${made.id}`)
    expect([yield* opens(invitation), yield* statuses(...links)]).toEqual([401, [200, 404]])
  })
})

it("the upgrade pins a link of 0.1.0 to the present draft, or ends it if it may have been meant to end", () => {
  const names = readdirSync("migrations").toSorted()
  const upgrade = names.findIndex((name) => name.endsWith("_ending_access.sql"))
  const linksAfter = (more) => {
    const db = new DatabaseSync(":memory:")
    const apply = (name) => db.exec(readFileSync(`migrations/${name}`, "utf8"))
    names.slice(0, upgrade).forEach(apply)
    db.exec(`
      INSERT INTO commits (no, at, actor, action) VALUES (2, 5000, 'admin', 'trash');
      INSERT INTO entity_versions VALUES ('document', 'recovered', 2, '{"trashed":true}');
      INSERT INTO documents (id, version, collection, trashed, status, owner, path, title, content_id)
      SELECT value, 7, 'posts', value = 'trashed', '', '', '', '', '' FROM json_each('["plain","recovered","trashed"]');
      INSERT INTO preview_links SELECT id, id, 9000 FROM documents; ${more}`)
    apply(names[upgrade])
    return db.prepare("SELECT token, version, made_by FROM preview_links").all()
  }
  expect(linksAfter("")).toEqual([{ token: "plain", version: 7, made_by: null }])
  expect(linksAfter("INSERT INTO users VALUES ('ada', NULL, 'Ada', 'editor', NULL, 1, 6000)")).toEqual([])
})
