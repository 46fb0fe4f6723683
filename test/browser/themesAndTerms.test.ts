import { expect } from "vitest"
import { browserSuite, expectAccessible, openSite } from "../support/browser.ts"
import { api, box, button, openDocument, untilSaved } from "../support/editor.ts"

const { test, dev } = browserSuite()
const visited = async (path: string) => (await fetch(dev().siteUrl + path)).text()

const choose = async (page, input, name: string) => {
  await input.fill(name)
  await page.getByRole("option", { name, exact: true }).click()
}

test("a theme's settings are tried in a preview, and reach visitors once saved", async ({ page }) => {
  await openSite(page, dev(), "/themes")
  await button(page, "Customize").click()
  await page.getByLabel("Footer text").fill("Baked in Leith")
  await page.getByLabel("Accent colour").fill("#0a6b4d")
  await page.frameLocator('iframe[title="The home page with these settings"]').getByText("Baked in Leith").waitFor()
  expect(await visited("/")).not.toContain("Baked in Leith")
  await page.getByLabel("Footer text").focus()
  await expectAccessible(page, "theme-settings")
  await button(page, "Save").click()
  await page.getByRole("dialog").waitFor({ state: "detached" })
  expect(await visited("/")).toMatch(/#0a6b4d[^]*Baked in Leith/)
})

test("a term gets a parent and a longer description, and is merged", async ({ page }) => {
  const { id } = await api(dev(), "/documents", {
    collection: "posts",
    fields: { title: "Bun" },
    tags: ["Baking", "Bread", "Breads"],
  })
  await openSite(page, dev(), "/terms")
  await button(page, "Edit Bread").click()
  await page.getByLabel("More about it").fill("Flour and *water*")
  await choose(page, page.getByRole("dialog").getByPlaceholder("Search by name"), "Baking")
  await expectAccessible(page, "term-form")
  await button(page, "Save").click()
  await page.getByRole("dialog").waitFor({ state: "detached" })
  await button(page, "Merge Breads").click()
  await choose(page, page.getByRole("dialog").getByPlaceholder("Search by name"), "Bread")
  await button(page, "Merge").click()
  await button(page, "Merge Breads").waitFor({ state: "detached" })
  expect((await api(dev(), "/terms/tags")).terms).toMatchObject([
    { name: "Baking" },
    { body: "Flour and *water*", parent: "tags/baking" },
  ])
  expect((await api(dev(), `/documents/${id}`)).tags).toEqual(["Baking", "Bread"])
})

test("a field is made private, a list of references is filled, and a page becomes the home page", async ({ page }) => {
  const fields = [
    { name: "title", type: "text" },
    { name: "cost", type: "number" },
    { name: "see", type: "referenceList" },
  ]
  await api(dev(), "/collections", { id: "notes", fields })
  const others = []
  for (const title of ["Jam", "Tea"])
    others.push((await api(dev(), "/documents", { collection: "pages", fields: { title } })).id)
  await openSite(page, dev(), "/collections/notes")
  await page.getByRole("group", { name: "Cost" }).getByLabel("Private").check()
  await button(page, "Save").click()
  await page.getByText("The collection is saved.").waitFor()

  const note = await openDocument(page, dev(), { title: "Welcome" }, "notes")
  await box(page, "Cost (private)").waitFor()
  for (const title of ["Tea", "Jam"]) await choose(page, page.locator('input[aria-label="Add to See"]'), title)
  await button(page, "Make this the home page").click()
  await page.getByText("Once published, this is the home page.").waitFor()
  await untilSaved(page)
  await expectAccessible(page, "references")
  expect(await note.read()).toMatchObject({ url: "/", fields: { see: others.toReversed() } })
})
