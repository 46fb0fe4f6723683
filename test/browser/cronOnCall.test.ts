/** The console with 300 jobs, a colleague at work, and a network that fails. */
import { expect } from "vitest"
import { accessTeam } from "../support/access.ts"
import { browserSuite, expectAccessible, openCron } from "../support/browser.ts"
import { minute, startCron } from "../support/cron.ts"
import { serveCron } from "../support/cronInBrowser.ts"

const { test, dev } = browserSuite()

const button = (page, name: string | RegExp) => page.getByRole("button", { name, exact: true })
const link = (page, name: string) => page.getByRole("link", { name, exact: true })
const yearly = (id: string, more = {}) => ({ id, schedule: "0 0 1 1 *", ...more })
const tenants = (count: number) => Array.from({ length: count }, (_, index) => yearly(`tenant-${index}`))
const failing = () => new Response('{"error":"Card declined for order 7"}', { status: 500 })

const start = async (page, jobs, route: string, arrange = async (_cron): Promise<unknown> => undefined, more = {}) => {
  const cron = await startCron({ start: "11:59:30", apps: { web: { defaultOwner: "cloudflare" } }, jobs, ...more })
  await cron.runUntil("11:59:40")
  await arrange(cron)
  const network = await serveCron(page, cron, dev().cronToken)
  await openCron(page, dev(), route)
  return { cron, network, bo: cron.with({ "x-pawl-operator": "Bo" }) }
}

const allowLostReplies = async (page, faults: Array<string>) => {
  await page.close()
  expect(faults.splice(0).filter((fault) => !fault.includes("net::ERR_FAILED"))).toEqual([])
}

test("a double click runs a job once, and so does a second press after a lost reply", async ({ page, faults }) => {
  const { cron, network } = await start(page, [yearly("job")], "/jobs/job")
  // Each run is over before the next request comes.
  network.around = (send) => send().finally(() => cron.wait(1000))
  await button(page, "Run now").click()
  await page.getByText("a slot that falls due before it ends starts late or is skipped").waitFor()
  await button(page, "Run it").dblclick({ delay: 50 })
  await page.getByRole("img", { name: "Recent slots: 1 succeeded" }).waitFor()
  await page.getByRole("dialog").waitFor({ state: "detached" })

  const passing = network.around
  network.around = (send, request) =>
    passing(send, request).then((reply) => (request.method === "POST" ? undefined : reply))
  await button(page, "Run now").click()
  await button(page, "Run it").click()
  await page.getByText("could not be reached").waitFor()
  network.around = passing
  await button(page, "Run it").click()
  await page.getByRole("dialog").waitFor({ state: "detached" })
  await cron.wait(minute)
  expect(cron.app.runs).toHaveLength(2)
  await allowLostReplies(page, faults)
})

test("resolving does not lift a stop that a colleague makes while the form is open", async ({ page }) => {
  const { cron, network, bo } = await start(page, [yearly("job")], "/jobs/job", async (cron) => {
    cron.app.handle = failing
    await cron.post("/jobs/job/run")
    await cron.wait(1000)
  })
  await page.getByText("Card declined for order 7").first().waitFor()
  for (const check of await page.getByRole("checkbox").all()) await check.check()
  await page.getByLabel("What you found").fill("Nothing was charged")
  // The stop comes after the page's last refresh.
  network.around = async (send, { method }) => {
    if (method === "POST") await bo.post("/jobs/job/stop?scope=all&note=It bills twice")
    return send()
  }
  await button(page, "Resolve this run").click()
  await page.getByText("has changed since you looked at it").waitFor()
  network.around = (send) => send()
  await page
    .getByRole("status")
    .filter({ hasText: /Stopped by Bo.*It bills twice/ })
    .waitFor()
  expect(await page.getByLabel("Resume the job").isChecked()).toBe(false)
  await expectAccessible(page, "cron-resolve-stopped")
  await button(page, "Resolve this run").click()
  await page.getByText("Resolved, and left stopped.").waitFor()
  expect(await cron.get("/jobs/job")).toMatchObject({ operation: null, gateStopped: true })
  await link(page, "Jobs").last().click()
  await page
    .getByRole("list", { name: "Needs attention" })
    .getByText(/Stopped by Bo.*It bills twice/)
    .waitFor()
})

test("of 300 jobs, a failing one comes first, and an outage leads to a backfill of what it lost", async ({ page }) => {
  const often = Array.from({ length: 23 }, (_, index) => ({
    id: `poll-${index}`,
    schedule: "2 * * * *",
    latenessSeconds: 60,
  }))
  const jobs = [...often, ...tenants(276), { id: "zz-billing", schedule: "0 * * * *", idempotent: true, retries: 0 }]
  const { cron } = await start(page, jobs, "/", async (cron) => {
    cron.app.handle = ({ job }) => (job === "zz-billing" ? failing() : new Response())
    await cron.runUntil("12:00:50")
    await cron.inject(({ target }) => (target === "storage" ? "fail" : undefined))
    await cron.waitUntil("12:04:30")
    await cron.heal()
    await cron.runUntil("12:06")
  })
  await page.getByText("23 jobs lost slots").waitFor()
  expect(await page.getByRole("list", { name: "Needs attention" }).getByRole("link").first().innerText()).toBe(
    "zz-billing",
  )
  await expectAccessible(page, "cron-outage")

  await link(page, "Faults").click()
  const rows = page.getByRole("table", { name: "Faults" }).locator("tbody tr")
  await expect.poll(() => rows.count()).toBe(24)
  await expectAccessible(page, "cron-faults")
  await page.getByLabel("Outcome").selectOption("failed")
  await expect.poll(() => rows.count()).toBe(1)
  await link(page, "Jobs").click()
  await link(page, "See the slots").first().click()
  await expect.poll(() => rows.count()).toBe(23)
  await button(page, "Backfill these").click()
  await button(page, "Run 23 slots").click()
  await page.getByText("Queued 23 slots.").waitFor()
  await cron.wait(minute)
  await page.getByText("No such slots").waitFor()
  expect(cron.app.runs.filter(({ job }) => job.startsWith("poll"))).toHaveLength(23)
})

test("Back keeps the search and the page, and closes a dialog, whose button stays on a phone", async ({ page }) => {
  const long = "x".repeat(150)
  const odd = yearly("tenant-odd", { path: `/api/${long}`, description: `See https://wiki.example.com/${long}` })
  await start(page, [...tenants(299), odd], "/")
  await page.getByLabel("Find a job").fill("tenant-1")
  await page.waitForURL(/q=tenant-1/)
  await button(page, "3").click()
  await link(page, "tenant-199").click()
  await button(page, "Stop").click()
  await page.getByRole("dialog").waitFor()
  await page.goBack()
  await page.getByRole("dialog").waitFor({ state: "detached" })
  await link(page, "tenant-199").click()
  await page.getByRole("main").getByRole("link", { name: "Jobs" }).click()
  await link(page, "tenant-199").waitFor()
  expect([await page.getByLabel("Find a job").inputValue(), await link(page, "tenant-1").count()]).toEqual([
    "tenant-1",
    0,
  ])

  await page.setViewportSize({ width: 390, height: 844 })
  await page.getByLabel("Find a job").fill("odd")
  await link(page, "tenant-odd").click()
  await button(page, "Run now").click()
  const { x, width } = await button(page, "Run it").boundingBox()
  expect(x + width).toBeLessThanOrEqual(390)
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390)
})

test("old runs, the banner and the trail follow what happens, and a hanging Worker is said to", async ({
  page,
  faults,
}) => {
  const jobs = [{ id: "job", idempotent: true, retries: 0 }]
  const { cron, network, bo } = await start(page, jobs, "/jobs/job", async (cron) => {
    await cron.post("/jobs/job/stop")
    await cron.runUntil("12:00:50")
    await cron.post("/jobs/job/resume")
    await cron.runUntil("12:20:10")
  })
  await button(page, "Older").click()
  await page.getByRole("row", { name: /12:00.*Skipped/ }).waitFor()
  await bo.post("/jobs/job/backfill", { from: "2027-01-04T12:00Z", to: "2027-01-04T12:00Z" })
  await cron.wait(2000)
  await page.getByRole("row", { name: /12:00 Succeeded.*backfill/ }).waitFor()
  await page
    .getByRole("table", { name: "Audit trail" })
    .getByRole("row", { name: /Bo.*Backfill/ })
    .waitFor()

  await cron.gate("job", { kind: "acquire", owner: "vercel", id: "lost", unmarked: { method: "GET" } })
  cron.app.handle = failing
  await cron.runUntil("12:37:10")
  await page.getByRole("status").getByText("Latest: The handler answered 500").waitFor()

  network.around = () => new Promise(() => {})
  await page.getByText("This is how things stood at").waitFor()
  await allowLostReplies(page, faults)
})

test("a backfill leaves out by default the slots that Vercel ran before Pawl watched", async ({ page }) => {
  const { cron } = await start(
    page,
    [{ id: "job", schedule: "0 * * * *" }],
    "/jobs/job",
    async (cron) => {
      await cron.own()
      await cron.post("/jobs/job/stop")
      await cron.runUntil("12:10")
      await cron.post("/jobs/job/resume")
    },
    { apps: {} },
  )
  await button(page, "Backfill").click()
  await button(page, "Run 1 slot").click()
  await page.getByText("Queued 1 slot.").waitFor()
  await cron.wait(minute)
  expect(cron.app.runs.map(({ slot }) => new Date(slot).toISOString())).toEqual(["2027-01-04T12:00:00.000Z"])
})

test("many failed runs are resolved at once, and a maintenance window is opened and ended", async ({ page }) => {
  const { cron } = await start(page, tenants(3), "/faults", async (cron) => {
    cron.app.handle = failing
    for (const { id } of tenants(3)) await cron.post(`/jobs/${id}/run`)
    await cron.wait(1000)
  })
  await page.getByLabel("Choose all that are shown").check()
  await button(page, "Resolve 3 chosen").click()
  await page.getByLabel("Each run has ended").check()
  await page.getByLabel("What you found").fill("The provider was down")
  await button(page, "Resolve 3 runs").click()
  await page.getByText("Resolved 3 runs.").waitFor()
  expect((await cron.get("/jobs")).jobs.map(({ status }) => status)).toEqual(["idle", "idle", "idle"])

  await link(page, "Maintenance").click()
  await button(page, "New window").click()
  await page.getByLabel("For", { exact: true }).selectOption("web")
  await page.getByLabel("Why").fill("Database upgrade")
  await button(page, "Open it now").click()
  await page.getByRole("row", { name: /Open.*the app web.*Database upgrade/ }).waitFor()
  await expectAccessible(page, "cron-maintenance")
  expect((await cron.get("/jobs/tenant-0")).status).toBe("maintenance")
  await button(page, "End now").click()
  await button(page, "End the window").click()
  await page.getByText("No window is open or planned").waitFor()
})

test("an admin makes a viewer's token, which sees no buttons and stops when revoked; Access needs none", async ({
  page,
}) => {
  const team = accessTeam()
  const { cron, network } = await start(page, [yearly("job")], "/team", undefined, { env: team.env })
  cron.hosts.set(team.issuer, team.serve)
  await button(page, "Add a person").click()
  await page.getByLabel("Email address").fill("cy@example.com")
  await page.getByRole("radio", { name: "Operator" }).check()
  await button(page, "Give the role").click()
  await page.getByText("Operator of every app").waitFor()
  await button(page, "New token").click()
  await page.getByRole("textbox", { name: "Name" }).fill("wallboard")
  await page.getByRole("checkbox", { name: "web" }).check()
  await button(page, "Make the token").click()
  const token = await page.getByText(/^pawl_cron_/).innerText()
  await button(page, "Done").click()
  await page.getByText("Viewer of web").waitFor()
  await expectAccessible(page, "cron-team")

  await page.getByRole("button", { name: /account and appearance/ }).click()
  await page.getByRole("menuitem", { name: "Sign out" }).click()
  await page.getByLabel("Your token").fill(token)
  await button(page, "Sign in").click()
  await link(page, "Jobs").click()
  await link(page, "job").click()
  await page.getByText("No slots yet").waitFor()
  expect([await button(page, "Stop").count(), await link(page, "Team").count()]).toEqual([0, 0])
  await cron.send("DELETE", "/control/tokens/wallboard")
  await button(page, "Sign in").waitFor()

  network.headers = { "cf-access-jwt-assertion": team.token({ email: "cy@example.com" }, cron.now()) }
  await page.reload()
  await button(page, "Stop").click()
  await button(page, "Stop the job").click()
  await page.getByText("Stopped by cy@example.com").waitFor()
})
