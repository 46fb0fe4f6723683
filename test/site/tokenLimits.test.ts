import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { SiteApi } from "../../src/services/site/SiteApi.ts"
import { collectionPermissions } from "../../src/services/site/TokenLimits.ts"
import { addFile, contentOfSite, publish } from "../support/backup.ts"
import { releaseOf } from "../support/releases.ts"
import { admin, createPost, send, siteTest, visit } from "../support/site.ts"

const createPage = (title, fields) => admin("POST", "/documents", { collection: "pages", fields: { title, ...fields } })

/** A token for posts, and a scheduled page with a file, which it must not learn of. */
const furnished = Effect.gen(function* () {
  const wanted = { name: "Posts", permissions: collectionPermissions, collections: ["posts"] }
  const { token } = yield* admin("POST", "/tokens", wanted)
  const [file, both] = [yield* addFile("zebra.txt", "Zebra"), yield* addFile("both.txt", "Both")]
  const post = yield* createPost("Rye", { fields: { body: `[Both](${both.url})` } })
  const page = yield* createPage("Zebra", { body: `[Plan](${file.url}) [Both](${both.url})` })
  const { runId } = yield* admin("POST", `/documents/${page.id}/schedule`, { at: "2030-01-01" })
  const ask = (method, path, body) => send(method, path, body, token)
  return { token, ask, file, both, post, page, runId }
})

const adminRoutes = Object.values(SiteApi.groups)
  .flatMap(({ endpoints }) => Object.values(endpoints))
  .filter(({ path }) => path.startsWith("/api/admin"))
  .map(({ method, path }) => ({ method, path: path.slice("/api/admin".length) }))

siteTest("no route tells a limited token of another collection, or lets it change one", function* () {
  const { ask, file, both, post, page, runId } = yield* furnished
  const release = yield* admin("POST", "/releases", { name: "Zebra launch" })
  yield* admin("PUT", `/releases/${release.id}/documents/${page.id}`, { action: "publish" })
  const before = yield* contentOfSite
  const bodies = [{}, { fields: { title: "Mine" } }, { at: "2031-01-01" }, { id: page.id }, { collection: "pages" }]
  const searches = [
    "",
    "?search=zebra",
    "?collection=pages",
    `?type=document&id=${page.id}`,
    `?type=media&id=${file.id}`,
  ]
  for (const { method, path } of adminRoutes.filter((route) => route.path !== "/media" || route.method === "GET")) {
    const ids = [page.id, file.id, "pages", runId, release.id, ...(method === "GET" ? [post.id, both.id] : [])]
    for (const filled of new Set(ids.map((id) => path.replace(/:\w+/g, id)))) {
      const tries =
        method === "GET" ? searches.map((search) => ({ search })) : bodies.map((body) => ({ search: "", body }))
      for (const { search, body } of tries) {
        const { status, text } = yield* ask(method, filled + search, body)
        expect(text, `${method} ${filled}${search}`).not.toMatch(/zebra/i)
        if (status < 300 && !filled.includes(page.id)) expect(text, `${method} ${filled}`).not.toContain(page.id)
      }
    }
  }
  expect(yield* contentOfSite).toEqual(before)
})

siteTest("it does all its work in its own collection", function* () {
  const { ask, post, both } = yield* furnished
  const idsAt = (path) => Effect.map(ask("GET", path), ({ json }) => Object.values(json)[0].map(({ id }) => id))
  expect(yield* idsAt("/collections")).toEqual(["posts"])
  expect(yield* idsAt("/documents")).toEqual([post.id])
  expect(yield* idsAt("/media")).toEqual([both.id])
  expect(yield* idsAt(`/media/${both.id}/uses`)).toEqual([post.id])

  const file = (yield* ask("POST", "/media?name=own.txt", "Own")).json
  expect((yield* ask("PATCH", `/media/${file.id}`, { alt: "Mine" })).status).toBe(200)
  const fields = { title: "Spelt", body: `[Own](${file.url})` }
  const made = (yield* ask("POST", "/documents", { collection: "posts", fields })).json
  expect((yield* ask("POST", "/preview", { id: made.id })).json.html).toContain("Spelt")
  const { runId } = (yield* ask("POST", `/documents/${made.id}/publish`)).json
  expect((yield* ask("GET", `/runs/${runId}`)).status).toBe(200)
  expect((yield* ask("GET", `/history?type=document&id=${made.id}`)).json.versions).toHaveLength(2)
  expect((yield* visit(made.url)).status).toBe(200)
})

siteTest("it cannot reach a private file or draft by linking to it, and may link to what is live", function* () {
  const { token, ask, file, both, post, page } = yield* furnished
  const edits = [{ fields: { body: `![](${file.url})` } }, { parent: page.id }]
  const statuses = Effect.forEach(edits, (edit) =>
    Effect.map(ask("PATCH", `/documents/${post.id}`, edit), ({ status }) => status),
  )
  expect(yield* statuses).toEqual([400, 400])
  expect((yield* ask("POST", "/preview", { id: post.id, ...edits[0] })).status).toBe(400)
  const headers = { authorization: `Bearer ${token}` }
  expect((yield* visit(file.url, { headers })).status).toBe(404)
  expect((yield* visit(both.url, { headers })).status).toBe(200)
  expect((yield* ask("PATCH", `/media/${both.id}`, { alt: "Mine" })).status).toBe(403)

  yield* publish(page.id)
  expect(yield* statuses).toEqual([200, 200])
  expect((yield* ask("GET", `/documents/${page.id}`)).status).toBe(404)
})

siteTest("a refusal to erase does not name the other collection's document, nor a repeated key give it", function* () {
  const { ask, post } = yield* furnished
  const fields = [
    { name: "title", type: "text" },
    { name: "about", type: "reference" },
  ]
  yield* admin("POST", "/collections", { id: "plans", label: "Plans", urlPattern: "/plans/{slug}", fields })
  yield* admin("POST", "/documents", { collection: "plans", key: "k", fields: { title: "Zebra", about: post.id } })
  yield* ask("DELETE", `/documents/${post.id}`)
  expect((yield* ask("POST", `/documents/${post.id}/erase`)).json).toMatchObject({ _tag: "InUse", uses: [] })
  expect((yield* ask("POST", "/documents", { collection: "posts", key: "k" })).json.collection).toBe("posts")
})

siteTest("the warnings of its release name no other release, and no other collection's draft", function* () {
  const { ask, post, page } = yield* furnished
  yield* admin("PATCH", `/documents/${post.id}`, { parent: page.id })
  yield* releaseOf([post], "Zebra launch")
  const { id } = (yield* ask("POST", "/releases", { name: "Mine" })).json
  yield* ask("PUT", `/releases/${id}/documents/${post.id}`, { action: "publish" })
  const { json, text } = yield* ask("GET", `/releases/${id}`)
  expect(json.problems.map(({ kind }) => kind)).toEqual(["not-live", "clash"])
  expect(text).not.toMatch(/zebra/i)
  const { problems } = yield* admin("GET", `/releases/${id}`)
  expect(problems.filter(({ message }) => /zebra/i.test(message))).toHaveLength(2)
})

siteTest("it queries its own releases, and no other", function* () {
  const { ask, post } = yield* furnished
  const [other, own] = [yield* releaseOf([post]), (yield* ask("POST", "/releases", { name: "Mine" })).json.id]
  expect((yield* ask("POST", "/query", { release: own })).status).toBe(200)
  expect((yield* ask("POST", "/query", { release: other })).status).toBe(404)
})

siteTest("a limit needs collections that exist, and permissions that it can bound", function* () {
  const make = (permissions, collections) => send("POST", "/tokens", { name: "A", permissions, collections })
  expect((yield* make(["read"], ["post"])).json.message).toBe("There is no collection post.")
  expect((yield* make(["read", "backup"], ["posts"])).json.message).toMatch(/cannot make and download backups/)
  expect((yield* make(["read"], [])).status).toBe(400)
})
