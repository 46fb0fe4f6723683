import { readFileSync } from "node:fs"
import { describe, expect } from "vitest"
import { paragraphs, pastePicture, typeAfter } from "../support/body.ts"
import { browserSuite, errorOf, expectAccessible, openSite } from "../support/browser.ts"
import { api, append, box, button, openDocument, pixel, untilSaved } from "../support/editor.ts"
import { sampler } from "../richText/sampler.ts"

const { test, dev } = browserSuite()

const openBody = async (page, body, title = "Rich") => {
  const document = await openDocument(page, dev(), { title, body })
  const stored = async () => (await document.read()).fields.body
  return { ...document, expectBody: () => expect.poll(() => page.keyboard.press("ControlOrMeta+s").then(stored)) }
}

const expectFocus = (target) =>
  expect.poll(() => target.evaluate((element) => element === document.activeElement)).toBe(true)

const paste = (page, data) =>
  box(page, "Body").evaluate((target, data) => {
    const clipboardData = new DataTransfer()
    for (const [type, text] of Object.entries(data)) clipboardData.setData(type, text)
    target.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }))
  }, data)

const clipboard = (name) => ({ "text/html": readFileSync(`test/browser/fixtures/clipboard/${name}.html`, "utf8") })

test("shows every construct, and typing one word changes only that word", async ({ page }) => {
  await page.route("**/{media/*.png,i%20con.png}", (route) => route.fulfill({ body: pixel, contentType: "image/png" }))
  const body = sampler.replaceAll("\n", "\r\n")
  const { expectBody } = await openBody(page, body)
  const text = box(page, "Body")
  expect(await text.getByRole("heading").allTextContents()).toEqual(["Setext heading", "Closed heading"])
  expect(await text.getByRole("columnheader").allTextContents()).toEqual(["Left", "Centre", "Right"])
  expect(await text.getByRole("link", { name: "reference" }).getAttribute("href")).toBe("https://ref.example")
  expect(await text.locator("pre[data-source]").first().textContent()).toContain("<p>Raw HTML</p>")
  await typeAfter(page, "wrapped", " tightly")
  await typeAfter(page, "Centre", " most")
  await typeAfter(page, "Raw", " old")
  await text.getByRole("checkbox").last().click()
  const edited = body
    .replace("wrapped", "wrapped tightly")
    .replace("Centre", "Centre most")
    .replace("Raw", "Raw old")
    .replace("[ ]", "[x]")
  await expectBody().toBe(edited)
  await typeAfter(page, "12", "")
  await expectAccessible(page, "rich-text")
  for (let step = 0; step < 4; step++) await page.keyboard.press("ControlOrMeta+z")
  await expectBody().toBe(body)
})

test("writes a post with every kind of block by keyboard alone", async ({ page }) => {
  const { keyboard } = page
  await api(dev(), "/documents", { collection: "pages", fields: { title: "Keeping butter" } })
  const headers = { authorization: `Bearer ${dev().siteToken}` }
  await fetch(`${dev().siteUrl}/api/admin/media?name=pie.png`, { method: "POST", headers, body: pixel })
  const { expectBody } = await openBody(page, null)
  const text = box(page, "Body")
  const press = async (...keys) => {
    for (const key of keys) await keyboard.press(key)
  }
  const type = async (keys) => {
    for (const key of keys) await (key === "\t" ? press("Tab") : keyboard.type(key))
  }
  const reach = async (target) => {
    await target.waitFor()
    for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
      expect(presses).toBeLessThan(40)
      await press("Tab")
    }
  }
  const answer = async (input, words, ...keys) => {
    await expectFocus(input)
    await type(words)
    await press(...keys)
    await page.getByRole("dialog").waitFor({ state: "detached" })
    await expectFocus(text)
  }

  await reach(text)
  await type("## Pies\nA **cold** `fat`, see ")
  await press("ControlOrMeta+k")
  await answer(page.getByRole("combobox", { name: "Address" }), "", "Escape")
  await press("ControlOrMeta+k")
  await expectFocus(page.getByRole("combobox", { name: "Address" }))
  await type("keeping b")
  await expect
    .poll(() => page.getByRole("option").allTextContents())
    .toEqual([expect.stringContaining("Keeping butter")])
  await expectAccessible(page, "rich-link")
  await answer(page.getByRole("combobox", { name: "Address" }), "", "Enter")
  await type(".")
  await press("ControlOrMeta+Alt+f")
  await type("Or lard.")
  await press("ControlOrMeta+Enter")
  await type("\n- one\ntwo")
  await press("Tab", "Enter", "Enter", "Enter")
  await type("> Said\n\n[] Bake")
  await press("ControlOrMeta+Enter")
  await type("\n\n/")
  await expectAccessible(page, "rich-slash")
  await type("ta")
  await press("ArrowDown")
  const chosen = await text.getAttribute("aria-activedescendant")
  expect(await page.locator(`[id="${chosen}"]`).textContent()).toBe("Table")
  await type("\nFat\tShare")
  await press("Alt+F10")
  await expectFocus(button(page, "Add a row above"))
  await press("End", "ArrowLeft", "ArrowLeft", "ArrowLeft", "Enter")
  await expectFocus(text)
  await press("Tab", "Alt+F10", "End", "ArrowLeft", "Enter")
  await type("Lard\t1|2\n\n```\nlet a")
  await press("Shift+Tab")
  await expectFocus(page.getByRole("combobox", { name: "Language" }))
  await type("rust")
  await press("Escape", "ControlOrMeta+Enter")
  await type("/embed\n")
  await expectFocus(box(page, "Address or embed code"))
  await type("https://example.org/film\n")
  await errorOf(box(page, "Address or embed code")).toContain("Pages show only these players")
  await press("ControlOrMeta+a")
  await answer(box(page, "Address or embed code"), "https://youtu.be/abc\tA film", "Enter")
  await type("/pic\n")
  await reach(page.getByRole("button", { name: "pie.png" }))
  await answer(page.getByRole("button", { name: "pie.png" }), "", "Enter")
  await press("ArrowLeft")
  await type("A pie")
  await press("Shift+Tab")
  await expectFocus(button(page, "Add alt text"))
  await press("Enter")
  await answer(box(page, "Alt text"), 'Golden "crust"', "Enter")

  await expectBody().toSatisfy((body) => body?.includes("Golden"))
  const { fields, id } = await api(dev(), `/documents/${page.url().split("/").at(-1)}`)
  expect(fields.body.replace(/media_\w+/, "ID").split("\n\n")).toEqual([
    "## Pies",
    "A **cold** `fat`, see [Keeping butter](/keeping-butter).[^1]",
    "- one\n  - two",
    "> Said",
    "- [x] Bake",
    "| Fat | Share |\n| --- | ---: |\n| Lard | 1\\|2 |",
    "```rust\nlet a\n```",
    '<iframe src="https://www.youtube-nocookie.com/embed/abc" title="A film" width="640" height="360" allowfullscreen></iframe>',
    '<figure><img src="/media/ID/pie.png" alt="Golden &quot;crust&quot;"><figcaption>A pie</figcaption></figure>',
    "[^1]: Or lard.",
  ])
  const { url } = await api(dev(), `/documents/${id}/publish`, {}).then(() => api(dev(), `/documents/${id}`))
  const html = await (await fetch(dev().siteUrl + url)).text()
  for (const part of ["<figcaption>A pie", "<iframe", 'class="footnotes"', "language-rust", "<td"])
    expect(html).toContain(part)
})

test("inserts from the toolbar's menu, and changes a link with the mouse", async ({ page }) => {
  const { expectBody } = await openBody(page, "See [this](/old).")
  const insert = async (name) => {
    await button(page, "Insert").click()
    await page.getByRole("menuitem", { name }).click()
  }
  await box(page, "Body").getByRole("link").click()
  await button(page, "Edit link").click()
  await page.getByRole("combobox", { name: "Address" }).fill("www.example.org")
  await button(page, "Set link").click()
  await page.getByRole("dialog").waitFor({ state: "detached" })
  await append(page, "")
  await insert("Embed")
  await expectFocus(box(page, "Address or embed code"))
  await page.keyboard.insertText(
    '<iframe style="border:0" src="https://open.spotify.com/embed/track/1" height="152"></iframe>',
  )
  await page.keyboard.press("Enter")
  await page.getByRole("dialog").waitFor({ state: "detached" })
  await insert("HTML")
  await expectFocus(box(page, "Body"))
  await page.keyboard.type("<details>*a*</details>")
  await expectBody().toBe(
    'See [this](https://www.example.org).\n\n<iframe src="https://open.spotify.com/embed/track/1" height="152" allowfullscreen></iframe>\n\n<details>*a*</details>',
  )
})

describe("pastes cleanly", () => {
  test("from Google Docs, with its pictures sent to the library", async ({ page }) => {
    const { expectBody, read } = await openBody(page, null)
    await box(page, "Body").focus()
    await paste(page, clipboard("docs"))
    await expectBody().toContain("/media/")
    expect((await read()).fields.body.replace(/media_\w+/, "ID").split("\n\n")).toEqual([
      "## Pastry",
      "Keep it **cold** *always*, as [they say](https://example.org/butter). Run `chill` on 1 m<sup>2</sup>.",
      "- Flour\n  - Sifted",
      "| Oven | |\n| --- | --- |\n| Hot<br>Dry | 220 |",
      "- [x] Bake",
      expect.stringMatching(/^!\[\]\(\/media\/ID\/\w+\.png\)$/),
    ])
  })

  test("from Word, and says which pictures it left behind", async ({ page }) => {
    const { expectBody } = await openBody(page, null)
    await box(page, "Body").focus()
    await paste(page, clipboard("word"))
    await page.getByText("1 picture did not come with the text").waitFor()
    await expectBody().toBe(
      "## Minutes\n\nThe **pie** was *admired*. It cost \\*5.[^1]\n\n1. Carve\n   - Thinly\n2. Serve\n\n> Never again.\n\n[^1]: In guineas.",
    )
  })

  test("Markdown, plain lines, addresses, and what was cut", async ({ page }) => {
    const { expectBody } = await openBody(page, "Read this")
    await append(page, "")
    await page.keyboard.press("ControlOrMeta+Shift+ArrowLeft")
    await page.getByRole("button", { name: "Bold" }).waitFor()
    await expect.poll(() => page.evaluate("String(getSelection())")).toBe("this")
    await paste(page, { "text/plain": "https://example.org/a" })
    for (const words of ["one\ntwo", "https://vimeo.com/1", "* a\n* **b**\n"]) {
      await page.keyboard.press("Enter")
      await paste(page, { "text/plain": words })
    }
    const film = '<iframe src="https://player.vimeo.com/video/1" width="640" height="360" allowfullscreen></iframe>'
    await expectBody().toBe(`Read [this](https://example.org/a)\n\none\n\ntwo\n\n${film}\n\n* a\n* **b**`)
    const before = await box(page, "Body").innerHTML()
    for (const key of ["a", "x", "v"]) await page.keyboard.press(`ControlOrMeta+${key}`)
    await expect.poll(() => box(page, "Body").innerHTML()).toBe(before)
  })
})

test("keeps a pasted footnote apart from one of the same number, and pasted lines within their cell", async ({
  page,
}) => {
  const { expectBody } = await openBody(page, "Ours.[^1]\n\n| Cell |\n|-|\n\nEnd.\n\n[^1]: Our note.")
  await typeAfter(page, "End.", " ")
  await paste(page, { "text/plain": "Theirs.[^1]\n\n[^1]: Their note." })
  await typeAfter(page, "Cell", " ")
  await paste(page, { "text/html": "<p>one</p><ul><li><b>two</b></li></ul>" })
  await expectBody().toBe(
    "Ours.[^1]\n\n| Cell one<br>**two** |\n|-|\n\nEnd. Theirs.[^2]\n\n[^2]: Their note.\n\n[^1]: Our note.",
  )
})

test("shows a trashed post without letting it change, and refuses a paste that is past the limits", async ({
  page,
}) => {
  const { id, read, version } = await openBody(page, "- [ ] [One](/one)")
  await append(page, "")
  await paste(page, { "text/html": `<hr><pre>${"x\n".repeat(200_001)}</pre><hr>` })
  await page.getByText("That was not added, as it has more than 200,000 lines.").waitFor()
  expect(await read()).toMatchObject({ version })
  await api(dev(), `/documents/${id}`, undefined, "DELETE")
  await page.reload()
  await page.getByText("This is in the trash").waitFor()
  await box(page, "Body").getByRole("checkbox").click()
  await box(page, "Body").getByRole("link").click()
  await page.keyboard.type("x")
  expect(await box(page, "Body").getByRole("checkbox").isChecked()).toBe(false)
  expect(await paragraphs(page)).toEqual(["One"])
  await expectAccessible(page, "rich-read-only")
})

test("keeps the place of a picture while it uploads, through typing", async ({ page }) => {
  const { expectBody } = await openBody(page, "One.\n\nTwo.")
  const { promise: typed, resolve } = Promise.withResolvers<void>()
  await page.route("**/api/admin/media?*", (route) => typed.then(() => route.continue()))
  await typeAfter(page, "One.", "")
  await pastePicture(page, "slow.png")
  await page.getByText("Uploading slow.png").waitFor()
  await append(page, " Three.")
  resolve()
  await box(page, "Body").locator("figure img").waitFor({ state: "attached" })
  await page.keyboard.insertText(" Four.")
  await expectBody().toMatch(/^One\.\n\n!\[\]\(\S+\)\n\nTwo\. Three\. Four\.$/)
})

test("switches to the source and back, and remembers which", async ({ page }) => {
  const { expectBody } = await openBody(page, "One  __two__\n")
  await button(page, "Markdown").click()
  await expect.poll(() => paragraphs(page)).toEqual(["One  __two__"])
  await expectFocus(button(page, "Markdown"))
  await append(page, "# Three")
  await expectAccessible(page, "rich-source")
  await untilSaved(page)
  await page.reload()
  await expect.poll(() => paragraphs(page)).toEqual(["One  __two__", "# Three"])
  await button(page, "Markdown").click()
  await box(page, "Body").getByRole("heading", { name: "Three" }).waitFor()
  await append(page, "!")
  await button(page, "Markdown").click()
  await page.locator(".cm-content").waitFor()
  await page.keyboard.press("Escape")
  await page.keyboard.insertText("#")
  await expectBody().toBe("One  __two__\n## Three!")
})

test.for(["rich text", "the source"])(
  "in %s, a change from outside keeps the cursor and is not undone",
  async (mode, { page }) => {
    const { expectBody, save } = await openBody(page, "One.\n\nTwo and more.\n\nThree.")
    if (mode === "the source") await button(page, "Markdown").click()
    await page.locator(mode === "the source" ? ".cm-content" : ".rich-text").waitFor()
    await typeAfter(page, "Two", " mine")
    await expectBody().toContain("mine")
    await untilSaved(page)
    await save({ fields: { body: "Zero.\n\nOne.\n\nSo Two mine and more.\n\nThree!" } })
    await page.evaluate('document.dispatchEvent(new Event("visibilitychange", { bubbles: true }))')
    await page.getByText("Zero.").waitFor()
    await page.keyboard.insertText(" too")
    await expectBody().toBe("Zero.\n\nOne.\n\nSo Two mine too and more.\n\nThree!")
    for (let step = 0; step < 4; step++) await page.keyboard.press("ControlOrMeta+z")
    await expectBody().toBe("Zero.\n\nOne.\n\nSo Two and more.\n\nThree!")
  },
)

test("keeps each mode's undo while the other is shown", async ({ page }) => {
  const { expectBody } = await openBody(page, "One.\r\n\r\nTwo.")
  const switchTo = async (editor) => {
    await button(page, "Markdown").click()
    await page.locator(editor).focus()
  }
  await typeAfter(page, "One", " rich")
  await switchTo(".cm-content")
  await typeAfter(page, "Two", " plain")
  await switchTo(".rich-text")
  await page.keyboard.press("ControlOrMeta+z")
  await expectBody().toBe("One.\r\n\r\nTwo plain.")
  await switchTo(".cm-content")
  await page.keyboard.press("ControlOrMeta+z")
  await expectBody().toBe("One.\r\n\r\nTwo.")
})

test("pastes every word of a figure, of a summary and of what only looks like a tag", async ({ page }) => {
  const { expectBody } = await openBody(page, "Start.")
  await typeAfter(page, "Start.", " ")
  await paste(page, { "text/plain": "A Vec<String> and <kbd>K</kbd>" })
  await page.keyboard.press("Enter")
  const figure = '<figure><img src="https://example.org/a.png"><div>By Ann</div></figure>'
  await paste(page, { "text/html": `<details><summary>Why</summary>Because</details>${figure}` })
  await expectBody().toBe(
    "Start. A Vec\\<String> and <kbd>K</kbd>\n\nWhy\n\nBecause\n\n![](https://example.org/a.png)\n\nBy Ann",
  )
})

test("takes text from an input method, through a save and a change from outside", async ({ page }) => {
  const { expectBody, save } = await openBody(page, "One.\n\n- **太字**")
  const chromium = await page.context().newCDPSession(page)
  const compose = (text) =>
    chromium.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length })
  await append(page, "")
  for (const text of ["n", "に", "にほ"]) await compose(text)
  await untilSaved(page)
  await save({ fields: { body: "One more.\n\n- **太字にほ**" } })
  await page.evaluate('document.dispatchEvent(new Event("visibilitychange", { bubbles: true }))')
  await page.getByText("One more.").waitFor()
  await compose("にほん")
  await chromium.send("Input.insertText", { text: "日本" })
  await expectBody().toBe("One more.\n\n- **太字日本**")
})

test("loads its code only on its screen, and the source's only when asked", async ({ page }) => {
  const scripts = []
  page.on("response", (reply) => reply.url().endsWith(".js") && scripts.push(reply.text()))
  const loaded = async () => {
    const code = (await Promise.all(scripts)).join()
    return { rich: code.includes("ProseMirror"), source: code.includes("cm-scroller") }
  }
  await api(dev(), "/documents", { collection: "posts", fields: { title: "Lazy", body: "One." } })
  await openSite(page, dev(), "/content/posts")
  await page.getByRole("link", { name: "Lazy" }).waitFor()
  expect(await loaded()).toEqual({ rich: false, source: false })
  await page.getByRole("link", { name: "Lazy" }).click()
  await box(page, "Body").waitFor()
  expect(await loaded()).toEqual({ rich: true, source: false })
  await button(page, "Markdown").click()
  await expect.poll(loaded).toEqual({ rich: true, source: true })
})

test("works by touch on a phone", async ({ page }) => {
  const phone = await page
    .context()
    .browser()!
    .newContext({ viewport: { width: 390, height: 700 }, isMobile: true, hasTouch: true })
  const small = await phone.newPage()
  const { expectBody } = await openBody(small, "One.\n\n- [ ] Bake")
  await box(small, "Body").getByRole("checkbox").tap()
  await box(small, "Body").getByText("One.").tap()
  await expectFocus(box(small, "Body"))
  await button(small, "Heading").tap()
  await expectFocus(box(small, "Body"))
  await small.keyboard.press("End")
  await small.keyboard.type("\n/")
  await small.getByRole("option", { name: "Table" }).tap()
  await small.keyboard.type("Fat")
  await button(small, "Add a column after").tap()
  expect(await small.evaluate(() => document.documentElement.scrollWidth)).toBe(390)
  if (process.env.PAWL_SCREENSHOTS) await small.screenshot({ path: `${process.env.PAWL_SCREENSHOTS}/rich-touch.png` })
  await button(small, "Undo").tap()
  await expectBody().toMatch(/^## One\.\n\n\| Fat \| \| \|\n[^]*- \[x\] Bake$/)
  await phone.close()
})
