/** The steps of docs/templates.md, with its templates as they are printed there. */
import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { afterAll, expect, test } from "vitest"
import { pawl, temporaryFolder } from "../support/cli.ts"
import { startDev } from "../support/dev.ts"

const folder = temporaryFolder()
await pawl(["package", "new", "theme", "my-theme"], { cwd: folder })
const dev = await startDev({ folder, args: ["--theme", "my-theme"] })
afterAll(async () => {
  await dev.stop()
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
})

const api = async (path: string, body: object, method?: string) =>
  (await dev.site(`/api/admin${path}`, body, method)).json()
const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 100 })
const page = (path: string) => async () => (await fetch(dev.siteUrl + path)).text()

const publish = async (collection: string, fields: object, more = {}) =>
  api(`/documents/${(await api("/documents", { collection, fields, ...more })).id}/publish`, {})

test("a landing page, a documentation section and a blog, each shown as its file is saved", async () => {
  await api("/collections/posts/move", { urlPattern: "/blog/{slug}", listingPath: "/blog" })
  const fields = [
    { name: "title", type: "text" },
    { name: "body", type: "markdown" },
    { name: "order", type: "number" },
  ]
  await api("/collections", { id: "docs", fields })
  await eventually(page("/blog")).toContain("Nothing has been published")
  await publish("pages", { title: "Heron", body: "A *patient* tool." }, { path: "/" })
  await publish("docs", { title: "Usage", order: 10 })
  await publish("docs", { title: "Install", order: 2, body: "## A\n## B\n## C" })
  await publish("posts", { title: "Launch" }, { date: "2026-03-05T12:00Z", tags: ["Announcements"] })

  const printed = [
    ...readFileSync("docs/templates.md", "utf8").matchAll(/^`(my-theme\/\S+)`[^\n]*\n\n```liquid\n(.*?)```/gms),
  ]
  expect(printed).toHaveLength(4)
  for (const [, path, text] of printed) writeFileSync(join(folder, path), text)

  await eventually(page("/docs/install")).toMatch(
    /aria-current="page">Install[^]*On this page[^]*Next: <a href="\/docs\/usage"/,
  )
  await eventually(page("/docs/usage")).toContain('Previous: <a href="/docs/install"')
  await eventually(page("/")).toMatch(
    /href="\/docs\/install">Get started[^]*patient[^]*"\/blog\/launch">Launch<\/a>, 5 March/,
  )
  await eventually(page("/docs")).toMatch(/Documentation[^]*Install[^]*Usage/)
  expect(dev.log()).not.toContain("There is no collection ~")
})

test("a mistake is printed with its place, and the last good theme stays until it is mended", async () => {
  const file = join(folder, "my-theme/not-found.liquid")
  writeFileSync(file, "Gone\n{% query a, limt: 1 %}")
  await eventually(dev.log).toMatch(/my-theme is not shown.*"limt".*not-found.*line:2/s)
  expect(await page("/none")()).toContain("Page not found")
  writeFileSync(file, "Gone")
  await eventually(page("/none")).toBe("Gone")
})
