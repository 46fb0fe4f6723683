import { assert, describe } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { Seam } from "../../../src/layers/memory/Seam.ts"
import { deleteCollection } from "../../../src/programs/site/collections.ts"
import { createDocument, saveDocument } from "../../../src/programs/site/documents/save.ts"
import { Commits } from "../../../src/services/site/Commits.ts"
import { created } from "../../../src/services/site/model/Entity.ts"
import { query } from "../../support/backup.ts"
import { admin, createPost, finish, send, siteTest } from "../../support/site.ts"
import {
  addField,
  addMedia,
  as,
  askToRewind,
  edit,
  everything,
  fieldsOf,
  head,
  interrupting,
  manyPosts,
  migrate,
  moment,
  publish,
  rewind,
  slicesOf,
} from "./support.ts"

const post = (title, more) => Effect.map(createPost(title, more), ({ id }) => id)
const postBy = (person, title, more = {}) =>
  Effect.map(
    as(person, createDocument("posts", { ...more, fields: { title, ...more.fields } })),
    ({ document }) => document.id,
  )
const titleOf = (id) => Effect.map(fieldsOf(id), ({ title }) => title)
const kinds = ({ items }) => items.map(({ type, kind }) => `${type} ${kind}`)
const closed = Effect.map(query("SELECT closed FROM site_state"), ([row]) => row.closed)
const applying = /iif\(source IS NULL, state/

describe("rewinding the whole site", () => {
  siteTest(
    "a preview says what will change and changes nothing; the rewind is one commit, and can be undone",
    function* () {
      const [kept, erased] = [yield* post("Kept"), yield* post("Erased")]
      yield* publish(erased)
      const [earlier, to] = [yield* everything, yield* moment]
      yield* edit(kept, { title: "Defaced" }, { tags: ["spam"] })
      yield* publish(kept)
      yield* admin("DELETE", `/documents/${erased}`)
      yield* admin("POST", `/documents/${erased}/erase`)
      yield* admin("PATCH", "/settings", { title: "Defaced" })
      const [now, before, [bodies]] = [yield* everything, yield* head, yield* query("SELECT count(*) FROM contents")]

      const preview = yield* rewind({ to, dryRun: true })
      assert.deepStrictEqual(
        preview.changes.items.map(({ outcome, type, label }) => `${outcome} ${type} ${label}`).toSorted(),
        ["brought-back document Erased", "removed setting title", "removed term spam", "unpublished document Kept"],
      )
      assert.strictEqual(yield* head, before)

      const done = yield* rewind({ to })
      assert.deepStrictEqual([done.changes, yield* everything, yield* head], [preview.changes, earlier, before + 1])
      assert.deepStrictEqual(yield* query("SELECT count(*) FROM contents"), [bodies])
      yield* rewind({ run: done.runId })
      assert.deepStrictEqual(yield* everything, now)
      assert.isEmpty(yield* query("SELECT * FROM staged_versions"))
    },
  )

  siteTest("a long list has some of each type, documents first, by the titles that come back", function* () {
    const ids = yield* manyPosts(3, () => ({}))
    const to = yield* moment
    yield* edit(ids[0], { title: "Wrecked" })
    const redirect = (index) => created("redirect", `/old/${index}`, { url: "/new" })
    const changes = Array.from({ length: 300 }, (_, index) => redirect(index))
    yield* Commits.use(({ commit }) => commit({ actor: "admin", action: "save", changes }))

    const { count, items } = (yield* rewind({ to, dryRun: true })).changes
    assert.deepStrictEqual([count, items.length], [301, 200])
    assert.include(items[0], { type: "document", label: "Post 0", was: "Wrecked" })
    assert.include(items[1], { type: "redirect", was: null })
  })

  siteTest("a time before the site began gives the new site, and nothing to do commits nothing", function* () {
    const fresh = yield* everything
    yield* post("A")
    assert.strictEqual((yield* rewind({ to: "1960-01-01" })).to.commit, 1)
    const before = yield* head
    assert.strictEqual((yield* rewind({ toCommit: 1 })).changes.count, 0)
    assert.deepStrictEqual([yield* everything, yield* head], [fresh, before])
  })

  siteTest("an edit made after the preview, or at the last moment, wins, with all that it needs", function* () {
    const [a, b, c] = [yield* post("A"), yield* post("B"), yield* post("C")]
    const to = yield* moment
    const image = yield* addMedia()
    yield* Effect.forEach([a, b, c], (id) => edit(id, { title: "Later" }, { tags: ["new"] }))
    const { seen } = yield* rewind({ to, dryRun: true })
    yield* edit(a, { title: "After the preview" })
    const { run } = yield* interrupting(askToRewind({ to, seen }), applying, () => edit(b, { title: "Last", image }))
    assert.deepStrictEqual(yield* Effect.forEach([a, b, c], titleOf), ["After the preview", "Last", "C"])
    assert.deepStrictEqual(kinds(run.result.conflicts), [
      "document edited",
      "document edited",
      "media in-use",
      "term in-use",
    ])
  })

  siteTest("an edit that wins across a migration is converted back with its collection", function* () {
    yield* addField({ name: "price", type: "text" })
    const [id, to] = [yield* post("A", { fields: { price: "1" } }), yield* moment]
    yield* migrate("price", { to: "number" })
    yield* interrupting(askToRewind({ to }), applying, () => edit(id, { price: 5 }))
    assert.strictEqual((yield* fieldsOf(id)).price, "5")
  })

  siteTest("says exactly what was pruned, and stops", function* () {
    yield* admin("PATCH", "/settings", { rewindDays: 0, documentVersionsKept: 1 })
    const [lost, whole] = [yield* createPost("Lost"), yield* post("Whole")]
    const to = yield* moment
    yield* edit(lost.id, { title: "Lost, later" })
    const later = yield* moment
    for (const path of ["/backups", "/prune"]) yield* finish(yield* admin("POST", path))
    yield* edit(whole, { title: "Changed" })

    for (const limits of [{}, { collection: "posts" }, { person: "admin" }]) {
      const { error } = yield* finish(yield* askToRewind({ to, ...limits }))
      assert.include(error, `In the way: 1\n  document "Lost, later" (${lost.id}): What it was then has been pruned.`)
    }
    assert.strictEqual(yield* titleOf(whole), "Changed")
    yield* rewind({ to, collection: "pages" })
    yield* rewind({ to: later })
    assert.strictEqual(yield* titleOf(whole), "Whole")
  })

  siteTest("refuses a request that could only be a slip", function* () {
    const refusal = (body) => Effect.map(send("POST", "/rewind", body), ({ json }) => json.message)
    assert.include(yield* refusal({}), "Give a time")
    assert.include(yield* refusal({ to: "2030-01-01" }), "in the future")
    assert.include(yield* refusal({ to: "2027-01-01 09:00" }), "with an offset")
    assert.include(yield* refusal({ toCommit: 99 }), "The last commit is 1")
    assert.include(yield* refusal({ toCommit: 1, collection: "post" }), 'no collection "post"')
    assert.include(yield* refusal({ toCommit: 1, person: "ada" }), "Nobody")
    assert.include(yield* refusal({ run: "x" }), "No run")
  })
})

describe("a limited rewind", () => {
  siteTest("of a collection leaves the rest, and an address that the rest has taken", function* () {
    const [moved, edited] = [yield* post("Moved", { path: "/about" }), yield* post("Edited")]
    yield* publish(moved)
    const to = yield* moment
    yield* edit(moved, {}, { path: "/elsewhere" })
    yield* publish(moved)
    yield* edit(edited, { title: "Later" })
    const page = yield* admin("POST", "/documents", { collection: "pages", path: "/about", fields: { title: "About" } })
    yield* publish(page.id)

    const { conflicts } = yield* rewind({ to, collection: "posts" })
    assert.include(conflicts.items[0], { id: moved, message: "Its old address, /about, is taken." })
    assert.deepStrictEqual(
      (yield* everything).live.map(({ path }) => path),
      ["/elsewhere", "/about"],
    )
    assert.strictEqual(yield* titleOf(edited), "Edited")
  })

  siteTest("converts a value that it brings back from before a migration which stays", function* () {
    yield* addField({ name: "price", type: "text" })
    const [id, to] = [yield* post("A", { fields: { price: "1" } }), yield* moment]
    yield* as("mallory", saveDocument(id, { fields: { price: null } }))
    yield* migrate("price", { to: "number" })

    assert.strictEqual((yield* rewind({ to, person: "mallory" })).converted, 1)
    assert.strictEqual((yield* fieldsOf(id)).price, 1)
  })

  siteTest("of a person takes back their work alone, and shows where others came after", function* () {
    const [first, second, to] = [yield* post("First"), yield* post("Second"), yield* moment]
    yield* edit(first, { title: "Improved" })
    yield* Effect.forEach([first, second], (id) => as("mallory", saveDocument(id, { fields: { title: "Spam" } })))
    const spam = yield* postBy("mallory", "Spam", { tags: ["shared", "spam"] })
    yield* edit(second, { body: "More" }, { tags: ["shared"] })

    const { conflicts } = yield* rewind({ to, person: "mallory" })
    assert.deepStrictEqual(kinds(conflicts), ["document edited", "term in-use"])
    assert.match(conflicts.items[0].message, /changed again by admin at 2027-01-04T.* \(save\)/)
    assert.deepStrictEqual([yield* titleOf(first), yield* titleOf(second)], ["Improved", "Spam"])
    assert.strictEqual((yield* send("GET", `/documents/${String(spam)}`)).status, 404)
  })

  siteTest("of a person is not stopped by a rewind that was undone, nor by an edit that was taken back", function* () {
    const [first, second, third, to] = [
      yield* post("First"),
      yield* post("Second"),
      yield* post("Third"),
      yield* moment,
    ]
    const ids = [first, second, third]
    yield* Effect.forEach(ids, (id) => as("mallory", saveDocument(id, { fields: { title: "Spam" } })))
    const spam = yield* postBy("mallory", "More spam")
    const spammed = yield* moment
    yield* edit(second, { body: "A slip" })
    yield* rewind({ to: spammed })
    yield* edit(third, { body: "Wanted" })
    yield* rewind({ run: (yield* rewind({ to })).runId })

    const { changes, conflicts } = yield* rewind({ to, person: "mallory" })
    assert.strictEqual(changes.count, 3)
    assert.deepStrictEqual(yield* Effect.forEach(ids, titleOf), ["First", "Second", "Spam"])
    assert.strictEqual((yield* send("GET", `/documents/${String(spam)}`)).status, 404)
    assert.deepStrictEqual(kinds(conflicts), ["document edited"])
    assert.match(conflicts.items[0].message, /\(save\)/)
  })

  siteTest("reports a page that comes back showing trashed media", function* () {
    const image = yield* addMedia()
    const id = yield* post("A", { fields: { image } })
    yield* publish(id)
    const to = yield* moment
    yield* edit(id, { image: null })
    yield* publish(id)
    yield* admin("DELETE", `/media/${image}`)
    assert.include((yield* rewind({ to, collection: "posts" })).warnings.items[0], { id, kind: "missing-media" })
  })

  siteTest("brings back no document without its collection", function* () {
    yield* admin("POST", "/collections", { id: "notes" })
    const { id } = yield* admin("POST", "/documents", { collection: "notes", fields: { title: "A" } })
    const to = yield* moment
    yield* admin("DELETE", `/documents/${id}`)
    yield* admin("POST", `/documents/${id}/erase`)
    yield* as("ada", deleteCollection("notes"))
    assert.deepStrictEqual(kinds((yield* rewind({ to, person: "admin" })).conflicts), ["document no-collection"])
  })
})

describe("a rewind too large for one commit", () => {
  /** The first and the last document swap addresses, so that two slices need each other's. */
  const swapped = Effect.gen(function* () {
    yield* slicesOf(2)
    const ids = yield* manyPosts(7, () => ({}))
    const [earlier, to] = [yield* everything, yield* moment]
    const move = (id, slug) => Effect.andThen(edit(id, {}, { slug }), publish(id))
    yield* Effect.all([move(ids[0], "aside"), move(ids[6], ids[0]), move(ids[0], ids[6])])
    yield* Effect.forEach(ids, (id) => edit(id, { title: "Later" }))
    return { ids, earlier, to, now: yield* everything }
  })

  const failSecondSlice = Effect.flatMap(Seam, (seam) => {
    let slices = 0
    return seam.inject(({ detail }) => (applying.test(detail) && ++slices > 1 ? "fail" : undefined))
  })

  siteTest("keeps the site closed between its slices, and no later rewind can land there", function* () {
    const { earlier, to, now } = yield* swapped
    const look = () => Effect.all([send("PATCH", `/documents/doc_00003`, { fields: { title: "X" } }), head])
    const { results } = yield* interrupting(askToRewind({ to }), applying, look, 3)
    assert.deepStrictEqual(
      results.map(([{ status }]) => status),
      [503, 503, 503],
    )
    assert.deepStrictEqual([yield* everything, yield* closed], [earlier, null])
    yield* rewind({ toCommit: results[2][1] })
    assert.deepStrictEqual(yield* everything, now)
  })

  siteTest("keeps an edit made just before it closes the site", function* () {
    const { to } = yield* swapped
    const lastEdit = () => edit("doc_00003", { title: "Last" })
    const { run } = yield* interrupting(askToRewind({ to }), /SET closed = coalesce/, lastEdit)
    assert.deepStrictEqual(kinds(run.result.conflicts), ["document edited"])
    assert.deepStrictEqual(yield* Effect.forEach(["doc_00003", "doc_00004"], titleOf), ["Last", "Post 4"])
  })

  for (const way of ["retry", "undo", "another rewind"]) {
    siteTest(`stays closed if it fails halfway, until mended by ${way}`, function* () {
      const { earlier, to, now } = yield* swapped
      yield* failSecondSlice
      const failed = yield* finish(yield* askToRewind({ to }))
      yield* (yield* Seam).heal
      assert.strictEqual(yield* closed, "partly-rewound")
      assert.include((yield* finish(yield* askToRewind({ to, collection: "pages" }))).error, "closed the site")

      const half = yield* head
      const mending = yield* finish(
        yield* way === "retry"
          ? admin("POST", `/runs/${failed.id}/retry`)
          : askToRewind(way === "undo" ? { run: failed.id } : { to }),
      )
      assert.deepStrictEqual([yield* everything, yield* closed], [way === "undo" ? now : earlier, null])
      yield* rewind({ run: mending.id })
      assert.deepStrictEqual(yield* everything, now)
      yield* rewind({ toCommit: half })
      assert.deepStrictEqual(yield* everything, now)
    })
  }

  siteTest("opens the site again if it fails before its first slice", function* () {
    const { to, now } = yield* swapped
    yield* (yield* Seam).inject(({ detail }) => (applying.test(detail) ? "fail" : undefined))
    assert.strictEqual((yield* finish(yield* askToRewind({ to }))).status, "failed")
    assert.deepStrictEqual([yield* everything, yield* closed], [now, null])
  })
})

siteTest(
  "whichever reply is lost, a rewind ends the same",
  function* () {
    const seam = yield* Seam
    const id = yield* post("Then")
    const [earlier, to] = [yield* everything, yield* moment]
    for (const size of [5_000, 1]) {
      yield* slicesOf(size)
      for (let lost = 0, calls = Infinity; lost < calls; lost++) {
        yield* edit(id, { title: "Later" }, { tags: ["a"] })
        const accepted = yield* askToRewind({ to })
        calls = 0
        yield* seam.inject(({ target }) => (target === "database" && calls++ === lost ? "lose-reply" : undefined))
        const run = yield* finish(accepted)
        yield* seam.heal
        assert.deepStrictEqual(
          [run.error, run.result.changes.count, yield* everything, yield* closed],
          [null, 2, earlier, null],
        )
      }
    }
  },
  60_000,
)

siteTest("the timeline has an entry for each run and each sitting, in pages", function* () {
  yield* manyPosts(7, () => ({}), { runId: "import-1" })
  const id = yield* post("Mine")
  yield* edit(id, { body: "a" })
  yield* postBy("ada", "Hers")
  yield* edit(id, { body: "b" })
  yield* TestClock.adjust("1 hour")
  yield* edit(id, { body: "c" })

  const first = yield* admin("GET", "/timeline?limit=3")
  const second = yield* admin("GET", `/timeline?after=${first.next}`)
  assert.deepStrictEqual(
    [...first.activity, ...second.activity].map((it) => [
      it.actor,
      it.runId,
      it.actions.join(),
      it.count,
      it.items[0].label,
    ]),
    [
      ["admin", null, "save", 1, "Mine"],
      ["admin", null, "save", 1, "Mine"],
      ["ada", null, "create", 1, "Hers"],
      ["admin", null, "create,save", 1, "Mine"],
      ["admin", "import-1", "import", 7, "Post 0"],
    ],
  )
  assert.isNull(second.next)
  assert.lengthOf((yield* admin("GET", "/timeline?person=ada")).activity, 1)
})

siteTest("the timeline calls a document by its title at the time", function* () {
  const id = yield* post("Lemon tart")
  yield* as("mallory", saveDocument(id, { fields: { title: "Spam" } }))
  const { activity } = yield* admin("GET", "/timeline")
  assert.deepStrictEqual(
    activity.map(({ items: [{ label, was }] }) => [label, was]),
    [
      ["Spam", "Lemon tart"],
      ["Lemon tart", null],
    ],
  )
})
