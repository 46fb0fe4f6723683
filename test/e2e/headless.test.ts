/** The client, the types and the Astro example, as a front end's author gets them. */
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { delimiter, dirname, join } from "node:path"
import { afterAll, beforeAll, expect, it } from "vitest"
import { repository, temporaryFolder } from "../support/cli.ts"
import { type Dev, startDev } from "../support/dev.ts"
import { run } from "../support/npm.ts"

const project = temporaryFolder()
let dev: Dev

const admin = async (method, path, body) => {
  const headers = { authorization: `Bearer ${dev.siteToken}`, "content-type": "application/json" }
  const reply = await fetch(`${dev.siteUrl}/api/admin${path}`, { method, headers, body: JSON.stringify(body) })
  expect(reply.ok, path).toBe(true)
  return reply.json()
}

beforeAll(async () => {
  dev = await startDev({ empty: false })
  cpSync(join(repository, "examples/astro"), project, { recursive: true })
  await dev.pawl("site", "client", "--out", join(project, "pawl-client.tgz"))
  await run(project, "npm", "install", "./pawl-client.tgz")
})

afterAll(async () => {
  await dev?.stop()
  rmSync(project, { recursive: true, force: true })
})

it("the example builds, and builds again after an edit and a withdrawal", async () => {
  writeFileSync(join(project, ".env"), `PAWL_SITE_URL=${dev.siteUrl}\n`)
  // Astro needs a newer Node than the machine's own may be.
  const settings = ["ASTRO_TELEMETRY_DISABLED=1", `PATH=${dirname(process.execPath)}${delimiter}${process.env.PATH}`]
  const build = () => run(project, "env", ...settings, "npm", "run", "build")
  const fileOf = ({ url }) => join(project, "dist", url, "index.html")
  const listed = async () => (await (await fetch(`${dev.siteUrl}/api/documents`)).json()).documents
  const documents = await listed()
  const pictured = documents.find(({ image }) => image)
  const [edited, withdrawn] = documents.filter((document) => document !== pictured)

  await build()
  const [, picture] = /<img src="([^"]+)"/.exec(readFileSync(fileOf(pictured), "utf8"))
  expect((await fetch(picture)).headers.get("content-type")).toMatch(/^image/)
  expect(existsSync(fileOf(withdrawn))).toBe(true)

  await admin("PATCH", `/documents/${edited.id}`, { fields: { body: "Now with *quince*." } })
  await admin("POST", `/documents/${edited.id}/publish`, {})
  await admin("POST", `/documents/${withdrawn.id}/unpublish`, {})
  await build()
  expect(readFileSync(fileOf(edited), "utf8")).toContain("Now with <em>quince</em>.")
  expect([existsSync(fileOf(withdrawn)), existsSync(fileOf(pictured))]).toEqual([false, true])
})

it("the types say what a query gives, and refuse what the site would", async () => {
  await admin("POST", "/collections", {
    id: "jams",
    fields: [
      { name: "title", type: "text" },
      { name: "price", type: "number" },
      { name: "set", type: "select", options: ["soft", 'a "firm" */ one'] },
      { name: "posts", type: "referenceList", collection: "posts" },
      { name: "cost", type: "number", private: true },
    ],
  })
  await dev.pawl("site", "types", "--out", join(project, "pawl.ts"))
  writeFileSync(
    join(project, "use.ts"),
    `import { createClient } from "pawl-client"
    import type { Collections } from "./pawl.js"
    const site = createClient<Collections>({ url: "https://example.org" })
    const [jam] = await site.allDocuments({ collection: "jams", where: { price: { lt: 5 } }, sort: "-price", fields: ["price", "set"], expand: ["posts"] })
    jam.fields.price satisfies number | undefined
    jam.fields.set satisfies "soft" | 'a "firm" */ one' | undefined
    jam.fields.posts?.[0].html.body satisfies string | undefined
    const post = await site.document({ collection: "posts", slug: "a" })
    post?.fields.image?.width satisfies number | null | undefined
    const untyped = await createClient({ url: "" }).document({ collection: "any", where: { colour: { eq: "red" } } })
    untyped?.html.body satisfies string | undefined
    // @ts-expect-error
    jam.fields.title
    // @ts-expect-error
    void site.documents({ collection: "jams", fields: ["cost"] })
    // @ts-expect-error
    void site.documents({ collection: "posts", sort: "price" })
    // @ts-expect-error
    void site.documents({ collection: "jellies" })`,
  )
  const tsc = join(repository, "node_modules/typescript/bin/tsc")
  await run(project, process.execPath, tsc, "--noEmit", "--strict", "--module", "nodenext", "use.ts")
})
