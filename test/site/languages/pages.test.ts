import { readFileSync, globSync } from "node:fs"
import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { rewriteAggregates } from "../../../src/programs/site/publish/edgeTasks.ts"
import { act, page, publishPost, storedPages } from "../../support/publishing.ts"
import { join } from "../../support/people.ts"
import { actOn, releaseOf } from "../../support/releases.ts"
import { admin, createPost, finish, origin, send, siteTest, visit } from "../../support/site.ts"
import { edit, publishTranslation, speak, translate } from "./support.ts"

const all = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match.slice(1).join(" "))
const alternates = (text) => all(text.replaceAll(origin, ""), /hreflang="([^"]*)" href="([^"]*)"/g)
const switcher = (html) => all(html, /<a href="([^"]*)" lang="([^"]*)"/g)
const listed = (path) => Effect.map(page(path), (html) => all(html, /<h2><a href="[^"]*">([^<]*)/g))
const statusOf = (path) => Effect.map(visit(path), ({ status }) => status)
const json = (path) => Effect.map(visit(path), (reply) => reply.json)

const bakery = Effect.gen(function* () {
  yield* admin("PATCH", "/settings", {
    title: "Larder",
    languages: ["fr", "ar", "pt-BR"],
    translations: { FR: { name: "En français", title: "Le Cellier", words: { Feed: "Flux RSS" } } },
  })
  const bread = yield* publishPost("Bread", { tags: ["Baking"], date: "2026-03-01T12:00:00Z" })
  const jam = yield* publishPost("Jam", { tags: ["Fruit"], date: "2026-03-02T12:00:00Z" })
  const pain = yield* publishTranslation(bread, "fr", "Pain", { date: "2026-04-01T12:00:00Z" })
  return { bread, jam, pain }
})

siteTest("a site in one language shows none of it", function* () {
  const { url, id } = yield* publishPost("Bread")
  for (const path of ["/", url, "/sitemap.xml", "/search?q=bread", "/api/search?q=bread", `/api/documents/${id}`])
    expect(yield* page(path)).not.toMatch(/hreflang|xhtml|"languages"| dir=|locale|translations/)
  expect(yield* Effect.forEach(["/fr", "/en", "/fr/archive", "/fr/feed.xml"], statusOf)).toEqual([404, 404, 404, 404])
})

siteTest("each language has its own home page, feed, terms, archive and neighbours", function* () {
  const { jam, pain } = yield* bakery
  yield* admin("PATCH", "/terms/tags/baking", { translations: { fr: { name: "Boulangerie" } } })
  expect([yield* listed("/"), yield* listed("/fr"), yield* listed("/pt-br")]).toEqual([["Jam", "Bread"], ["Pain"], []])
  expect([yield* listed("/tags/baking"), yield* listed("/fr/tags/baking")]).toEqual([["Bread"], ["Pain"]])
  expect(yield* page("/fr/tags")).toMatch(/href="\/fr\/tags\/baking">Boulangerie <small>1</)
  expect(yield* page("/fr/tags")).not.toContain("Fruit")
  expect(all(yield* page("/fr/archive"), /href="(\/[^"]*archive\/[^"]*)">(\S*)/g)).toEqual([
    "/fr/archive/2026/04 avril",
  ])
  expect(yield* listed("/fr/archive/2026/04")).toEqual(["Pain"])
  const empty = ["/fr/tags/fruit", "/archive/2026/04", "/ar/archive", "/ar/tags", "/de", "/de/archive", "/fr/page/2"]
  expect(yield* Effect.forEach(empty, statusOf)).toEqual(empty.map(() => 404))
  expect(all(yield* page("/fr/feed.xml"), /<(?:title|language|category)>([^<]*)/g)).toEqual([
    "Le Cellier",
    "fr",
    "Pain",
    "Boulangerie",
  ])
  expect(yield* page("/feed.xml")).not.toContain("Pain")

  expect([yield* page(jam.url), yield* page(pain.url)].join()).not.toContain('rel="next"')
  const confiture = yield* publishTranslation(jam, "fr", "Confiture")
  expect(all(yield* page(pain.url), /rel="next" href="([^"]*)"/g)).toEqual([confiture.url])
  yield* admin("PATCH", "/settings", { postsPerPage: 1 })
  expect(yield* page("/fr")).toContain('href="/fr/page/2"')
  expect(yield* listed("/fr/page/2")).toEqual(["Pain"])
})

siteTest("a page is in its language: tag, direction, title, menu, words and dates", function* () {
  const { bread, pain } = yield* bakery
  yield* admin("PUT", "/menus/main", { items: [{ label: "English menu", url: "/" }] })
  const items = ["/fr/tags/baking", "/fr/tags/fruit"].map((url) => ({ label: `Menu ${url}`, url }))
  yield* admin("PUT", "/menus/main-fr", { items })
  const french = yield* page(pain.url)
  for (const part of [
    '<html lang="fr" dir="ltr">',
    "Pain · Le Cellier",
    "Aller au contenu",
    "Flux RSS",
    "1 avril 2026",
  ])
    expect(french).toContain(part)
  expect(french).toContain('"inLanguage":"fr"')
  expect(all(french, /<a href="[^"]*" lang=[^>]*>([^<]*)/g)).toEqual(["English", "En français"])
  expect(all(french, />(Menu \/[^<]*|English menu)/g)).toEqual(["Menu /fr/tags/baking"])

  const arabic = yield* page((yield* publishTranslation(bread, "ar", "خبز")).url)
  for (const part of ['<html lang="ar" dir="rtl">', "English menu", "انتقل إلى المحتوى"]) expect(arabic).toContain(part)
  expect(all(arabic, /href="([^"]*)"[^>]*>English menu/g)).toEqual(["/ar"])
  expect((yield* json("/api/menus/main?locale=ar")).items).toMatchObject([{ url: "/ar" }])
  for (const _ of ["rendered", "stored"]) {
    expect(yield* page("/fr/nowhere")).toContain("Page introuvable")
    expect(yield* page("/nowhere")).toContain("Page not found")
  }
})

siteTest("an untranslated menu leads to a document's translation while that is live", function* () {
  const { bread, jam, pain } = yield* bakery
  const brot = yield* publishTranslation(bread, "pt-BR", "Pão")
  const urls = [jam.url, `${origin}${bread.url}/?from=menu`, `https://other.example${bread.url}`, brot.url]
  yield* admin("PUT", "/menus/main", { items: urls.map((url) => ({ label: "Item", url })) })
  const links = (path) => Effect.map(page(path), (html) => all(html, /href="([^"]*)"[^>]*>Item</g))
  const first = Effect.map(links(pain.url), ([url]) => url)
  const inFrench = [jam.url, "/fr/posts/pain?from=menu", ...urls.slice(2)]
  expect([yield* links(pain.url), yield* links(bread.url)]).toEqual([inFrench, urls])
  expect((yield* json("/api/menus/main?locale=fr")).items.map(({ url }) => url)).toEqual(inFrench)
  expect((yield* links("/pt-br"))[1]).toBe("/pt-br/posts/p%C3%A3o?from=menu")

  const confiture = yield* translate(jam, "fr", "Confiture", { date: "2026-01-01T12:00:00Z" })
  const release = yield* releaseOf([confiture])
  const { url } = yield* admin("POST", `/releases/${release}/preview-links`, {})
  const base = new URL(url, origin).pathname.replace(/\/$/, "")
  expect([yield* first, (yield* links(base + pain.url))[0]]).toEqual([jam.url, base + confiture.url])
  yield* actOn(release, "publish")
  expect(yield* first).toBe(confiture.url)
  for (const { id } of [confiture, jam]) {
    yield* edit(id, { slug: "gelee" })
    yield* act(id, "publish")
    expect(yield* first).toBe("/fr/posts/gelee")
  }

  // Neither an edit that moves nothing nor a draft outdates the other pages.
  const other = yield* publishPost("Autre", { collection: "pages", locale: "fr" })
  const version = Effect.map(visit(other.url), ({ headers }) => headers.get("etag"))
  const before = yield* version
  yield* edit(confiture.id, { fields: { title: "Gelée" } })
  yield* act(confiture.id, "publish")
  yield* edit(confiture.id, { slug: "secret" })
  expect(yield* version).toBe(before)
  yield* act(confiture.id, "unpublish")
  expect((yield* links(other.url))[0]).toBe(jam.url)
})

siteTest("publishing renders the listings and the feed of the document's language ahead", function* () {
  yield* admin("PATCH", "/settings", { origin })
  const { jam, pain } = yield* bakery
  const showing = (title) =>
    Effect.map(storedPages, (pages) => Object.keys(pages).filter((path) => pages[path].includes(title)))
  const { url } = yield* publishTranslation(jam, "pt-BR", "Doce")
  yield* rewriteAggregates.run
  expect((yield* showing("Doce")).toSorted()).toEqual(["/pt-br", "/pt-br/feed.xml", url, "/pt-br/tags/fruit"])
  expect(yield* showing("Pain")).toContain("/fr")
  yield* act(pain.id, "unpublish")
  expect(yield* showing("Pain")).toEqual(["/fr/feed.xml"])
})

siteTest("the API makes no addresses for a language that the site lacks", function* () {
  yield* bakery
  yield* admin("PUT", "/menus/main", { items: [{ label: "Home", url: "/" }] })
  expect((yield* json("/api/menus/main?locale=en-US")).items).toMatchObject([{ url: "/" }])
})

siteTest("a contributor's new tag takes no link out of another language's menu", function* () {
  yield* speak("fr")
  yield* admin("PUT", "/menus/main-fr", { items: [{ label: "Tartes", url: "/fr/tags/tarts" }] })
  const { ask } = yield* join("Cy", "contributor")
  const { status } = yield* ask("POST", "/api/admin/documents", { collection: "posts", tags: ["Tarts"] })
  expect([status, (yield* page("/fr")).includes("Tartes")]).toEqual([403, true])
})

siteTest("a translation that waits in a release keeps its language from others", function* () {
  const { bread } = yield* bakery
  const first = yield* translate(bread, "ar", "First")
  const release = yield* releaseOf([first])
  yield* edit(first.id, { translationOf: null })
  const second = send("POST", "/documents", { collection: "posts", locale: "ar", translationOf: bread.id })
  expect((yield* second).status).toBe(409)
  yield* admin("DELETE", `/releases/${release}/documents/${first.id}`)
  expect((yield* second).status).toBe(201)
})

siteTest("a listing's feed has the listing's title in its language", function* () {
  yield* bakery
  yield* admin("PATCH", "/collections/posts", { listingPath: "/blog" })
  const title = (path) => Effect.map(page(path), (text) => all(text, /<title>([^<]*)/g)[0])
  expect(yield* title("/fr/blog/feed.xml")).toBe(yield* title("/fr/blog"))
})

siteTest("hreflang, the switcher, the sitemap and the API tell only of what is live, and follow it", function* () {
  yield* speak("fr", "de")
  const bread = yield* publishPost("Bread")
  const pain = yield* translate(bread, "fr", "Pain")
  const brot = yield* translate(bread, "de", "Brot")
  yield* act(brot.id, "schedule", { at: "2099-01-01T00:00:00Z" })
  const everything = Effect.forEach([bread.url, "/", "/sitemap.xml", "/api/documents"], page)
  const before = yield* everything
  expect(before.join()).not.toMatch(/hreflang|\/fr|\/de\b|pain|brot|Français/i)

  yield* act((yield* createPost("Autre", { locale: "fr" })).id, "publish")
  expect(switcher(yield* page(bread.url))).toEqual(["/posts/bread en", "/fr fr"])
  expect(alternates(yield* page(bread.url))).toEqual([])
  expect(alternates(yield* page("/fr"))).toEqual(["en /", "fr /fr", "x-default /"])
  yield* everything

  yield* act(pain.id, "publish")
  const both = ["en /posts/bread", "fr /fr/posts/pain", "x-default /posts/bread"]
  expect([alternates(yield* page(bread.url)), alternates(yield* page(pain.url))]).toEqual([both, both])
  expect(switcher(yield* page(bread.url))).toEqual(["/posts/bread en", "/fr/posts/pain fr"])
  expect(alternates(yield* page("/sitemap.xml")).filter((link) => link.includes("posts"))).toEqual([...both, ...both])
  expect(yield* json(`/api/documents/${pain.id}`)).toMatchObject({
    locale: "fr",
    translationOf: bread.id,
    translations: [{ id: bread.id, locale: "en", url: bread.url, title: "Bread" }],
  })

  yield* edit(pain.id, { slug: "miche" })
  expect(alternates(yield* page(bread.url))).toEqual(both)
  yield* act(pain.id, "publish")
  expect(alternates(yield* page(bread.url))).toContain("fr /fr/posts/miche")
  yield* edit(pain.id, { seo: { noindex: true } })
  yield* act(pain.id, "publish")
  expect(alternates(yield* page(bread.url))).toEqual([])

  const { cursor } = yield* json("/api/changes")
  yield* act(pain.id, "unpublish")
  expect((yield* everything).join()).not.toMatch(/pain|miche/i)
  expect(yield* json(`/api/changes?since=${cursor}`)).toMatchObject({
    changed: [{ id: bread.id }],
    withdrawn: [pain.id],
  })
})

siteTest("a term's page and the archive name the languages that have them, and follow what is live", function* () {
  const { jam } = yield* bakery
  const lists = ["/tags/baking", "/tags/fruit", "/fr/archive"]
  const named = Effect.forEach(lists, (path) => Effect.map(page(path), alternates))
  const both = (path) => [`en ${path}`, `fr /fr${path}`, `x-default ${path}`]
  const confiture = yield* translate(jam, "fr", "Confiture")
  const before = [both("/tags/baking"), [], both("/archive")]
  expect(yield* named).toEqual(before)
  expect(switcher(yield* page("/fr/tags/baking"))).toEqual(["/tags/baking en", "/fr/tags/baking fr"])
  expect(alternates(yield* page("/archive/2026/03"))).toEqual([])
  expect(switcher(yield* page("/tags/fruit"))).toEqual(["/tags/fruit en", "/fr fr"])

  yield* act(confiture.id, "publish")
  expect(yield* named).toEqual(lists.map((path) => both(path.replace("/fr/", "/"))))
  yield* act(confiture.id, "unpublish")
  expect(yield* named).toEqual(before)

  yield* publishPost("Outra", { collection: "pages", locale: "pt-BR" })
  yield* named
  yield* publishTranslation(jam, "pt-BR", "Doce")
  expect(alternates(yield* page("/archive"))).toContain("pt-BR /pt-br/archive")
})

siteTest("a language with nothing live is in the switcher of its own pages only", function* () {
  yield* bakery
  expect(yield* page("/ar")).toMatch(/<summary[^>]*>العربية</)
  expect(yield* page("/fr")).not.toContain("العربية")
})

siteTest("translations name each other when their original is gone", function* () {
  const { bread, pain } = yield* bakery
  const pao = yield* publishTranslation(bread, "pt-BR", "Broa")
  expect(alternates(yield* page(pain.url))).toHaveLength(4)
  yield* admin("DELETE", `/documents/${bread.id}`)
  expect(alternates(yield* page(pain.url))).toEqual([`fr ${pain.url}`, `pt-BR ${pao.url}`])
  expect((yield* json(`/api/documents/${pain.id}`)).translationOf).toBe(null)
})

siteTest("the translation of a home page is that language's home page", function* () {
  yield* bakery
  const home = yield* publishPost("Welcome", { collection: "pages", path: "/" })
  expect((yield* publishTranslation(home, "fr", "Bienvenue")).url).toBe("/fr")
  const french = yield* page("/fr")
  expect(french).toMatch(/<title>Le Cellier<.*Bienvenue.*Derniers articles.*Pain/s)
  expect(french).not.toContain("Jam")
  expect(all(yield* page("/sitemap.xml"), /<loc>[^<]*(\/fr)<\/loc>/g)).toHaveLength(1)
  expect((yield* createPost("FR", { collection: "pages" })).url).toBe("/fr-2")
  expect((yield* createPost("AR", { collection: "pages" })).url).toBe("/ar-2")
})

siteTest("a document that changes language moves when it is published, and leaves a redirect", function* () {
  const { jam } = yield* bakery
  expect((yield* edit(jam.id, { locale: "fr" })).url).toBe("/fr/posts/jam")
  expect(yield* listed("/")).toEqual(["Jam", "Bread"])
  yield* act(jam.id, "publish")
  expect([yield* listed("/"), yield* listed("/fr")]).toEqual([["Bread"], ["Pain", "Jam"]])
  expect((yield* visit(jam.url)).headers.get("location")).toBe("/fr/posts/jam")
})

siteTest("queries, counts, terms, menus and settings take a locale", function* () {
  const { bread } = yield* bakery
  yield* admin("PUT", "/menus/main-fr", { items: [{ label: "Accueil", url: "/fr" }] })
  const titles = (query) => Effect.map(json(`/api/documents?${query}`), (it) => it.documents.map(({ title }) => title))
  const expected = {
    "": ["Pain", "Jam", "Bread"],
    "offset=1&limit=1": ["Jam"],
    "locale=FR": ["Pain"],
    "locale=en": ["Jam", "Bread"],
    "locale=de": [],
    "term=tags/baking": ["Pain", "Bread"],
    "term=tags/baking&locale=en": ["Bread"],
    "slug=bread&locale=fr": [],
    "where[title][gt]=A&sort=title&locale=en": ["Bread", "Jam"],
    "where[term][ne]=tags/fruit&locale=en": ["Bread"],
  }
  for (const [query, wanted] of Object.entries(expected)) expect([query, yield* titles(query)]).toEqual([query, wanted])
  const first = yield* json("/api/documents?limit=2")
  expect(yield* titles(`after=${first.next}`)).toEqual([bread.title])
  expect((yield* json("/api/counts?by=collection&locale=fr")).counts).toMatchObject([{ count: 0 }, { count: 1 }])
  expect((yield* json("/api/terms/tags")).terms).toMatchObject([{ count: 2 }, { count: 1 }])
  expect((yield* json("/api/terms/tags?locale=fr")).terms).toMatchObject([{ url: "/fr/tags/baking", count: 1 }])
  expect((yield* json("/api/menus/main?locale=fr")).items).toMatchObject([{ label: "Accueil" }])
  expect(yield* json("/api/settings?locale=fr")).toMatchObject({ title: "Le Cellier", language: "en" })
})

siteTest("search stems by each document's language, and keeps to the visitor's", function* () {
  yield* speak("fr")
  const horses = yield* publishPost("Horses", { fields: { body: "Running in Paris" }, tags: ["Animals"] })
  yield* admin("PATCH", "/terms/tags/animals", { translations: { fr: { name: "Bêtes" } } })
  yield* publishTranslation(horses, "fr", "Des chevaux", { fields: { body: "Ils chantaient à Paris" } })
  const hits = (query) =>
    Effect.map(json(`/api/search?${query}`), (it) => it.hits.map(({ locale }) => locale).toSorted())
  expect(yield* hits("q=chanterons&locale=fr")).toEqual(["fr"])
  expect((yield* json("/api/search?q=chanterons")).hits).toMatchObject([{ snippet: expect.stringContaining("<mark>") }])
  expect([yield* hits("q=runs"), yield* hits("q=paris"), yield* hits("q=bêtes")]).toEqual([
    ["en"],
    ["en", "fr"],
    ["fr"],
  ])
  expect([yield* listed("/search?q=paris"), yield* listed("/search?q=paris&locale=fr")]).toEqual([
    ["Horses"],
    ["Des chevaux"],
  ])
  expect(yield* listed("/search?q=paris&locale=xx")).toEqual(["Horses"])
  expect(yield* page("/search?locale=fr")).toContain('name="locale" value="fr"')
})

siteTest("a release's preview shows its translations, and publishing, undoing and rewinding follow", function* () {
  yield* speak("fr")
  const bread = yield* publishPost("Bread", { tags: ["Baking"] })
  const pain = yield* translate(bread, "fr", "Pain")
  const release = yield* releaseOf([pain])
  const { url } = yield* admin("POST", `/releases/${release}/preview-links`, {})
  const base = new URL(url, origin).pathname.replace(/\/$/, "")
  expect([yield* listed(`${base}/fr`), yield* listed(`${base}/fr/tags/baking`)]).toEqual([["Pain"], ["Pain"]])
  expect(switcher(yield* page(base + bread.url))).toContain(`${base}${pain.url} fr`)
  expect((yield* admin("POST", "/preview", { id: pain.id })).html).toContain('lang="fr" dir')

  const shown = Effect.map(page(bread.url), (html) => html.includes(pain.url))
  expect(yield* shown).toBe(false)
  yield* actOn(release, "publish")
  expect(yield* shown).toBe(true)
  const { version } = yield* admin("GET", `/documents/${pain.id}`)
  yield* TestClock.adjust("1 minute")
  yield* actOn(release, "undo")
  expect(yield* shown).toBe(false)
  yield* finish(yield* admin("POST", "/rewind", { toCommit: version }))
  expect([yield* shown, yield* listed("/fr")]).toEqual([true, ["Pain"]])
})

it("every word of Pawl's themes is in every language that they have", () => {
  const rows = readFileSync("src/layers/site/render/words.txt", "utf8")
    .trim()
    .split("\n")
    .map((row) => row.split("|"))
  const slots = (text) => all(text, /\{(\w+)\}/g)
  for (const row of rows.slice(1)) expect(row.map(slots)).toEqual(rows[0].map(() => slots(row[0])))
  const templates = globSync("themes/**/*.liquid")
    .map((path) => readFileSync(path, "utf8"))
    .join()
  const used = [...all(templates, /'([^'←→]+)' \| t\b/g), ...all(templates, /\b(?:title|back|on): '([^']+)'/g)]
  expect(used.length).toBeGreaterThan(40)
  expect(used.filter((word) => !rows.some(([english]) => english === word))).toEqual([])
})
