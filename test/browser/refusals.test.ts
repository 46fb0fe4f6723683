/** How the console words what the site, or its own check of a request, refuses. */
import { expect } from "vitest"
import { browserSuite, expectAccessible, openSite } from "../support/browser.ts"
import { api, box, button, openDocument } from "../support/editor.ts"

const { test, dev } = browserSuite()

/** What a screen reader says after the input's label. */
const errorOf = (input) =>
  expect.poll(() =>
    input.evaluate((element) => {
      const ids = element.getAttribute("aria-describedby")?.split(" ") ?? []
      return element.ariaInvalid === "true" && ids.map((id) => document.getElementById(id)?.textContent).join(" ")
    }),
  )

const expectPlainWords = async (page) =>
  expect(await page.locator("body").innerText()).not.toMatch(/\["|version \d|pawl site| --[a-z]|_[0-9a-z]{26}/)

test("a bad menu address is marked beside its own row", async ({ page }) => {
  const items = ["/", "/about"].map((url) => ({ label: "Link", url }))
  for (const id of ["main", "footer"]) await api(dev(), `/menus/${id}`, { items }, "PUT")
  await openSite(page, dev(), "/menus")
  const [main, footer] = [0, 1].map((menu) => box(page, "Address of link 2").nth(menu))
  await footer.fill("www.example.com")
  await button(page, "Save").click()
  await errorOf(footer).toBe("Expected an address that starts with /, https://, mailto: or tel:")
  await errorOf(main).toBe(false)
  await expectPlainWords(page)
  await expectAccessible(page, "bad-menu-address")

  await footer.fill("https://www.example.com")
  await button(page, "Save").click()
  await page.getByText("The menus are saved.").waitFor()
})

test("a second redirect from one address says that it has one", async ({ page }) => {
  await api(dev(), "/redirects", { from: "/old", to: "/new" }, "PUT")
  await openSite(page, dev(), "/redirects")
  await button(page, "New redirect").click()
  await box(page, "From").fill("/old")
  await box(page, "To").fill("/other")
  await button(page, "Save").click()
  await errorOf(box(page, "From")).toBe("/old has a redirect already. Edit that one instead.")
  await expectPlainWords(page)
  await expectAccessible(page, "duplicate-redirect")
})

test("a field is called by its label, and a bad value is marked beside it", async ({ page }) => {
  const fields = [
    { name: "title", type: "text" },
    { name: "src_url", label: "Source", type: "url", required: true },
  ]
  await api(dev(), "/collections", { id: "quotes", fields })
  await openDocument(page, dev(), { title: "Quote" }, "quotes")
  await button(page, "Publish").click()
  await page.getByText("Source: It needs a value before the document is published").waitFor()
  await page.getByLabel("Source").fill("example.org")
  await errorOf(page.getByLabel("Source")).toContain("Expected an address that starts with /")
  await expectPlainWords(page)
  await expectAccessible(page, "bad-field-value")
})

test("a new field saves after other types' settings were tried on it", async ({ page }) => {
  await api(dev(), "/collections", { id: "pies" })
  await openSite(page, dev(), "/collections/pies")
  await button(page, "Add a field").click()
  await page.getByRole("group", { name: "New field" }).getByLabel("Label").fill("Size")
  const field = page.getByRole("group", { name: "Size" })
  await field.getByLabel("Type").selectOption("select")
  await field.getByPlaceholder("Type, then press Enter").fill("Large")
  await page.keyboard.press("Enter")
  await field.getByLabel("Type").selectOption("reference")
  await field.getByLabel("Refers to").selectOption("posts")
  await field.getByLabel("Type").selectOption("number")
  await button(page, "Save").click()
  await page.getByText("The collection is saved.").waitFor()
  expect((await api(dev(), "/collections/pies")).fields.at(-1)).toMatchObject({ name: "size", type: "number" })
})

test("a bulk publish refuses text that changed after it was selected, even once the list has refreshed", async ({
  page,
}) => {
  await api(dev(), "/collections", { id: "notes" })
  const { id } = await api(dev(), "/documents", { collection: "notes", fields: { title: "Ready" } })
  await openSite(page, dev(), "/content/notes")
  await page.getByLabel("Select Ready").check()
  await api(dev(), `/documents/${id}`, { fields: { title: "Half rewritten" } }, "PATCH")
  await page.evaluate(() => dispatchEvent(new Event("visibilitychange")))
  await page.getByLabel("Select Half rewritten").waitFor()
  const publish = async () => {
    await button(page, "Publish").click()
    await page.getByRole("dialog").getByRole("button", { name: "Publish" }).click()
  }
  await publish()
  await page.getByText("Someone has changed this document since you loaded it").waitFor()
  await expectPlainWords(page)
  expect((await api(dev(), `/documents/${id}`)).status).toBe("draft")

  await page.getByLabel("Select Half rewritten").check()
  await publish()
  await page.getByText("1 document published.").waitFor()
})

test("Health links to a screen where the CLI names a command", async ({ page }) => {
  await openSite(page, dev(), "/health")
  await page.getByRole("link", { name: "Go to Backups" }).waitFor()
  expect(await page.getByRole("main").innerText()).not.toContain("pawl site")
  expect((await dev().pawl("site", "health")).stdout).toContain("this account. Run: pawl site backup --out FILE")
})
