import { readFileSync } from "node:fs"
import { afterAll, beforeEach, expect } from "vitest"
import { browserSuite, expectAccessible, openCron } from "../support/browser.ts"
import { cronClient } from "../support/cronClient.ts"
import { startFencedApp } from "../support/fencedApp.ts"

const yearly = (id: string, more = {}) => ({ id, path: `/api/cron/${id}`, schedule: "0 0 1 1 *", ...more })
const moved = yearly("renew-domains")
const many = Array.from({ length: 997 }, (_, index) => yearly(`tenant-${index}`))
const jobs = [moved, yearly("close-books"), ...many, yearly("send-digest", { timeoutSeconds: 1, drainSeconds: 1 })]

const app = await startFencedApp()
afterAll(app.stop)
const { test, dev } = browserSuite({
  jobs: { jobs },
  env: { ...app.env, CRON_CONTROL_ENABLED_JOBS: "renew-domains,close-books,send-digest" },
})
const cron = () => cronClient(dev().cronUrl, dev().cronToken, fetch)
const runsOf = (job: string) => app.runs.filter((run) => run.job === job)
const button = (page, name: string) => page.getByRole("button", { name, exact: true })

let abandoned: Promise<unknown> | undefined
beforeEach(async () => {
  if (dev() === undefined) return
  app.gateOrigin = dev().cronUrl
  // A caller that takes a slot and is never heard of again. It turns unknown while the other tests run.
  await (abandoned ??= cron().gate("send-digest", { kind: "acquire", owner: "vercel", id: "never-reported" }))
})

test("doctor, handover and rollback", async ({ page }) => {
  await openCron(page, dev(), "/handover")
  await page.getByRole("link", { name: moved.id }).waitFor()
  await expectAccessible(page, "cron-shadow")
  await page.getByRole("link", { name: moved.id }).click()
  await page.getByRole("status").getByText("No slot was due yet").waitFor()
  await button(page, "Run the doctor").click()
  await page.getByText("was not called").waitFor()
  expect(app.requests).toEqual([])
  await button(page, "Probe the route").click()
  await page.getByText("The route is fenced").waitFor()

  await button(page, "Hand over to Pawl").click()
  await button(page, "Hand over").click()
  await page.getByText("Pawl owns this job. At").waitFor()
  await cron().post(`/jobs/${moved.id}/backfill`, { from: "2020-01-01", to: "2020-01-02" })
  await button(page, "Finish the handover").click()
  await page.getByText("Pawl runs this job.").waitFor()
  await expectAccessible(page, "cron-handover")
  const [receipt] = await Promise.all([page.waitForEvent("download"), button(page, "Receipt").click()])
  expect(JSON.parse(readFileSync(await receipt.path(), "utf8"))).toMatchObject({
    to: "cloudflare",
    by: "Ada (operator token)",
  })

  await button(page, "Roll back to Vercel").click()
  await button(page, "Roll back").click()
  await page.getByText("Make sure that vercel.json has").waitFor()
  await page.reload()
  expect(await app.vercel(moved)).toBe(200)
  await page.getByText("Vercel runs this job.").waitFor()
  expect(runsOf(moved.id).map(({ owner }) => owner)).toEqual(["cloudflare", "vercel"])
})

test("stop, resume, run now and backfill, each in the audit trail", async ({ page }) => {
  await cron().own("close-books")
  await openCron(page, dev(), "/jobs/close-books")
  await button(page, "Stop").click()
  await page.getByLabel("Why").fill("The ledger is being audited")
  await page.keyboard.press("Enter")
  await button(page, "Resume").waitFor()
  expect(await cron().get("/jobs/close-books")).toMatchObject({ stopped: true, gateStopped: true })
  expect(await button(page, "Run now").isDisabled()).toBe(true)
  await button(page, "Resume").click()

  await button(page, "Run now").click()
  await button(page, "Run it").click()
  await page.getByRole("img", { name: "Recent slots: 1 succeeded" }).waitFor()

  await button(page, "Backfill").click()
  await page.getByLabel("From", { exact: false }).and(page.locator("input")).fill("2020-01-01T00:00")
  await page.getByRole("dialog").getByLabel("To").fill("2021-06-01T00:00")
  await page.getByText("2 slots fell when Pawl was not watching").waitFor()
  await expectAccessible(page, "cron-backfill")
  await button(page, "Run 2 slots").click()
  await page.getByRole("img", { name: "Recent slots: 3 succeeded" }).waitFor()
  expect(runsOf("close-books")).toHaveLength(3)

  await page.getByRole("link", { name: "Audit trail" }).click()
  await page.getByRole("heading", { name: "Audit trail" }).waitFor()
  await page.getByRole("row", { name: /Ada.*Stop close-books.*The ledger is being audited/ }).waitFor()
  await expectAccessible(page, "cron-audit")
})

test("of 1,000 jobs, the overview draws a page with the blocked one first, and finds any", async ({ page }) => {
  await expect
    .poll(async () => (await cron().get("/jobs/send-digest")).status, { timeout: 90_000, interval: 500 })
    .toBe("blocked")
  await openCron(page, dev())
  await page
    .getByRole("list", { name: "Needs attention" })
    .getByRole("link", { name: "Resolve: send-digest" })
    .waitFor()
  expect(await page.getByRole("img", { name: "Recent slots" }).count()).toBe(50)
  await page.getByLabel("Find a job").fill("Tenant-996")
  await page.getByRole("link", { name: "tenant-996" }).waitFor()
})

test("an alert's link leads through signing in to resolving the unknown run", async ({ page }) => {
  await openCron(page, dev(), "/jobs/send-digest")
  await page.getByRole("heading", { name: "Resolve an unknown run" }).waitFor({ timeout: 90_000 })
  await page.getByText("It may have done all of its work, some of it, or none.").waitFor()
  await expectAccessible(page, "cron-resolve")
  await page.getByLabel("It did all of its work").check()
  await page.getByLabel("What you found").fill("The provider shows all 412 mails as sent")
  expect(await button(page, "Resolve this run").isDisabled()).toBe(true)
  for (const check of await page.getByRole("checkbox").all()) await check.check()
  await button(page, "Resolve this run").click()

  await page.getByRole("row", { name: /Succeeded.*Resolved by Ada.*: The provider shows/ }).waitFor()
  expect(await cron().get("/jobs/send-digest")).toMatchObject({ operation: null, stopped: false, gateStopped: false })
  expect(runsOf("send-digest")).toEqual([])
})

test("a job that does not exist is said not to", async ({ page }) => {
  await openCron(page, dev(), "/jobs/nope")
  await page.getByRole("alert").getByText('no job "nope"').waitFor()
})
