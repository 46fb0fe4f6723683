/** A document's cover, parent, date and tags, in the editor, in its history and on a phone. */
import { expect } from "vitest"
import { browserSuite, errorOf, expectAccessible, openSite } from "../support/browser.ts"
import { api, button, openDocument, pixel } from "../support/editor.ts"

const { test, dev } = browserSuite()

const upload = async (name, body) => {
  const headers = { authorization: `Bearer ${dev().siteToken}`, "content-type": "application/octet-stream" }
  return (await fetch(`${dev().siteUrl}/api/admin/media?name=${name}`, { method: "POST", headers, body })).json()
}

test("History names a cover and a parent, and gives a date in local time", async ({ page }) => {
  const [first, second] = [await upload("cover.png", pixel), await upload("cover.png", pixel)]
  const parent = await api(dev(), "/documents", { collection: "posts", fields: { title: "All about plums" } })
  const post = await openDocument(page, dev(), { title: "Damsons", image: first.id })
  await post.save({ parent: parent.id, date: "2025-07-01T08:00Z", fields: { image: second.id } })
  await page.reload()
  await button(page, "History").click()
  await expect
    .poll(() => page.getByRole("region", { name: "Comparison" }).innerText())
    .toMatch(/Cover image\s+cover\.png\s+cover\.png \(2\)\s+Date\s+1 Jul 2025, 09:00\s+Parent\s+All about plums/)
})

test("a year of two digits is of this century, and one of three is not saved", async ({ page }) => {
  const post = await openDocument(page, dev(), { title: "Sloes" })
  const date = page.getByLabel("Date", { exact: true })
  await date.fill("0026-03-01T09:00")
  await date.blur()
  await expect.poll(() => date.inputValue()).toBe("2026-03-01T09:00")
  await date.fill("0202-03-01T09:00")
  await date.blur()
  await errorOf(date).toContain("Enter all four digits of the year")
  await expect.poll(async () => (await post.read()).date).toBe("2026-03-01T09:00:00.000Z")
})

test("a cover can only be a picture", async ({ page }) => {
  const [pdf] = [await upload("menu.pdf", "%PDF-1.4\n%%EOF\n"), await upload("tart.png", pixel)]
  const post = await openDocument(page, dev(), { title: "Tart" })
  await page.getByRole("group", { name: "Cover image" }).getByRole("button", { name: "Choose" }).click()
  const picker = page.getByRole("dialog", { name: "Choose a picture" })
  await picker.getByText("tart.png").waitFor()
  expect(await picker.getByText("menu.pdf").count()).toBe(0)
  const dropped = { name: "list.pdf", mimeType: "application/pdf", buffer: Buffer.from("%PDF-1.4\n%%EOF\n") }
  await picker.locator("input[type=file]").setInputFiles(dropped)
  await page.getByText("list.pdf is in the library now, but it is not a picture.").waitFor()
  const reply = await dev().site(`/api/admin/documents/${post.id}`, { fields: { image: pdf.id } }, "PATCH")
  expect(await reply.json()).toMatchObject({ field: "image", message: expect.stringContaining("not a picture") })
  expect((await post.read()).fields.image).toBeUndefined()
})

test("a long tag widens no page on a phone, in the console or in either theme", async ({ page }) => {
  const tag = "pneumonoultramicroscopicsilicovolcanoconiosis".repeat(3)
  const post = await openDocument(page, dev(), { title: "Words" })
  await post.save({ tags: [tag], categories: [tag], authors: [tag] })
  await api(dev(), `/documents/${post.id}/publish`, {})
  await page.reload()
  await page.getByText(tag).first().waitFor({ state: "attached" })
  await expectAccessible(page, "long-tag-editor")
  await openSite(page, dev(), "/terms")
  await page.getByRole("link", { name: tag }).waitFor()
  await expectAccessible(page, "long-tag-list")

  await page.setViewportSize({ width: 390, height: 844 })
  await dev().pawl("site", "install", "gazette", "--yes")
  for (const theme of ["default", "gazette"]) {
    expect((await dev().pawl("site", "packages", "activate", theme)).status).toBe(0)
    for (const path of [post.url, "/", `/tags/${tag}`]) {
      await page.goto(dev().siteUrl + path)
      expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), `${theme} ${path}`).toBe(390)
    }
  }
})
