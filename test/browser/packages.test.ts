import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { browserSuite, expectAccessible, openSite } from "../support/browser.ts"

const { test, dev } = browserSuite()
const button = (within, name: string) => within.getByRole("button", { name, exact: true })
const card = (page, name: string) => page.getByRole("article", { name, exact: true })
const installed = async (id: string) =>
  (await (await dev().site("/api/admin/packages")).json()).packages.find((each) => each.id === id)

const outlineColour = async (page, url: string) => {
  const tab = await page.context().newPage()
  await tab.goto(new URL(url, dev().siteUrl).href)
  const colour = await tab.evaluate(() => getComputedStyle(document.body).outlineColor)
  return tab.close().then(() => colour)
}

test("install a signed theme, trusting its key on the way; preview it, activate it, and distrust the key", async ({
  page,
}) => {
  const teal = "rgb(0, 128, 128)"
  const key = (await dev().pawl("package", "keygen")).stdout.trim()
  await dev().pawl("package", "new", "theme", "harbour")
  appendFileSync(join(dev().folder, "harbour/assets/site.css"), "body { outline-color: teal }")
  await dev().pawl("package", "pack", "harbour")

  await openSite(page, dev(), "/themes")
  await button(page, "Install a theme").click()
  const dialog = page.getByRole("dialog")
  await dialog
    .locator("input[type=file]")
    .setInputFiles({ name: "notes.tgz", mimeType: "text/plain", buffer: Buffer.from("Notes") })
  await dialog.getByRole("alert").waitFor()
  await dialog.locator("input[type=file]").setInputFiles(join(dev().folder, "harbour-0.1.0.tgz"))
  await dialog.getByText(key).waitFor()
  expect(await button(dialog, "Install").count()).toBe(0)
  await expectAccessible(page, "theme-install")
  await page.getByLabel("Whose key it is").fill("Studio")
  await button(dialog, "Trust this key").click()
  await button(dialog, "Install").click()
  await dialog.waitFor({ state: "detached" })

  const preview = await card(page, "harbour").getByRole("link", { name: "Preview" }).getAttribute("href")
  expect(await outlineColour(page, preview)).toBe(teal)
  expect(await outlineColour(page, "/")).not.toBe(teal)
  const miniature = card(page, "harbour").frameLocator("iframe").locator("body")
  await expect.poll(() => miniature.evaluate((body) => getComputedStyle(body).outlineColor)).toBe(teal)
  await expectAccessible(page, "themes")
  await button(card(page, "harbour"), "Activate").click()
  await button(dialog, "Activate").click()
  await card(page, "harbour").getByText("Active", { exact: true }).waitFor()
  expect(await outlineColour(page, "/")).toBe(teal)

  await button(page, "Stop trusting").click()
  await button(dialog, "Stop trusting").click()
  await page.getByText("No key is trusted yet").waitFor()
  expect(await outlineColour(page, "/")).not.toBe(teal)
})

test("a plugin gets only the permissions that are ticked, and keeps a secret that is left alone", async ({ page }) => {
  await openSite(page, dev(), "/plugins")
  const [webhooks, dialog] = [card(page, "Webhooks"), page.getByRole("dialog")]
  await button(webhooks, "Install").click()
  await page.getByLabel("read each document that is published").check()
  await expectAccessible(page, "plugin-install")
  await button(dialog, "Install").click()
  await webhooks.getByText("Paused", { exact: true }).waitFor()
  expect((await installed("webhooks")).granted).toEqual({ capabilities: ["documents"], hosts: [] })
  await expectAccessible(page, "plugins")

  const configure = async (edit) => {
    await button(webhooks, "Settings and permissions").click()
    await edit()
    await button(dialog, "Save").click()
    await dialog.waitFor({ state: "detached" })
  }
  await configure(async () => {
    await dialog.getByLabel("Address").fill(`${dev().siteUrl}/hook`)
    await dialog.getByLabel("Signing secret").fill(`whsec_${btoa("a".repeat(32))}`)
    await expectAccessible(page, "plugin-settings")
  })
  await configure(() => dialog.getByLabel("send requests to").check())
  await webhooks.getByText("Enabled", { exact: true }).waitFor()
  expect(await installed("webhooks")).toMatchObject({ settings: { secret: null }, granted: { hosts: ["setting:url"] } })

  await button(webhooks, "Disable").click()
  await button(dialog, "Disable").click()
  await webhooks.getByText("Disabled", { exact: true }).waitFor()
  await button(webhooks, "Uninstall").click()
  await button(dialog, "Uninstall").click()
  await webhooks.getByText("Not installed").waitFor()
})

test("a plugin is not called enabled while it lacks a permission, or a field for its blocks", async ({ page }) => {
  const settings = ["--set", `url=${dev().siteUrl}/hook`, "--set", `secret=whsec_${btoa("a".repeat(32))}`]
  const hooks = await dev().pawl("site", "install", "webhooks", "--yes", "--without", "setting:url", ...settings)
  expect(hooks.stdout).toContain("It needs permission to send requests")
  expect((await dev().pawl("site", "install", "blocks", "--yes")).stdout).toContain("no field for its blocks in")
  await openSite(page, dev(), "/plugins")
  await card(page, "Webhooks").getByText("Paused", { exact: true }).waitFor()
  const blocks = card(page, "More blocks")
  await blocks.getByText("Limited", { exact: true }).waitFor()
  await blocks.getByText("There is no field for its blocks in Pages and Posts.").waitFor()
  await expectAccessible(page, "plugins-lacking")

  await dev().site("/api/admin/collections", { id: "notes", fields: [{ name: "body", type: "blocks" }] })
  await page.reload()
  await blocks.getByText("Enabled", { exact: true }).waitFor()
})
