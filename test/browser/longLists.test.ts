import { expect } from "vitest"
import { browserSuite, expectAccessible, openSite } from "../support/browser.ts"
import { api, box, button, openDocument, untilSaved } from "../support/editor.ts"

const { test, dev } = browserSuite()

test("people and tokens are drawn 50 at a time, and a search finds one who is not yet drawn", async ({ page }) => {
  for (let n = 0; n < 60; n++) {
    await api(dev(), "/people", { name: `Person ${n}`, email: `p${n}@example.org`, role: "author" })
    await api(dev(), "/tokens", { name: `Script ${n}`, permissions: ["read"] })
  }
  const rows = () => page.getByRole("row").count()
  await openSite(page, dev(), "/people")
  await expect.poll(rows).toBe(50)
  await page.getByRole("searchbox").fill("P59@ author")
  await expect.poll(rows).toBe(1)
  await button(page, "Actions for Person 59").waitFor()
  await expectAccessible(page, "people-found")
  await page.getByRole("searchbox").fill("nobody")
  await page.getByText("Nothing matches").waitFor()

  await page.getByRole("link", { name: "API tokens" }).click()
  await expect.poll(rows).toBe(50)
  await button(page, "Show more").click()
  await expect.poll(rows).toBe(60)
  expect(await button(page, "Show more").count()).toBe(0)
})

test("a row of a menu that was not redrawn keeps what was typed in the others", async ({ page }) => {
  await api(dev(), "/menus/main", { items: ["a", "b", "c", "d"].map((label) => ({ label, url: "/" })) }, "PUT")
  await openSite(page, dev(), "/menus")
  await box(page, "Label of link 1").fill("A")
  await box(page, "Label of link 3").fill("C")
  await button(page, "Move link 2 up").click()
  await button(page, "Remove link 4").click()
  await box(page, "Address of link 2").fill("/a")
  await button(page, "Save").click()
  await page.getByText("The menus are saved").waitFor()
  expect((await api(dev(), "/menus")).menus[0].items).toEqual([
    { label: "b", url: "/" },
    { label: "A", url: "/a" },
    { label: "C", url: "/" },
  ])
})

test("a long menu is drawn to its end, and a link added to it is saved with all the others", async ({ page }) => {
  const items = Array.from({ length: 40 }, (_, n) => ({ label: `Link ${n}`, url: "/" }))
  await api(dev(), "/menus/main", { items }, "PUT")
  await openSite(page, dev(), "/menus")
  await box(page, "Label of link 40").waitFor()
  await button(page, "Add a link").first().click()
  await box(page, "Label of link 41").fill("Last")
  await box(page, "Address of link 41").fill("/last")
  await button(page, "Save").click()
  await page.getByText("The menus are saved").waitFor()
  expect((await api(dev(), "/menus")).menus[0].items).toEqual([...items, { label: "Last", url: "/last" }])
})

test("blocks keep what was typed in them through a move, and each counts its own words", async ({ page }) => {
  const fields = [
    { name: "title", type: "text" },
    { name: "body", type: "blocks" },
  ]
  await api(dev(), "/collections", { id: "notes", label: "Notes", urlPattern: "/notes/{slug}", fields })
  const blocksOf = (...texts) => texts.map((text) => ({ type: "markdown", data: { text } }))
  const note = await openDocument(page, dev(), { title: "Sloe", body: blocksOf("a", "b", "c") }, "notes")
  await box(page, "Text").nth(0).fill("Pick them late")
  await box(page, "Text").nth(2).fill("Rest it")
  await page.getByRole("group", { name: "Block 1" }).getByText("3 words").waitFor()
  await button(page, "Move block 2 up").click()
  await untilSaved(page)
  expect((await note.read()).fields.body).toEqual(blocksOf("b", "Pick them late", "Rest it"))
})
