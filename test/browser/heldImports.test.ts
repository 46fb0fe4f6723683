import { expect } from "vitest"
import { wxr, wxrItem, wxrMeta } from "../sources/read.ts"
import { browserSuite, expectAccessible, openSite } from "../support/browser.ts"
import { api } from "../support/editor.ts"

const { test, dev } = browserSuite()
const statusOf = async (path: string) => (await fetch(dev().siteUrl + path)).status

test("the report groups held documents, and one click publishes a group", async ({ page }) => {
  const titles = ["Pruning pears", "Storing apples", "Quince paste", "Grafting", "Wasps", "Frost", "Perry"]
  const source = wxr(
    ...titles.map((title, id) => wxrItem(id + 1, { title }, wxrMeta({ _jetpack_newsletter_access: "subscribers" }))),
    wxrItem(20, { title: "The orchard's accounts", content: "[restrict]Medlar.[/restrict]" }),
    wxrItem(21, { title: "Opening hours" }),
  )
  await openSite(page, dev(), "/import")
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.getByText("Choose a file").click()])
  await chooser.setFiles({ name: "wordpress.xml", mimeType: "text/xml", buffer: Buffer.from(source) })
  await page.getByRole("button", { name: "Import", exact: true }).click()
  const group = page.getByRole("group", { name: /_jetpack_newsletter_access/ })
  await group.getByRole("link", { name: "Grafting" }).click()
  await page.waitForURL(/doc_/)
  await page.getByRole("textbox", { name: "Title" }).waitFor()
  await page
    .getByRole("alert")
    .getByText(/_jetpack_newsletter_access/)
    .waitFor()
  await expectAccessible(page, "editor-held")
  const id = /doc_\w+/.exec(page.url())[0]
  await page.goBack()
  await group.waitFor()
  await expectAccessible(page, "import-held")
  await api(dev(), `/documents/${id}`, undefined, "DELETE")

  await group.getByRole("button", { name: "Publish 7 documents" }).click()
  await page.getByRole("dialog").getByRole("button", { name: "Publish" }).dblclick()
  await group.getByText("It is in the trash.").waitFor()
  await group.getByText("Published 6 documents.").waitFor()
  await expectAccessible(page, "import-held-published")
  expect(await Promise.all(["/post-1", "/post-4", "/post-20"].map(statusOf))).toEqual([200, 404, 404])
})
