import { expect } from "vitest"
import { browserSuite, expectAccessible, openCron, openSite } from "../support/browser.ts"

const { test, dev } = browserSuite()

test("each Worker serves its half under a strict policy, and nothing else as an asset", async ({ page }) => {
  for (const url of [`${dev().siteUrl}/admin`, dev().cronUrl]) {
    const reply = await page.request.get(url)
    expect(reply.headers()["content-security-policy"]).toMatch(/^default-src 'self';/)
    expect(reply.headers()["content-security-policy"]).not.toContain("script-src")
    let script = await page.request.get(new URL(/src="(.+?)"/.exec(await reply.text())![1], url).href)
    if (script.url().endsWith("/start.js")) {
      expect(script.headers()["cache-control"]).toContain("must-revalidate")
      script = await page.request.get(new URL(/"(.+?)"/.exec(await script.text())![1], url).href)
    }
    expect(script.headers()["cache-control"]).toContain("immutable")
  }
  expect(await (await page.request.get(`${dev().siteUrl}/administration`)).text()).toContain("A new site")
})

test("the site's shell", async ({ page }) => {
  await openSite(page, dev(), "/account")
  await page.getByRole("link", { name: "Posts" }).waitFor()
  await expectAccessible(page, "account")
  await page.getByRole("button", { name: "account and appearance" }).click()
  await page.getByRole("menuitem", { name: "Sign out" }).click()
  await page.getByRole("heading", { name: "Sign in" }).waitFor()
  await expectAccessible(page, "sign-in")
})

test("the cron console takes only the operator's token, and keeps it out of the address", async ({ page }) => {
  await page.goto(dev().cronUrl)
  await page.getByLabel("Your name").fill("Ada")
  await page.getByLabel("Operator token").fill("wrong")
  await page.keyboard.press("Enter")
  await page.getByText("The bearer is neither").waitFor()
  await expectAccessible(page, "cron-sign-in")
  await openCron(page, dev())
  expect(page.url()).not.toContain(dev().cronToken)
})

test("a script that breaks the policy is refused, and noticed", async ({ page, faults }) => {
  await page.goto(dev().cronUrl)
  await page.evaluate(() => document.head.append(Object.assign(document.createElement("script"), { text: "1" })))
  await expect.poll(() => faults.join()).toContain("script-src-elem refused inline")
  faults.length = 0
})

test("a screen that is first opened offline says so, and appears once the connection is back", async ({
  page,
  faults,
}) => {
  await openSite(page, dev(), "/account")
  await page.getByLabel("Your name").waitFor()
  await page.context().setOffline(true)
  await page.getByRole("link", { name: "Redirects" }).click()
  await page.getByRole("button", { name: "Try again" }).click()
  await page.getByText("There is still no connection.").waitFor()
  await page.goBack()
  await page.getByLabel("Your name").waitFor()
  await page.goForward()
  await page.getByText("Check your connection", { exact: true }).waitFor()
  await page.context().setOffline(false)
  await page.getByRole("button", { name: "New redirect" }).waitFor()
  const others = faults.filter(
    (fault) => !/ERR_INTERNET_DISCONNECTED|dynamically imported module|preload CSS/.test(fault),
  )
  faults.splice(0, faults.length, ...others)
})
