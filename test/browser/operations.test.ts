/** The tests share one site, and each leaves it as the next expects. */

import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { gunzipSync } from "node:zlib"
import { expect } from "vitest"
import { browserSuite, expectAccessible, openSite } from "../support/browser.ts"

const { test, dev } = browserSuite()
const button = (page, name: string | RegExp) => page.getByRole("button", { name, exact: true })
const statusOf = async (path: string) => (await fetch(dev().siteUrl + path)).status

const choose = async (page, name: string, files: unknown) => {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, name).click()])
  await chooser.setFiles(files)
}
const download = async (page, name: string) => {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).first().click()])
  return {
    name: file.suggestedFilename(),
    mimeType: "application/octet-stream",
    buffer: readFileSync(await file.path()),
  }
}
const fileOf = (name: string, text: string) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) })

const wordpress = `<rss xmlns:wp="http://wordpress.org/export/1.2/" xmlns:content="http://purl.org/rss/1.0/modules/content/">
<channel><wp:wxr_version>1.2</wp:wxr_version><link>https://old.example</link><item>
<title>Pruning pears</title><link>https://old.example/pears/</link><content:encoded>In winter. [contact-form]</content:encoded>
<wp:post_id>7</wp:post_id><wp:post_date_gmt>2020-02-01 09:00:00</wp:post_date_gmt><wp:post_name>pears</wp:post_name>
<wp:status>publish</wp:status><wp:post_type>post</wp:post_type></item></channel></rss>`

const ghost = JSON.stringify({
  db: [
    {
      meta: { version: "5.0.0" },
      data: {
        posts: [
          {
            id: "1",
            title: "Grafting",
            slug: "grafting",
            html: "<p>In spring.</p>",
            status: "published",
            type: "post",
            published_at: "2021-03-01T09:00:00.000Z",
          },
        ],
      },
    },
  ],
})

test("import a Markdown folder, a WordPress export and a Ghost export, and export it all", async ({ page }) => {
  const folder = join(dev().folder, "orchard")
  mkdirSync(join(folder, "posts"), { recursive: true })
  writeFileSync(
    join(folder, "posts/apples.md"),
    "---\ntitle: Storing apples\ndate: 2019-10-01\nurl: /apples/\n---\nCool and dark.\n",
  )
  writeFileSync(join(folder, "posts/plums.md"), "---\ntitle: Plums\ndraft: true\n---\nTo be written.\n")
  await openSite(page, dev(), "/import")
  await choose(page, "Choose a folder", folder)
  await expectAccessible(page, "import")
  await button(page, "Import").click()
  await page.getByRole("row", { name: /Storing apples.*Published.*Created/ }).waitFor()
  await page.getByRole("row", { name: /Plums.*Draft.*Created/ }).waitFor()

  await choose(page, "Choose a file", fileOf("wordpress.xml", wordpress))
  await button(page, "Import").click()
  await page.getByRole("row", { name: /Pruning pears/ }).waitFor()
  await page.getByText("contact-form").waitFor()
  await expectAccessible(page, "import-report")

  // It is over one part of an upload.
  const padding = " ".repeat(9_000_000)
  const parts = []
  page.on("request", (request) => request.method() === "PUT" && parts.push(request.url().split("/").at(-1)))
  await choose(page, "Choose a file", fileOf("ghost.json", `${ghost.slice(0, -1)}${padding}}`))
  await button(page, "Import").click()
  await page.getByRole("row", { name: /Grafting/ }).waitFor()
  expect(parts).toEqual(["1", "2"])
  expect(await Promise.all(["/apples/", "/pears/", "/grafting/"].map(statusOf))).toEqual([200, 200, 200])

  await choose(page, "Choose a file", await download(page, "Export as Markdown"))
  await button(page, "Import").click()
  await expect.poll(() => page.getByRole("table", { name: "Imported documents" }).getByRole("row").count()).toBe(1 + 4)
  expect(await page.getByText("Created", { exact: true }).count()).toBe(0)
})

test("rewind, limited to a collection and whole, and undo", async ({ page }) => {
  await openSite(page, dev(), "/time-travel")
  const before = page.getByRole("link", { name: "Rewind to before" })
  await before.first().waitFor()
  await expectAccessible(page, "time-travel")
  await page.locator(".mantine-Timeline-item", { hasText: "Pruning pears" }).last().locator(before).click()
  const pears = page.getByRole("row", { name: /Pruning pears/ })
  await pears.waitFor()
  await page.getByLabel("Collection").selectOption("pages")
  await page.getByText("Nothing to take back").waitFor()
  await page.getByLabel("Collection").selectOption("")
  await pears.waitFor()
  await expectAccessible(page, "rewind")
  expect(await statusOf("/pears/")).toBe(200)

  await button(page, /^Rewind \d+ changes$/).click()
  await button(page, "Rewind").click()
  await page.getByText(/^Took back/).waitFor()
  expect(await Promise.all(["/apples/", "/pears/"].map(statusOf))).toEqual([200, 404])
  await expectAccessible(page, "rewound")

  await page.getByRole("link", { name: "Undo this rewind" }).click()
  await button(page, /^Undo \d+ changes$/).click()
  await button(page, "Undo").click()
  await page.getByText(/^Took back/).waitFor()
  expect(await statusOf("/pears/")).toBe(200)
})

test("a rewind's preview shows what an edit changed", async ({ page }) => {
  const file = join(dev().folder, "orchard/posts/apples.md")
  writeFileSync(file, readFileSync(file, "utf8").replace("Cool and dark.", "Warm and bright."))
  const { runId } = (await dev().pawl("site", "import", "orchard", "--overwrite", "--json")).json()
  await openSite(page, dev(), `/time-travel/rewind?undo=${runId}`)
  await button(page, "Compare Storing apples").click()
  await expect.poll(() => page.getByRole("dialog").innerText()).toMatch(/Warm and bright.*Cool and dark/s)
  await expectAccessible(page, "rewind-comparison")
})

test("a rewind's preview names the time typed, and compares what visitors will get", async ({ page }) => {
  const admin = async (method, path, body) => {
    const headers = { authorization: `Bearer ${dev().siteToken}`, "content-type": "application/json" }
    const reply = await fetch(`${dev().siteUrl}/api/admin${path}`, { method, headers, body: JSON.stringify(body) })
    return reply.json()
  }
  const { id, url } = await admin("POST", "/documents", { collection: "posts", fields: { title: "Medlars" } })
  const save = (title) => admin("PATCH", `/documents/${id}`, { fields: { title } })
  const publish = async (title) => {
    await admin("POST", `/documents/${id}/publish`, {})
    await expect.poll(async () => (await fetch(dev().siteUrl + url)).text()).toContain(title)
  }
  await publish("Medlars")
  const { version } = await save("Unfinished draft")
  await save("Wrecked")
  await publish("Wrecked")

  await openSite(page, dev(), `/time-travel/rewind?before=${version + 1}`)
  await expect.poll(() => page.getByRole("row", { name: /Unfinished draft/ }).innerText()).toContain("Now “Wrecked”")
  await button(page, "Compare Unfinished draft").click()
  await expect
    .poll(() => page.getByRole("dialog").innerText())
    .toMatch(/What visitors see.*Wrecked.*Medlars.*The draft.*Wrecked.*Unfinished draft/s)
  await expectAccessible(page, "rewind-visitors")

  await openSite(page, dev(), "/time-travel/rewind")
  const typed = await page.getByLabel("Back to").inputValue()
  const minute = await page.evaluate((local) => new Date(local).toLocaleTimeString([], { timeStyle: "short" }), typed)
  await expect.poll(() => page.getByText(/goes back to how it was/).innerText()).toContain(minute)
  await admin("DELETE", `/documents/${id}`, {})
})

test("back up, download, and replace the site from that file", async ({ page }) => {
  await openSite(page, dev(), "/backups")
  await page.getByText("No backup yet").waitFor()
  await button(page, "Back up now").click()
  await page.getByText("The backup is made and verified").waitFor()
  const archive = await download(page, "Download")
  expect(gunzipSync(archive.buffer).includes("Pruning pears")).toBe(true)
  await expectAccessible(page, "backups")

  writeFileSync(join(dev().folder, "quinces.md"), "---\ntitle: Quinces\ndate: 2022-10-01\nurl: /quinces/\n---\nLate.\n")
  await dev().pawl("site", "import", "quinces.md")
  expect(await statusOf("/quinces/")).toBe(200)

  const replace = async () => {
    await page.getByText("The site as it is now is backed up").waitFor()
    expect(await button(page, "Replace the site").isDisabled()).toBe(true)
    await page.getByLabel("Type “replace” to go on").fill("replace")
    const from = page.url()
    await button(page, "Replace the site").click()
    await page.waitForURL((url) => url.href !== from)
  }
  await choose(page, "Restore from a file", archive)
  await page.getByRole("dialog").waitFor()
  await expectAccessible(page, "replace")
  await replace()
  await page.getByText("The site is restored and open").waitFor()
  expect(await Promise.all(["/pears/", "/quinces/"].map(statusOf))).toEqual([200, 404])

  await button(page, "Return to the site as it was").click()
  await replace()
  await expect.poll(() => statusOf("/quinces/")).toBe(200)
  await page.getByText("The site is restored and open").waitFor()
})

test("Health shows a failed run with its cause, retries it, and rebuilds search", async ({ page }) => {
  await dev().site("/api/admin/collections", { id: "jams" })
  await dev().site("/api/admin/documents", { collection: "jams", fields: { title: "Apples" } })
  await dev().site("/api/admin/collections/jams", { urlPattern: "/{slug}" }, "PATCH")
  const cause = "/jams/apples would be at /apples"
  await openSite(page, dev(), "/health")
  await button(page, "Rebuild search").click()
  await page.getByText("Search is rebuilt from 4 documents").waitFor()
  await expectAccessible(page, "health")
  await page.getByRole("table", { name: "Failed runs" }).getByRole("link").click()
  await page.getByRole("main").getByRole("alert").getByText(cause).waitFor()
  await expectAccessible(page, "run")
  await button(page, "Retry").click()
  await button(page, "Retry the run").click()
  await page.getByText("The run is started again.").waitFor()
})
