/** What the console shows before something is lost or shared, and what it does when that has changed. */
import { expect } from "vitest"
import { browserSuite, errorOf, expectAccessible, openSite } from "../support/browser.ts"
import { api, append, box, button, openDocument, untilSaved } from "../support/editor.ts"

const { test, dev } = browserSuite()

test("preview links are listed, keep their text, and are revoked one by one", async ({ page }) => {
  await openDocument(page, dev(), { title: "Tart", body: "First." })
  const links = page.getByRole("list", { name: "Links that work" }).getByRole("listitem")
  await button(page, "New preview link").click()
  const first = await box(page, "Preview link").inputValue()
  await append(page, " Second.")
  await button(page, "New preview link").click()
  await expect.poll(() => links.count()).toBe(2)
  await expect.poll(() => box(page, "Preview link").inputValue()).not.toBe(first)
  const second = await box(page, "Preview link").inputValue()
  expect(await (await fetch(first)).text()).not.toContain("Second.")
  await untilSaved(page)
  await links.last().scrollIntoViewIfNeeded()
  await expectAccessible(page, "preview-links")

  await links
    .last()
    .getByRole("button", { name: /^Revoke/ })
    .click()
  await button(page, "Revoke link").click()
  await expect.poll(() => links.count()).toBe(1)
  expect((await fetch(first)).status).toBe(404)
  expect(await (await fetch(second)).text()).toContain("First. Second.")
})

test("a change of type that would drop more shows a new dry run", async ({ page }) => {
  const fields = ["title", "weight"].map((name) => ({ name, type: "text" }))
  const cake = (title, weight) => api(dev(), "/documents", { collection: "cakes", fields: { title, weight } })
  await api(dev(), "/collections", { id: "cakes", fields })
  await cake("Big", "heavy")
  await openSite(page, dev(), "/collections/cakes")
  await page.getByRole("group", { name: "Weight" }).getByRole("button", { name: "change the type" }).click()
  await page.getByLabel("From Text to").selectOption("number")
  await page.getByLabel("Drop the values").check()
  await button(page, "Start a dry run").click()
  await page.getByText("1 value would be dropped").waitFor()

  const { id } = await cake("Small", "light")
  await button(page, "Change the type").click()
  await page.getByText("The site was changed after your dry run").waitFor()
  await page.getByText("2 values would be dropped").waitFor()
  expect((await api(dev(), `/documents/${id}`)).fields.weight).toBe("light")
  await expectAccessible(page, "dry-run-again")
  await button(page, "Change the type").click()
  await button(page, "Done").waitFor()
})

test("revoking a token shows what it scheduled, which is then held", async ({ page }) => {
  const { token } = await api(dev(), "/tokens", { name: "Newsletter", permissions: ["publish"] })
  const { id } = await api(dev(), "/documents", { collection: "posts", fields: { title: "Spring menu" } })
  await fetch(`${dev().siteUrl}/api/admin/documents/${id}/schedule`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify({ at: "2099-03-01T09:00:00Z" }),
  })
  await openSite(page, dev(), "/tokens")
  await button(page, "Revoke…").click()
  await page.getByRole("dialog").getByRole("link", { name: "Spring menu" }).waitFor()
  await expectAccessible(page, "revoke-token")
  await button(page, "Revoke").click()
  await page.getByText("No tokens").waitFor()
  await openSite(page, dev(), `/documents/${id}`)
  await page.getByText("but is held").waitFor()
})

test("replacing a site that was changed under the question asks again", async ({ page }) => {
  await openSite(page, dev(), "/backups")
  await button(page, "Back up now").click()
  await page.getByText("The backup is made and verified").waitFor()
  await button(page, "Restore").click()
  await page.getByLabel("Type “replace” to go on").fill("replace")
  await api(dev(), "/documents", { collection: "posts", fields: { title: "Meanwhile" } })
  await button(page, "Replace the site").click()
  await page.getByText("Nothing was removed").waitFor()
  await expectAccessible(page, "replace-again")
  await button(page, "Replace the site").click()
  await page.getByText("The site is restored and open").waitFor()
})

test("a dry run says that a value which is mended in the draft must be published", async ({ page }) => {
  await api(dev(), "/collections", { id: "buns", fields: ["title", "weight"].map((name) => ({ name, type: "text" })) })
  const { id } = await api(dev(), "/documents", { collection: "buns", fields: { title: "Bath", weight: "heavy" } })
  await api(dev(), `/documents/${id}/publish`, {})
  await api(dev(), `/documents/${id}`, { fields: { weight: "90" } }, "PATCH")
  await openSite(page, dev(), "/collections/buns")
  await page.getByRole("group", { name: "Weight" }).getByRole("button", { name: "change the type" }).click()
  await page.getByLabel("From Text to").selectOption("number")
  await button(page, "Start a dry run").click()
  await page.getByText("The draft is mended, but must be published").waitFor()
  await api(dev(), `/documents/${id}/publish`, {})
  await button(page, "Try again").click()
  await page.getByText("Every value converts").waitFor()
})

test("a collection's addresses move together, with redirects, after a preview", async ({ page }) => {
  await api(dev(), "/collections", { id: "tarts" })
  await api(dev(), "/documents", { collection: "pages", path: "/taken/plum", fields: { title: "In the way" } })
  const { id } = await api(dev(), "/documents", { collection: "tarts", fields: { title: "Plum" } })
  await api(dev(), `/documents/${id}/publish`, {})
  const landsOn = async (path) => {
    const reply = await fetch(dev().siteUrl + path)
    return `${reply.status} ${new URL(reply.url).pathname}`
  }
  await openSite(page, dev(), "/collections/tarts")
  await button(page, "Change the addresses…").click()
  const pattern = box(page, "Address of each document")
  await pattern.fill("/pies")
  await button(page, "Preview").click()
  await errorOf(pattern).toContain("Enter a path with {slug}")
  await pattern.fill("/taken/{slug}")
  await button(page, "Preview").click()
  await page.getByText("The new address of 1 document is taken").waitFor()
  expect(await button(page, "Move").isDisabled()).toBe(true)

  await pattern.fill("/pies/{slug}")
  await box(page, "Address of the listing").fill("/pies")
  await button(page, "Preview").click()
  await page.getByRole("table", { name: "Examples" }).getByText("/pies/plum").waitFor()
  await expectAccessible(page, "move-addresses")
  expect(await landsOn("/tarts/plum")).toBe("200 /tarts/plum")
  await button(page, "Move").dblclick()
  await page.getByText("The addresses are changed").waitFor()
  expect(await Promise.all(["/tarts", "/tarts/plum"].map(landsOn))).toEqual(["200 /pies", "200 /pies/plum"])

  const back = await dev().pawl("site", "move-collection", "tarts", "--pattern", "/tarts/{slug}", "--yes")
  expect(back.stdout).toContain("1 document moves.")
  expect(await landsOn("/pies/plum")).toBe("200 /tarts/plum")
})
