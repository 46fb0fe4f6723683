import { afterAll, expect, test } from "vitest"
import { startDev } from "../support/dev.ts"
import { api } from "../support/editor.ts"

const dev = await startDev()
afterAll(dev.stop)

const site = async (...words) => (await dev.pawl("site", ...words, "--json")).json()
const visit = (path) => fetch(dev.siteUrl + path, { redirect: "manual" })
const post = (title) => api(dev, "/documents", { collection: "posts", fields: { title } })

test("a release, from the command line", { timeout: 240_000 }, async () => {
  const [old, fresh] = [await post("Winter"), await post("Spring")]
  expect((await site("publish", old.url)).status).toBe("published")
  await site("releases", "create", "Launch")
  await site("releases", "add", "launch", fresh.url)
  await site("releases", "add", "Launch", old.id, "--unpublish")
  await site("releases", "change", "Launch", "redirect", old.url, fresh.url)
  await site(
    "releases",
    "change",
    "Launch",
    "menu",
    "main",
    JSON.stringify({ items: [{ label: "New", url: fresh.url }] }),
  )
  expect((await site("releases", "change", "Launch", "setting", "title", "2027")).size).toBe(5)

  expect(await (await fetch((await site("releases", "preview", "Launch")).url)).text()).toContain("Spring")

  await site("review", "require", "posts")
  const refused = await dev.pawl("site", "releases", "publish", "Launch")
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('"Spring": It needs approval') })
  await site("review", "submit", fresh.url, "--note", "Ready")
  expect((await site("review")).documents).toMatchObject([{ id: fresh.id }])
  expect((await dev.pawl("site", "review", "show", fresh.url)).stdout).toMatch(/\+ Spring.*submitted: Ready/s)
  await site("review", "require", "posts", "--off")

  await site("releases", "publish", "Launch", "--at", "2099-01-01")
  await site("unpublish", fresh.url, "--at", "2099-02-01")
  expect((await site("calendar")).entries).toMatchObject([
    { title: "Launch" },
    { title: "Spring", action: "unpublish" },
  ])
  expect((await site("releases", "publish", "Launch")).status).toBe("published")
  expect([(await visit(old.url)).status, await (await visit(fresh.url)).text()]).toEqual([
    301,
    expect.stringContaining("2027"),
  ])
  expect(await site("releases", "undo", "Launch", "--yes")).toMatchObject({ undone: 5, kept: { count: 0 } })
  expect((await visit(old.url)).status).toBe(200)
})

test("discarding a release takes its drafts with it", async () => {
  const junk = await post("Junk")
  await site("releases", "create", "Junk")
  await site("releases", "add", "Junk", junk.id)
  expect(await site("releases", "discard", "Junk", "--yes")).toMatchObject({ kept: [] })
  expect((await api(dev, `/documents/${junk.id}`)).status).toBe("trashed")
})
