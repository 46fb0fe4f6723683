/** Backups of the in-memory site, and ordinary tar to look into them. */
import { execFileSync } from "node:child_process"
import { readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect } from "@effect/vitest"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { Engine } from "../../src/layers/memory/Engine.ts"
import { Seam, unobserved } from "../../src/layers/memory/Seam.ts"
import { Database } from "../../src/layers/sql/Database.ts"
import { listAll } from "../../src/programs/site/backup/bucket.ts"
import { contentTables, derivedTables } from "../../src/lib/site/backup/Tables.ts"
import { temporaryFolder } from "./cli.ts"
import { act } from "./publishing.ts"
import { admin, adminToken, createPost, finish, send, site, visit } from "./site.ts"

const authorization = `Bearer ${adminToken}`

/** Every site in memory has the same seed, so this one skips ahead to ids and secrets of its own. */
export const onNewSite = (body) =>
  SecureRandom.use((random) => random.randomBytes(65_536)).pipe(
    Effect.andThen(Effect.gen(body)),
    Effect.provide(Layer.fresh(site)),
  )

export const query = (text) => unobserved(Database.use(({ sql, all }) => all(sql.unsafe(text))))

/** Holds back the first call that matches, until `release`. */
export const holdBack = Effect.fnUntraced(function* (matches) {
  const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()]
  let held = false
  yield* (yield* Seam).inject((call) =>
    !held && matches(call) ? ((held = true), reached.resolve(), released.promise) : undefined,
  )
  return { reached: Effect.promise(() => reached.promise), release: Effect.sync(released.resolve) }
})

export const days = (count) => Engine.use((engine) => engine.advance(`${count} days`))

export const keysIn = (folder) => Stream.runCollect(Stream.map(listAll(folder), ({ key }) => key))

/** The content, and what is derived from it but for when it last changed. */
export const contentOfSite = Effect.gen(function* () {
  const compared = ["live_documents", "listings", "documents", "entities", "content_uses"]
  const tables = [...contentTables, ...derivedTables.filter(({ name }) => compared.includes(name))]
  const rows = yield* Effect.forEach(tables, ({ name, key }) => query(`SELECT * FROM ${name} ORDER BY ${key.join()}`))
  return Object.fromEntries(tables.map(({ name }, index) => [name, rows[index]]))
})

/** Starts a run by its route, and gives its result. */
export const run = Effect.fnUntraced(function* (path, body) {
  const ended = yield* finish(yield* admin("POST", path, body))
  expect(ended, ended.error).toMatchObject({ status: "complete", skipped: null })
  return ended.result
})

export const download = Effect.fnUntraced(function* (id, search = "") {
  const reply = yield* visit(`/api/admin/backups/${id}/archive${search}`, { headers: { authorization } })
  expect(reply.status).toBe(200)
  return Buffer.from(reply.bytes)
})

export const backUp = Effect.flatMap(run("/backups"), ({ id }) => download(id))

export const sendPart = (id, number, body) =>
  visit(`/api/admin/uploads/${id}/${number}`, {
    method: "PUT",
    headers: { authorization, "content-type": "application/octet-stream", "content-length": String(body.length) },
    body,
  })

export const upload = Effect.fnUntraced(function* (archive, partBytes = archive.length) {
  const { id } = yield* admin("POST", "/uploads")
  for (let part = 0; part * partBytes < archive.length; part++) {
    const reply = yield* sendPart(id, part + 1, archive.subarray(part * partBytes, (part + 1) * partBytes))
    expect(reply.status, reply.text).toBe(204)
  }
  return { upload: id }
})

export const restore = (archive, partBytes) =>
  Effect.flatMap(upload(archive, partBytes), (source) => run("/restore", { source }))

export const addFile = Effect.fnUntraced(function* (name, body) {
  const reply = yield* visit(`/api/admin/media?name=${name}`, { method: "POST", headers: { authorization }, body })
  expect(reply.status, reply.text).toBe(201)
  return reply.json
})

export const edit = (id, fields, more) => admin("PATCH", `/documents/${id}`, { fields, ...more })

export const publish = (id) => act(id, "publish")

/** A little of everything: media, a spilled body, history, a move, a cycle of references, a menu and an erased post. */
export const furnish = Effect.gen(function* () {
  const file = yield* addFile("notes.txt", "Rest the dough.")
  yield* admin("PATCH", "/settings", { title: "Crumb & Crust" })
  const fields = [
    { name: "title", type: "text" },
    { name: "friend", type: "reference" },
    { name: "body", type: "blocks" },
  ]
  yield* admin("POST", "/collections", { id: "birds", label: "Birds", urlPattern: "/birds/{slug}", fields })
  const erased = yield* createPost("Erased")
  const post = yield* createPost('音楽 \u0000 "pie" 🥧', {
    tags: ["Pies"],
    fields: { body: `[Notes](${file.url})\r\n` },
  })
  yield* publish(post.id)
  yield* edit(post.id, {}, { slug: "moved" })
  yield* publish(post.id)
  yield* edit(post.id, { summary: "Only a draft." })
  const long = yield* createPost("Long", { fields: { body: "A long line of butter. ".repeat(4000) } })
  yield* publish(long.id)
  const cock = yield* admin("POST", "/documents", { collection: "birds", fields: { title: "Cock" } })
  const hen = yield* admin("POST", "/documents", {
    collection: "birds",
    parent: cock.id,
    fields: { title: "Hen", friend: cock.id },
  })
  yield* edit(cock.id, {
    friend: hen.id,
    body: [{ type: "gallery", data: { images: [{ media: file.id, about: hen.id }] } }],
  })
  yield* edit(hen.id, { friend: hen.id })
  yield* admin("PUT", "/menus/main", { items: [{ label: "Home", url: "/" }] })
  yield* admin("DELETE", `/documents/${erased.id}`)
  yield* admin("POST", `/documents/${erased.id}/erase`)
  return { file, post, long, cock }
})

export const tar = (args, options) => execFileSync("tar", args, { maxBuffer: 2 ** 28, ...options })

/** Unpacks an archive with tar, into a folder that lasts as long as `use`. */
export const unpacked = (archive, use) => {
  const folder = temporaryFolder()
  try {
    tar(["-xmzf", "-", "-C", folder], { input: archive })
    return use(folder)
  } finally {
    rmSync(folder, { recursive: true })
  }
}

export const manifestOf = (archive) =>
  unpacked(archive, (folder) => JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")))

export const repacked = (archive, change) =>
  unpacked(archive, (folder) => {
    change?.(folder)
    return tar(["-czf", "-", "-C", folder, "."])
  })

/** The error with which replacing the site by this archive fails. */
export const refusalOf = Effect.fnUntraced(function* (archive) {
  const reply = yield* send("POST", "/restore/replace", { source: yield* upload(archive), confirm: "replace" })
  const { status, error } = yield* finish(reply.json)
  expect(status).toBe("failed")
  return error
})

export const furnishedArchive = onNewSite(function* () {
  yield* furnish
  return yield* backUp
})
