/** A confirmed change loses no more than its preview showed. */
import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { afterPreview } from "../../../src/programs/cli/site/afterPreview.ts"
import { CommandFailed } from "../../../src/services/cli/CommandFailed.ts"
import { Output } from "../../../src/services/cli/Output.ts"
import { run } from "../../support/backup.ts"
import { admin, createPost, finish, send, siteTest, visit } from "../../support/site.ts"
import {
  addField,
  askToMigrate,
  askToRewind,
  edit,
  fieldsOf,
  head,
  interrupting,
  migrate,
  publish,
  rewind,
} from "./support.ts"

const post = (title, fields?) => Effect.map(createPost(title, { fields }), ({ id }) => id)
const priceOf = (id) => Effect.map(fieldsOf(id), ({ price }) => price)
const replaceWithItself = Effect.flatMap(run("/backups"), ({ id }) =>
  run("/restore/replace", { source: { backup: id }, confirm: "replace" }),
)

describe("a migration that may drop values", () => {
  const dropping = { to: "number", clear: true }
  const dryRun = migrate("price", { ...dropping, dryRun: true })
  const attempt = (more?) => Effect.flatMap(askToMigrate("price", { ...dropping, ...more }), finish)
  const withPrice = addField({ name: "price", type: "text" })

  siteTest("stops at one saved after the dry run, until a dry run has listed it", function* () {
    yield* withPrice
    const [listed, later] = [yield* post("Listed", { price: "ask" }), yield* post("Later", { price: "5" })]
    const { seen } = yield* dryRun
    yield* edit(later, { price: "five" })
    for (const more of [{ seen }, {}]) {
      const { error } = yield* attempt(more)
      expect(error).toMatch(/do not convert to number: 1\n.*"five".*new since the dry run/)
    }
    expect([yield* priceOf(listed), yield* priceOf(later)]).toEqual(["ask", "five"])

    expect((yield* dryRun).cleared).toBe(2)
    expect((yield* attempt({ seen })).status).toBe("failed")
    expect((yield* attempt()).result.cleared).toBe(2)
  })

  siteTest("stops at a listed value that was rewritten, and at one saved while it runs", function* () {
    yield* withPrice
    const id = yield* post("Listed", { price: "ask" })
    yield* dryRun
    yield* edit(id, { price: "ask Ada" })
    expect((yield* attempt()).error).toContain("ask Ada")
    yield* dryRun
    const flip = /SELECT 'document ' \|\| id FROM documents/
    const { run, results } = yield* interrupting(askToMigrate("price", dropping), flip, () =>
      post("New", { price: "?" }),
    )
    expect([run.status, yield* priceOf(results[0])]).toEqual(["failed", "?"])
  })

  siteTest("goes on past edits that lose nothing more", function* () {
    yield* withPrice
    const id = yield* post("Listed", { price: "ask" })
    yield* publish(id)
    yield* dryRun
    yield* edit(id, { body: "Another field" })
    const fine = yield* post("Fine", { price: "7" })
    expect((yield* attempt()).status).toBe("complete")
    expect([yield* priceOf(id), yield* priceOf(fine)]).toEqual([undefined, 7])
  })

  siteTest("stops at a reference whose document was trashed after the dry run", function* () {
    yield* withPrice
    const target = yield* post("Target")
    const id = yield* post("Source", { price: target })
    expect((yield* migrate("price", { to: "reference", clear: true, dryRun: true })).cleared).toBe(0)
    yield* admin("DELETE", `/documents/${target}`)
    expect([(yield* attempt({ to: "reference" })).status, yield* priceOf(id)]).toEqual(["failed", target])
  })

  siteTest("is refused if the site was replaced after the dry run", function* () {
    yield* withPrice
    yield* post("Listed", { price: "ask" })
    yield* dryRun
    yield* replaceWithItself
    expect((yield* send("POST", "/collections/posts/fields/price/migrate", dropping)).status).toBe(409)
  })
})

describe("a rewind", () => {
  const titleOf = (id) => Effect.map(fieldsOf(id), ({ title }) => title)

  siteTest("keeps an edit made after its preview without being told of that, once and for a day", function* () {
    const [wrecked, other] = [yield* post("Good"), yield* post("Old")]
    const toCommit = yield* head
    yield* edit(wrecked, { title: "Wrecked" })
    yield* rewind({ toCommit, dryRun: true })
    yield* edit(other, { title: "New" })
    yield* rewind({ toCommit })
    expect([yield* titleOf(wrecked), yield* titleOf(other)]).toEqual(["Good", "New"])
    yield* rewind({ toCommit })
    expect(yield* titleOf(other)).toBe("Old")

    yield* rewind({ toCommit, dryRun: true })
    yield* edit(other, { title: "New" })
    yield* TestClock.adjust("25 hours")
    yield* rewind({ toCommit })
    expect(yield* titleOf(other)).toBe("Old")
  })

  siteTest("stops if it would now remove what its preview said would stay", function* () {
    const [wrecked, also] = [yield* post("Good"), yield* post("Good too")]
    const page = yield* admin("POST", "/documents", { collection: "pages", fields: { title: "Page" } })
    const request = { toCommit: yield* head, collection: "posts" }
    for (const id of [wrecked, also]) yield* edit(id, { title: "Wrecked" })
    const parent = yield* post("Needed")
    yield* admin("PATCH", `/documents/${page.id}`, { parent })
    const { seen, conflicts } = yield* rewind({ ...request, dryRun: true })
    expect(conflicts.items).toMatchObject([{ id: parent, kind: "in-use" }])

    // One change more and one fewer, so the count alone does not tell.
    yield* admin("PATCH", `/documents/${page.id}`, { parent: null })
    yield* edit(also, { title: "Mended" })
    expect((yield* finish(yield* askToRewind({ ...request, seen }))).error).toContain("more than the preview showed")
    expect([yield* titleOf(wrecked), yield* titleOf(parent)]).toEqual(["Wrecked", "Needed"])
    yield* rewind({ ...request, seen: (yield* rewind({ ...request, dryRun: true })).seen })
    expect((yield* send("GET", `/documents/${parent}`)).status).toBe(404)
  })

  siteTest("stops if it would remove a field that was filled in after its preview", function* () {
    const id = yield* post("A")
    const toCommit = yield* head
    yield* addField({ name: "price", type: "text" })
    const { seen } = yield* rewind({ toCommit, dryRun: true })
    yield* edit(id, { price: "5" })
    expect((yield* finish(yield* askToRewind({ toCommit, seen }))).error).toContain("more than the preview showed")
    expect(yield* priceOf(id)).toBe("5")

    yield* rewind({ toCommit, dryRun: true })
    const other = yield* post("Without a price")
    yield* rewind({ toCommit })
    expect([yield* priceOf(id), yield* titleOf(other)]).toEqual([undefined, "Without a price"])
  })

  siteTest("is refused if the site was replaced after its preview", function* () {
    yield* post("A")
    const { seen } = yield* rewind({ toCommit: 1, dryRun: true })
    yield* replaceWithItself
    expect((yield* send("POST", "/rewind", { toCommit: 1, seen })).status).toBe(409)
  })
})

siteTest("a clear or a replace stops if the site was changed after the question", function* () {
  yield* post("Known")
  const { id: backup } = yield* run("/backups")
  const seenNow = Effect.map(admin("GET", "/restore"), ({ seen }) => seen)
  for (const [path, body] of [
    ["/restore/replace", { source: { backup }, confirm: "replace" }],
    ["/clear", { confirm: "clear" }],
  ] as const) {
    const seen = yield* seenNow
    yield* post("Before the request")
    expect((yield* send("POST", path, { ...body, seen })).status).toBe(409)

    const request = admin("POST", path, { ...body, seen: yield* seenNow })
    const closing = /UPDATE site_state SET closed = coalesce/
    const { run: stopped, results } = yield* interrupting(request, closing, () => post("After the request"))
    expect(stopped.error).toContain("Nothing was removed")
    expect([(yield* visit("/")).status, (yield* fieldsOf(results[0])).title]).toEqual([200, "After the request"])
    yield* run(path, { ...body, seen: yield* seenNow })
  }
  expect(yield* admin("GET", "/restore")).toEqual({ empty: true })
})

it.effect("a command asks again after a stop, but only if there is more to lose", () =>
  Effect.gen(function* () {
    const asked = []
    const change = (previews, succeedsAt) =>
      afterPreview({
        preview: Effect.sync(() => previews.shift()),
        losses: (preview) => [preview],
        confirm: (preview) => Effect.sync(() => void asked.push(preview)),
        carryOut: (preview) =>
          preview === succeedsAt ? Effect.succeed("done") : Effect.fail(new CommandFailed({ message: "Stopped" })),
      })
    expect(yield* change(["one", "two"], "two")).toBe("done")
    expect((yield* Effect.flip(change(["same", "same"], "never"))).message).toBe("Stopped")
    expect(asked).toEqual(["one", "two", "same"])
  }).pipe(Effect.provideService(Output, { note: () => Effect.void })),
)
