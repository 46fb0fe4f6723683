/** Archives as they come back after people, browsers and disks have had them. */
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { gunzipSync, gzipSync } from "node:zlib"
import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { adviceAfter } from "../../src/programs/cli/site/waitForRun.ts"
import { Blobs } from "../../src/services/platform/Blobs.ts"
import * as Kit from "../support/backup.ts"
import { page, publishPost } from "../support/publishing.ts"
import { admin, adminToken, finish, send, siteTest, visit } from "../support/site.ts"

const { contentOfSite, furnishedArchive, keysIn, onNewSite, refusalOf, repacked, restore, tar, unpacked } = Kit

const rewrite = (path, change) => (folder) =>
  writeFileSync(join(folder, path), change(readFileSync(join(folder, path), "utf8")))
const inManifest = (change) =>
  rewrite("manifest.json", (text) => JSON.stringify(((manifest) => (change(manifest), manifest))(JSON.parse(text))))
const firstMedia = (folder) => join(folder, "files/media", readdirSync(join(folder, "files/media"))[0])
const flipped = (bytes, at) => Buffer.from(bytes).fill(bytes[at] ^ 0x10, at, at + 1)
const contents = "tables/contents/000001.jsonl"

describe("restores an archive that was", () => {
  const forms = {
    "repacked with tar": repacked,
    "unzipped by a browser": gunzipSync,
    "compressed again": (archive) => gzipSync(gunzipSync(archive)),
    "repacked in a folder, in another order": (archive) =>
      unpacked(archive, (folder) => {
        const names = ["files", "tables", "inventory", "manifest.json"].map((name) => join(basename(folder), name))
        return tar(["-czf", "-", "--format=pax", "-C", dirname(folder), ...names])
      }),
    "repacked on a Mac": (archive) =>
      repacked(archive, (folder) => {
        for (const path of [
          ".DS_Store",
          "._manifest.json",
          "files/media/.DS_Store",
          "files/media/._a",
          "tables/contents/._000001.jsonl",
          "notes.txt",
        ])
          writeFileSync(join(folder, path), "\0")
      }),
    "given a manifest with a byte order mark and other line ends": (archive) =>
      repacked(
        archive,
        rewrite("manifest.json", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`),
      ),
    "padded with zeros": (archive) => Buffer.concat([archive, Buffer.alloc(4096)]),
  }
  for (const [name, change] of Object.entries(forms)) {
    siteTest(name, function* () {
      const { file } = yield* Kit.furnish
      const [content, archive] = [yield* contentOfSite, yield* Kit.backUp]
      yield* onNewSite(function* () {
        yield* restore(change(archive))
        expect([yield* contentOfSite, yield* page(file.url)]).toEqual([content, "Rest the dough."])
      })
    })
  }
})

describe("refuses, with the cause and with nothing changed,", () => {
  const faults = [
    ["half an archive", /truncated/, (archive) => archive.subarray(0, archive.length >> 1)],
    ["one without its last byte", /truncated/, (archive) => archive.subarray(0, -1)],
    [
      "one without its end",
      /truncated/,
      (archive) => archive.subarray(0, archive.lastIndexOf(archive.subarray(0, 16))),
    ],
    ["a repacked one without its last byte", /truncated/, (archive) => repacked(archive).subarray(0, -1)],
    ["a flipped bit", /damaged/, (archive) => flipped(archive, archive.length >> 1)],
    [
      "a changed row",
      /altered: tables\/contents\/000001/,
      (archive) =>
        repacked(
          archive,
          rewrite(contents, (text) => text.replace("Long", "Lung")),
        ),
    ],
    [
      "a changed file",
      /altered: files\/media\//,
      (archive) => repacked(archive, (folder) => appendFileSync(firstMedia(folder), "!")),
    ],
    [
      "a missing table",
      /tables\/contents\/000001.jsonl is missing/,
      (archive) => repacked(archive, (folder) => rmSync(join(folder, contents))),
    ],
    [
      "missing files",
      /names contents\/.*neither it nor this site/,
      (archive) => repacked(archive, (folder) => rmSync(join(folder, "files"), { recursive: true })),
    ],
    [
      "an added file",
      /files\/media\/added, which/,
      (archive) => repacked(archive, (folder) => writeFileSync(join(folder, "files/media/added"), "!")),
    ],
    [
      "a shortened manifest",
      /hash of tables\/contents/,
      (archive) =>
        repacked(
          archive,
          inManifest((manifest) => (manifest.tables.contents.pieces = [])),
        ),
    ],
    [
      "a newer format",
      /newer Pawl.*version 2/,
      (archive) =>
        repacked(
          archive,
          rewrite("manifest.json", () => '{"format":"pawl-backup","version":2}'),
        ),
    ],
    [
      "a newer column",
      /newer Pawl.*commits.mood/,
      (archive) =>
        repacked(
          archive,
          inManifest((manifest) => manifest.tables.commits.columns.push("mood")),
        ),
    ],
    [
      "another tarball",
      /not a Pawl backup/,
      (archive) => repacked(archive, (folder) => (rmSync(folder, { recursive: true }), mkdirSync(folder))),
    ],
    ["text", /not a gzipped tarball/, () => Buffer.from("<!doctype html><title>Sign in</title>")],
    ["a zip file", /not a gzipped tarball/, () => Buffer.alloc(2000, "PK\x03\x04")],
  ]
  for (const [name, cause, change] of faults) {
    siteTest(name, function* () {
      const mine = yield* publishPost("Mine", {
        fields: { body: `[Mine](${(yield* Kit.addFile("mine.txt", "Mine")).url})` },
      })
      const look = Effect.all([contentOfSite, keysIn("media/"), keysIn("contents/"), page(mine.url)])
      const before = yield* look
      expect(yield* refusalOf(change(yield* furnishedArchive))).toMatch(cause)
      expect(yield* look).toEqual(before)
    })
  }
})

siteTest("a site that has lost its database restores from its own bucket", function* () {
  const { file } = yield* Kit.furnish
  const [content, { id }, blobs] = [yield* contentOfSite, yield* Kit.run("/backups"), yield* Blobs]
  const keys = yield* keysIn("")
  yield* onNewSite(function* () {
    for (const key of keys) yield* (yield* Blobs).put(key, yield* (yield* blobs.get(key)).bytes)
    yield* Kit.days(3)
    yield* Kit.run("/backups")
    expect((yield* Kit.run("/prune")).files).toBe(0)
    yield* Kit.run("/restore", { source: { backup: id } })
    expect([yield* contentOfSite, yield* page(file.url)]).toEqual([content, "Rest the dough."])
  })
})

siteTest("the first format still restores", function* () {
  yield* restore(readFileSync(join(import.meta.dirname, "fixtures/format-1.tar.gz")))
  expect(yield* page("/posts/long")).toContain("A long line of butter.")
  expect(yield* page((yield* admin("GET", "/media")).media[0].url)).toBe("Rest the dough.")
})

siteTest("an upload with a gap, or that is too large or not raw bytes, is refused", function* () {
  const { id } = yield* admin("POST", "/uploads")
  const start = Effect.map(send("POST", "/restore", { source: { upload: id } }), ({ status, json }) => [
    status,
    json.message,
  ])
  expect(yield* start).toEqual([404, expect.stringContaining("Nothing was sent")])
  yield* Kit.sendPart(id, 2, Buffer.from("b"))
  expect(yield* start).toEqual([400, "Part 1 of the upload is missing."])
  const put = (headers) =>
    visit(`/api/admin/uploads/${id}/1`, {
      method: "PUT",
      body: "a",
      headers: { authorization: `Bearer ${adminToken}`, ...headers },
    })
  expect((yield* put({ "content-length": "100000001" })).status).toBe(413)
  expect((yield* put({ "content-length": "1", "content-type": "multipart/form-data" })).status).toBe(400)
  expect((yield* Kit.sendPart("elsewhere", 1, Buffer.from("a"))).status).toBe(400)
})

siteTest("only the CLI names the command that makes an archive with its files", function* () {
  const archive = yield* furnishedArchive
  const withoutFiles = repacked(archive, (folder) => rmSync(join(folder, "files"), { recursive: true }))
  const run = yield* finish(yield* admin("POST", "/restore", { source: yield* Kit.upload(withoutFiles) }))
  expect(run.error).toMatch(/neither it nor this site/)
  expect(run.error).not.toContain("pawl site")
  expect(adviceAfter(run)).toContain("pawl site backup --out FILE")
})
