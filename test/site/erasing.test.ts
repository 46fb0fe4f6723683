import { gunzipSync } from "node:zlib"
import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { backUp, edit, holdBack, onNewSite, restore, run } from "../support/backup.ts"
import { join } from "../support/people.ts"
import { act, found, page, publishPost } from "../support/publishing.ts"
import { admin, finish, send, siteTest, visit } from "../support/site.ts"

/** The word is in a title, a spilled body, two addresses and so a redirect. */
const trashedSecret = Effect.gen(function* () {
  const { id } = yield* publishPost("Hazelwort recipe", { fields: { body: "Hazelwort. ".repeat(8_000) } })
  yield* edit(id, { body: "Less hazelwort." }, { slug: "hazelwort-again" })
  yield* act(id, "publish")
  const { version } = yield* admin("GET", `/documents/${id}`)
  yield* admin("DELETE", `/documents/${id}`)
  return { id, liveAt: version }
})

const holdsSecret = (archive) => /hazelwort/i.test(gunzipSync(archive).toString("latin1"))

for (const from of ["the trash", "history, after its removal from the trash"]) {
  siteTest(`a document erased from ${from} is in no version, later backup or rewind`, function* () {
    const kept = yield* publishPost("Kept")
    const { id, liveAt } = yield* trashedSecret
    if (from !== "the trash") yield* admin("POST", `/documents/${id}/erase`)
    const before = yield* backUp
    expect(holdsSecret(before)).toBe(true)

    yield* admin("DELETE", `/documents/${id}/versions`)
    yield* admin("DELETE", `/documents/${id}/versions`)
    const { versions } = yield* admin("GET", `/documents/${id}/versions`)
    expect(versions.filter(({ state }) => state !== null)).toEqual([])
    expect(JSON.stringify(yield* admin("GET", "/timeline"))).not.toMatch(/hazelwort/i)
    const after = yield* backUp
    expect(holdsSecret(after)).toBe(false)

    yield* edit(kept.id, { title: "Changed" })
    yield* run("/rewind", { toCommit: liveAt })
    expect((yield* admin("GET", "/documents")).documents).toMatchObject([{ title: "Kept" }])
    expect(yield* found("hazelwort")).toEqual([])
    yield* onNewSite(function* () {
      yield* restore(after)
      expect(yield* page(kept.url)).toContain("Kept")
    })
  })
}

siteTest("erasing needs an admin, the trash, and no bulk work that is reading the history", function* () {
  const live = yield* publishPost("Live")
  expect((yield* send("DELETE", `/documents/${live.id}/versions`)).status).toBe(409)
  expect((yield* visit(live.url)).status).toBe(200)
  expect((yield* send("DELETE", "/documents/doc_none/versions")).status).toBe(404)

  const { id } = yield* trashedSecret
  const { ask } = yield* join("Eve", "editor")
  expect((yield* ask("DELETE", `/api/admin/documents/${id}/versions`)).status).toBe(403)

  const dump = yield* holdBack(({ target, operation }) => target === "blobs" && operation === "put")
  const backup = yield* admin("POST", "/backups")
  yield* dump.reached
  expect((yield* send("DELETE", `/documents/${id}/versions`)).json.message).toMatch(/backup or other bulk work/)
  yield* dump.release
  expect((yield* finish(backup)).status).toBe("complete")
})
