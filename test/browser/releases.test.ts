/** Releases, the calendar and review, as an editor and a contributor meet them. */
import { expect, onTestFinished } from "vitest"
import { browserSuite, expectAccessible, openSite } from "../support/browser.ts"
import { holdNext, stopNews } from "../support/colleague.ts"
import { api, append, box, button, openDocument, untilSaved } from "../support/editor.ts"

const { test, dev } = browserSuite()

const visit = (path: string) => fetch(dev().siteUrl + path, { redirect: "manual" })
const post = (title: string, more = {}) => api(dev(), "/documents", { collection: "posts", fields: { title }, ...more })
const inDialog = (page, name: string) => page.getByRole("dialog").getByRole("button", { name, exact: true })

test("a release is gathered, mended, published and undone", async ({ page }) => {
  const prices = await openDocument(page, dev(), { title: "Prices", body: "Tarts are three pounds." })
  await button(page, "Add to a release…").click()
  await box(page, "Name").fill("Spring")
  await inDialog(page, "Add").dblclick()
  await page.getByRole("link", { name: "Spring" }).waitFor()
  await append(page, " Buns are two.")
  await untilSaved(page)

  await post("Opening hours")
  await post("", { slug: "unfinished" })
  await openSite(page, dev(), "/content/posts")
  for (const title of ["Opening hours", "Untitled"]) await page.getByLabel(`Select ${title}`).check()
  await button(page, "Add to a release").click()
  await inDialog(page, "Add").click()
  await page.getByRole("dialog").waitFor({ state: "detached" })

  await page.getByRole("link", { name: "Releases" }).click()
  await page.getByText("3 changes").waitFor()
  await expectAccessible(page, "releases")
  await page.getByRole("link", { name: "Spring" }).click()
  await page.getByRole("main").getByRole("link", { name: "Menus" }).click()
  await button(page, "Add a link").first().click()
  await box(page, "Label of link 1").fill("Our prices")
  await box(page, "Address of link 1").fill(prices.url)
  await button(page, "Save").click()
  await page.getByText("The menus are saved.").waitFor()
  expect((await api(dev(), "/menus")).menus).toEqual([])
  await expectAccessible(page, "menus-in-release")

  await page.goBack()
  await page.getByText("see 1 problem below").waitFor()
  expect(await button(page, "Publish…").isDisabled()).toBe(true)
  await expectAccessible(page, "release")
  await button(page, "Take Untitled out").click()
  await button(page, "Use the newer draft").click()
  await button(page, "Use the newer draft").waitFor({ state: "detached" })
  await button(page, "What changes in Prices").click()
  await page.getByRole("dialog").getByText("Buns").waitFor()
  await page.keyboard.press("Escape")

  await button(page, "New preview link").click()
  const [preview] = await Promise.all([
    page.waitForEvent("popup"),
    page.getByRole("link", { name: "Open the preview" }).click(),
  ])
  await preview.getByRole("link", { name: "Our prices" }).click()
  await preview.getByText("Buns are two.").waitFor()
  await preview.close()

  await button(page, "Publish…").click()
  await inDialog(page, "Publish").click()
  await page.getByText("The release is live.").waitFor()
  expect(await (await visit(prices.url)).text()).toMatch(/Our prices.*Buns are two/s)

  await api(dev(), "/menus/main", { items: [] }, "PUT")
  await page.getByRole("link", { name: "Time travel" }).click()
  await page.getByText("Release “Spring”").waitFor()
  await page.getByRole("link", { name: "Undo the release" }).click()
  await button(page, "Undo…").click()
  await inDialog(page, "Undo").click()
  await page.getByText("The undo left 1 part as before").waitFor()
  expect((await visit(prices.url)).status).toBe(404)
})

test("the calendar shows a scheduled release and a document's end", async ({ page }) => {
  const offer = await openDocument(page, dev(), { title: "Easter offer" })
  await button(page, "Publish").click()
  await button(page, "Set an end…").click()
  const day = new Date(new Date().getFullYear(), new Date().getMonth() + 1, 15, 12).toISOString().slice(0, 10)
  await page.getByLabel("Unpublish at", { exact: true }).fill(`${day}T18:00`)
  await inDialog(page, "Schedule").click()
  await page.getByText("It comes down on").waitFor()
  expect((await offer.read()).takedownAt).toContain(day)

  const { id } = await api(dev(), "/releases", { name: "Summer" })
  await api(dev(), `/releases/${id}/documents/${(await post("Ices")).id}`, { action: "publish" }, "PUT")
  await openSite(page, dev(), `/releases/${id}`)
  await button(page, "Schedule…").click()
  await page.getByLabel("Publish at").fill(`${day}T09:00`)
  await inDialog(page, "Schedule").click()
  await page.getByText("The release is scheduled.").waitFor()

  await page.getByRole("link", { name: "Calendar" }).click()
  await button(page, "The month after").click()
  await expect
    .poll(() => page.locator(".calendar a").allTextContents())
    .toEqual(["09:00 Release Summer", "18:00 Unpublish Easter offer"])
  await expectAccessible(page, "calendar")
})

test("asking for a review stops and shows a colleague's change that its save meets", async ({ page }) => {
  const document = await openDocument(page, dev(), { title: "Pastry", body: "Sift the flour.\n\nBake." })
  await stopNews(page)
  await document.save({ fields: { body: "Bake." } })
  const { made } = await holdNext(page, "PATCH", "**/api/admin/documents/*")
  await box(page, "Summary").fill("Short pastry")
  await button(page, "Review").click()
  await made.then((letThrough) => letThrough())
  const dialog = page.getByRole("dialog", { name: "Stopped: this has just changed" })
  await dialog.getByRole("deletion").filter({ hasText: "flour" }).waitFor()
  expect(await button(page, "Submit for review").count()).toBe(0)
})

test("a contributor submits, and an editor asks for changes and then approves", async ({ page }) => {
  await openSite(page, dev(), "/collections/pages")
  await page.getByLabel("Require approval by a second person").check()
  await button(page, "Save").click()
  await page.getByText("The collection is saved.").waitFor()

  const { url } = await api(dev(), "/people", { email: "cy@example.org", name: "Cy", role: "contributor" })
  const context = await page
    .context()
    .browser()!
    .newContext({ viewport: { width: 1440, height: 900 } })
  onTestFinished(() => context.close())
  const token = new URLSearchParams(url.split("?")[1]).get("token")
  await context.request.post(`${dev().siteUrl}/api/auth/link`, { data: { token, password: "seven turns of puff" } })
  const cy = await context.newPage()
  await cy.goto(`${dev().siteUrl}/admin/#/content/pages/new`)
  await box(cy, "Title").fill("About us")
  const submit = async () => {
    await button(cy, "Submit…").click()
    await inDialog(cy, "Submit for review").click()
    await cy.getByText("In review").waitFor()
  }
  await submit()
  expect(await button(cy, "Publish").count()).toBe(0)

  await page.getByRole("link", { name: "Review" }).click()
  await button(page, "Review About us").click()
  await box(page, "Note").fill("Say when we opened.")
  await inDialog(page, "Ask for changes").click()
  await page.getByText("Nothing here").waitFor()

  await cy.reload()
  await cy.getByText("Say when we opened.").waitFor()
  await expectAccessible(cy, "editor-sent-back")
  await append(cy, "Since 1921.")
  await submit()

  await page.reload()
  await button(page, "Review About us").waitFor()
  await expectAccessible(page, "review-queue")
  await button(page, "Review About us").click()
  await page.getByRole("dialog").getByText("1921.").waitFor()
  await expectAccessible(page, "review")
  // What the editor approves is what they were shown.
  await append(cy, " Unseen.")
  await untilSaved(cy)
  await inDialog(page, "Approve").click()
  await page.getByText("Someone has changed this document").waitFor()
  await page.keyboard.press("Escape")
  await button(page, "Review About us").click()
  await page.getByRole("dialog").getByText("Unseen.").waitFor()
  await inDialog(page, "Approve").click()
  await page.getByRole("tab", { name: "Approved" }).click()
  await page.getByRole("link", { name: "About us" }).click()
  await button(page, "Publish").click()
  await expect.poll(async () => (await visit("/about-us")).status).toBe(200)
})
