import { expect } from "vitest"
import { paragraphs, replaceWords, typeAfter } from "../support/body.ts"
import { browserSuite, expectAccessible } from "../support/browser.ts"
import { colleagueOpens, holdNext, stopNews } from "../support/colleague.ts"
import { api, box, button, openDocument, untilSaved } from "../support/editor.ts"

const { test, dev } = browserSuite()

const body = "Sift the flour.\n\nRub in the butter.\n\nBake until golden."
const saves = "**/api/admin/documents/*"
const visit = async ({ url }) => (await fetch(dev().siteUrl + url)).text()

test("two people write in one post, see each other, and publish the words of both", async ({ page, faults }) => {
  const document = await openDocument(page, dev(), { title: "Together", body })
  const bea = await colleagueOpens(page, dev(), faults, "Bea Lund", document.id)
  const alsoHere = page.getByRole("status", { name: "Also here" })
  await alsoHere.getByText("Bea Lund has this open").waitFor()

  await stopNews(bea)
  await typeAfter(page, "flour.", " Twice.")
  await untilSaved(page)
  await typeAfter(bea, "golden.", " Let it cool.")
  await untilSaved(bea)
  const both = ["Sift the flour. Twice.", "Rub in the butter.", "Bake until golden. Let it cool."]
  expect(await paragraphs(bea)).toEqual(both)
  await expect.poll(() => paragraphs(page)).toEqual(both)
  await expectAccessible(page, "colleague")
  await button(page, "Bea Lund changed “Body”").click()
  await page.getByRole("dialog").getByRole("insertion").filter({ hasText: "cool" }).waitFor()
  await page.keyboard.press("Escape")

  await box(page, "Summary").fill("Short pastry")
  await button(page, "Publish").click()
  await button(page, "Live").waitFor()
  expect(await visit(document)).toMatch(/Twice\..*Let it cool\./s)
  await bea.getByRole("main").getByRole("link", { name: "Posts" }).click()
  await expect.poll(() => alsoHere.textContent()).toBe("")
})

test("two people who type at the same time, in neighbouring paragraphs, both keep every letter", async ({
  page,
  faults,
}) => {
  const document = await openDocument(page, dev(), { title: "At once", body })
  const bea = await colleagueOpens(page, dev(), faults, "Bea Lund", document.id)
  const write = async (tab, after, words) => {
    await typeAfter(tab, after, " And")
    for (const word of words.split(/(?<= )/)) {
      // Leaving the window starts a save, so that saves and merges cross the next keys.
      await tab.evaluate(() => dispatchEvent(new Event("blur")))
      await tab.keyboard.type(word)
    }
    await untilSaved(tab)
  }
  const [mine, hers] = [" then sift it all again from a height.", " work fast so that it does not melt."]
  await Promise.all([write(page, "flour.", mine), write(bea, "butter.", hers)])
  const both = [`Sift the flour. And${mine}`, `Rub in the butter. And${hers}`, "Bake until golden."]
  expect((await document.read()).fields.body).toBe(both.join("\n\n"))
  for (const tab of [page, bea]) await expect.poll(() => paragraphs(tab)).toEqual(both)
})

test("a change that arrives keeps the cursor, and is not what undo takes back", async ({ page }) => {
  const document = await openDocument(page, dev(), { title: "Cursor", body })
  await typeAfter(page, "the butter", " quickly")
  await untilSaved(page)
  const theirs = (await document.read()).fields.body.replace("Sift", "First, sift").replace("golden", "brown")
  await document.save({ fields: { body: theirs } })
  await page.getByText("First, sift").waitFor()
  await page.keyboard.insertText("!")
  expect((await paragraphs(page))[1]).toBe("Rub in the butter quickly!.")
  for (let times = 0; times < 3; times++) await page.keyboard.press("ControlOrMeta+z")
  expect(await paragraphs(page)).toEqual(["First, sift the flour.", "Rub in the butter.", "Bake until brown."])
})

test("a change that arrives in a plain text box keeps the cursor", async ({ page }) => {
  const document = await openDocument(page, dev(), { title: "Boxes", summary: "one three" })
  await box(page, "Summary").evaluate((input) => (input.focus(), input.setSelectionRange(3, 3)))
  await document.save({ fields: { summary: "zero one three four" } })
  await expect.poll(() => box(page, "Summary").inputValue()).toBe("zero one three four")
  await page.keyboard.insertText(" two")
  await untilSaved(page)
  expect((await document.read()).fields.summary).toBe("zero one two three four")
})

test.for(["Title", "Summary"])(
  "undo in the %s takes back one's own edit and not a colleague's",
  async (name, { page }) => {
    const field = name.toLowerCase()
    const document = await openDocument(page, dev(), { title: "Undo", [field]: "one two" })
    await box(page, name).press("End")
    for (const _ of " two") await page.keyboard.press("Backspace")
    await untilSaved(page)
    await document.save({ fields: { [field]: "zero one" } })
    await expect.poll(() => box(page, name).inputValue()).toBe("zero one")
    for (const _ of " two!") await page.keyboard.press("ControlOrMeta+z")
    await page.keyboard.insertText("!")
    await untilSaved(page)
    expect((await document.read()).fields[field]).toBe("zero one two!")
  },
)

test("what is typed while a merge is under way is merged too", async ({ page }) => {
  const document = await openDocument(page, dev(), { title: "Under way", body })
  await stopNews(page)
  const { made } = await holdNext(page, "PATCH", saves)
  await typeAfter(page, "flour.", " Once.")
  const letThrough = await made
  await document.save({ fields: { body: body.replace("golden", "brown") } })
  await page.keyboard.insertText(" Twice.")
  await letThrough()
  await untilSaved(page)
  expect((await document.read()).fields.body).toBe(body.replace("golden", "brown").replace(".", ". Once. Twice."))
})

test("a merge whose answer is lost doubles nothing", async ({ page, faults }) => {
  const document = await openDocument(page, dev(), { title: "Lost merge", body })
  await stopNews(page)
  await document.save({ fields: { body: body.replace("golden", "brown") } })
  const loseAnswer = async (route) => {
    await api(dev(), `/documents/${document.id}`, route.request().postDataJSON(), "PATCH")
    await page.keyboard.insertText(" Twice.")
    await route.abort()
  }
  await page.route(saves, loseAnswer, { times: 1 })
  await typeAfter(page, "flour.", " Once.")
  const expected = body.replace("golden", "brown").replace(".", ". Once. Twice.")
  await expect.poll(async () => (await document.read()).fields.body).toBe(expected)
  expect(faults.splice(0)).toEqual([expect.stringContaining("ERR_FAILED")])
})

for (const [choice, middle] of [
  ["Keep both", ["Rub in the lard.", "Rub in the oil."]],
  ["Keep mine", ["Rub in the oil."]],
  ["Keep theirs", ["Rub in the lard."]],
] as const) {
  test(`a true conflict shows both texts, and “${choice}” keeps every other change`, async ({ page }) => {
    const document = await openDocument(page, dev(), { title: choice, body })
    await stopNews(page)
    const theirs = await document.save({ fields: { body: body.replace("Sift", "Weigh").replace("butter", "lard") } })
    await replaceWords(page, "butter", "oil")
    await replaceWords(page, "golden", "brown")
    const sides = ["Theirs", "Mine"].map((name) => page.getByRole("group", { name, exact: true }))
    expect(await Promise.all(sides.map((side) => side.textContent()))).toEqual([
      "TheirsRub in the lard.",
      "MineRub in the oil.",
    ])
    if (choice === "Keep both") await expectAccessible(page, "true-conflict")
    await button(page, choice).click()
    await untilSaved(page)
    const expected = ["Weigh the flour.", ...middle, "Bake until brown."]
    expect(await paragraphs(page)).toEqual(expected)
    expect((await document.read()).fields.body).toBe(expected.join("\n\n"))
    const { versions } = await api(dev(), `/documents/${document.id}/versions`)
    expect(versions.map(({ version }) => version)).toContain(theirs.version)
  })
}

for (const [when, typesFirst] of [
  ["its save", true],
  ["the publish itself", false],
]) {
  test(`publishing stops and shows a change that ${when} meets`, async ({ page }) => {
    const document = await openDocument(page, dev(), { title: `Stopped by ${when}`, body })
    await stopNews(page)
    await document.save({ fields: { body: body.replace("Sift the flour.\n\n", "") } })
    const { made } = await holdNext(page, "PATCH", saves)
    if (typesFirst) await box(page, "Summary").fill("Short pastry")
    await button(page, "Publish").click()
    if (typesFirst) await made.then((letThrough) => letThrough())
    const dialog = page.getByRole("dialog", { name: "Stopped: this has just changed" })
    await dialog.getByRole("deletion").filter({ hasText: "flour" }).waitFor()
    if (typesFirst) await expectAccessible(page, "overtaken")
    expect((await document.read()).status).toBe("draft")

    await button(page, "Back to the editor").click()
    expect(await paragraphs(page)).toEqual(["Rub in the butter.", "Bake until golden."])
    await button(page, "Publish").click()
    await button(page, "Live").waitFor()
  })
}

test("a publish whose reply is lost says that it may be live, and then shows that it is", async ({ page, faults }) => {
  const document = await openDocument(page, dev(), { title: "Unanswered", body })
  await page.route("**/api/admin/documents/*/publish*", async (route) => {
    await route.fetch()
    await route.abort()
  })
  await button(page, "Publish").click()
  await page.getByText("may be live all the same").waitFor()
  await button(page, "Publish changes").waitFor()
  expect(await visit(await document.read())).toContain("Sift the flour.")
  expect(faults.splice(0)).toEqual([expect.stringContaining("ERR_FAILED")])
})
