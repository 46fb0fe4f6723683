import { assert } from "@effect/vitest"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { Engine } from "../../../src/layers/memory/Engine.ts"
import { Seam } from "../../../src/layers/memory/Seam.ts"
import { goingLive } from "../../../src/programs/site/documents/goLive.ts"
import { restoreVersion } from "../../../src/programs/site/workflows/restoreVersion/restoreVersion.ts"
import { CurrentActor, rolePermissions } from "../../../src/services/site/Access.ts"
import { Commits } from "../../../src/services/site/Commits.ts"
import { Documents } from "../../../src/services/site/Documents.ts"
import { makeContent } from "../../../src/services/site/model/Content.ts"
import { published } from "../../../src/services/site/model/Document.ts"
import { created } from "../../../src/services/site/model/Entity.ts"
import { Entities } from "../../../src/services/site/Entities.ts"
import { newId } from "../../../src/services/site/model/Ids.ts"
import { SliceSize } from "../../../src/services/site/rewind/RestoreVersion.ts"
import { query } from "../../support/backup.ts"
import { admin, finish } from "../../support/site.ts"

export const head = Effect.map(query("SELECT max(no) AS no FROM commits"), ([{ no }]) => no)

/** A time that has only what came before it. */
export const moment = Effect.gen(function* () {
  const now = yield* Clock.currentTimeMillis
  yield* TestClock.adjust("1 second")
  return new Date(now).toISOString()
})

/** The commit of a publish, without its run. */
export const publish = Effect.fnUntraced(function* (id, actor = "admin") {
  const open = yield* (yield* Documents).open(id)
  const { changes } = yield* goingLive(open, yield* Clock.currentTimeMillis)
  yield* (yield* Commits).commit({ actor, action: "publish", changes })
})

export const addField = Effect.fnUntraced(function* (field, collection = "posts") {
  const { fields } = yield* admin("GET", `/collections/${collection}`)
  const kept = fields.map(({ formerly, ...definition }) => definition)
  return yield* admin("PATCH", `/collections/${collection}`, { fields: [...kept, field] })
})

/** Live posts in one commit. `valuesOf` gives values by field id. */
export const manyPosts = Effect.fnUntraced(function* (count, valuesOf, authorship = {}) {
  const collection = yield* (yield* Entities).get("collection", "posts")
  const [changes, contents] = [[], []]
  for (let index = 0; index < count; index++) {
    const id = `doc_${String(index).padStart(5, "0")}`
    const content = yield* makeContent(id, collection, { title: `Post ${index}`, ...valuesOf(index) })
    const draft = {
      content: content.id,
      slug: id,
      path: `/posts/${id}`,
      pinned: false,
      date: 0,
      terms: [],
      parent: null,
    }
    contents.push(content)
    changes.push(created("document", id, published({ collection: "posts", owner: "admin", draft, trashed: false }, 0)))
  }
  yield* (yield* Commits).commit({ actor: "admin", action: "import", ...authorship, changes, contents })
  return changes.map(({ id }) => id)
})

export const resultOf = Effect.fnUntraced(function* (accepted) {
  const run = yield* finish(accepted)
  assert.strictEqual(run.status, "complete", run.error)
  return Object.assign({ runId: run.id }, run.result)
})

export const askToRewind = (request) => admin("POST", "/rewind", request)
export const rewind = (request) => Effect.flatMap(askToRewind(request), resultOf)
export const askToMigrate = (field, request, collection = "posts") =>
  admin("POST", `/collections/${collection}/fields/${field}/migrate`, request)
export const migrate = (...args) => Effect.flatMap(askToMigrate(...args), resultOf)

export const fieldsOf = (id) => Effect.map(admin("GET", `/documents/${id}`), ({ fields }) => fields)
export const edit = (id, fields, more) => admin("PATCH", `/documents/${id}`, { fields, ...more })

/** Every entity, and all that is derived from them, without the numbers that only say when. */
export const everything = Effect.all({
  entities: query("SELECT type, id, state FROM entities ORDER BY 1, 2"),
  documents: query("SELECT id, collection, status, path, title, content_id, scheduled_at FROM documents ORDER BY 1"),
  live: query("SELECT id, path, date, content_id, title, excerpt FROM live_documents ORDER BY 1"),
  listings: query("SELECT * FROM listings"),
})

/** Starts a run, and does `meanwhile` each time that it is about to send SQL which `matches`, `times` at most. */
export const interrupting = Effect.fnUntraced(function* (start, matches, meanwhile, times = 1) {
  const [seam, context] = [yield* Seam, yield* Effect.context()]
  const interruptions = []
  let busy = false
  yield* seam.inject(({ detail }) => {
    if (busy || interruptions.length === times || !matches.test(detail)) return undefined
    busy = true
    interruptions.push(Effect.runPromiseWith(context)(meanwhile(interruptions.length)).finally(() => (busy = false)))
    return interruptions.at(-1).catch(() => {})
  })
  const { runId } = yield* start
  const run = yield* Engine.use((engine) => engine.finish(runId))
  yield* seam.heal
  assert.isNotEmpty(interruptions)
  return { run, results: yield* Effect.promise(() => Promise.all(interruptions)) }
})

/** Makes a small rewind go the way of a large one. */
export const slicesOf = (size) =>
  Engine.use((engine) => engine.register([restoreVersion])).pipe(Effect.provideService(SliceSize, size))

export const as = (id, effect) =>
  Effect.provideService(effect, CurrentActor, { id, name: id, permissions: rolePermissions.admin })

/** The record of a media file, without its bytes. */
export const addMedia = Effect.fnUntraced(function* (actor = "admin") {
  const id = yield* newId("media")
  const state = {
    name: "a.png",
    contentType: "image/png",
    size: 1,
    width: 1,
    height: 1,
    alt: "",
    owner: actor,
    deletedAt: null,
  }
  yield* (yield* Commits).commit({ actor, action: "upload", changes: [created("media", id, state)] })
  return id
})
