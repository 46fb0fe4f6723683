import { expect } from "vitest"
import { browserSuite, expectAccessible } from "../support/browser.ts"

const { test, dev } = browserSuite()
const password = "seven turns of puff"

/** Chromium's virtual authenticator, which verifies its user without being asked. */
const plugIn = async (page) => {
  const devTools = await page.context().newCDPSession(page)
  await devTools.send("WebAuthn.enable")
  const options = {
    protocol: "ctap2",
    transport: "internal",
    hasResidentKey: true,
    hasUserVerification: true,
    isUserVerified: true,
  }
  await devTools.send("WebAuthn.addVirtualAuthenticator", { options })
}

/** A passkey needs a host name. */
const atLocalhost = (url) => url.replace("127.0.0.1", "localhost")
const open = (page, route) => page.goto(`${atLocalhost(dev().siteUrl)}/admin/#${route}`)
const button = (page, name) => page.getByRole("button", { name, exact: true })

const join = async (page, name, role) => {
  const { url } = await (await dev().site("/api/admin/people", { email: `${name}@example.org`, name, role })).json()
  await plugIn(page)
  await page.goto(atLocalhost(url))
  await page.getByLabel("Password").first().fill(password)
  await button(page, "Save and sign in").click()
}

test("an admin adds a passkey, signs in with it and requires them, and a newcomer must add one", async ({ page }) => {
  await join(page, "Ada", "admin")
  await page.getByRole("navigation").first().waitFor()
  await open(page, "/account")
  await page.getByLabel("Name for a new passkey").fill("Laptop")
  await button(page, "Add a passkey").click()
  await page.getByRole("group", { name: "Laptop" }).waitFor()
  await button(page, "Add a passkey").click()
  await page.getByText("This device already has a passkey").waitFor()

  await page.context().clearCookies()
  await page.reload()
  await button(page, "Use a passkey").click()
  await page.getByRole("group", { name: "(this one)" }).getByText("with a passkey").waitFor()
  await expectAccessible(page, "account")
  await button(page, "Sign out everywhere else").click()
  await expect.poll(() => page.getByText(/^Signed in /).count()).toBe(1)

  await open(page, "/people")
  await button(page, "Require passkeys…").click()
  await button(page, "Require passkeys").click()
  await page.getByText("Passkeys are required").waitFor()
  await expectAccessible(page, "people")

  await page.context().clearCookies()
  const other = await page.context().newPage()
  await page.close()
  await join(other, "Bea", "author")
  await other.getByRole("dialog", { name: "Add a passkey to go on" }).waitFor()
  await button(other, "Add a passkey").click()
  await other.getByRole("link", { name: "Posts" }).first().waitFor()

  await other.context().clearCookies()
  await other.reload()
  await other.getByLabel("Email").fill("bea@example.org")
  await other.getByLabel("Password").first().fill(password)
  await button(other, "Sign in").click()
  await other.getByText("This site requires your passkey").waitFor()
  await button(other, "Use a passkey").click()
  await other.getByRole("link", { name: "Posts" }).first().waitFor()
})
