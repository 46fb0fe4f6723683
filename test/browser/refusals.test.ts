/** How the console words what the site, or its own check of a request, refuses. */
import { expect } from "vitest"
import { browserSuite, errorOf, expectAccessible, openSite } from "../support/browser.ts"
import { api, box, button, openDocument } from "../support/editor.ts"

const { test, dev } = browserSuite()

test("a bad menu address is marked beside its own row", async ({ page }) => {
  const items = ["/", "/about"].map((url) => ({ label: "Link", url }))
  for (const id of ["main", "footer"]) await api(dev(), `/menus/${id}`, { items }, "PUT")
  await openSite(page, dev(), "/menus")
  const [main, footer] = [0, 1].map((menu) => box(page, "Address of link 2").nth(menu))
  await footer.fill("www.example.com")
  await button(page, "Save").click()
  await errorOf(footer).toBe("Enter an address that starts with /, https://, mailto: or tel:")
  await errorOf(main).toBe(false)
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
  await errorOf(page.getByLabel("Source")).toContain("Enter an address that starts with /")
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

test("the check on wording notices each kind of jargon, and an error away from its input", async ({ page, faults }) => {
  await openSite(page, dev(), "/account")
  await box(page, "Your name").waitFor()
  const samples = {
    "a schema path": ['at ["items"][1]["url"]', "items.1.url is wrong", "The urlPattern is wrong"],
    "a schema's complaint": ["Expected string"],
    "a version number": ["It was changed after version 0."],
    "a raw id": ["/posts/doc_01j9zq3v5e8w7x6y5z4a3b2c1d", "01J9ZQ3V5E8W7X6Y5Z4A3B2C1D"],
    "a class name": ["ImportContent failed", "TypeError: no"],
    "a UTC stamp": ["Due at 2027-03-01T09:00:00.000Z", "At 03:00 UTC"],
    "a command or flag": ["Run: pawl site health", "Add --replace"],
  }
  const plain = [
    "WordPress export, 4 kB",
    "Version 1.0.0",
    "1 Mar 2027, 09:00",
    "/my-post -- or not",
    "www.example.com",
  ]
  await page.evaluate(
    (texts) => {
      const form = document.querySelector("form")!
      for (const textContent of texts) form.append(Object.assign(document.createElement("p"), { textContent }))
      form.insertAdjacentHTML("beforeend", '<p translate="no">ImportContent</p><p data-input="name">Too long.</p>')
    },
    [...plain, ...Object.values(samples).flat()],
  )
  const expected = Object.entries({ ...samples, "an error away from its input": ["Too long."] }).flatMap(
    ([kind, texts]) => texts.map((text) => `The console showed ${kind}: ${text}`),
  )
  await expect.poll(() => [...new Set(faults)]).toEqual(expected)
  await page.close()
  faults.length = 0
})

test("an email with a space after it is taken, and one that is no address is marked and focused", async ({ page }) => {
  await openSite(page, dev(), "/people")
  await button(page, "Invite").click()
  await box(page, "Name").fill("Grace")
  await box(page, "Email").fill("grace")
  await button(page, "Make an invitation link").click()
  await errorOf(box(page, "Email")).toBe("Enter an email address")
  await expect.poll(() => box(page, "Email").evaluate((input) => input === document.activeElement)).toBe(true)
  expect(await page.getByRole("dialog").getByText("email address").count()).toBe(1)
  await box(page, "Email").fill("Grace@example.org ")
  await button(page, "Make an invitation link").click()
  await page.getByLabel("Invitation link").waitFor()
  expect((await api(dev(), "/people")).people.map(({ email }) => email)).toContain("grace@example.org")
})

test("a collection named Search is refused beside its name, as is a second field of one name", async ({ page }) => {
  await openSite(page, dev(), "/collections")
  await button(page, "New collection").click()
  await box(page, "Label").fill("Search")
  await button(page, "Create").click()
  await errorOf(box(page, "Name")).toContain("The address /search is in use. Choose another name")
  await box(page, "Name").fill("searches")
  await button(page, "Create").click()

  await button(page, "Add a field").click()
  await page.getByRole("group", { name: "New field" }).getByLabel("Label").fill("Body")
  await button(page, "Save").click()
  await errorOf(box(page, "Name").last()).toBe("Another field has this name. Choose another")
})

test("a blank site title is refused beside it", async ({ page }) => {
  await openSite(page, dev(), "/settings")
  await box(page, "Title").fill("  ")
  await button(page, "Save").click()
  await errorOf(box(page, "Title")).toBe("Enter a title")
  expect((await dev().site("/api/admin/settings", { title: " " }, "PATCH")).status).toBe(400)
})

test("a menu that someone else has changed can keep the changes of both", async ({ page }) => {
  const save = (...labels) => api(dev(), "/menus/main", { items: labels.map((label) => ({ label, url: "/" })) }, "PUT")
  await save("Home", "About", "Shop")
  await openSite(page, dev(), "/menus")
  await box(page, "Label of link 1").first().fill("Start")
  await save("Home", "About", "Shop", "Visit")
  await button(page, "Save").click()
  await page.getByRole("group", { name: "Someone else's changes" }).getByText("Visit").waitFor()
  await expectAccessible(page, "menu-conflict")
  await button(page, "Keep both").click()
  await button(page, "Save").click()
  await page.getByText("The menus are saved.").waitFor()
  const { items } = (await api(dev(), "/menus")).menus.find(({ id }) => id === "main")
  expect(items.map(({ label }) => label)).toEqual(["Start", "About", "Shop", "Visit"])
})

test("a collection that someone else has changed can still be saved, and keeps their new field", async ({ page }) => {
  const { fields } = await api(dev(), "/collections", { id: "jams" })
  await openSite(page, dev(), "/collections/jams")
  await box(page, "Label").first().fill("Preserves")
  await api(dev(), "/collections/jams", { fields: [...fields, { name: "fruit", type: "text" }] }, "PATCH")
  await button(page, "Save").click()
  await button(page, "Save mine over theirs").click()
  await page.getByText("The collection is saved.").waitFor()
  expect(await api(dev(), "/collections/jams")).toMatchObject({
    label: "Preserves",
    fields: [{}, {}, { name: "fruit" }],
  })
})
