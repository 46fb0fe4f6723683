import type { Page } from "playwright-core"
import { expect } from "vitest"
import { openSite } from "./browser.ts"
import type { Dev } from "./dev.ts"

/** A request under /api/admin that must succeed. Gives the reply's JSON. */
export const api = async (dev: Dev, path: string, body?: unknown, method?: string) => {
  const reply = await dev.site(`/api/admin${path}`, body, method)
  const text = await reply.text()
  expect(reply.status, text).toBeLessThan(300)
  return text === "" ? undefined : JSON.parse(text)
}

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true })

export const box = (page: Page, name: string) => page.getByRole("textbox", { name, exact: true })

export const untilSaved = (page: Page) =>
  page
    .getByRole("status", { name: "Saving" })
    .filter({ hasText: /^Saved$/ })
    .waitFor()

/** Types at the end of the Markdown body. */
export const append = async (page: Page, text: string) => {
  await box(page, "Body").focus()
  await page.keyboard.press("ControlOrMeta+End")
  await page.keyboard.insertText(text)
}

/** Makes a document through the API, and opens it in the editor. */
export const openDocument = async (page: Page, dev: Dev, fields: object, collection = "posts") => {
  const { id, version, url } = await api(dev, "/documents", { collection, fields })
  await openSite(page, dev, `/documents/${id}`)
  await untilSaved(page)
  return {
    id,
    version,
    url,
    read: () => api(dev, `/documents/${id}`),
    save: (edits: object) => api(dev, `/documents/${id}`, edits, "PATCH"),
  }
}

/** A PNG of one pixel. */
export const pixel = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
  "base64",
)
