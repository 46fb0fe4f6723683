import { assert, describe } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { Seam } from "../../../src/layers/memory/Seam.ts"
import { query } from "../../support/backup.ts"
import { whileTimePasses } from "../../support/publishing.ts"
import { admin, createPost, finish, send, siteTest } from "../../support/site.ts"
import {
  addField,
  askToMigrate,
  edit,
  everything,
  fieldsOf,
  head,
  interrupting,
  manyPosts,
  migrate,
  publish,
  rewind,
} from "./support.ts"

const withPrice = (more) =>
  Effect.map(addField({ name: "price", type: "text", ...more }), ({ fields }) => fields.at(-1).id)
const priced = (price) => Effect.map(createPost(`Costs ${price}`, { fields: { price } }), ({ id }) => id)
const priceField = Effect.map(admin("GET", "/collections/posts"), ({ fields }) => fields.at(-1))
const livePrices = Effect.flatMap(priceField, ({ id }) =>
  query(
    `SELECT c.fields ->> '${id}' AS price FROM live_documents l JOIN contents c ON c.id = l.content_id ORDER BY l.id`,
  ),
).pipe(Effect.map((rows) => rows.map(({ price }) => price)))
const flip = /SELECT 'document ' \|\| id FROM documents/

describe("migrating a field", () => {
  siteTest("converts drafts, live editions and the trash in one commit, and keeps equal editions equal", function* () {
    yield* withPrice()
    const [same, edited, trashed] = [yield* priced("1"), yield* priced("2"), yield* priced("3")]
    yield* Effect.forEach([same, edited], (id) => publish(id))
    yield* edit(edited, { price: "2.5" })
    yield* admin("DELETE", `/documents/${trashed}`)
    const before = yield* head

    assert.include(yield* migrate("price", { to: "number" }), { documents: 3, converted: 4, unconvertible: 0 })
    assert.strictEqual(yield* head, before + 1)
    assert.deepStrictEqual(yield* livePrices, [1, 2])
    assert.deepStrictEqual([(yield* fieldsOf(edited)).price, (yield* fieldsOf(trashed)).price], [2.5, 3])
    assert.isFalse((yield* edit(same, { price: 1 })).changed)
  })

  siteTest("a dry run shows what would not convert, and one such value stops it with nothing changed", function* () {
    yield* withPrice()
    yield* priced("7")
    const id = yield* priced("1,500")
    yield* publish(id)
    yield* edit(id, { price: "1500" })
    const before = yield* head

    const dry = yield* migrate("price", { to: "number", dryRun: true })
    assert.include(dry, { converted: 2, unconvertible: 1 })
    assert.include(dry.problems[0], { document: id, edition: "live", value: '"1,500"' })
    assert.deepStrictEqual(dry.examples[0], { before: '"7"', after: "7" })
    const run = yield* finish(yield* askToMigrate("price", { to: "number" }))
    assert.include(run.error, '"1,500" could be 1500 or 1.5')
    assert.strictEqual(yield* head, before)

    yield* migrate("price", { to: "number", decimalMark: "comma" })
    assert.deepStrictEqual(yield* livePrices, [1.5])
  })

  siteTest("clears values when asked, but never a required one that is live", function* () {
    yield* withPrice({ required: true })
    const id = yield* priced("ask us")
    assert.include(yield* migrate("price", { to: "number", clear: true, dryRun: true }), {
      cleared: 1,
      unconvertible: 0,
    })
    yield* publish(id)
    const run = yield* finish(yield* askToMigrate("price", { to: "number", clear: true }))
    assert.include(run.error, "cannot be cleared while the field is required")
  })

  siteTest("a select takes its options from the values, or holds them to the options given", function* () {
    yield* withPrice()
    yield* Effect.forEach(["low", " high ", "low"], priced)
    assert.include(yield* migrate("price", { to: "select", options: ["low"], dryRun: true }), { unconvertible: 1 })
    yield* migrate("price", { to: "select" })
    assert.deepStrictEqual((yield* priceField).options, ["low", "high"])
  })

  siteTest("a renamed field keeps its values, and text becomes a reference only with its losses shown", function* () {
    const fieldId = yield* withPrice()
    const target = yield* priced("nobody")
    const source = yield* priced(target)
    const { fields } = yield* admin("GET", "/collections/posts")
    const renamed = fields.map((field) => (field.id === fieldId ? { ...field, name: "related" } : field))
    yield* admin("PATCH", "/collections/posts", { fields: renamed })
    assert.strictEqual((yield* fieldsOf(target)).related, "nobody")
    const ghost = (yield* createPost("Ghost", { fields: { related: "doc_gone" } })).id

    const dry = yield* migrate("related", { to: "reference", dryRun: true })
    assert.deepStrictEqual(
      dry.problems.map(({ document }) => document),
      [target, ghost],
    )
    yield* migrate("related", { to: "reference", clear: true })
    assert.deepStrictEqual([(yield* fieldsOf(source)).related, (yield* fieldsOf(target)).related], [target, undefined])
    assert.deepStrictEqual(
      (yield* admin("GET", `/documents/${target}/uses`)).uses.map(({ id }) => id),
      [source],
    )
  })

  siteTest("titles and excerpts follow the new type, and a large body converts too", function* () {
    const body = `*Long* ${"word ".repeat(20_000)}`
    const { id } = yield* createPost("A", { fields: { summary: "**Bold** start", body } })
    yield* publish(id)
    yield* migrate("summary", { to: "markdown" })
    yield* migrate("body", { to: "html" })
    assert.strictEqual((yield* everything).live[0].excerpt, "Bold start")
    assert.match((yield* fieldsOf(id)).body, /^<p><em>Long<\/em> word/)
    assert.isFalse((yield* admin("GET", `/documents/${id}`)).changed)
  })

  siteTest("refuses a request that makes no sense, with what would", function* () {
    const refusal = (field, body) =>
      Effect.map(send("POST", `/collections/posts/fields/${field}/migrate`, body), ({ json }) => json.message)
    assert.include(yield* refusal("nope", { to: "text" }), "It has: title, body")
    assert.include(yield* refusal("image", { to: "number" }), "which can become: text")
    assert.include(yield* refusal("title", { to: "dateTime", timeZone: "Mars" }), "IANA")
    assert.include((yield* admin("GET", "/collections/posts/fields/image/targets")).targets, "url")
  })
})

describe("a migration among editors", () => {
  siteTest(
    "readers see the old type until the last commit, and edits made meanwhile are converted",
    function* () {
      const fieldId = yield* withPrice()
      const ids = yield* manyPosts(2_100, (index) => ({ [fieldId]: `${index}` }))
      const { run, results } = yield* interrupting(
        askToMigrate("price", { to: "number" }),
        /SELECT 'document', d\.id/,
        (turn) =>
          Effect.all([edit(ids[turn], { price: `${turn}.5` }), livePrices, edit(ids[1_500], { title: `T${turn}` })]),
        3,
      )
      assert.strictEqual(run.status, "complete", run.error)
      for (const [, prices] of results)
        assert.deepStrictEqual(
          prices,
          ids.map((_, index) => `${index}`),
        )
      assert.deepStrictEqual(
        yield* livePrices,
        ids.map((_, index) => index),
      )
      for (const turn of [0, 1, 2]) assert.strictEqual((yield* fieldsOf(ids[turn])).price, turn + 0.5)
      assert.deepStrictEqual(yield* fieldsOf(ids[1_500]), { title: "T2", price: 1_500 })
      assert.isEmpty(
        yield* query(`SELECT id FROM contents EXCEPT SELECT state ->> '$.draft.content' FROM entity_versions
                                 EXCEPT SELECT state ->> '$.live.content' FROM entity_versions`),
      )
    },
    30_000,
  )

  siteTest("an editor who always gets in first cannot hold it up for ever", function* () {
    yield* withPrice()
    const id = yield* priced("1")
    const save = (fields) => send("PATCH", `/documents/${id}`, { fields })
    // The third save has to wait for the migration's commit, and then wins.
    const meanwhile = (turn) =>
      turn < 2
        ? save({ price: `${turn + 2}` })
        : Effect.forkDetach(save({ title: "Third" }), { startImmediately: true })
    const { run, results } = yield* interrupting(askToMigrate("price", { to: "number" }), flip, meanwhile, 50)
    assert.strictEqual(run.status, "complete", run.error)
    assert.lengthOf(results, 3)
    const replies = [...results.slice(0, 2), yield* whileTimePasses(Fiber.join(results[2]))]
    assert.deepStrictEqual(
      replies.map(({ status }) => status),
      [200, 200, 200],
    )
    assert.include(yield* fieldsOf(id), { price: 3, title: "Third" })
    yield* edit(id, { price: 4 })
  })

  siteTest("a bad value typed meanwhile stops it, and stays as typed", function* () {
    yield* withPrice()
    const id = yield* priced("1")
    const { run } = yield* interrupting(askToMigrate("price", { to: "number" }), flip, () => edit(id, { price: "1,5" }))
    assert.include(run.error, "is still text")
    assert.strictEqual((yield* fieldsOf(id)).price, "1,5")
  })

  siteTest("a lost reply to its last commit changes nothing twice", function* () {
    yield* withPrice()
    yield* priced("1")
    yield* (yield* Seam).inject(({ detail }) => (flip.test(detail) ? "lose-reply" : undefined))
    assert.include(yield* migrate("price", { to: "number" }), { converted: 1 })
    assert.lengthOf((yield* priceField).formerly, 1)
  })

  siteTest("an open draft can still be saved, unless it would put a value of the old type in the field", function* () {
    const { id, version } = yield* createPost("A", { fields: { body: "*a*" } })
    yield* migrate("body", { to: "html" })
    const stale = yield* send("PATCH", `/documents/${id}`, { version, fields: { body: "*b*" } })
    assert.include(stale.json.message, "was markdown when the document was opened")
    const staleForm = yield* send("PATCH", `/documents/${id}`, { collectionVersion: 1, fields: { body: "*b*" } })
    assert.strictEqual(staleForm.status, 409)
    assert.strictEqual((yield* edit(id, { title: "B" }, { version })).fields.body, "<p><em>a</em></p>\n")
    assert.strictEqual((yield* send("PATCH", `/documents/${id}`, { version, fields: { title: "C" } })).status, 409)
  })
})

describe("going back across a migration", () => {
  siteTest("a revert converts as the migration did, and says so where it cannot", function* () {
    yield* withPrice()
    const { id, version: vague } = yield* createPost("Old", { fields: { price: "a lot" } })
    const { version: comma } = yield* edit(id, { title: "Newer", price: "1,5" })
    yield* edit(id, { price: "2" })
    yield* migrate("price", { to: "number", decimalMark: "comma" })

    assert.strictEqual((yield* admin("POST", `/documents/${id}/revert`, { to: comma })).fields.price, 1.5)
    const refused = yield* send("POST", `/documents/${id}/revert`, { to: vague })
    assert.include(refused.json.message, 'It is number now, and "a lot" is not a number')
    const kept = yield* admin("POST", `/documents/${id}/revert`, { to: vague, keep: ["price"] })
    assert.deepStrictEqual(kept.fields, { title: "Old", price: 1.5 })
  })

  siteTest("undoing it gives back what was typed, and converts what was written since", function* () {
    yield* withPrice()
    const [untouched, edited] = [yield* priced("1.50"), yield* priced("2")]
    const { runId } = yield* migrate("price", { to: "number" })
    const { version } = yield* edit(edited, { price: 8 })
    const added = yield* priced(3)
    yield* publish(added)

    const undo = yield* rewind({ run: runId })
    assert.deepStrictEqual([undo.converted, undo.conflicts.items.map(({ id }) => id)], [2, [edited]])
    const prices = yield* Effect.forEach([untouched, edited, added], (id) =>
      Effect.map(fieldsOf(id), ({ price }) => price),
    )
    assert.deepStrictEqual([prices, yield* livePrices], [["1.50", "8", "3"], ["3"]])
    yield* edit(edited, { price: "9" })
    assert.strictEqual((yield* admin("POST", `/documents/${edited}/revert`, { to: version })).fields.price, "8")
  })

  siteTest("undoing it stops if a later value does not fit the old type", function* () {
    yield* withPrice({ type: "number" })
    const id = yield* priced(1)
    const { runId } = yield* migrate("price", { to: "text" })
    yield* edit(id, { price: "free" })
    const before = yield* head
    assert.include((yield* rewind({ run: runId, dryRun: true })).obstacles.items[0].message, '"free" is not a number')
    assert.include((yield* finish(yield* admin("POST", "/rewind", { run: runId }))).error, "Nothing was rewound")
    assert.strictEqual(yield* head, before)
  })
})
