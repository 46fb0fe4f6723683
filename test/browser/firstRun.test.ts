import { rmSync } from "node:fs"
import { expect, onTestFinished } from "vitest"
import { runWorker } from "../../src/layers/node/runWorker.ts"
import { browserSuite, expectAccessible } from "../support/browser.ts"
import { temporaryFolder } from "../support/cli.ts"
import { startDev } from "../support/dev.ts"
import { box, button, untilSaved } from "../support/editor.ts"

const { test } = browserSuite(null)

const token = "the-deployment's-own-token-0123456789"

/** `pawl dev` makes an admin, so the site's Worker runs by itself here. */
const newSite = async () => {
  const stateDirectory = temporaryFolder()
  const variables = { PAWL_LOCAL: "1", SITE_ADMIN_TOKEN: token }
  const worker = await runWorker({ config: "wrangler.site.toml", port: 0, stateDirectory, variables, allowedHosts: [] })
  onTestFinished(async () => {
    await worker.dispose()
    rmSync(stateDirectory, { recursive: true, force: true })
  })
  return (await worker.ready).origin
}

test("from setup to a first published post, and down again", async ({ page }) => {
  const origin = await newSite()
  await page.goto(`${origin}/admin`)
  await page.getByLabel("Admin token").fill("a guess")
  await page.getByLabel("Your name").fill("Ada")
  await page.getByLabel("Email").fill("ada@example.org")
  await page.getByLabel("Password", { exact: true }).fill("a long enough password")
  await button(page, "Continue").click()
  await page.getByText("Setup needs the Worker's secret").waitFor()
  await expectAccessible(page, "setup-admin")
  await page.getByLabel("Admin token").fill(token)
  await button(page, "Continue").click()

  await page.getByLabel("Site title").fill("Ada's notes")
  await page.getByRole("radio", { name: "The example site" }).click()
  await expectAccessible(page, "setup-site")
  await button(page, "Finish").click()
  await page.getByRole("list", { name: "Steps" }).getByRole("img", { name: "Complete" }).first().waitFor()
  await page.getByRole("link", { name: "Open the console" }).and(page.locator('[data-variant="filled"]')).click()
  await page.getByRole("link", { name: "Recipes" }).waitFor()

  await page.getByRole("link", { name: "Write", exact: true }).click()
  await box(page, "Title").fill("Hel")
  await untilSaved(page)
  await page.keyboard.insertText("lo, world")
  await box(page, "Body").pressSequentially("My *first* post.")
  await button(page, "Publish").click()
  await button(page, "Live").click()
  await page.getByRole("list", { name: "Steps" }).getByText("Render the page").waitFor()
  await expectAccessible(page, "published")
  const live = await (await fetch(`${origin}/posts/hello-world`)).text()
  expect(live).toContain("My <em>first</em> post.")
  expect(live).toMatch(/Ada(&#39;|')s notes/)

  await button(page, "More ways to publish").click()
  await page.getByRole("menuitem", { name: "Unpublish" }).click()
  await button(page, "Unpublish").click()
  await button(page, "Taken down").waitFor()
  expect((await fetch(`${origin}/posts/hello-world`)).status).toBe(404)
})

test("a setup link leads to a blank site, and a reset link to a new password", async ({ page }) => {
  const origin = await newSite()
  const follow = async () => {
    const headers = { authorization: `Bearer ${token}` }
    const reply = await page.request.post(`${origin}/api/admin/recover-admin`, { headers, data: {} })
    await page.goto((await reply.json()).url)
  }
  await follow()
  await page.getByLabel("Your name").fill("Ada")
  await page.getByLabel("Email").fill("ada@example.org")
  await page.getByLabel("Password", { exact: true }).fill("a long enough password")
  await button(page, "Continue").click()
  await page.getByLabel("Site title").fill("Blank")
  await button(page, "Finish").click()
  await button(page, "Add the example site").waitFor()
  await expectAccessible(page, "blank-site")

  await follow()
  await page.getByLabel("Password", { exact: true }).fill("another long password")
  await button(page, "Save and sign in").click()
  await page.getByRole("heading", { name: "Hello, Ada" }).waitFor()
  await page.context().clearCookies()
  await page.reload()
  await page.getByLabel("Email").fill("ada@example.org")
  await page.getByLabel("Password", { exact: true }).fill("a long enough password")
  await button(page, "Sign in").click()
  await page.getByRole("alert").waitFor()
  await page.getByLabel("Password", { exact: true }).fill("another long password")
  await button(page, "Sign in").click()

  await page.setViewportSize({ width: 390, height: 844 })
  await button(page, "Open the navigation").click()
  await page.getByRole("dialog").getByRole("link", { name: "Pages" }).waitFor()
  await expectAccessible(page, "navigation")
  await page.getByRole("dialog").getByRole("link", { name: "Pages" }).click()
  await page.getByText("Nothing here yet").waitFor()
})

test("pawl dev --setup links to the wizard", async ({ page }) => {
  const dev = await startDev({ args: ["--setup"] })
  onTestFinished(() => dev.stop())
  await page.goto(dev.signInUrl)
  await page.getByLabel("Your name").fill("Ada")
  await page.getByLabel("Email").fill("ada@example.org ")
  await page.getByLabel("Password", { exact: true }).fill("a long enough password")
  await button(page, "Continue").click()
  await page.getByText("Step 2 of 2").waitFor()
})
