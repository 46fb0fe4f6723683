/** Hours of history take a virtual clock, so here the console's requests go to the Worker in memory. */
import { expect } from "vitest"
import { browserSuite, expectAccessible, openCron } from "../support/browser.ts"
import { at, minute, startCron } from "../support/cron.ts"
import { serveCron } from "../support/cronInBrowser.ts"

const { test, dev } = browserSuite()

const jobs = [
  {
    id: "sync-orders",
    schedule: "*/5 * * * *",
    idempotent: true,
    retries: 0,
    description: "Copies new orders to the warehouse.",
  },
  { id: "send-digest", schedule: "*/15 * * * *" },
  { id: "warm-cache", schedule: "*/10 * * * *" },
]

const aMorning = async () => {
  const cron = await startCron({ start: "03:59:00", jobs })
  const wobble = (modulus: number) => ((cron.now() / minute) ** 2 * 7919) % modulus
  const { runUntil } = cron
  // The app takes a moment to start.
  cron.app.front = (request, fenced) => cron.sleep(Math.round(30 + wobble(121))).then(() => fenced(request))
  cron.app.handle = async ({ job, slot, report }) => {
    const isDown = slot === at("10:40") || slot === at("10:45")
    await cron.sleep(isDown ? 9000 : Math.round(2200 + wobble(2311)))
    if (job === "send-digest" && slot === at("11:30")) await cron.sleep(60 * minute)
    if (isDown && job === "sync-orders") return new Response("The warehouse did not answer", { status: 502 })
    report(`Copied ${wobble(89) + 3} orders`)
    return Response.json({ ok: true })
  }
  for (const { id } of jobs) await cron.own(id)
  await runUntil("09:01")
  await cron.inject(({ target }) => (target === "storage" ? "fail" : undefined))
  await cron.waitUntil("09:09:50")
  await cron.heal()
  await cron.waitUntil("09:10:05")
  await runUntil("11:11")
  await cron.post("/jobs/sync-orders/stop?scope=all&note=Warehouse maintenance")
  await runUntil("11:27")
  await cron.post("/jobs/sync-orders/resume?scope=all")
  await runUntil("11:42")
  return cron
}

const serve = (page, cron) => serveCron(page, cron, dev().cronToken)

test("run-time jobs are listed from every shard, shown with their call, and deleted", async ({ page }) => {
  const cron = await startCron({ jobs: [{ id: "send-digest" }], env: { CRON_CONTROL_SHARD_JOBS: 2 } })
  const reminder = { path: "/api/remind", headers: { "x-tenant": "acme" }, body: { user: 7, plan: "team" } }
  await cron.put("remind-7", { ...reminder, at: "2027-01-04T12:01:30Z" })
  await cron.put("remind-8", { ...reminder, at: "2027-03-01T09:00Z" })
  await cron.put("report-acme", {
    path: "/api/report",
    schedule: "0 9 * * MON",
    timezone: "Asia/Tokyo",
    jitterSeconds: 60,
  })
  await cron.put("poll-acme", { path: "/api/poll", schedule: "*/15 * * * * *" })
  await cron.runUntil("12:04:05")
  await serve(page, cron)
  await openCron(page, dev())
  await page.getByRole("row", { name: /remind-7 Once, at .*Finished/ }).waitFor()
  await page.getByText("4 made at run time").waitFor()
  await expectAccessible(page, "cron-runtime-jobs")
  await page.getByRole("link", { name: "poll-acme" }).click()
  await page.getByRole("row", { name: /12:03:45.* Succeeded/ }).waitFor()
  await expectAccessible(page, "cron-seconds")
  await page.goBack()
  await page.getByRole("link", { name: "remind-7" }).click()
  await page.getByText('"plan": "team"').waitFor()
  await page.getByText("The job is cleared on").waitFor()
  await expectAccessible(page, "cron-single-call")
  await page.getByRole("button", { name: "Delete" }).click()
  await page.getByRole("button", { name: "Delete the job" }).click()
  await page.getByText("3 made at run time").waitFor()
})

test("a job's page tells its morning, and says so when the Worker stops answering", async ({ page, faults }) => {
  await serve(page, await aMorning())
  await openCron(page, dev(), "/jobs/sync-orders")
  await page.getByRole("img", { name: "Recent slots: 44 succeeded, 3 skipped, 2 failed, 1 missed" }).waitFor()
  await page.getByRole("img", { name: /^Duration: median [234](\.\d)? s, longest 9/ }).waitFor()
  await page.getByRole("row", { name: /11:25 3 slots, from .*11:15 Skipped/ }).waitFor()
  await page.getByRole("row", { name: /10:45 Failed .*502/ }).waitFor()
  await expectAccessible(page, "cron-job")
  await page.getByRole("button", { name: "Older" }).click()
  await page.getByRole("row", { name: /10:15 Succeeded/ }).waitFor()

  await page.getByRole("navigation").getByRole("link", { name: "Jobs" }).click()
  await page.getByRole("link", { name: "Resolve: send-digest" }).waitFor()
  await expectAccessible(page, "cron-overview")
  await page.getByRole("link", { name: "Resolve: send-digest" }).click()
  await page.getByText("The handler may still be at work, so this is possible in 3 min").waitFor()

  await page.route("**/control/**", (route) => route.abort())
  await page.getByText("This is how things stood at").waitFor()
  await page.close()
  expect(faults.splice(0).filter((fault) => !fault.includes("net::ERR_FAILED"))).toEqual([])
})
