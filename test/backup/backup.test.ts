import { execSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { setImmediate } from "node:timers/promises"
import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Engine } from "../../src/layers/memory/Engine.ts"
import { tendLoops } from "../../src/programs/platform/tendRuns.ts"
import { workflows } from "../../src/programs/site/workflows.ts"
import { Blobs } from "../../src/services/platform/Blobs.ts"
import { Runs } from "../../src/services/platform/Runs.ts"
import { ExportBackup } from "../../src/services/site/backup/Backups.ts"
import * as Kit from "../support/backup.ts"
import { join as invite } from "../support/people.ts"
import { admin, createPost, finish, send, siteTest, visit } from "../support/site.ts"

const { addFile, backUp, contentOfSite, download, edit, furnish, holdBack, keysIn, onNewSite, query, restore, run } =
  Kit

const check = (name) => Effect.map(admin("GET", "/health"), ({ checks }) => checks.find((found) => found.name === name))

siteTest("tar opens a backup, and a shell confirms its hashes", function* () {
  const { file } = yield* furnish
  const backup = yield* run("/backups")
  expect(backup).toMatchObject({ documents: 4, files: 2, missingFiles: [] })
  expect([...(yield* keysIn("backups/")), ...(yield* keysIn("scratch/"))]).toEqual([
    `backups/${backup.id}/backup.tar.gz`,
  ])

  const archive = yield* download(backup.id)
  const versions = yield* query("SELECT * FROM entity_versions")
  Kit.unpacked(archive, (folder) => {
    const read = (path) => readFileSync(join(folder, path), "utf8")
    const { tables } = JSON.parse(read("manifest.json"))
    for (const name of ["commits", "contents", "entity_versions", "documents"]) {
      expect(String(execSync(`sha256sum tables/${name}/* | sha256sum`, { cwd: folder }))).toContain(tables[name].sha256)
    }
    expect(read("tables/entity_versions/000001.jsonl").trim().split("\n").map(JSON.parse)).toEqual(versions)
    expect(read(`files/media/${file.id}`)).toBe("Rest the dough.")
  })
  const parts = yield* Effect.forEach([1, 2, 3, 4], (part) => download(backup.id, `?part=${part}`))
  expect([backup.parts, Buffer.concat(parts).equals(archive)]).toEqual([4, true])
  expect((yield* send("GET", `/backups/${backup.id}/archive?part=5`)).status).toBe(404)
})

siteTest("editors write during a backup, and it holds the state at its start", function* () {
  const { post, long } = yield* furnish
  yield* edit(post.id, { summary: "Typing" }, { autosave: true })
  const before = yield* contentOfSite
  const dump = yield* holdBack(({ detail }) => detail.includes("octet_length(fields)"))
  const started = yield* admin("POST", "/backups")
  yield* dump.reached
  yield* edit(post.id, { summary: "Typing on" }, { autosave: true })
  yield* edit(long.id, { body: "More butter. ".repeat(9000) })
  yield* createPost("Too late", { fields: { body: `[Late](${(yield* addFile("late.txt", "late")).url})` } })
  yield* dump.release

  const { result } = yield* finish(started)
  expect(result).toMatchObject({ documents: 4, files: 2 })
  const archive = yield* download(result.id)
  yield* onNewSite(function* () {
    yield* restore(archive)
    expect(yield* contentOfSite).toEqual(before)
  })
})

siteTest("tables and files of many pieces come back whole", function* () {
  for (let n = 0; n < 45; n++) yield* createPost(`Post ${n}`, { fields: { body: `${n} 🥐 `.repeat(7000) } })
  for (let n = 0; n < 100; n++) yield* addFile(`${n}.txt`, `File ${n}`)
  const large = yield* addFile("large.bin", Buffer.alloc(9 * 2 ** 20, "pastry"))
  const [before, files, archive] = [yield* contentOfSite, yield* keysIn("media/"), yield* backUp]
  const { tables, inventory } = Kit.manifestOf(archive)
  expect([tables.contents.pieces.length, inventory.files.pieces.length]).toEqual([2, 2])
  for (const copy of [archive, Kit.repacked(archive)]) {
    yield* onNewSite(function* () {
      yield* restore(copy, 1_000_003)
      expect([yield* contentOfSite, yield* keysIn("media/")]).toEqual([before, files])
      expect(Buffer.alloc(large.size, "pastry").equals((yield* visit(large.url)).bytes)).toBe(true)
    })
  }
})

siteTest("a backup carries the files of packages, and nothing that the log does not name", function* () {
  const blobs = yield* Blobs
  yield* query(`INSERT INTO entity_versions VALUES ('package', 'ink', 1, '{"archive":"a1b2"}')`)
  for (const key of ["packages/a1b2", "packages/a1b2c3", "packages/ink", "media/stray", "resized/x/1"])
    yield* blobs.put(key, key)
  const archive = yield* backUp
  yield* onNewSite(function* () {
    yield* restore(archive)
    expect(yield* keysIn("")).toEqual(["packages/a1b2"])
  })
})

siteTest("an archive that does not read back as written is not a backup", function* () {
  yield* furnish
  const blobs = yield* Blobs
  const reading = yield* holdBack(({ operation, detail }) => operation === "get" && detail.endsWith("backup.tar.gz"))
  const started = yield* admin("POST", "/backups")
  yield* reading.reached
  const [key] = yield* keysIn("backups/")
  const bytes = yield* (yield* blobs.get(key)).bytes
  bytes[bytes.length >> 1] ^= 1
  yield* blobs.delete([key])
  yield* blobs.put(key, bytes)
  yield* reading.release
  expect(yield* finish(started)).toMatchObject({ status: "failed", error: expect.stringContaining("damaged") })
  expect(yield* admin("GET", "/backups")).toEqual({ backups: [] })

  const { id } = yield* run("/backups")
  expect(yield* keysIn("backups/")).toEqual([`backups/${id}/backup.tar.gz`])
})

siteTest("only the newest backups are kept", function* () {
  yield* admin("PATCH", "/settings", { backupsKept: 2 })
  const ids = (yield* Effect.replicateEffect(run("/backups"), 4)).map(({ id }) => id)
  expect((yield* admin("GET", "/backups")).backups.map(({ id }) => id)).toEqual([ids[3], ids[2]])
  expect(yield* keysIn("backups/")).toEqual(ids.slice(2).map((id) => `backups/${id}/backup.tar.gz`))
  expect((yield* send("GET", `/backups/${ids[0]}/archive`)).status).toBe(404)
})

siteTest("a burst of backups does not push out those of earlier days", function* () {
  yield* admin("PATCH", "/settings", { backupsKept: 2 })
  const yesterday = yield* run("/backups")
  yield* Kit.days(1)
  const burst = yield* Effect.replicateEffect(run("/backups"), 3)
  expect((yield* admin("GET", "/backups")).backups).toEqual([burst[2], burst[1], yesterday])
})

siteTest("a download breaks off at a file that has changed, and does not count as a copy", function* () {
  const [{ id }, backup, blobs] = [yield* addFile("a.txt", "Flour"), yield* run("/backups"), yield* Blobs]
  yield* blobs.delete([`media/${id}`])
  yield* blobs.put(`media/${id}`, "Floor")
  expect(String(yield* Effect.exit(download(backup.id)))).toContain(`media/${id} has changed`)
  expect((yield* admin("GET", `/backups/${backup.id}`)).copiedAt).toBeNull()
})

siteTest("a file that the bucket has lost is reported, and does not stop backups", function* () {
  const { file } = yield* furnish
  yield* run("/backups")
  yield* (yield* Blobs).delete([`media/${file.id}`])
  expect((yield* run("/backups")).missingFiles).toEqual([`media/${file.id}`])
  expect(yield* check("backup")).toMatchObject({
    status: "warning",
    reasons: [{ _tag: "FilesMissing", example: `media/${file.id}` }],
  })
})

siteTest("an admin and a backup-only token can read a backup, and an editor cannot", function* () {
  const { token } = yield* admin("POST", "/tokens", { name: "Nightly copy", permissions: ["backup"] })
  const started = yield* admin("POST", "/backups", undefined, token)
  yield* finish(started)
  const { result } = yield* admin("GET", `/runs/${started.runId}`, undefined, token)
  const path = `/backups/${result.id}/archive`
  const reply = yield* send("GET", path, undefined, token)
  expect([reply.status, reply.headers.get("cache-control")]).toEqual([200, "private, no-store"])
  expect((yield* send("POST", "/clear", { confirm: "clear" }, token)).status).toBe(403)
  expect((yield* (yield* invite("Eve", "editor")).ask("GET", `/api/admin${path}`)).status).toBe(403)
  expect((yield* visit(`/api/admin${path}`)).status).toBe(401)
})

siteTest("Health gives the age of the last copy outside the account", function* () {
  yield* admin("PATCH", "/settings", { backupsKept: 1 })
  const { id } = yield* run("/backups")
  yield* download(id, "?part=1")
  expect(yield* check("outside copy")).toMatchObject({
    status: "warning",
    detail: expect.stringContaining("No backup"),
  })
  yield* download(id)
  expect((yield* check("outside copy")).status).toBe("ok")
  yield* (yield* Engine).advance("9 days")
  yield* run("/backups")
  expect(yield* check("outside copy")).toMatchObject({
    status: "warning",
    detail: expect.stringContaining("9 days ago"),
  })
})

siteTest("the nightly backup yields to a restore, and one that was asked for waits", function* () {
  const source = yield* Kit.upload(yield* Kit.furnishedArchive)
  const reading = yield* holdBack(({ operation, detail }) => operation === "get" && detail.startsWith("uploads/"))
  yield* admin("POST", "/restore", { source })
  yield* reading.reached
  const asked = yield* admin("POST", "/backups")
  const id = yield* (yield* Runs).start(ExportBackup, { nightly: true }, { actor: "system" })
  // The engine does not settle while a call is held back.
  const nightly = yield* Effect.repeat(
    Effect.andThen(
      Effect.promise(() => setImmediate()),
      admin("GET", `/runs/${id}`),
    ),
    {
      until: ({ status }) => status === "complete",
    },
  )
  expect(nightly.skipped).toBe("Other bulk work was running.")
  yield* reading.release
  expect((yield* finish(asked)).result.documents).toBe(4)
})

siteTest("left alone, a site sweeps, backs up and prunes each night, in that order", function* () {
  yield* furnish
  yield* tendLoops(workflows).run
  yield* Kit.days(16)
  const { runs } = yield* admin("GET", "/runs?actor=system&status=complete&limit=200")
  expect(runs.filter(({ skipped }) => skipped === null)).toHaveLength(3 * 16)
  expect(runs.slice(0, 3).map(({ workflow, createdAt }) => `${workflow} ${createdAt}`)).toEqual([
    "PrunePolicies 2027-01-20T04:00:00.000Z",
    "ExportBackup 2027-01-20T03:00:00.000Z",
    "SweepMedia 2027-01-20T02:00:00.000Z",
  ])
  expect(yield* keysIn("backups/")).toHaveLength(14)
})

siteTest("an archive that is sound gzip and has other bytes than were hashed is not a backup", function* () {
  const reading = yield* Kit.holdBack(({ operation, detail }) => operation === "put" && detail.endsWith(".tar.gz"))
  const accepted = yield* admin("POST", "/backups")
  yield* reading.reached
  yield* Kit.query("UPDATE backup_pieces SET sha256 = 'of other bytes' WHERE position = 1")
  yield* reading.release
  expect((yield* finish(accepted)).error).toContain("did not read back as written")
  expect((yield* admin("GET", "/backups")).backups).toEqual([])
})
