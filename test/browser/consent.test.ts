import { expect } from "vitest"
import { connect, generations, oauthApp, transportTo } from "../support/agent.ts"
import { browserSuite, expectAccessible } from "../support/browser.ts"

const { test, dev } = browserSuite()

test("a person signs in, allows an agent into one collection, discards its work and revokes it", async ({ page }) => {
  const [email, password] = ["ada@example.org", "seven turns of puff"]
  const { url } = await (await dev().site("/api/admin/people", { email, name: "Ada", role: "editor" })).json()
  await dev().site("/api/auth/link", { token: url.split("token=")[1], password })

  const callback = `${dev().siteUrl}/search`
  const app = oauthApp(callback)
  const transport = () => transportTo(dev().siteUrl, { authProvider: app })
  await expect(connect(transport())).rejects.toThrow("Unauthorized")

  expect(app.kept.discoveryState.authorizationServerMetadata.client_id_metadata_document_supported).toBe(true)

  await page.goto(app.sentTo.href)
  await page.getByLabel("Email").fill(email)
  await page.getByLabel("Password").first().fill(password)
  await page.getByRole("button", { name: "Sign in" }).click()
  await page.getByRole("heading", { name: "Connect “Quill”?" }).waitFor()
  await page.getByPlaceholder("All collections").click()
  await page.getByRole("option", { name: "Posts" }).click()
  await page.keyboard.press("Escape")
  await expectAccessible(page, "consent")
  await page.getByRole("button", { name: "Allow" }).click()
  await page.waitForURL(`${callback}?*`)
  await transport().finishAuth(new URL(page.url()).searchParams)

  for (const generation of Object.keys(generations)) {
    const { client, call } = await connect(transport(), generation)
    expect(await call("describe_site")).toMatchObject({
      permissions: ["read", "write"],
      collections: [{ id: "posts" }],
    })
    expect(await call("add_media", { name: "a.txt", base64: btoa("Rye") })).toMatchObject({ size: 3 })
    expect(await call("create_document", { collection: "posts", fields: { title: "Rye" } })).toHaveProperty("release")
    await client.close()
  }

  await page.goto(`${dev().siteUrl}/admin/#/releases`)
  await page.getByRole("link", { name: "Changes by Quill" }).click()
  await page.getByText("Ada via Quill").first().waitFor()
  await page.getByRole("button", { name: "More" }).click()
  await page.getByRole("menuitem", { name: "Discard with its drafts…" }).click()
  await page.getByRole("button", { name: "Discard", exact: true }).click()
  await page.getByText("The release and its drafts are discarded.").waitFor()

  await page.goto(`${dev().siteUrl}/admin/#/tokens`)
  await page.getByText("only in Posts").waitFor()
  await expectAccessible(page, "tokens")
  await page.getByRole("button", { name: "Revoke…" }).click()
  await page.getByRole("button", { name: "Revoke", exact: true }).click()
  await page.getByText("No tokens").waitFor()
  await expect(connect(transport())).rejects.toThrow("Unauthorized")
})
