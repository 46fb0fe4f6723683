/** Languages through all that brings an earlier state back, or holds a later one. */
import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { backUp, onNewSite, restore } from "../../support/backup.ts"
import { act, page, publishPost } from "../../support/publishing.ts"
import { actOn, add, problemsOf, releaseOf } from "../../support/releases.ts"
import { admin, createPost, send, siteTest, visit } from "../../support/site.ts"
import { as, head, migrate, rewind } from "../timeTravel/support.ts"
import { saveSettings } from "../../../src/programs/site/settings.ts"
import { trashDocument } from "../../../src/programs/site/documents/trash.ts"
import { edit, publishTranslation, speak, translate } from "./support.ts"

const isOutdated = (id) => Effect.map(admin("GET", `/documents/${id}`), ({ outdated }) => outdated === true)
const kinds = ({ conflicts }) => conflicts.items.map(({ id, kind }) => `${id} ${kind}`)

siteTest("a restored site has its languages, translations and what is outdated", function* () {
  yield* speak("fr")
  const bread = yield* publishPost("Bread", { fields: { body: "Old" } })
  const pain = yield* publishTranslation(bread, "fr", "Pain")
  yield* edit(bread.id, { fields: { body: "New" } })
  const seen = Effect.all([
    Effect.forEach(["/", "/fr", bread.url, pain.url, "/sitemap.xml", "/api/search?q=pain"], page),
    admin("GET", `/documents/${pain.id}/original`),
  ])
  const [before, archive] = [yield* seen, yield* backUp]
  expect(before[1].outdated).toBe(true)
  yield* onNewSite(function* () {
    yield* restore(archive)
    expect(yield* seen).toEqual(before)
  })
})

siteTest("a migration of a field makes no translation outdated, and hides no change", function* () {
  yield* speak("fr")
  const bread = yield* publishPost("Bread", { fields: { body: "Knead" } })
  const pain = yield* translate(bread, "fr", "Pain")
  yield* migrate("body", { to: "html" })
  yield* act(bread.id, "unpublish")
  expect(yield* isOutdated(pain.id)).toBe(false)
  yield* edit(bread.id, { fields: { title: "Loaf" } })
  yield* migrate("body", { to: "markdown" })
  expect(yield* isOutdated(pain.id)).toBe(true)
})

siteTest("a reverted translation is as outdated as it was, and keeps its language unless asked", function* () {
  yield* speak("fr", "de")
  const bread = yield* createPost("Bread")
  const { id, version } = yield* translate(bread, "fr", "Pain")
  yield* edit(bread.id, { fields: { body: "More" } })
  yield* edit(id, { fields: { body: "Mehr" }, locale: "de" })
  yield* admin("PUT", `/documents/${id}/original`, {})
  const revert = (more) => admin("POST", `/documents/${id}/revert`, { to: version, ...more })
  expect(yield* revert()).toMatchObject({ outdated: true, locale: "de", translationOf: bread.id })
  expect(yield* revert({ address: true })).toMatchObject({ locale: "fr", url: "/fr/posts/pain" })
})

siteTest(
  "a rewind of part of the site leaves every document a language, and every language one translation",
  function* () {
    const start = yield* head
    yield* as("ada", saveSettings({ languages: ["fr", "de"] }))
    const bread = yield* createPost("Bread")
    const [pain, brot] = [yield* translate(bread, "fr", "Pain"), yield* translate(bread, "de", "Brot")]
    expect(kinds(yield* rewind({ toCommit: start, person: "ada" }))).toEqual(["languages in-use"])

    const whole = yield* head
    for (const { id } of [pain, brot]) yield* as("bob", trashDocument(id))
    yield* speak("fr")
    yield* translate(bread, "fr", "Miche")
    expect(kinds(yield* rewind({ toCommit: whole, person: "bob" })).toSorted()).toEqual(
      [`${pain.id} translated`, `${brot.id} no-language`].toSorted(),
    )

    expect(kinds(yield* rewind({ toCommit: whole }))).toEqual([])
    expect((yield* admin("GET", `/documents/${bread.id}/translations`)).documents).toHaveLength(3)
    expect(kinds(yield* rewind({ toCommit: start }))).toEqual([])
    expect((yield* admin("GET", "/settings")).languages).toEqual([])
  },
)

siteTest("a release cannot remove a language that has got documents since", function* () {
  yield* speak("fr")
  const { id } = yield* admin("POST", "/releases", { name: "English only" })
  yield* admin("PATCH", `/settings?release=${id}`, { languages: [] })
  expect(yield* problemsOf(id)).toEqual([])
  yield* createPost("Pain", { locale: "fr" })
  expect(yield* problemsOf(id)).toEqual(["languages: missing"])
})

for (const { what, meanwhile, kept } of [
  { what: "brings it back", meanwhile: () => Effect.void, kept: [] },
  {
    what: "leaves it down if the site has dropped that",
    meanwhile: () => speak("de"),
    kept: ["It was in fr, which the site no longer has."],
  },
  {
    what: "leaves it down if another translation has that",
    meanwhile: (original) => translate(original, "fr", "Miche"),
    kept: ["It was in fr, which another of its translations now has."],
  },
]) {
  siteTest(`when a document has left its language, an undo ${what}`, function* () {
    yield* speak("fr", "de")
    const bread = yield* publishPost("Bread")
    const pain = yield* publishTranslation(bread, "fr", "Pain")
    const release = yield* releaseOf([])
    yield* add(release, pain.id, "unpublish")
    yield* actOn(release, "publish")
    yield* edit(pain.id, { locale: "de" })
    yield* meanwhile(bread)
    const { result } = yield* actOn(release, "undo")
    expect(result.kept.items.map(({ message }) => message)).toEqual(kept)
    expect((yield* visit(pain.url)).status).toBe(kept.length > 0 ? 404 : 200)
  })
}

siteTest("a merged term and a moved listing redirect in every language", function* () {
  yield* speak("fr")
  yield* publishPost("Pain", { locale: "fr", tags: ["Old", "New"] })
  yield* admin("POST", "/terms/tags/old/merge", { into: "tags/new" })
  for (const listingPath of ["/blog", "/journal"]) yield* admin("PATCH", "/collections/posts", { listingPath })
  const target = (path) => Effect.map(visit(path), ({ headers }) => headers.get("location"))
  expect([yield* target("/fr/tags/old"), yield* target("/fr/blog")]).toEqual(["/fr/tags/new", "/fr/journal"])
  expect(yield* page("/fr/journal")).toMatch(/hreflang="en" href="[^"]*\/journal".*<h1>Articles<.*Pain/s)
  expect((yield* send("PATCH", "/collections/pages", { listingPath: "/fr/pages" })).status).toBe(409)
})
