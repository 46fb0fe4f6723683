import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { documents as examples } from "../../examples/site/site.ts"
import { Engine } from "../../src/layers/memory/Engine.ts"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { Database } from "../../src/layers/sql/Database.ts"
import { tendRuns } from "../../src/programs/platform/tendRuns.ts"
import { join } from "../support/people.ts"
import { admin, createPost, siteTest, visit } from "../support/site.ts"

const finish = Effect.fnUntraced(function* ({ runId }) {
  const run = yield* (yield* Engine).finish(runId)
  expect(run).toMatchObject({ status: "complete" })
  return run
})
const seed = Effect.flatMap(admin("POST", "/example-site/seed"), finish)
const documents = Effect.map(admin("GET", "/documents?limit=200"), (page) => page.documents)
const commits = Database.use(({ sql, all }) => all(sql`SELECT * FROM commits WHERE action = 'seed'`))

siteTest("every value of the example is stored, as the admin who asked", function* () {
  const { id, ask } = yield* join("Ada", "admin")
  const run = yield* finish((yield* ask("POST", "/api/admin/example-site/seed")).json)
  expect(run.result).toEqual({ collections: 3, pictures: 11, documents: examples.length })
  expect(yield* commits).toMatchObject(Array.from({ length: 4 }, () => ({ actor: id, run_id: run.id })))
  const stored = yield* Effect.forEach(yield* documents, (listed) => admin("GET", `/documents/${listed.id}`))
  for (const { slug, fields, tags = [], authors = [] } of examples) {
    expect(stored.find((document) => document.slug === slug)).toMatchObject({ fields, tags, authors, owner: id })
  }
})

siteTest("every link and picture on its pages leads somewhere, and none to what is not yet published", function* () {
  yield* seed
  const paths = new Set(["/"])
  for (const path of paths) {
    const { status, text } = yield* visit(path)
    expect(status, path).toBe(200)
    for (const [, link] of text.matchAll(/(?:href|src)="(\/(?!admin)[^"]*)"/g)) paths.add(link)
  }
  for (const { url, status } of yield* documents) expect(paths.has(url), url).toBe(status === "published")
})

siteTest("it has a draft, and a post that publishes itself in a week", function* () {
  yield* seed
  const waiting = (yield* documents).filter(({ status }) => status !== "published")
  expect(waiting.map(({ status }) => status).sort()).toEqual(["draft", "scheduled"])
  const { url } = waiting.find(({ status }) => status === "scheduled")
  yield* tendRuns.run
  yield* (yield* Engine).advance("7 days")
  expect((yield* visit(url)).status).toBe(404)
  yield* (yield* Engine).advance("8 hours")
  expect((yield* visit(url)).status).toBe(200)
})

siteTest("seeding again adds nothing, even after its documents were moved or trashed", function* () {
  const [first, second] = [yield* admin("POST", "/example-site/seed"), yield* admin("POST", "/example-site/seed")]
  yield* Effect.forEach([first, second], finish)
  const [moved, trashed] = yield* documents
  yield* admin("PATCH", `/documents/${moved.id}`, { slug: "elsewhere" })
  yield* admin("DELETE", `/documents/${trashed.id}`)
  expect((yield* seed).result).toEqual({ collections: 0, pictures: 0, documents: 0 })
  expect(yield* commits).toHaveLength(4)
})

siteTest("a step whose commit is made but not acknowledged adds nothing twice", function* () {
  const isCommit = ({ detail }) => detail.includes("INSERT INTO commits")
  let lost = 0
  yield* (yield* Seam).inject((call) => (isCommit(call) && ++lost > 0 ? "lose-reply" : undefined))
  yield* seed
  expect([lost, (yield* commits).length, (yield* documents).length]).toEqual([4, 4, examples.length])
})

siteTest("a site keeps its own settings, menu, collection, tag, redirect and documents", function* () {
  yield* admin("PATCH", "/settings", { title: "Mine" })
  yield* admin("PUT", "/menus/main", { items: [] })
  yield* admin("PUT", "/redirects", { from: "/joining", to: "https://example.org" })
  const fields = [
    { name: "title", type: "text" },
    { name: "serves", type: "text" },
  ]
  yield* admin("POST", "/collections", { id: "recipes", fields })
  yield* admin("POST", "/documents", { collection: "pages", fields: { title: "About" } })
  yield* createPost("Mine", { tags: ["BUTTER"] })
  const reads = ["/settings", "/collections/recipes", "/terms/tags?prefix=butter", "/redirects"]
  const own = Effect.forEach([...reads, ...(yield* documents).map(({ id }) => `/documents/${id}`)], (path) =>
    admin("GET", path),
  )
  const before = yield* own

  expect((yield* seed).result).toMatchObject({ collections: 2, documents: examples.length - 2 })
  expect(yield* own).toEqual(before)
  expect((yield* admin("GET", "/menus")).menus.find(({ id }) => id === "main").items).toEqual([])
  const [recipe] = (yield* admin("GET", "/documents?search=hedgerow-tart")).documents
  expect((yield* admin("GET", `/documents/${recipe.id}`)).fields).toEqual({ title: "Hedgerow tart" })
})
