/** Whose work the timeline shows and a rewind takes back. */
import { assert } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { SecureRandom } from "effect/crypto/SecureRandom"
import { backUp, onNewSite, restore } from "../../support/backup.ts"
import { join } from "../../support/people.ts"
import { admin, createPost, send, siteTest } from "../../support/site.ts"
import { fieldsOf, moment, rewind } from "./support.ts"

const write = Effect.fnUntraced(function* ({ ask }, title) {
  return (yield* ask("POST", "/api/admin/documents", { collection: "posts", fields: { title } })).json.id
})
const entries = (search = "") =>
  Effect.map(admin("GET", `/timeline${search}`), ({ activity }) =>
    activity.map(({ actorName, items }) => `${actorName}: ${items[0].label}`),
  )

siteTest("a token's changes are listed and taken back apart from its owner's", function* () {
  const ada = yield* join("Ada", "editor")
  const made = (yield* ada.ask("POST", "/api/admin/tokens", { name: "Robot", permissions: ["read", "write"] })).json
  const to = yield* moment
  const [hers, shared] = [yield* write(ada, "Hers"), yield* write(ada, "Shared")]
  yield* admin("PATCH", `/documents/${hers}`, { fields: { title: "Garbled" } }, made.token)
  yield* admin("PATCH", `/documents/${shared}`, { fields: { title: "Garbled too" } }, made.token)
  yield* ada.ask("PATCH", `/api/admin/documents/${shared}`, { fields: { title: "Mended" } })

  assert.deepStrictEqual(yield* entries(), ["Ada: Mended", "Ada via Robot: Garbled", "Ada: Hers"])
  assert.deepStrictEqual(yield* entries(`?token=${made.id}`), ["Ada via Robot: Garbled"])
  const { conflicts } = yield* rewind({ to, token: made.id })
  assert.deepStrictEqual([(yield* fieldsOf(hers)).title, (yield* fieldsOf(shared)).title], ["Hers", "Mended"])
  assert.match(conflicts.items[0].message, /changed again by Ada /)
  assert.strictEqual((yield* send("POST", "/rewind", { to, token: "unknown" })).status, 404)
})

/** On a new site where Ada has an account of her own, restores the archive and goes on. */
const restoredBeside = (archive, skippedBytes, body) =>
  onNewSite(function* () {
    yield* SecureRandom.use((random) => random.randomBytes(skippedBytes))
    const ada = yield* join("Ada", "author")
    yield* restore(archive)
    return yield* body(ada)
  })

siteTest("someone whom two restores bring under other ids is one person, and owns her work", function* () {
  const first = yield* write(yield* join("Ada", "author"), "First")
  const archive = yield* restoredBeside(yield* backUp, 64, function* (ada) {
    yield* write(ada, "Second")
    return yield* backUp
  })
  yield* restoredBeside(archive, 128, function* (ada) {
    const { names, sameAs } = yield* admin("GET", "/names")
    assert.deepStrictEqual(Object.values(sameAs), [ada.id, ada.id])
    assert.lengthOf(
      Object.keys(names).filter((id) => names[id] === "Ada" && !(id in sameAs)),
      1,
    )
    assert.deepStrictEqual(yield* entries(`?person=${ada.email}`), ["Ada: Second", "Ada: First"])

    const edit = ({ ask }) => ask("PATCH", `/api/admin/documents/${first}`, { fields: { body: "More" } })
    assert.strictEqual((yield* edit(ada)).status, 200)
    assert.strictEqual((yield* edit(yield* join("Bo", "author"))).status, 403)

    yield* createPost("Not hers")
    yield* rewind({ toCommit: 0, person: ada.email })
    assert.deepStrictEqual(
      (yield* admin("GET", "/documents")).documents.map(({ title }) => title),
      ["Not hers"],
    )
  })
})

siteTest("someone who is removed and invited again has her releases back", function* () {
  const before = yield* join("Ada", "author")
  const [hers, others] = [yield* write(before, "Hers"), (yield* createPost("Not hers")).id]
  const [scheduled, open] = yield* Effect.forEach([hers, others], (document) =>
    Effect.gen(function* () {
      const { id } = (yield* before.ask("POST", "/api/admin/releases", { name: "Spring" })).json
      yield* admin("PUT", `/releases/${id}/documents/${document}`, { action: "publish" })
      return `/api/admin/releases/${id}`
    }),
  )
  assert.strictEqual((yield* before.ask("POST", `${scheduled}/schedule`, { at: "2030-01-01" })).status, 202)
  yield* admin("DELETE", `/people/${before.id}`)

  const statuses = ({ ask }) =>
    Effect.forEach([`${scheduled}/schedule`, `${open}/documents/${others}`], (path) =>
      Effect.map(ask("DELETE", path), ({ status }) => status),
    )
  assert.deepStrictEqual(yield* statuses(yield* join("Bo", "author")), [403, 403])
  assert.deepStrictEqual(yield* statuses(yield* join("Ada", "author")), [204, 204])
})
