/** Random histories. The seed in a test's name replays it. */
import { assert } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import { createCollection, deleteCollection } from "../../../src/programs/site/collections.ts"
import { createDocument, saveDocument } from "../../../src/programs/site/documents/save.ts"
import { recoverDocument, removeDocument, trashDocument } from "../../../src/programs/site/documents/trash.ts"
import { Commits } from "../../../src/services/site/Commits.ts"
import { Documents } from "../../../src/services/site/Documents.ts"
import { Entities } from "../../../src/services/site/Entities.ts"
import { withdrawn } from "../../../src/services/site/model/Document.ts"
import { changed } from "../../../src/services/site/model/Entity.ts"
import { query } from "../../support/backup.ts"
import { finish, send, siteTest } from "../../support/site.ts"
import { addField, addMedia, as, askToRewind, everything, moment, publish, rewind, slicesOf } from "./support.ts"

const people = ["admin", "ada", "bo"]
const pick = (choices) => Effect.map(Random.next, (chance) => choices[Math.floor(chance * choices.length)])
const anyOf = (type) => Entities.use((entities) => Effect.flatMap(entities.list(type), pick))

const priceField = Effect.map(
  Entities.use((entities) => entities.get("collection", "posts")),
  ({ state }) => state.fields.at(-1),
)

const someEdits = Effect.fnUntraced(function* (collection) {
  const price = yield* Random.nextIntBetween(1, 99)
  const typed = { text: `${price}`, number: price, textList: [`${price}`] }[(yield* priceField).type]
  const more = { price: typed, image: yield* pick([null, (yield* anyOf("media"))?.id ?? null]) }
  return {
    // Few addresses, so that documents take each other's.
    path: yield* pick(["/a", "/b", "/c", "/d", "/e", "/f", "/g", "/h"]),
    tags: [yield* pick(["x", "y", "z"])],
    fields: { title: `${price}`, ...(collection === "posts" && more) },
  }
})

const onDocument = (act) => (person) =>
  Effect.flatMap(anyOf("document"), (document) => (document ? act(document, person) : Effect.fail("none")))

const create = Effect.fnUntraced(function* () {
  const collection = yield* pick(["posts", "posts", "notes"])
  yield* createDocument(collection, yield* someEdits(collection))
})
const save = onDocument(({ id, state }) =>
  Effect.flatMap(someEdits(state.collection), (edits) => saveDocument(id, edits)),
)
const goLive = onDocument(({ id, state }, person) => (state.trashed ? Effect.fail("trashed") : publish(id, person)))

const acts = [
  ...[create, save, goLive].flatMap((act) => [act, act, act]),
  onDocument((document, actor) =>
    Commits.use(({ commit }) =>
      commit({ actor, action: "unpublish", changes: [changed(document, withdrawn(document.state))] }),
    ),
  ),
  onDocument(({ id }) => trashDocument(id)),
  onDocument(({ id }) => recoverDocument(id)),
  onDocument(({ id }) => Effect.andThen(trashDocument(id), removeDocument(id))),
  () => createCollection("notes", {}),
  () => deleteCollection("notes"),
  (person) => addMedia(person),
  () => Effect.flatMap(anyOf("media"), (media) => send("DELETE", `/media/${media?.id}`)),
  Effect.fnUntraced(function* () {
    const { type } = yield* priceField
    const to = yield* pick(["text", "number", "textList"].filter((other) => other !== type))
    const run = yield* finish((yield* send("POST", "/collections/posts/fields/price/migrate", { to })).json)
    assert.strictEqual(run.status, "complete", run.error)
  }),
]

/** One act by one person. Many are refused, which is also a part of a site's life. */
const act = Effect.gen(function* () {
  const person = yield* pick(people)
  yield* Effect.ignore(as(person, (yield* pick(acts))(person)))
})

const history = Effect.fnUntraced(function* (length) {
  const moments = []
  for (let index = 0; index < length; index++) {
    yield* act
    moments.push({ state: yield* everything, to: yield* moment })
  }
  return moments
})

const requireValid = Effect.gen(function* () {
  const { documents, live, entities } = yield* everything
  const states = entities
    .filter(({ type }) => type === "document")
    .map(({ id, state }) => ({ id, ...JSON.parse(state) }))
  assert.deepStrictEqual(
    live.map(({ id, path }) => [id, path]),
    states.flatMap((it) => (it.live ? [[it.id, it.live.path]] : [])),
  )
  assert.isEmpty(
    yield* query(`SELECT path FROM (SELECT id, path FROM documents WHERE NOT trashed UNION SELECT id, path FROM live_documents)
                  GROUP BY path HAVING count(*) > 1`),
  )
  for (const { id } of documents) assert.isDefined(yield* (yield* Documents).open(id), "a document has no collection")

  // Each post was given its price as its title, and has it in the type of the day.
  const { id, type } = yield* priceField
  const contents = yield* query(`SELECT c.fields FROM documents d LEFT JOIN live_documents l USING (id)
                                 JOIN contents c ON c.id IN (d.content_id, l.content_id) WHERE d.collection = 'posts'`)
  for (const values of contents.map(({ fields }) => JSON.parse(fields))) {
    assert.deepStrictEqual(
      values[id],
      { text: values.title, number: Number(values.title), textList: [values.title] }[type],
    )
  }
})

const seededTest = (name, seed, body) =>
  siteTest(
    `${name} (seed ${seed})`,
    function* () {
      if (seed % 2 === 0) yield* slicesOf(2)
      yield* addField({ name: "price", type: "text" })
      yield* Random.withSeed(Effect.gen(body), seed)
    },
    60_000,
  )

for (let seed = 1; seed <= Number(process.env.SEEDS ?? 4); seed++) {
  seededTest("a rewind to any moment gives the state at that moment, and another undoes it", seed, function* () {
    const moments = yield* history(50)
    for (const { state, to } of yield* Random.shuffle(moments)) {
      const before = { state: yield* everything, to: yield* moment }
      const { runId, changes } = yield* rewind({ to })
      assert.deepStrictEqual(yield* everything, state)
      yield* moment
      const undo = yield* pick([null, { to: before.to }, changes.count > 0 ? { run: runId } : null])
      if (undo === null) yield* act
      else assert.deepStrictEqual(yield* Effect.andThen(rewind(undo), everything), before.state)
    }
  })

  seededTest("any limited rewind leaves a valid site, as its preview said, and can be undone", seed, function* () {
    const moments = yield* history(50)
    for (let round = 0; round < 20; round++) {
      const runs = yield* query("SELECT DISTINCT run_id AS run FROM commits WHERE run_id IS NOT NULL")
      const limits = yield* pick([
        { collection: "posts" },
        { person: yield* pick(people) },
        (yield* pick(runs)) ?? {},
        {},
      ])
      const request = { to: (yield* pick(moments)).to, ...limits }
      const { seen } = yield* rewind({ ...request, dryRun: true })
      moments.push(...(yield* history(3)))

      const [before, preview] = [yield* everything, yield* rewind({ ...request, seen, dryRun: true })]
      const { id, error, result } = yield* finish(yield* askToRewind({ ...request, seen }))
      assert.isNull(error)
      assert.deepStrictEqual(Object.assign(result, { runId: preview.runId, dryRun: true }), preview)
      yield* requireValid
      if (result.changes.count === 0 || round % 2 === 0) continue
      assert.isEmpty((yield* rewind({ run: id })).conflicts.items)
      assert.deepStrictEqual(yield* everything, before)
    }
  })
}
