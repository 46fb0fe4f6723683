/** Hours of history and lost replies take a Worker in memory, so this sends the console's requests to one. */
import type { Page } from "playwright-core"
import { secrets } from "./cronClient.ts"

/** `around` stands between the page and the Worker, and gives undefined to lose the reply. */
export const serveCron = async (page: Page, cron, devToken: string) => {
  const network = {
    headers: {},
    around: (send: () => Promise<Response>, _request: Request): Promise<Response | undefined> => send(),
  }
  await page.clock.setFixedTime(cron.now())
  await page.route("**/control/**", async (route) => {
    const sent = route.request()
    const { pathname, search } = new URL(sent.url())
    const headers = new Headers({ ...sent.headers(), ...network.headers })
    if (headers.get("authorization") === `Bearer ${devToken}`)
      headers.set("authorization", `Bearer ${secrets.operator}`)
    const request = new Request(`https://cron.test${pathname}${search}`, {
      method: sent.method(),
      headers,
      body: sent.postData(),
    })
    const reply = await network.around(() => cron.fetch(request), request)
    if (reply === undefined) return route.abort()
    await route.fulfill({ status: reply.status, contentType: "application/json", body: await reply.text() })
  })
  return network
}
