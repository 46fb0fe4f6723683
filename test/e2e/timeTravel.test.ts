import { afterAll, beforeAll, expect, it } from "vitest"
import { adminJson, importSmallPosts, runToEnd } from "../support/bulkRuns.ts"
import { startDev } from "../support/dev.ts"

// Just too many for a rewind to make in one commit.
const count = 5_100
let dev

beforeAll(async () => {
  dev = await startDev()
})
afterAll(() => dev.stop())

const admin = (...args) => adminJson(dev, ...args)
const pawl = (...args) => dev.pawl("site", ...args)
const page = async (path) => (await fetch(dev.siteUrl + path)).text()

it("migrates a field, undoes that and rewinds, from the command line", async () => {
  const began = new Date().toISOString()
  await admin("/collections", {
    id: "wares",
    fields: [
      { name: "title", type: "text" },
      { name: "price", type: "text" },
    ],
  })
  const { id } = await admin("/documents", { collection: "wares", fields: { title: "Pie", price: "1,5" } })
  const price = async () => (await admin(`/documents/${id}`)).fields.price
  const migrate = (...args) => pawl("migrate-field", "wares", "price", "--to", "number", ...args)

  expect((await migrate("--dry-run")).stdout).toContain('"1,5" may have a decimal comma')
  expect(await migrate("--yes")).toMatchObject({ status: 1, stderr: expect.stringContaining("is still text") })
  expect((await migrate("--decimal-mark", "comma")).stderr).toContain("--yes")
  const { runId } = (await migrate("--decimal-mark", "comma", "--yes", "--json")).json()
  expect(await price()).toBe(1.5)
  expect((await pawl("timeline")).stdout).toContain(`--undo ${runId}`)

  await admin(`/documents/${id}`, { fields: { price: 2 } }, "PATCH")
  expect((await pawl("rewind", "--undo", runId, "--yes", "--json")).json()).toMatchObject({ converted: 1 })
  expect(await price()).toBe("2")

  expect((await pawl("rewind", "--to", "1 hour ago", "--dry-run")).stdout).toMatch(/removed +document +Pie/)
  expect(await price()).toBe("2")
  expect((await pawl("rewind", "--to", began, "--yes")).stdout).toContain("To undo this")
  expect((await dev.site(`/api/admin/documents/${id}`)).status).toBe(404)
}, 120_000)

it("a migration and a rewind each survive SIGKILL halfway", async () => {
  await importSmallPosts(dev, count)
  const paths = ["/posts/post-0", `/posts/post-${count - 1}`, "/"]
  const [to, before] = [new Date().toISOString(), await Promise.all(paths.map(page))]
  const body = async () => {
    const [{ id }] = (await admin("/documents?search=post-2500")).documents
    return (await admin(`/documents/${id}`)).fields.body
  }

  const migrated = await runToEnd(dev, "/collections/posts/fields/body/migrate", { to: "html" }, "convert values")
  expect(migrated).toMatchObject({ documents: count, converted: count })
  expect(await body()).toMatch(/^<p>Number <em>2500<\/em>/)

  const rewound = await runToEnd(dev, "/rewind", { to }, "commit in slices")
  expect(rewound).toMatchObject({ changes: { count: count + 1 }, conflicts: { count: 0 } })
  expect(await body()).toMatch(/^Number \*2500\*/)
  expect(await Promise.all(paths.map(page))).toEqual(before)
  expect((await runToEnd(dev, "/rewind", { to, dryRun: true })).changes.count).toBe(0)
}, 300_000)
