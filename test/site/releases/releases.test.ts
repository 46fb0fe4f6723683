import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { addFile, days, edit, query } from "../../support/backup.ts"
import { Sqlite } from "../../../src/layers/memory/Database.ts"
import { Seam } from "../../../src/layers/memory/Seam.ts"
import { limits } from "../../../src/services/site/model/Limits.ts"
import { addField } from "../timeTravel/support.ts"
import { join } from "../../support/people.ts"
import { act, found, manyPosts, page, publishPost, subscribe, whileTimePasses } from "../../support/publishing.ts"
import { actOn, add, problemsOf, releaseOf } from "../../support/releases.ts"
import { admin, createPost, send, siteTest, visit } from "../../support/site.ts"

const statusOf = (path) => Effect.map(visit(path), ({ status }) => status)

/** A release with one of every kind of change. */
const launch = Effect.gen(function* () {
  const [old, moving] = [yield* publishPost("Old offer"), yield* publishPost("Prices", { tags: ["Jam"] })]
  const fresh = yield* createPost("New offer")
  yield* edit(moving.id, { body: "Now cheaper" }, { slug: "tariff" })
  const id = yield* releaseOf([fresh, moving])
  yield* add(id, old.id, "unpublish")
  yield* admin("PUT", `/menus/main?release=${id}`, { items: [{ label: "See the offer", url: fresh.url }] })
  yield* admin("PUT", `/redirects?release=${id}`, { from: old.url, to: fresh.url })
  yield* admin("PATCH", `/terms/tags/jam?release=${id}`, { name: "Preserves" })
  yield* admin("PATCH", `/settings?release=${id}`, { title: "The new bakery" })
  return { id, old, moving, fresh }
})

const seenAt = Effect.fnUntraced(function* (base) {
  const statuses = yield* Effect.forEach(["old-offer", "new-offer", "prices", "tariff"], (slug) =>
    statusOf(`${base}/posts/${slug}`),
  )
  const text = (yield* page(`${base}/`)) + (yield* page(`${base}/tags/jam`))
  return {
    statuses,
    words: ["See the offer", "Preserves", "The new bakery", "New offer", "Old offer"].filter((words) =>
      text.includes(words),
    ),
  }
})
const seen = seenAt("")
const before = { statuses: [200, 404, 200, 404], words: ["Old offer"] }
const after = { statuses: [301, 200, 301, 200], words: ["See the offer", "Preserves", "The new bakery", "New offer"] }

describe("a release", () => {
  siteTest("shows nothing until it goes live, and then everything, in one commit", function* () {
    const { id } = yield* launch
    expect(yield* seen).toEqual(before)
    expect(yield* admin("GET", `/releases/${id}`)).toMatchObject({ status: "open", size: 7, problems: [] })
    const [{ no }] = yield* query("SELECT max(no) AS no FROM commits")
    expect((yield* actOn(id, "publish")).status).toBe("complete")
    expect(yield* seen).toEqual(after)
    expect(yield* query(`SELECT action FROM commits WHERE no > ${Number(no)}`)).toEqual([{ action: "release" }])
    expect([yield* found("cheaper"), yield* found("old")]).toEqual([["/posts/tariff"], []])
    const { status, documents, changes } = yield* admin("GET", `/releases/${id}`)
    expect([status, documents.length, changes.length]).toEqual(["published", 3, 5])
  })

  siteTest("publishes the draft that was added, and keeps a later one", function* () {
    const post = yield* createPost("News", { fields: { body: "Pinned words" } })
    const id = yield* releaseOf([post])
    for (const body of ["Later", "Later words"]) yield* edit(post.id, { body }, { autosave: true })
    expect((yield* admin("GET", `/releases/${id}`)).documents[0].newerDraft).toBe(true)
    yield* actOn(id, "publish")
    expect(yield* page(post.url)).toContain("Pinned words")
    expect(yield* admin("GET", `/documents/${post.id}`)).toMatchObject({
      changed: true,
      fields: { body: "Later words" },
    })
  })

  siteTest("goes live once, however often it is asked to", function* () {
    const id = yield* releaseOf([yield* createPost("News")])
    const publish = admin("POST", `/releases/${id}/publish`)
    const replies = yield* whileTimePasses(Effect.all([publish, publish, publish], { concurrency: "unbounded" }))
    expect(new Set(replies.map(({ runId }) => runId)).size).toBe(1)
    expect((yield* send("PUT", `/menus/main?release=${id}`, { items: [] })).status).toBe(409)
  })

  siteTest("is refused if it has changed since it was looked at", function* () {
    const post = yield* createPost("News")
    const id = yield* releaseOf([post])
    const { version } = yield* admin("GET", `/releases/${id}`)
    yield* edit(post.id, { body: "Slipped in" })
    expect((yield* admin("GET", `/releases/${id}`)).version).toBe(version)
    yield* add(id, post.id)
    expect((yield* send("POST", `/releases/${id}/publish`, { version })).status).toBe(409)
  })

  siteTest("reads and edits its own changes, and drops one that changes nothing", function* () {
    yield* publishPost("Prices", { tags: ["Jam", "Tea"] })
    const id = yield* releaseOf([])
    const { version } = yield* admin("PATCH", `/terms/tags/jam?release=${id}`, { name: "Preserves" })
    yield* admin("PATCH", `/terms/tags/jam?release=${id}`, { description: "Sweet", version })
    expect((yield* send("PATCH", `/terms/tags/jam?release=${id}`, { name: "Late", version })).status).toBe(409)
    yield* admin("DELETE", `/terms/tags/tea?release=${id}`)
    expect((yield* admin("GET", `/terms/tags?release=${id}`)).terms).toMatchObject([
      { name: "Preserves", description: "Sweet" },
    ])
    expect((yield* admin("GET", "/terms/tags")).terms).toMatchObject([{ name: "Jam" }, { name: "Tea" }])
    yield* admin("PATCH", `/terms/tags/jam?release=${id}`, { name: "Jam", description: "" })
    expect((yield* admin("GET", `/releases/${id}`)).changes).toMatchObject([{ id: "tags/tea", after: null }])
    yield* admin("DELETE", `/releases/${id}/changes?type=term&id=tags/tea`)
    expect((yield* send("POST", `/releases/${id}/publish`)).json.message).toBe("The release is empty.")
  })

  siteTest("leaves drafts and the live site alone when it is deleted", function* () {
    const { id, fresh } = yield* launch
    yield* admin("DELETE", `/releases/${id}`)
    expect(yield* seen).toEqual(before)
    expect((yield* admin("GET", `/documents/${fresh.id}`)).status).toBe("draft")
    expect(yield* query("SELECT id FROM release_documents UNION ALL SELECT id FROM release_entities")).toEqual([])
  })

  siteTest("reads no table that grows with the site, from being gathered to being undone", function* () {
    const [seam, sqlite] = [yield* Seam, yield* Sqlite]
    const { id, fresh } = yield* launch
    const requests = [
      ["GET", ""],
      ["POST", "/approve"],
      ["POST", "/publish"],
      ["GET", ""],
      ["POST", "/undo"],
    ]
    const { calls } = yield* seam.record(
      Effect.andThen(
        add(id, fresh.id, "unpublish"),
        Effect.forEach(requests, ([method, path]) => admin(method, `/releases/${id}${path}`)),
      ),
    )
    const statements = new Set(
      calls.flatMap(({ target, detail }) => (target === "database" ? detail.split(";\n") : [])),
    )
    const tables = "documents|live_documents|entities|entity_versions|contents|content_uses|commits|listings|[cdelpuv]"
    // The statements that every commit has are counted on workerd.
    const own = [...statements].filter(
      (statement) => !/max\(no\) FROM commits|ORDER BY no DESC LIMIT 1/.test(String(statement)),
    )
    const scans = own.flatMap((statement) => {
      const plan = sqlite
        .prepare(`EXPLAIN QUERY PLAN ${String(statement)}`)
        .all()
        .map(({ detail }) => String(detail))
      const subqueries = plan.flatMap((line) => /^(?:MATERIALIZE|CO-ROUTINE) (\w+)/.exec(line)?.[1] ?? [])
      const scan = plan.find(
        (line) =>
          new RegExp(`^SCAN (${tables})(?! VIRTUAL)\\b`).test(line) && !subqueries.includes(line.split(" ")[1]!),
      )
      return scan ? `${scan}: ${String(statement)}` : []
    })
    expect(own.length).toBeGreaterThan(10)
    expect(scans).toEqual([])
  })

  siteTest("tells plugins of itself and of each document", function* () {
    const { id } = yield* launch
    yield* subscribe("listener", "published", "unpublished", "release.published", "release.undone")
    const heard = query("SELECT event, count(*) AS n FROM notifications GROUP BY 1")
    yield* actOn(id, "publish")
    expect(yield* heard).toEqual([
      { event: "published", n: 2 },
      { event: "release.published", n: 1 },
      { event: "unpublished", n: 1 },
    ])
    yield* actOn(id, "undo")
    expect((yield* heard).map(({ n }) => n)).toEqual([4, 1, 1, 2])
  })

  siteTest(
    "holds as many changes as its limit, within D1's, and no more",
    function* () {
      yield* manyPosts(limits.changesPerRelease + 1)
      const [extra, ...documents] = yield* query("SELECT id FROM documents")
      const id = yield* releaseOf([])
      for (let from = 0; from < documents.length; from += limits.pageSize) {
        const some = documents.slice(from, from + limits.pageSize).map((row) => ({ ...row, action: "unpublish" }))
        yield* admin("PUT", `/releases/${id}/documents`, { documents: some })
      }
      expect((yield* send("PUT", `/releases/${id}/documents/${String(extra.id)}`, { action: "publish" })).status).toBe(
        413,
      )
      expect((yield* send("PUT", `/menus/main?release=${id}`, { items: [] })).status).toBe(413)
      yield* actOn(id, "publish")
      expect(yield* query("SELECT id FROM live_documents")).toEqual([extra])
      expect((yield* actOn(id, "undo")).result.undone).toBe(limits.changesPerRelease)
    },
    60_000,
  )
})

describe("a preview link", () => {
  const linkTo = (id) => Effect.map(admin("POST", `/releases/${id}/preview-links`), ({ url }) => url.slice(0, -1))

  siteTest("browses the whole site as it will be, and nothing else that is not live", function* () {
    const { id, fresh, old, moving } = yield* launch
    const base = yield* linkTo(id)
    const other = yield* createPost("Unrelated")
    yield* edit(fresh.id, { body: "Later words" })
    expect(yield* seenAt(base)).toEqual({ ...after, statuses: [302, 200, 302, 200] })
    const targets = yield* Effect.forEach([old, moving], ({ url }) =>
      Effect.map(visit(base + url), ({ headers }) => headers.get("location")),
    )
    expect(targets).toEqual([base + fresh.url, `${base}/posts/tariff`])
    expect(yield* page(`${base}/`)).toContain(`href="${base}${fresh.url}"`)
    expect(yield* page(`${base}/feed.xml`)).toContain("New offer")
    expect(yield* page(base + fresh.url)).not.toContain("Later words")
    expect(yield* statusOf(base + other.url)).toBe(404)
    expect((yield* visit(`${base}/`)).headers.get("cache-control")).toContain("no-store")
    expect(yield* seen).toEqual(before)
  })

  siteTest("opens the release's files, and no others", function* () {
    const [shown, hidden] = [yield* addFile("shown.txt", "a"), yield* addFile("hidden.txt", "b")]
    const post = yield* createPost("News", { fields: { body: `[File](${shown.url})` } })
    const base = yield* linkTo(yield* releaseOf([post]))
    yield* edit(post.id, { body: `[File](${hidden.url})` })
    const search = `?preview=${base.split("/").at(-1)}`
    expect(yield* page(base + post.url)).toContain(shown.url + search)
    expect(yield* Effect.forEach([shown.url + search, shown.url, hidden.url + search], statusOf)).toEqual([
      200, 404, 404,
    ])
  })

  siteTest("shows neither the value nor the file of a private field", function* () {
    const file = yield* addFile("contract.txt", "a")
    yield* addField({ name: "memo", type: "markdown", private: true })
    const post = yield* createPost("News", { fields: { memo: `[Confidential](${file.url})` } })
    const base = yield* linkTo(yield* releaseOf([post]))
    expect(yield* page(base + post.url)).not.toContain("Confidential")
    expect(yield* statusOf(`${file.url}?preview=${base.split("/").at(-1)}`)).toBe(404)
  })

  siteTest("ends when it expires or is revoked, when the release goes live, and with its maker's access", function* () {
    const id = yield* releaseOf([yield* createPost("News")])
    const bea = yield* join("Bea", "editor")
    const hers = (yield* bea.ask("POST", `/api/admin/releases/${id}/preview-links`)).json.url
    yield* admin("PATCH", `/people/${bea.id}`, { role: "author" })
    expect(yield* statusOf(hers)).toBe(404)
    const published = Effect.andThen(actOn(id, "publish"), actOn(id, "undo"))
    for (const end of [
      days(4),
      admin("DELETE", `/releases/${id}/preview-links`),
      published,
      admin("DELETE", `/releases/${id}`),
    ]) {
      const base = yield* linkTo(id)
      expect(yield* statusOf(base)).toBe(200)
      yield* end
      expect(yield* statusOf(base)).toBe(404)
    }
  })
})

describe("problems show ahead of time", () => {
  siteTest("and one that blocks keeps all of the release back", function* () {
    const { id } = yield* launch
    const [blank, stale, binned] = [
      yield* createPost(null, { slug: "blank" }),
      yield* createPost("Stale"),
      yield* createPost("Binned"),
    ]
    const displaced = yield* createPost("Displaced")
    for (const document of [blank, stale, binned, displaced]) yield* add(id, document.id)
    yield* edit(stale.id, { body: "Corrected" })
    yield* act(stale.id, "publish")
    yield* admin("DELETE", `/documents/${binned.id}`)
    yield* edit(displaced.id, {}, { slug: "elsewhere" })
    yield* createPost("Usurper", { slug: "displaced" })
    yield* admin("PUT", "/menus/main", { items: [] })
    expect((yield* problemsOf(id)).toSorted()).toEqual([
      "Binned: trashed",
      "Displaced: address-taken",
      "Stale: overtaken",
      "Untitled: incomplete",
      "main: overtaken",
    ])
    for (const [action, body] of Object.entries({ publish: {}, schedule: { at: "2030-01-01" } })) {
      const { status, json } = yield* send("POST", `/releases/${id}/${action}`, body)
      expect([status, json.problems.length]).toEqual([409, 5])
    }
    expect(yield* seen).toEqual(before)
    expect((yield* send("POST", `/documents/${binned.id}/erase`)).json.message).toContain('in the release "Launch"')

    for (const document of [blank, binned]) yield* admin("DELETE", `/releases/${id}/documents/${document.id}`)
    yield* add(id, displaced.id)
    yield* admin("POST", `/releases/${id}/keep`, { type: "document", id: stale.id })
    yield* admin("POST", `/releases/${id}/keep`, { type: "menu", id: "main" })
    yield* actOn(id, "publish")
    expect(yield* seen).toEqual(after)
    expect(yield* page(stale.url)).not.toContain("Corrected")
  })

  siteTest("a field that became required, a redirect loop, a collection that is gone", function* () {
    yield* admin("POST", "/collections", { id: "notes" })
    const id = yield* releaseOf([yield* createPost("News")])
    yield* admin("PUT", `/redirects?release=${id}`, { from: "/a", to: "/b" })
    yield* admin("PATCH", `/settings?release=${id}`, { homeCollection: "notes" })
    yield* admin("PUT", "/redirects", { from: "/b", to: "/a" })
    yield* admin("DELETE", "/collections/notes")
    const { fields } = yield* admin("GET", "/collections/posts")
    yield* admin("PATCH", "/collections/posts", {
      fields: fields.map(({ name, type }) => ({ name, type, required: name === "body" })),
    })
    expect(yield* problemsOf(id)).toEqual(["News: incomplete", "/a: loop", "homeCollection: missing"])
  })

  siteTest("links to what will not be live, and clashes, only warn", function* () {
    const [draft, leaving] = [yield* createPost("Draft"), yield* publishPost("Leaving")]
    const child = yield* createPost("Child", { parent: draft.id })
    const post = yield* createPost("Linking", {
      fields: { body: `[a](${leaving.url}) [b](${child.url}) [c](/) \`[d](${draft.url})\`` },
    })
    const id = yield* releaseOf([child, post])
    yield* add(id, leaving.id, "unpublish")
    yield* admin("PUT", `/menus/main?release=${id}`, { items: [{ label: "Draft", url: draft.url }] })
    const other = yield* releaseOf([child], "Spring")
    yield* admin("PUT", `/menus/main?release=${other}`, { items: [] })
    expect((yield* problemsOf(id)).toSorted()).toEqual([
      "Child: clash",
      "Child: not-live",
      "Linking: not-live",
      "main: clash",
      "main: not-live",
    ])
    expect((yield* actOn(id, "publish")).status).toBe("complete")
  })

  siteTest("it warns of the links that a page would show, as the report of broken links finds them", function* () {
    const fields = [
      { name: "title", type: "text" },
      { name: "body", type: "markdown" },
      { name: "notes", type: "markdown", private: true },
    ]
    yield* admin("POST", "/collections", { id: "recipes", fields })
    const { url } = yield* createPost("Draft")
    const values = [
      { title: "Relative", body: `[a](..${url})` },
      { title: "Code", body: `Type:\n\n    [a](${url})` },
      { title: "Private", notes: `[a](${url})` },
    ]
    const recipes = yield* Effect.forEach(values, (fields) =>
      admin("POST", "/documents", { collection: "recipes", fields }),
    )
    expect(yield* problemsOf(yield* releaseOf(recipes))).toEqual(["Relative: not-live"])
  })

  siteTest("a release overtakes the drafts that others pinned before it, and not those pinned after", function* () {
    const post = yield* createPost("Sale")
    const releases = []
    for (const body of ["Soon", "Now on", "Over"]) {
      yield* edit(post.id, { body })
      releases.push(yield* releaseOf([post], body))
    }
    yield* actOn(releases[1], "publish")
    expect(yield* problemsOf(releases[0])).toContain("Sale: overtaken")
    expect(yield* problemsOf(releases[2])).toEqual(["Sale: clash"])
  })
})

describe("an undo", () => {
  siteTest("takes all of it back, and the release can go live again", function* () {
    const { id, fresh } = yield* launch
    yield* actOn(id, "publish")
    const run = yield* actOn(id, "undo")
    expect(run.result).toEqual({ undone: 8, kept: { count: 0, items: [] } })
    expect(yield* seen).toEqual(before)
    expect(yield* found("old")).toEqual(["/posts/old-offer"])
    expect((yield* admin("GET", `/documents/${fresh.id}`)).date).toBe(null)
    expect((yield* actOn(id, "undo")).id).toBe(run.id)
    yield* actOn(id, "publish")
    expect(yield* seen).toEqual(after)
  })

  siteTest("keeps later drafts, and leaves and reports what was changed since", function* () {
    const { id, fresh, moving } = yield* launch
    yield* actOn(id, "publish")
    yield* edit(fresh.id, { body: "A later draft" })
    yield* edit(moving.id, { body: "Corrected" })
    yield* act(moving.id, "publish")
    yield* admin("PATCH", "/settings", { title: "Renamed again" })
    const expected = ["Prices: changed-since", "title: changed-since"]
    expect(yield* problemsOf(id)).toEqual(expected)
    const { result } = yield* actOn(id, "undo")
    expect(result.kept.items.map(({ label, kind }) => `${label}: ${kind}`)).toEqual(expected)
    expect(yield* seen).toEqual({ statuses: [200, 404, 301, 200], words: ["Old offer"] })
    expect(yield* admin("GET", `/documents/${fresh.id}`)).toMatchObject({
      status: "draft",
      fields: { body: "A later draft" },
    })
  })

  siteTest("leaves a document whose old address has been taken", function* () {
    const { id } = yield* launch
    yield* actOn(id, "publish")
    yield* publishPost("Newcomer", { slug: "prices" })
    expect((yield* actOn(id, "undo")).result.kept.items).toMatchObject([{ label: "Prices", kind: "address-taken" }])
    expect(yield* page("/posts/prices")).toContain("Newcomer")
  })
})

describe("who may", () => {
  siteTest(
    "a contributor gathers their own work, and can neither publish it nor touch a scheduled release",
    function* () {
      const { ask } = yield* join("Cy", "contributor")
      const statusOf = (method, path, body) =>
        Effect.map(ask(method, `/api/admin${path}`, body), ({ status }) => status)
      const { json: own } = yield* ask("POST", "/api/admin/documents", {
        collection: "posts",
        fields: { title: "Mine" },
      })
      const {
        json: { id },
      } = yield* ask("POST", "/api/admin/releases", { name: "Mine" })
      const pin = (document) => statusOf("PUT", `/releases/${id}/documents/${document.id}`, { action: "publish" })
      expect([yield* pin(own), yield* pin(yield* createPost("Theirs"))]).toEqual([200, 403])
      expect(yield* statusOf("POST", `/releases/${id}/publish`)).toBe(403)
      yield* actOn(id, "schedule", { at: "2030-01-01" })
      expect([
        yield* pin(own),
        yield* statusOf("DELETE", `/releases/${id}/documents/${own.id}`),
        yield* statusOf("DELETE", `/releases/${id}`),
        yield* statusOf("DELETE", `/documents/${own.id}`),
      ]).toEqual([403, 403, 403, 403])
    },
  )

  siteTest("adding many documents takes as many round trips as adding two, whoever adds them", function* () {
    const permissions = ["read", "write", "publish", "others"]
    const { token } = yield* admin("POST", "/tokens", { name: "Robot", permissions, collections: ["posts"] })
    const trips = []
    for (const count of [2, 12]) {
      const titles = Array.from({ length: count + 1 }, (_, n) => `Post ${count} ${n}`)
      const posts = yield* Effect.forEach(titles, (title) => createPost(title))
      const documents = posts.map(({ id, version }) => ({ id, version, action: "publish" }))
      const { id } = yield* admin("POST", "/releases", { name: `Of ${count}` }, token)
      const put = (some) => admin("PUT", `/releases/${id}/documents`, { documents: some }, token)
      yield* put(documents.slice(0, 1))
      yield* actOn(id, "schedule", { at: "2027-02-01T00:00:00Z" })
      const { calls } = yield* (yield* Seam).record(put(documents.slice(1)))
      trips.push(calls.length)
    }
    expect(trips[1]).toBe(trips[0])
  })

  siteTest("a token that is limited to collections has releases of its own, which hold nothing else", function* () {
    const { token } = yield* admin("POST", "/tokens", {
      name: "Robot",
      permissions: ["read", "write", "others"],
      collections: ["pages"],
    })
    const [post, other] = [yield* createPost("Secret"), yield* releaseOf([])]
    const own = yield* admin("POST", "/documents", { collection: "pages", fields: { title: "Own" } }, token)
    const { id } = yield* admin("POST", "/releases", { name: "Robot's" }, token)
    const pin = (release, document, by) =>
      Effect.map(
        send("PUT", `/releases/${release}/documents/${document.id}`, { action: "publish" }, by),
        ({ status }) => status,
      )
    expect([
      yield* pin(id, own, token),
      yield* pin(id, post, token),
      yield* pin(other, own, token),
      yield* pin(id, post),
    ]).toEqual([200, 404, 404, 409])
    expect((yield* send("PUT", `/menus/main?release=${id}`, { items: [] })).status).toBe(409)
    expect((yield* admin("GET", "/releases", undefined, token)).releases).toMatchObject([{ id }])
    for (const path of [`/releases/${other}`, `/settings?release=${other}`])
      expect((yield* send("GET", path, undefined, token)).status).toBe(404)
  })

  siteTest("publishing or undoing needs all that its parts need", function* () {
    const [author, editor] = [yield* join("Ada", "author"), yield* join("Bea", "editor")]
    const statusOf = (who, path) => Effect.map(who.ask("POST", `/api/admin/releases/${path}`), ({ status }) => status)
    const { json: own } = yield* author.ask("POST", "/api/admin/documents", {
      collection: "posts",
      fields: { title: "Mine" },
    })
    const {
      json: { id },
    } = yield* author.ask("POST", "/api/admin/releases", { name: "Mine" })
    yield* add(id, own.id)
    expect([yield* statusOf(author, `${id}/publish`), yield* statusOf(author, `${id}/undo`)]).toEqual([202, 202])
    yield* add(id, (yield* createPost("Theirs")).id)
    expect(yield* statusOf(author, `${id}/publish`)).toBe(403)
    yield* admin("PATCH", `/settings?release=${id}`, { title: "New" })
    expect(yield* statusOf(editor, `${id}/publish`)).toBe(403)
    yield* actOn(id, "publish")
    expect(yield* statusOf(editor, `${id}/undo`)).toBe(403)
  })
})

siteTest("the timeline names a release for as long as its own undo can take it back", function* () {
  const named = Effect.map(admin("GET", "/timeline"), ({ activity }) =>
    activity.flatMap(({ release }) => release ?? []),
  )
  const id = yield* releaseOf([yield* createPost("Opening")])
  yield* actOn(id, "publish")
  expect(yield* named).toEqual([{ id, name: "Launch" }])
  yield* actOn(id, "undo")
  expect(yield* named).toEqual([])
  yield* actOn(id, "publish")
  expect(yield* named).toEqual([{ id, name: "Launch" }])
})
