/** Finding a run again, and clearing one that has failed. */
import { expect } from "vitest"
import { wxr, wxrItem } from "../sources/read.ts"
import { browserSuite, expectAccessible, openSite } from "../support/browser.ts"
import { api, button } from "../support/editor.ts"

const { test, dev } = browserSuite()

const choose = async (page, label, name, text) => {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, label).click()])
  await chooser.setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) })
}

test("a bad upload is named in Health, offers no retry, and can be dismissed", async ({ page }) => {
  await openSite(page, dev(), "/backups")
  await choose(page, "Restore from a file", "holiday.tar.gz", "Not an archive")
  await page.getByRole("dialog").getByRole("button", { name: "Restore" }).click()
  await button(page, "Dismiss").waitFor()
  await page.getByRole("link", { name: "Import and export" }).click()
  await choose(page, "Choose a file", "shopping.txt", "Eggs and flour")
  await button(page, "Import").click()
  await button(page, "Dismiss").waitFor()

  await page.getByRole("link", { name: "Health" }).click()
  const failed = page.getByRole("table", { name: "Failed runs" })
  await failed.getByText("holiday.tar.gz").waitFor()
  await failed.getByText("shopping.txt").waitFor()
  expect(await button(page, "Retry").count()).toBe(0)
  await expectAccessible(page, "failed-uploads")

  const [imported, restored] = (await api(dev(), "/health")).failedRuns
  expect((await dev().pawl("site", "runs", imported.id, "--retry")).stderr).toContain("would fail in the same way")
  expect((await dev().pawl("site", "runs", restored.id, "--dismiss")).stdout).toContain("of holiday.tar.gz")
  await failed
    .getByRole("row", { name: /shopping/ })
    .getByRole("button", { name: "Dismiss" })
    .click()
  await failed.waitFor({ state: "detached" })
  expect((await api(dev(), "/health")).checks).toContainEqual({ name: "failed runs", status: "ok", detail: "None." })
})

test("an import's report is found again, from the list of imports and from its run", async ({ page }) => {
  await openSite(page, dev(), "/import")
  await choose(page, "Choose a file", "orchard.xml", wxr(wxrItem(1, { title: "Pruning pears" })))
  await button(page, "Import").click()
  const report = page.getByText("Imported 1 document")
  await report.waitFor()

  await page.getByRole("link", { name: "Health" }).click()
  await page
    .getByRole("row", { name: /orchard\.xml/ })
    .getByRole("link")
    .click()
  await page.getByRole("link", { name: "See the report" }).click()
  await report.waitFor()

  await page.getByRole("link", { name: "Import and export" }).click()
  await report.waitFor({ state: "detached" })
  await expectAccessible(page, "earlier-imports")
  await page.getByRole("group").filter({ hasText: "orchard.xml" }).getByRole("link", { name: "See the report" }).click()
  await report.waitFor()
  const again = await dev().pawl("site", "import-report", page.url().split("run=")[1], "--json")
  expect(again.json().documents).toMatchObject([{ title: "Pruning pears" }])
})
