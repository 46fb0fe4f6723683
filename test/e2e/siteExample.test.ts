import { afterAll, expect, test } from "vitest"
import { startDev } from "../support/dev.ts"

const dev = await startDev({ empty: false })
afterAll(dev.stop)

const get = (path) => fetch(dev.siteUrl + path)

test("a new pawl dev shows the example site, with its pictures, feed and search", async () => {
  const home = await (await get("/")).text()
  expect(home).toContain("The Royal Society of Pheasant Patissiers")
  const [picture] = /\/media\/media_[^"]+/.exec(home)
  expect((await get(picture)).headers.get("content-type")).toBe("image/svg+xml")
  expect(await (await get("/feed.xml")).text()).toContain("On lamination without thumbs")
  const { hits } = await (await get("/api/search?q=mascarpone")).json()
  expect(hits.map(({ url }) => url)).toEqual(["/recipes/hedgerow-tart"])
})

test("its scheduled post has a run asleep until its time", async () => {
  const runs = async () => (await (await dev.site("/api/admin/runs?workflow=ScheduledPublish")).json()).runs
  await expect.poll(runs, { timeout: 60_000 }).toMatchObject([{ status: "waiting", actor: "admin" }])
})

test("pawl site seed then adds nothing", async () => {
  expect((await dev.pawl("site", "seed", "--json")).json()).toEqual({ collections: 0, pictures: 0, documents: 0 })
})
