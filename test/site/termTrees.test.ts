import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { commitDocuments } from "../support/catalogue.ts"
import { act, page, publishPost, settled, uploadPhoto } from "../support/publishing.ts"
import { admin, createPost, send, siteTest, visit } from "../support/site.ts"

const putUnder = (child, parent) => send("PATCH", `/terms/categories/${child}`, { parent })
const parents = Effect.map(admin("GET", "/terms/categories"), ({ terms }) =>
  Object.fromEntries(terms.map(({ slug, parent }) => [slug, parent])),
)

siteTest(
  "a term's parent is of its kind and not under it, and visitors see only relatives with something live",
  function* () {
    yield* publishPost("A", { categories: ["Baking", "Bread"], tags: ["Sweet"] })
    const draft = yield* createPost("B", { categories: ["Hidden"] })
    const shown = Effect.tap(page("/categories/baking"), () => settled)
    expect(yield* shown).not.toContain("Under Baking")
    for (const child of ["bread", "hidden"]) yield* putUnder(child, "categories/baking")
    for (const bad of ["categories/bread", "categories/baking", "tags/sweet", "categories/none"]) {
      expect((yield* putUnder("baking", bad)).status, bad).toBe(400)
    }
    expect(yield* shown).toMatch(/Under Baking">\s*<li><a href="\/categories\/bread">Bread<\/a><\/li><\/ul>/)
    expect(yield* page("/categories/bread")).toContain('<p class="kicker"><a href="/categories/baking">')
    yield* act(draft.id, "publish")
    expect(yield* shown).toContain("Hidden")
    yield* putUnder("bread", null)
    expect(yield* shown).not.toContain('<li><a href="/categories/bread">')
  },
)

siteTest("a picture that a draft also uses is public while its term has something live", function* () {
  const photo = yield* uploadPhoto()
  const { id } = yield* createPost("A", { authors: ["Ada"] })
  yield* createPost("Draft", { fields: { image: photo.id } })
  yield* admin("PATCH", "/terms/authors/ada", { picture: photo.id })
  expect((yield* visit(photo.url)).status).toBe(404)
  yield* act(id, "publish")
  expect((yield* visit(photo.url)).status).toBe(200)
})

siteTest("a picture that goes to the trash leaves its term's page", function* () {
  const photo = yield* uploadPhoto()
  yield* publishPost("A", { authors: ["Ada"] })
  yield* admin("PATCH", "/terms/authors/ada", { picture: photo.id })
  expect(yield* page("/authors/ada")).toContain(photo.id)
  yield* admin("DELETE", `/media/${photo.id}`)
  expect(yield* page("/authors/ada")).not.toContain(photo.id)
})

siteTest(
  "a merge moves drafts and live documents, publishes nothing, and leaves redirects",
  function* () {
    const both = yield* publishPost("Both", { categories: ["Top", "Cake", "Cakes"] })
    const draft = yield* createPost("Draft", { categories: ["Cake", "Sponge"] })
    yield* admin("PATCH", `/documents/${both.id}`, { fields: { title: "Unfinished" } })
    yield* commitDocuments(
      "posts",
      Array.from({ length: 1_050 }, () => ({ fields: { title: "Old" }, terms: ["categories/cake"] })),
    )
    yield* putUnder("cake", "categories/top")
    for (const child of ["sponge", "cakes"]) yield* putUnder(child, "categories/cake")
    for (const into of ["categories/cake", "tags/x", "categories/none"]) {
      expect((yield* send("POST", "/terms/categories/cake/merge", { into })).status).toBe(400)
    }

    yield* admin("POST", "/terms/categories/cake/merge", { into: "categories/cakes" })
    expect(yield* parents).toEqual({ top: undefined, cakes: "categories/top", sponge: "categories/cakes" })
    expect((yield* visit("/api/counts?by=categories")).json.counts).toMatchObject([
      { name: "Cakes", count: 1_051 },
      { name: "Top" },
    ])
    expect((yield* admin("GET", `/documents/${draft.id}`)).categories).toEqual(["Cakes", "Sponge"])
    expect((yield* visit(`/api/documents/${both.id}`)).json).toMatchObject({
      title: "Both",
      categories: [{ name: "Top" }, { name: "Cakes" }],
    })
    for (const rest of ["", "/feed.xml"]) {
      expect((yield* visit(`/categories/cake${rest}`)).headers.get("location")).toBe(`/categories/cakes${rest}`)
    }
  },
  60_000,
)
