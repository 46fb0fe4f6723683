/** What visitors see, and what later happens by itself, once a rewind or a migration is complete. */
import { assert } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Engine } from "../../../src/layers/memory/Engine.ts"
import { KeeperWakes } from "../../../src/layers/memory/Keeper.ts"
import { tendRuns } from "../../../src/programs/platform/tendRuns.ts"
import { query } from "../../support/backup.ts"
import { join } from "../../support/people.ts"
import { act, found, page, publishPost } from "../../support/publishing.ts"
import { admin, createPost, siteTest, visit } from "../../support/site.ts"
import { askToRewind, edit, interrupting, manyPosts, migrate, moment, rewind, slicesOf } from "./support.ts"

const advance = (duration) => Engine.use((engine) => engine.advance(duration))

siteTest("pages, search, redirects and the edge follow a rewind", function* () {
  const { id } = yield* publishPost("Pheasant", { fields: { body: "Puff pastry" } })
  const [before, to] = [yield* Effect.forEach(["/posts/pheasant", "/", "/feed.xml"], page), yield* moment]
  yield* edit(id, { body: "Shortcrust" }, { slug: "moved" })
  yield* act(id, "publish")
  yield* publishPost("Later")
  const wakes = yield* KeeperWakes
  wakes.clear()

  yield* rewind({ to })
  assert.deepStrictEqual(yield* Effect.forEach(["/posts/pheasant", "/", "/feed.xml"], page), before)
  assert.deepStrictEqual(yield* Effect.forEach(["puff", "shortcrust", "later"], found), [["/posts/pheasant"], [], []])
  for (const gone of ["/posts/moved", "/posts/later"]) assert.strictEqual((yield* visit(gone)).status, 404)
  assert.include([...wakes.keys()], "purge")
})

siteTest("a field that comes back is found by search again", function* () {
  yield* publishPost("A", { fields: { summary: "Marzipan" } })
  const to = yield* moment
  yield* admin("PATCH", "/collections/posts", { remove: ["summary"] })
  yield* migrate("body", { to: "html" })
  assert.isEmpty(yield* found("marzipan"))
  yield* rewind({ to })
  assert.lengthOf(yield* found("marzipan"), 1)
})

siteTest("a schedule that comes back is kept, and one that is overdue waits for a person", function* () {
  const [soon, later] = [yield* createPost("Soon"), yield* createPost("Later")]
  yield* act(soon.id, "schedule", { at: "2027-01-04T10:00:00Z" })
  yield* act(later.id, "schedule", { at: "2027-01-04T15:00:00Z" })
  const to = yield* moment
  yield* admin("DELETE", `/documents/${later.id}`)
  yield* advance("2 hours")

  const { warnings } = yield* rewind({ to })
  assert.deepStrictEqual(
    warnings.items.map(({ id, kind }) => [id, kind]),
    [[soon.id, "held"]],
  )
  yield* advance("1 minute")
  yield* tendRuns.run
  yield* advance("1 day")
  assert.include(yield* admin("GET", `/documents/${soon.id}`), { status: "scheduled", held: true })
  assert.include((yield* admin("GET", `/documents/${soon.id}`)).holdReason, "a rewind")
  assert.include(yield* admin("GET", `/documents/${later.id}`), { status: "published" })
})

siteTest("visitors are turned away between the slices of a large rewind", function* () {
  yield* slicesOf(2)
  yield* manyPosts(5, () => ({}))
  const look = () => Effect.forEach(["/", "/posts/doc_00004", "/feed.xml", "/api/search?q=post"], (path) => visit(path))
  const { results } = yield* interrupting(askToRewind({ toCommit: 1 }), /iif\(source IS NULL, state/, look, 3)
  assert.deepStrictEqual([...new Set(results.flat().map(({ status }) => status))], [503])
})

siteTest("a rewind brings back no removed person and no sign-in", function* () {
  const ada = yield* join("Ada", "editor")
  const to = yield* moment
  yield* ada.ask("POST", "/api/admin/documents", { collection: "posts", fields: { title: "Hers" } })
  assert.strictEqual((yield* admin("GET", "/timeline?person=Ada@example.org")).activity[0].actorName, "Ada")
  assert.strictEqual((yield* rewind({ to, person: ada.email, dryRun: true })).changes.count, 1)
  yield* admin("DELETE", `/people/${ada.id}`)

  const identities = Effect.forEach(["users", "sign_ins", "links", "api_tokens"], (table) =>
    query(`SELECT * FROM ${table}`),
  )
  const before = yield* identities
  assert.strictEqual((yield* rewind({ to })).changes.count, 1)
  assert.deepStrictEqual(yield* identities, before)
  assert.strictEqual((yield* ada.ask("GET", "/api/admin/documents")).status, 401)
})

siteTest("a page reads the same after its body is migrated to HTML, to blocks and back", function* () {
  yield* publishPost("A", { fields: { body: "Puff *pastry*" } })
  for (const to of ["html", "blocks", "markdown", "blocks"]) {
    yield* migrate("body", { to })
    assert.include(yield* page("/posts/a"), "<p>Puff <em>pastry</em></p>")
    assert.deepStrictEqual(yield* found("pastry"), ["/posts/a"])
  }
})
