/**
 * The console in Chromium, against a real `pawl dev` that the file's tests share:
 *
 *   const { test, dev } = browserSuite({ empty: false })
 *   test("…", async ({ page }) => { await openSite(page, dev(), "/media") })
 *
 * A test fails if its page logs an error, throws, breaks the content security policy or asks another host for anything,
 * or if the site's console shows words that are meant for programmers.
 */
import axe from "axe-core"
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core"
import { afterAll, test as base, beforeAll, expect } from "vitest"
import { type Dev, type DevOptions, startDev } from "./dev.ts"
import { browserPath } from "./findBrowser.ts"
import { watchWords } from "./plainWords.ts"

// Chromium logs each refusal of the API as an error. The console shows those, and tests cause them on purpose.
const isRefusal = (text: string, url: string) =>
  /status of 4\d\d/.test(text) && /^\/(api|control)\//.test(URL.parse(url)?.pathname ?? "")

const watch = (page: Page, faults: Array<string>) => {
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message))
  page.on("console", (message) => {
    if (message.type() === "error" && !isRefusal(message.text(), message.location().url)) {
      faults.push(`${message.text()} (${message.location().url})`)
    }
  })
  page.on("request", (request) => {
    if (/^https?:\/\/(?!(?:127\.0\.0\.1|localhost)[:/])/.test(request.url())) faults.push(`Asked for ${request.url()}`)
  })
}

/** With null for `options`, the tests start their own server. */
export const browserSuite = (options: DevOptions | null = {}, contextOptions: BrowserContextOptions = {}) => {
  let browser: Browser | undefined
  let dev: Dev | undefined
  if (browserPath !== undefined) {
    beforeAll(async () => {
      await Promise.all([
        chromium.launch({ executablePath: browserPath }).then((launched) => (browser = launched)),
        options && startDev(options).then((started) => (dev = started)),
      ])
    })
    afterAll(() => Promise.all([browser?.close(), dev?.stop()]))
  }

  const test = base.extend<{ page: Page; faults: Array<string> }>({
    /** What went wrong so far. A test that causes a fault on purpose takes it out. */
    faults: async ({ skip }, use) => {
      skip(browserPath === undefined, "No browser")
      const faults: Array<string> = []
      await use(faults)
      expect(faults).toEqual([])
    },
    page: async ({ faults }, use) => {
      const context = await browser!.newContext({
        viewport: { width: 1440, height: 900 },
        locale: "en-GB",
        timezoneId: "Europe/London",
        reducedMotion: "reduce",
        ...contextOptions,
      })
      context.setDefaultTimeout(60_000)
      context.on("page", (page) => watch(page, faults))
      await watchWords(context, faults)
      await context.addInitScript(() =>
        addEventListener("securitypolicyviolation", (event) =>
          console.error(`${event.violatedDirective} refused ${event.blockedURI} at ${event.sourceFile}`),
        ),
      )
      await use(await context.newPage())
      await context.close()
    },
  })
  return { test, dev: () => dev! }
}

/** Signs in as the admin that `pawl dev` made, and opens a screen of the site's console. */
export const openSite = async (page: Page, dev: Dev, route = "/") => {
  const link: { url: string } = await (await dev.site("/api/admin/local-sign-in", undefined, "POST")).json()
  const token = new URLSearchParams(link.url.split("?")[1]).get("token")
  await page.request.post(`${dev.siteUrl}/api/auth/link`, { data: { token } })
  await page.goto(`${dev.siteUrl}/admin/#${route}`)
}

/** Signs in with the operator's token, and opens a screen of the cron console. */
export const openCron = async (page: Page, dev: Dev, route = "/") => {
  await page.goto(`${dev.cronUrl}/#${route}`)
  await page.getByLabel("Your name").fill("Ada")
  await page.getByLabel("Operator token").fill(dev.cronToken)
  await page.getByRole("button", { name: "Sign in" }).click()
  await page.getByRole("main").and(page.locator("#content")).waitFor()
}

/** Waits until nothing on the page says that it is loading, and nothing is fading in. */
export const settled = async (page: Page) => {
  await page.locator("h1").first().waitFor({ state: "attached" })
  await expect.poll(() => page.locator('[aria-busy="true"]').count()).toBe(0)
  await page.evaluate(async () => {
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))
    const finite = document.getAnimations().filter(({ effect }) => effect?.getTiming().iterations !== Infinity)
    await Promise.allSettled(finite.map(({ finished }) => finished))
  })
}

/**
 * Fails on any serious or critical finding of axe, in light and in dark, and if the page scrolls sideways on a phone.
 * With PAWL_SCREENSHOTS set to a folder, it also saves the four views there under `name`.
 */
export const expectAccessible = async (page: Page, name: string) => {
  const folder = process.env.PAWL_SCREENSHOTS
  const desktop = page.viewportSize()!
  const eachScheme = async (size: string, check: (view: string) => Promise<void>) => {
    for (const colorScheme of size === "phone" && !folder ? (["light"] as const) : (["dark", "light"] as const)) {
      await page.emulateMedia({ colorScheme })
      await page.locator(`html[data-mantine-color-scheme="${colorScheme}"]`).waitFor()
      await settled(page)
      if (folder) await page.screenshot({ path: `${folder}/${name}-${size}-${colorScheme}.png` })
      await check(`${name}, ${size}, ${colorScheme}`)
    }
  }
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source)
  await eachScheme("desktop", async (view) => {
    const { violations }: axe.AxeResults = await page.evaluate(
      "axe.run({ iframes: false, preload: false, resultTypes: ['violations'] })",
    )
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)}\n${node.failureSummary}`))
    expect.soft(serious, view).toEqual([])
  })
  await page.setViewportSize({ width: 390, height: 844 })
  await eachScheme("phone", async (view) => {
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), view).toBeLessThanOrEqual(390)
  })
  await page.setViewportSize(desktop)
}

/** The error that a screen reader says after the input's label, or false if it has none. */
export const errorOf = (input: Locator) =>
  expect.poll(() =>
    input.evaluate((element) => {
      const ids = element.getAttribute("aria-describedby")?.split(" ") ?? []
      return element.ariaInvalid === "true" && ids.map((id) => document.getElementById(id)?.textContent).join(" ")
    }),
  )
