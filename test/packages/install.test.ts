import { readdirSync, readFileSync } from "node:fs"
import { join, relative } from "node:path"
import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Tar from "effect/encoding/Tar"
import * as Stream from "effect/Stream"
import { Engine } from "../../src/layers/memory/Engine.ts"
import { Hosts } from "../../src/layers/memory/Hosts.ts"
import { PluginBehaviour } from "../../src/layers/memory/site/Sandbox.ts"
import { Blobs } from "../../src/services/platform/Blobs.ts"
import { Entities } from "../../src/services/site/Entities.ts"
import { PackageFiles, packageLimits } from "../../src/services/site/packages/PackageFiles.ts"
import { days, keysIn, run, upload } from "../support/backup.ts"
import { admin, send, siteTest } from "../support/site.ts"
import * as Packages from "./support.ts"

const { bytes, detailOf, install, installFrom, packed, pluginFiles, themeFiles, trustedSigner, tryInstall } = Packages

const expectNothingWritten = Effect.gen(function* () {
  expect((yield* (yield* Blobs).list("packages/")).blobs).toEqual([])
  expect((yield* admin("GET", "/packages")).packages.map(({ id }) => id)).toEqual(["default"])
})

const tar = (...entries) =>
  Stream.fromIterable(entries).pipe(Stream.pipeThroughChannel(Tar.encode()), Stream.mkUint8Array)

describe("an install", () => {
  siteTest("takes three steps and makes one commit, through replays", function* () {
    yield* (yield* Engine).replayEveryStep
    const run = yield* install(yield* trustedSigner, pluginFiles())
    expect(run.steps.map(({ name }) => name)).toEqual(["download and verify", "write to R2", "register", "tidy up"])
    expect(run.result).toEqual({ id: "echo", kind: "plugin", version: "1.0.0" })
    expect(yield* detailOf("echo")).toMatchObject({
      active: true,
      signer: { name: "Ours" },
      granted: { capabilities: [], hosts: [] },
    })
    expect((yield* (yield* Blobs).list("uploads/")).blobs).toEqual([])
  })

  siteTest("refuses what is unsigned, altered, untrusted, escaping or too large, and writes nothing", function* () {
    const signer = yield* trustedSigner
    const good = yield* signer.sign(themeFiles())
    const withFile = (path, text) => packed(new Map([...good, [path, bytes(text)]]))
    const claim = JSON.parse(new TextDecoder().decode(good.get("pawl-signature.json")))
    const stranger = yield* Packages.newSigner
    const cases = [
      [packed(themeFiles()), /not signed/],
      [withFile("layout.liquid", "Other"), /layout.liquid was changed/],
      [withFile("assets/more.js", ""), /more.js was added/],
      [packed(new Map([...good].filter(([path]) => path !== "layout.liquid"))), /layout.liquid was removed/],
      [withFile("pawl-signature.json", JSON.stringify({ ...claim, key: stranger.key })), /signature does not hold/],
      [stranger.pack(themeFiles()), /does not trust/],
      ...["../a.css", "assets/../../a.css", "/a.css", "a\\b.css"].map((path) => [
        tar(Tar.file(path, "")),
        /leaves the package/,
      ]),
      [tar(Tar.symlink("a.css", "b.css")), /is a link/],
      [tar(Tar.file("a.css", "1"), Tar.file("./a.css", "2")), /twice/],
      [withFile("assets/big.css", " ".repeat(packageLimits.bytes)), /10 MiB/],
      [Effect.map(packed(good), (archive) => archive.subarray(0, 200)), /damaged/],
      [Effect.succeed(bytes("Not a package. ".repeat(100))), /not a tarball/],
    ]
    for (const [archive, cause] of cases) {
      const run = yield* installFrom(yield* upload(yield* archive))
      expect(run).toMatchObject({ status: "failed", error: expect.stringMatching(cause) })
    }
    yield* expectNothingWritten
  })

  siteTest("names the place and cause of a fault in the manifest", function* () {
    const signer = yield* trustedSigner
    for (const [files, cause] of [
      [pluginFiles({ format: 2, novelty: true }), /"format": This release of Pawl reads format 1/],
      [pluginFiles({ permisions: {} }), /"permisions": There is no such key/],
      [pluginFiles({ permissions: { hosts: ["https://a.example"] } }), /"permissions.hosts.0": Expected a host/],
      [pluginFiles({ main: "lost.js" }), /no .js file lost.js/],
      [pluginFiles({ blocks: [{ type: "map", label: "Map" }] }), /needs the file blocks\/map.liquid/],
      [pluginFiles({ blocks: [{ type: "map", label: "Map" }] }, { "blocks/map.liquid": "{% if %}" }), /templates/],
      [themeFiles({}, { events: ["published"] }), /Only a plugin/],
      [themeFiles({}, { id: "default" }), /Pawl's own/],
      [themeFiles({ "pawl-package.jsonc": '{\n  "format": 1\n  "id": 2 }' }), /pawl-package.jsonc: .*line 3/],
    ]) {
      expect((yield* tryInstall(signer, files)).error).toMatch(cause)
    }
    yield* expectNothingWritten
  })

  siteTest("reads a manifest saved with a byte-order mark and CRLF, in a tarball that was repacked", function* () {
    const manifest = '\ufeff{\r\n// Mine\r\n"format":1,"kind":"theme","id":"plain","name":"P","version":"1.0.0",\r\n}'
    const files = yield* (yield* trustedSigner).sign(themeFiles({ "pawl-package.jsonc": manifest }))
    const entries = Array.from(files, ([path, file]) => Tar.file(`./${path}`, file))
    const archive = yield* tar(Tar.directory("./assets"), Tar.file("./._layout.liquid", "x"), ...entries)
    expect((yield* installFrom(yield* upload(archive))).status).toBe("complete")
  })

  siteTest("downloads over HTTPS only, to a bound, and only what was inspected", function* () {
    const signer = yield* trustedSigner
    let archive = yield* signer.pack(themeFiles())
    yield* (yield* Hosts).serve("files.example.org", ({ url }) => {
      if (url.endsWith("/moved")) return Response.redirect("http://files.example.org/plain.tgz")
      if (url.endsWith("/busy")) return new Response("", { status: 503 })
      if (!url.endsWith("/endless")) return new Response(archive)
      return new Response(new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(2 ** 20)) }))
    })
    const at = (path) => ({ url: `https://files.example.org/${path}` })
    expect((yield* installFrom({ url: "http://files.example.org/plain.tgz" })).error).toMatch(/not HTTPS/)
    expect((yield* installFrom({ url: "http://localhost/plain.tgz" })).error).toMatch(/not a public host/)
    expect((yield* installFrom(at("moved"))).error).toMatch(/not HTTPS/)
    expect((yield* installFrom(at("busy"))).error).toMatch(/503/)
    expect((yield* installFrom(at("endless"))).error).toMatch(/10 MiB/)

    const { digest } = yield* admin("POST", "/packages/inspect", { source: at("plain.tgz") })
    archive = yield* signer.pack(themeFiles({ "assets/site.css": "other {}" }))
    expect((yield* installFrom(at("plain.tgz"), { digest })).error).toMatch(/changed since it was inspected/)
    yield* expectNothingWritten
    expect((yield* installFrom(at("plain.tgz"))).status).toBe("complete")
  })

  siteTest("is preceded by an inspection, which says who signed and what is asked", function* () {
    const { key, pack } = yield* Packages.newSigner
    expect((yield* Packages.sendBytes("POST", "/packages/uploads", yield* packed(pluginFiles()))).status).toBe(422)
    const source = (yield* Packages.sendBytes("POST", "/packages/uploads", yield* pack(pluginFiles()))).json
    expect(yield* admin("POST", "/packages/inspect", { source })).toMatchObject({
      manifest: { id: "echo", permissions: Packages.asked },
      signer: { key, name: null },
      installed: null,
      obstacles: [],
    })
    yield* expectNothingWritten
  })

  siteTest("without Dynamic Workers refuses code with the reason, and takes themes and blocks", function* () {
    ;(yield* PluginBehaviour).available = false
    expect((yield* installFrom({ shipped: "webhooks" })).error).toMatch(/needs Dynamic Workers/)
    expect((yield* installFrom({ shipped: "blocks" })).error).toBeNull()
    expect((yield* installFrom({ shipped: "gazette" })).error).toBeNull()
    expect((yield* admin("GET", "/packages")).shipped.map(({ id }) => id)).toEqual(["webhooks"])
  })

  siteTest("grants nothing that was not asked for, and an upgrade gains nothing unasked", function* () {
    const signer = yield* trustedSigner
    const grant = { capabilities: ["memory"], hosts: [] }
    expect((yield* tryInstall(signer, pluginFiles(), { grant: { hosts: ["b.example"] } })).error).toMatch(/not ask/)
    yield* install(signer, pluginFiles({ permissions: grant }), { grant })
    expect((yield* send("PATCH", "/packages/echo", { grant: Packages.asked })).status).toBe(400)
    yield* admin("PATCH", "/packages/echo", { enabled: false, settings: { token: "sesame" } })
    yield* install(signer, pluginFiles({ version: "2.0.0" }))
    expect(yield* detailOf("echo")).toMatchObject({
      manifest: { version: "2.0.0" },
      active: false,
      granted: grant,
      settings: { token: null },
    })
    expect((yield* tryInstall(yield* trustedSigner, pluginFiles())).error).toMatch(/another signer/)
  })
})

siteTest("what is built into the Worker is what the folders hold", function* () {
  const shipped = yield* (yield* PackageFiles).shipped
  const folders = ["themes", "plugins"].flatMap((top) => readdirSync(top).map((id) => [id, join(top, id)]))
  for (const [id, folder] of folders.filter(([id]) => id !== "default")) {
    const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
    expect(shipped.get(id)).toEqual(
      new Map(paths.map((path) => [relative(folder, path), new Uint8Array(readFileSync(path))])),
    )
  }
})

siteTest("prune removes a package's files only once neither history nor a backup names them", function* () {
  const signer = yield* trustedSigner
  yield* admin("PATCH", "/settings", { rewindDays: 0, otherVersionsKept: 1, backupsKept: 1 })
  yield* install(signer, themeFiles())
  yield* install(signer, themeFiles({}, { version: "2.0.0" }))
  const [{ state }] = yield* (yield* Entities).list("package")
  expect(yield* keysIn("packages/")).toHaveLength(2)
  for (let night = 0; night < 3; night++) yield* Effect.all([days(2), run("/backups"), run("/prune")])
  expect(yield* keysIn("packages/")).toEqual([`packages/${state.archive}`])
})
