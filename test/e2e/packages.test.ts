import { execFile } from "node:child_process"
import { createHmac, randomBytes } from "node:crypto"
import { once } from "node:events"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { promisify } from "node:util"
import { afterAll, expect, test } from "vitest"
import { cleanEnvironment, pawlBin, repository } from "../support/cli.ts"
import { startDev } from "../support/dev.ts"

const dev = await startDev()
afterAll(dev.stop)

const received = []
const server = createServer(async (request, response) => {
  const { url, headers } = request
  received.push({ url, headers, body: await text(request) })
  if (url === "/moved") return response.writeHead(302, { location: `http://localhost:${port}/beyond` }).end()
  if (url.endsWith(".tgz")) return response.end(readFileSync(join(dev.folder, url)))
  response.writeHead(url === "/hook" && at("/hook").length === 1 ? 503 : 200).end()
})
await once(server.listen(0, "127.0.0.1"), "listening")
afterAll(() => server.close().closeAllConnections())
const { port } = server.address()
const receiver = `http://127.0.0.1:${port}`
const at = (path) => received.filter(({ url }) => url === path)

const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 200 })
const api = async (path, body, method) => (await dev.site(`/api/admin${path}`, body, method)).json()
const page = async (path) => (await fetch(new URL(path, dev.siteUrl))).text()
const pawl = async (...args) => (await dev.pawl(...args, "--json")).json()

const publish = async (fields, collection = "posts") => {
  const { id, url } = await api("/documents", { collection, fields })
  const { runId } = await api(`/documents/${id}/publish`, {})
  await eventually(async () => (await api(`/runs/${runId}`)).status).toBe("complete")
  return { url, runId }
}

test("a theme and a plugin are made, installed and working by the commands in the docs", async () => {
  const docs = readFileSync(join(repository, "docs/themes-and-plugins.md"), "utf8")
  const [section] = /^## Make your own\n.*?(?=^## )/ms.exec(docs)
  const commands = Array.from(section.matchAll(/```sh\n(.*?)```/gs), ([, lines]) => lines).join("")
  const script = `pawl() { "${process.execPath}" "${pawlBin}" "$@"; }\n${commands}`
  const { stdout } = await promisify(execFile)("sh", ["-ec", script], { cwd: dev.folder, env: cleanEnvironment() })

  for (const address of ["/", /http\S*theme-preview\S*/.exec(stdout)[0]]) {
    const [stylesheet] = /\/_pawl\/themes\/my-theme\/[^"]*site\.css/.exec(await page(address))
    expect(await page(stylesheet)).toContain("h1 { color: teal }")
  }
  const fields = [
    { name: "title", type: "text" },
    { name: "body", type: "blocks" },
  ]
  await api("/collections", { id: "notes", label: "Notes", urlPattern: "/notes/{slug}", fields })
  const { url } = await publish({ title: "Sloe", body: [{ type: "my-plugin", data: { text: "Rest it" } }] }, "notes")
  expect(await page(url)).toContain('<blockquote class="my-plugin">Rest it</blockquote>')
  await publish({ title: "Damson" })
  await eventually(dev.log).toMatch(/Plugin my-plugin: Publish number 1: Sloe.*Publish number 2: Damson/s)
}, 180_000)

test("a webhook is signed, and after a 503 comes again with the same id", async () => {
  const key = randomBytes(32)
  writeFileSync(join(dev.folder, "secret"), `whsec_${key.toString("base64")}\r\n`)
  const install = ["site", "install", "webhooks", "--set", `url=${receiver}/hook`, "--set", "secret=@secret"]
  expect((await dev.pawl(...install)).stderr).toMatch(/asks to:.*send requests.*--yes/s)
  await pawl(...install, "--yes")
  const { url, runId } = await publish({ title: "Quince" })
  await eventually(async () => JSON.stringify(await api("/health"))).toContain("The receiver answered 503")
  await pawl("site", "packages", "retry", "webhooks")
  await eventually(() => at("/hook").length).toBe(2)
  for (const { headers, body } of at("/hook")) {
    const signature = createHmac("sha256", key).update(`${runId}.${headers["webhook-timestamp"]}.${body}`)
    expect(headers).toMatchObject({ "webhook-id": runId, "webhook-signature": `v1,${signature.digest("base64")}` })
    expect(JSON.parse(body)).toMatchObject({ type: "document.published", data: { url, document: { title: "Quince" } } })
  }

  await api("/menus/main", { items: [{ label: "Quince", url }] }, "PUT")
  await eventually(() => at("/hook").length).toBe(3)
  expect(JSON.parse(at("/hook")[2].body)).toMatchObject({ type: "site.changed", data: { beyondDocuments: true } })

  const { id } = await api("/documents", { collection: "posts", fields: { title: "Medlar" } })
  await api(`/documents/${id}/submit`, { note: "Ready" })
  const release = await api("/releases", { name: "Autumn" })
  await api(`/releases/${release.id}/documents/${id}`, { action: "publish" }, "PUT")
  await api(`/releases/${release.id}/publish`, {})
  await eventually(() => at("/hook").length).toBe(6)
  const sent = at("/hook").map(({ body }) => JSON.parse(body))
  expect(Object.fromEntries(sent.slice(3).map(({ type, data }) => [type, data]))).toMatchObject({
    "document.submitted": { title: "Medlar", note: "Ready" },
    "document.published": { releaseId: release.id, document: { title: "Medlar" } },
    "release.published": { name: "Autumn" },
  })
}, 120_000)

const packPlugin = async (id, code, hosts = []) => {
  const manifest = { format: 1, kind: "plugin", id, name: id, version: "1.0.0", main: "a.js", events: ["published"] }
  mkdirSync(join(dev.folder, id))
  writeFileSync(join(dev.folder, id, "pawl-package.jsonc"), JSON.stringify({ ...manifest, permissions: { hosts } }))
  writeFileSync(join(dev.folder, id, "a.js"), code)
  return (await pawl("package", "pack", id)).file
}

test("code reaches only the hosts that were granted, and has no bindings", async () => {
  const code = `import { env } from "cloudflare:workers"
    const status = (url) => fetch(url).then(({ status }) => status, () => "threw")
    export default { async onEvent() {
      const urls = ["${receiver}/granted", "http://localhost:${port}/beyond", "${receiver}/moved"]
      console.log("saw", await Promise.all(urls.map(status)), Object.keys(env))
    } }`
  const file = await packPlugin("reach", code, ["127.0.0.1", "localhost"])
  await pawl("site", "install", `${receiver}/${file}`, "--without", "localhost", "--yes")
  await publish({ title: "One" })
  await eventually(dev.log).toContain("saw [200,403,403] []")
  await api("/packages/reach", { grant: {} }, "PATCH")
  await publish({ title: "Two" })
  await eventually(dev.log).toContain('saw ["threw","threw","threw"] []')
  expect([at("/granted").length, at("/beyond").length]).toEqual([1, 0])
}, 120_000)

test("code that does not load is refused, and code that loops stops no publish and shows on Health", async () => {
  const broken = await dev.pawl("site", "install", await packPlugin("broken", "export default {"))
  expect(broken.stderr).toMatch(/a\.js could not be loaded.*SyntaxError/)

  const loop = `export default { async onEvent() { await fetch("${receiver}/looping"); for (;;); } }`
  await pawl("site", "install", await packPlugin("loop", loop, ["127.0.0.1"]), "--yes")
  await publish({ title: "Before" })
  await eventually(() => at("/looping").length).toBeGreaterThan(0)
  expect(await page((await publish({ title: "During" })).url)).toContain("During")
  await eventually(async () => JSON.stringify(await api("/health"))).toContain("loop is failing")
  await pawl("site", "packages", "uninstall", "loop", "--yes")
}, 120_000)
