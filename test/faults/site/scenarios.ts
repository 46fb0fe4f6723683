/** One small case for each Workflow, and for each of its ways. `arrange` gives the request that starts the run. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { tarOf } from "../../../src/lib/site/packages/Archive.ts"
import { asked, pluginFiles, trustedSigner } from "../../packages/support.ts"
import { slicesOf } from "../../site/timeTravel/support.ts"
import { addFile, download, edit, upload } from "../../support/backup.ts"
import { admin, createPost } from "../../support/site.ts"
import { minuteMs } from "./world.ts"

/** Starts a run, and waits for it on the clock, which the world moves. */
const carryOut = Effect.fnUntraced(function* (path, body) {
  const { runId } = yield* admin("POST", path, body)
  for (;;) {
    yield* Effect.sleep(100)
    const { status, error, result } = yield* admin("GET", `/runs/${runId}`)
    if (status === "failed") return yield* Effect.die(new Error(error))
    if (status === "complete") return result
  }
})

const livePost = Effect.fnUntraced(function* (title, fields = {}) {
  const { id } = yield* createPost(title, { tags: ["Pies"], fields: { body: `About ${title}.`, ...fields } })
  yield* carryOut(`/documents/${id}/publish`)
  return id
})

/** A live post whose draft has other words and another address. */
const revisedPost = Effect.gen(function* () {
  const id = yield* livePost("Tart")
  yield* edit(id, { body: "Revised." }, { slug: "flan" })
  return id
})

/** A release that moves one post, publishes one, withdraws one and renames the site. */
const launch = Effect.gen(function* () {
  const [moving, leaving, fresh] = [yield* revisedPost, yield* livePost("Long"), (yield* createPost("Bun")).id]
  const { id } = yield* admin("POST", "/releases", { name: "Launch" })
  const documents = [moving, fresh, leaving].map((document) => ({
    id: document,
    action: document === leaving ? "unpublish" : "publish",
  }))
  yield* admin("PUT", `/releases/${id}/documents`, { documents })
  yield* admin("PATCH", `/settings?release=${id}`, { title: "Relaunched" })
  return id
})

const inMinutes = (count) =>
  Effect.map(Clock.currentTimeMillis, (now) => new Date(now + count * minuteMs).toISOString())

const pluginRequest = Effect.gen(function* () {
  const files = yield* (yield* trustedSigner).sign(pluginFiles())
  return ["/packages", { source: yield* upload(yield* tarOf(files)), grant: asked }]
})

/** From then on, a plugin hears of each publish. */
const withPlugin = Effect.tap(Effect.flatMap(pluginRequest, (request) => carryOut(...request)))

/** A file, a body that spills to the bucket, and a schedule. */
const smallSite = Effect.gen(function* () {
  const file = yield* addFile("notes.txt", "Rest the dough.")
  yield* livePost("Long", { body: `[Notes](${file.url}) ${"x".repeat(66_000)}` })
  const { id } = yield* createPost("Later")
  yield* admin("POST", `/documents/${id}/schedule`, { at: "2027-06-01T00:00:00Z" })
})

/** Two posts have changed addresses since, and one is new. */
const rewindable = Effect.gen(function* () {
  const [tart, bun] = [yield* livePost("Tart"), yield* livePost("Bun")]
  const { version } = yield* admin("GET", `/documents/${bun}`)
  for (const [id, slug] of [
    [tart, "flan"],
    [bun, "tart"],
  ]) {
    yield* edit(id, { body: "Spoilt." }, { slug })
    yield* carryOut(`/documents/${id}/publish`)
  }
  yield* livePost("Spam")
  return ["/rewind", { toCommit: version }]
})

const exportedPosts = `<?xml version="1.0"?>
<rss version="2.0" xmlns:wp="http://wordpress.org/export/1.2/" xmlns:content="http://purl.org/rss/1.0/modules/content/">
<channel><title>Old blog</title><link>https://old.example</link><wp:wxr_version>1.2</wp:wxr_version>
${["publish", "draft", "future"]
  .map(
    (status, index) => `<item><title>Post ${index}</title><link>https://old.example/post-${index}/</link>
    <content:encoded>Words ${index}</content:encoded><category domain="post_tag" nicename="jam">Jam</category>
    <wp:post_id>${index + 1}</wp:post_id><wp:post_name>post-${index}</wp:post_name><wp:post_type>post</wp:post_type>
    <wp:post_date_gmt>${2024 + 2 * index}-01-01 10:00:00</wp:post_date_gmt><wp:status>${status}</wp:status></item>`,
  )
  .join("")}
</channel></rss>`

const scenario = (name, workflow, arrange) => ({
  name,
  workflow,
  arrange: Effect.gen(arrange),
})

export const scenarios = [
  scenario("publish", "PublishDocument", function* () {
    return [`/documents/${yield* withPlugin(revisedPost)}/publish`]
  }),
  scenario("unpublish", "UnpublishDocument", function* () {
    return [`/documents/${yield* withPlugin(livePost("Tart"))}/unpublish`]
  }),
  scenario("schedule", "ScheduledPublish", function* () {
    return [`/documents/${yield* withPlugin(revisedPost)}/schedule`, { at: yield* inMinutes(5) }]
  }),
  scenario("takedown", "UnpublishDocument", function* () {
    return [`/documents/${yield* withPlugin(livePost("Tart"))}/unpublish`, { at: yield* inMinutes(5) }]
  }),
  scenario("release", "PublishDocument", function* () {
    return [`/releases/${yield* withPlugin(launch)}/publish`]
  }),
  scenario("scheduled release", "ScheduledPublish", function* () {
    return [`/releases/${yield* withPlugin(launch)}/schedule`, { at: yield* inMinutes(5) }]
  }),
  scenario("undo a release", "UnpublishDocument", function* () {
    const published = Effect.tap(launch, (id) => carryOut(`/releases/${id}/publish`))
    return [`/releases/${yield* withPlugin(published)}/undo`]
  }),
  scenario("reindex", "RebuildSearchIndex", function* () {
    yield* livePost("Tart")
    return ["/search/rebuild"]
  }),
  scenario("seed", "SeedExampleSite", function* () {
    return ["/example-site/seed"]
  }),
  scenario("migrate", "MigrateField", function* () {
    yield* revisedPost
    return ["/collections/posts/fields/body/migrate", { to: "html" }]
  }),
  scenario("rewind", "RestoreVersion", function* () {
    return yield* rewindable
  }),
  scenario("rewind in slices", "RestoreVersion", function* () {
    yield* slicesOf(2)
    return yield* rewindable
  }),
  scenario("backup", "ExportBackup", function* () {
    yield* admin("PATCH", "/settings", { backupsKept: 1 })
    yield* carryOut("/backups")
    yield* smallSite
    return ["/backups"]
  }),
  scenario("restore", "ImportContent", function* () {
    yield* smallSite
    const source = yield* upload(yield* download((yield* carryOut("/backups")).id))
    yield* livePost("Spam")
    return ["/restore/replace", { source, confirm: "replace" }]
  }),
  scenario("clear", "ImportContent", function* () {
    yield* livePost("Tart")
    return ["/clear", { confirm: "clear" }]
  }),
  scenario("import", "ImportContent", function* () {
    return ["/imports", yield* upload(Buffer.from(exportedPosts))]
  }),
  scenario("install", "InstallPackage", function* () {
    return yield* pluginRequest
  }),
  scenario("prune", "PrunePolicies", function* () {
    yield* admin("PATCH", "/settings", { rewindDays: 0, documentVersionsKept: 1 })
    const id = yield* revisedPost
    for (const body of ["x".repeat(66_000), "Short again."]) yield* edit(id, { body })
    yield* carryOut("/backups")
    return ["/prune"]
  }),
  scenario("sweep", "SweepMedia", function* () {
    yield* admin("PATCH", "/settings", { rewindDays: 0, mediaTrashDays: 0 })
    yield* addFile("kept.txt", "Kept.")
    yield* admin("DELETE", `/media/${(yield* addFile("gone.txt", "Gone.")).id}`)
    yield* carryOut("/backups")
    return ["/sweep"]
  }),
]
