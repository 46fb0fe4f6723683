import { once } from "node:events"
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { dirname, join, resolve } from "node:path"
import { gzipSync } from "node:zlib"
import * as Effect from "effect/Effect"
import * as Zip from "effect/encoding/Zip"
import * as Stream from "effect/Stream"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { filesIn, folder, realContent, wxr, wxrItem, wxrMeta } from "../sources/read.ts"
import { startDev } from "../support/dev.ts"

let dev
beforeAll(async () => void (dev = await startDev()))
afterAll(() => dev.stop())

const pawlImport = async (...args) => (await dev.pawl("site", "import", ...args, "--json")).json()
const visit = (path) => fetch(dev.siteUrl + path, { redirect: "manual" })
const page = async (path) => (await visit(path)).text()
const counts = ({ published, drafts, scheduled }) => [published, drafts, scheduled]
const emptySite = async () => (await dev.pawl("site", "clear", "--yes", "--json")).json()

const write = (files) => {
  for (const [path, content] of Object.entries<string>(files)) {
    mkdirSync(dirname(join(dev.folder, path)), { recursive: true })
    writeFileSync(join(dev.folder, path), content)
  }
}

const statusOf = async (path) => {
  const reply = await visit(path)
  await reply.arrayBuffer()
  return reply.status
}

it("imports a folder, exports it, and imports that as the same site", async () => {
  write({
    "blog/hugo.toml": 'title = "Larder"',
    "blog/content/posts/tart/index.md":
      "---\r\ntitle: Tart\r\ndate: 1 March 2024\r\n---\r\nQuince. [Recipe](recipe.txt)\r\n",
    "blog/content/posts/tart/recipe.txt": "Rest the dough.",
    "blog/node_modules/x/README.md": "---\nbroken",
  })
  expect(await pawlImport("blog")).toMatchObject({
    published: 1,
    media: 1,
    skipped: [{ address: "/tags/" }, { address: "/categories/" }],
    documents: [{ url: "/posts/tart" }],
  })
  const before = await page("/posts/tart/")
  expect((await dev.pawl("site", "export", "out", "--json")).json()).toMatchObject({ documents: 1, media: 1 })
  expect((await dev.pawl("site", "export", "out")).stderr).toContain("not empty")
  await emptySite()
  await pawlImport("out")
  expect(await page("/posts/tart/")).toBe(before)
  expect(await page(/href="(\/media\/[^"]+)"/.exec(before)[1])).toBe("Rest the dough.")
})

it("holds what a folder's code and ignore files may hide, and publishes a group by the command that it prints", async () => {
  write({
    "notes/eleventy.config.js": "",
    "notes/.gitignore": "own/\n",
    "notes/own/diary.md": "# Diary\n\nMedlar.\n",
    "notes/club/club.11tydata.js": "export default { permalink: false }",
    "notes/club/minutes.md": "# Minutes\n\nSloe.\n",
  })
  const { stdout } = await dev.pawl("site", "import", "notes")
  expect(stdout).toMatch(
    /Held as drafts, 1 document: The code in club\/club.11tydata.js.*\n {2}Minutes \(\/club\/minutes\)/,
  )
  expect(await statusOf("/club/minutes")).toBe(404)
  const command = /pawl (site publish-held \S+ \S+)/.exec(stdout)[1].split(" ")
  expect((await dev.pawl(...command, "--json")).json()).toMatchObject({ published: 1, already: 0, skipped: [] })
  expect((await dev.pawl(...command)).stdout).toContain(
    "Published: 0. Scheduled: 0. Already published or scheduled: 1.",
  )
  expect(await Promise.all(["/club/minutes", "/own/diary"].map(statusOf))).toEqual([200, 404])
})

it("keeps one folder's page from another folder of the same name", async () => {
  write({ "one/content/us.md": "# Us\n\nFirst.\n", "two/content/us.md": "# Us\n\nSecond.\n" })
  await pawlImport("one/content")
  expect((await pawlImport("two/content")).documents).toMatchObject([{ outcome: "kept" }])
  expect(await page("/us")).toContain("First.")
})

it("reads a gzipped tar and a zip, with their files", async () => {
  const files = (name: string) => ({
    [`${name}.md`]: `[File](${name}.txt)`,
    [`${name}.txt`]: name,
    "unused.txt": "x".repeat(500_000),
  })
  const zip = Stream.fromIterable(Object.entries(files("zipped"))).pipe(
    Stream.map(([path, text]) => Zip.file(path, text)),
    Stream.pipeThroughChannel(Zip.encode()),
  )
  const bytes = (stream) => Effect.runPromise(Stream.mkUint8Array(stream))
  const tar = await bytes(folder(files("tarred")))
  const twoMembers = Buffer.concat([gzipSync(tar.subarray(0, 700)), gzipSync(tar.subarray(700))])
  write({ "a.zip": await bytes(zip), "a.tgz": twoMembers })
  for (const archive of ["a.zip", "a.tgz"]) expect(await pawlImport(archive)).toMatchObject({ published: 1, media: 1 })
  expect(dev.log()).not.toMatch(/uncaught/i)
})

it("takes the content and the static files from where it is told", async () => {
  write({
    "app/package.json": "{}",
    "app/web/text/quince.md": "# Quince\n\nText.\n",
    "app/web/files/ads.txt": "plums",
    "app/web/files/a.css": "",
  })
  const { documents, skipped } = await pawlImport("app", "--content", "web/text", "--static", "app/web/files")
  expect([documents, skipped]).toMatchObject([[{ url: "/quince" }], [{ address: "/a.css" }]])
  expect(await page("/ads.txt")).toBe("plums")
})

it("fails with the place and the cause, and does not advise a retry", async () => {
  write({ "bad/a.md": "# A\n", "bad/_config.yml": "title: A\nexclude: [\n" })
  const { status, stderr } = await dev.pawl("site", "import", "bad")
  expect([status, stderr]).toEqual([1, expect.stringContaining("_config.yml: line")])
  expect(stderr).not.toContain("--retry")
})

it("goes on after SIGKILL, with every post once", async () => {
  const content = "Rub the butter into the flour.\n\n".repeat(20)
  write({ "many.xml": wxr(...Array.from({ length: 2500 }, (_, id) => wxrItem(id + 1, { content }))) })
  const importing = pawlImport("many.xml")
  await expect.poll(() => statusOf("/post-1"), { timeout: 90_000, interval: 20 }).toBe(200)
  await dev.restart()
  const report = await importing
  expect([report.published, new Set(report.documents.map(({ url }) => url)).size]).toEqual([2500, 2500])
  expect(await statusOf("/post-2500")).toBe(200)
})

describe.skipIf(!existsSync(realContent))(`the public sets in ${realContent}`, () => {
  const data = resolve(realContent)

  it("serves all 750 Rust posts at their paths, with their aliases, in search and in the sitemap", async () => {
    await emptySite()
    const report = await pawlImport(`${data}/rust-blog/content`)
    expect(counts(report)).toEqual([750, 0, 0])
    const heads = Object.values(filesIn(`${data}/rust-blog/content`)).map((file) => String(file).split("+++")[1])
    const paths = heads.flatMap((head) => /^path = "(\w.*)"/m.exec(head)?.[1] ?? [])
    const aliases = heads.flatMap(
      (head) => /^aliases = \[([^\]]*)/m.exec(head)?.[1].match(/(?<=")[^"\s,]+(?=")/g) ?? [],
    )
    expect([paths.length, aliases.length]).toEqual([750, 740])
    const index = await page("/sitemap.xml")
    const sitemap = index + (await Promise.all((index.match(/\/sitemap-\d+\.xml/g) ?? []).map(page))).join("")
    for (const path of paths)
      expect([await statusOf(`/${path}/`), sitemap.includes(`/${path}<`)], path).toEqual([200, true])
    for (const alias of aliases) expect(await statusOf(`/${alias}`), alias).toBe(301)
    expect(await page("/api/search?q=community+crate+host")).toContain("/2014/11/20/Cargo")
  })

  it("imports the WordPress theme test and both Ghost exports", async () => {
    await emptySite()
    expect(counts(await pawlImport(`${data}/wp-theme-test/themeunittestdata.wordpress.xml`, "--no-media"))).toEqual([
      76, 2, 1,
    ])
    expect(
      await Promise.all(["/greek/επίπεδο-2/επίπεδο-3/", "/2012/01/04/template-password-protected/"].map(statusOf)),
    ).toEqual([200, 404])
    expect(counts(await pawlImport(`${data}/ghost/ghost-1.x.json`, "--no-media"))).toEqual([7, 1, 0])
    expect(counts(await pawlImport(`${data}/ghost/ghost-5.x.json`, "--no-media"))).toEqual([7, 0, 0])
  })

  it("imports wptest with its media from loopback, though one file is missing", async ({ onTestFinished }) => {
    const server = createServer((request, reply) => {
      const file = join(data, "wptest/uploads", request.url.replace("/wp-content/uploads/sites/2/", ""))
      if (existsSync(file)) reply.end(readFileSync(file))
      else reply.writeHead(404).end()
    }).listen(0, "127.0.0.1")
    onTestFinished(() => void server.close())
    await once(server, "listening")
    await emptySite()
    const report = await pawlImport(`${data}/wptest/wptest.xml`, "--from", `http://127.0.0.1:${server.address().port}`)
    expect([...counts(report), report.media]).toEqual([49, 2, 1, 43])
    expect(report.skipped.filter(({ reason }) => reason.includes("answered 404"))).toHaveLength(1)
    const html = await page("/image-alignment/")
    expect(html).not.toContain('src="http://wptest.io')
    expect(await statusOf(/src="(\/media\/[^"]+)"/.exec(html)[1])).toBe(200)
  })
})

it("lists what a source needs in a dry run, and makes it when asked", async () => {
  const times = { post_date: "2021-01-01 05:00:00", post_date_gmt: "2020-12-31 20:00:00" }
  const link = "https://old.example/blog/shop/perry/"
  write({ "shop.xml": wxr(wxrItem(901, { post_type: "product", link, ...times }, wxrMeta({ _price: 9 }))) })
  const { stdout } = await dev.pawl("site", "import", "shop.xml", "--dry-run")
  expect(stdout).toMatch(
    /Asia\/Tokyo[^]*--create makes:\n.*product, for 1 document under \/shop[^]*price: number, private/,
  )
  expect(await statusOf("/shop/perry")).toBe(404)
  expect(await pawlImport("shop.xml", "--create")).toMatchObject({ published: 1, made: [{ collection: "product" }] })
  expect(await statusOf("/shop/perry")).toBe(200)
})
