import type { Page } from "playwright-core"
import type { Dev } from "./dev.ts"
import { api, untilSaved } from "./editor.ts"
import { watchWords } from "./plainWords.ts"

let joined = 0

/** Invites an editor, who opens the document in a browser of their own. It closes with `page`. */
export const colleagueOpens = async (page: Page, dev: Dev, faults: Array<string>, name: string, id: string) => {
  const context = await page.context().browser()!.newContext({ reducedMotion: "reduce" })
  page.once("close", () => void context.close())
  context.setDefaultTimeout(60_000)
  context.on("weberror", (fault) => faults.push(`${name}: ${fault.error().stack}`))
  await watchWords(context, faults)
  const { url } = await api(dev, "/people", { email: `colleague${joined++}@example.org`, name, role: "editor" })
  const token = new URLSearchParams(url.split("?")[1]).get("token")
  await context.request.post(`${dev.siteUrl}/api/auth/link`, { data: { token, password: "a long enough password" } })
  const theirs = await context.newPage()
  await theirs.goto(`${dev.siteUrl}/admin/#/documents/${id}`)
  await untilSaved(theirs)
  return theirs
}

/** The page hears of no one else's change until it saves. */
export const stopNews = (page: Page) =>
  page.route("**/presence", (route) =>
    route.request().method() === "PUT"
      ? route.fulfill({ json: { others: [], collectionVersion: 1 } })
      : route.continue(),
  )

/** Holds back the page's next request of this kind. Gives, once it is made, the way to let it through. */
export const holdNext = async (page: Page, method: string, url: string | RegExp) => {
  const held = Promise.withResolvers<() => Promise<void>>()
  let isTaken = false
  await page.route(url, (route) => {
    if (isTaken || route.request().method() !== method) return route.fallback()
    isTaken = true
    return held.resolve(() => route.continue())
  })
  return { made: held.promise }
}
