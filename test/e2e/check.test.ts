import { readFileSync } from "node:fs"
import { once } from "node:events"
import { createServer } from "node:http"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { adminJson } from "../support/bulkRuns.ts"
import { pawl } from "../support/cli.ts"
import { startDev } from "../support/dev.ts"

it("checks what `npm start` starts, twice at once", { timeout: 300_000 }, async () => {
  const dev = await startDev({ jobs: "example", ticks: true })
  onTestFinished(dev.stop)
  const [first, second] = await Promise.all([dev.pawl("check", "--json"), dev.pawl("check", "--out", "report.json")])
  expect(second.status, second.stdout).toBe(0)
  const named = (wanted) => first.json().checks.flatMap(({ name, status }) => (status === wanted ? name : []))
  // These are workerd's own errors, read by the code that is deployed.
  expect(named("ok")).toEqual(expect.arrayContaining(["timed-out step", "duplicate instance", "unknown instance"]))
  expect(named("ok")).toEqual(
    expect.arrayContaining(["trigger", "alarm", "gate", "sender", "ledger load", "workflow", "D1 queries", "plugins"]),
  )
  expect(named("not-applicable")).toEqual(expect.arrayContaining(["purge", "D1 distance", "plugin CPU limit"]))
  expect((await adminJson(dev, "/runs?workflow=CheckPlatform")).runs).toMatchObject([{ status: "complete" }])

  expect(first.json().local).toEqual(["cron", "site"])
  expect(second.stdout).toContain("no proof of Cloudflare: cron, site")
  expect(second.stderr).toMatch(/Checked 21\/21\nWrote report.json/)

  const shown = first.stdout + second.stdout + readFileSync(join(dev.folder, "report.json"), "utf8")
  for (const secret of [dev.cronToken, dev.siteToken, "127.0.0.1"]) expect(shown).not.toContain(secret)

  const env = { PAWL_SITE_URL: dev.siteUrl, PAWL_SITE_TOKEN: "not-the-token" }
  const refused = await pawl(["check", "--quick", "--json"], { cwd: dev.folder, env })
  expect([refused.status, JSON.parse(refused.stdout).checks]).toMatchObject([
    1,
    [
      { name: "site", status: "failed" },
      { name: "cron", status: "not-applicable" },
    ],
  ])
})

it("says where it looks if there is no deployment", async () => {
  expect(await pawl(["check"])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/PAWL_CRON_URL.*PAWL_SITE_URL/),
  })
})

/** A server that answers everything with a web page. */
const signInPage = async () => {
  const requests = []
  const server = createServer((request, response) => {
    requests.push(request.url)
    response.writeHead(200, { "content-type": "text/html" }).end("<html>")
  }).listen(0, "127.0.0.1")
  onTestFinished(() => void server.close())
  await once(server, "listening")
  const url = `http://127.0.0.1:${server.address().port}`
  return {
    requests,
    env: { PAWL_SITE_URL: url, PAWL_SITE_TOKEN: "token", PAWL_CRON_URL: url, PAWL_CRON_TOKEN: "token" },
  }
}

it.each(["no/such/report.json", "."])("refuses --out %s before it checks anything", async (out) => {
  const { requests, env } = await signInPage()
  const { status, stderr } = await pawl(["check", "--out", out], { env })
  expect([status, stderr, requests]).toEqual([1, expect.stringContaining(out), []])
})

it.each(["cron status", "site health"])("pawl %s also says when a web page answers", async (command) => {
  const { stderr } = await pawl(command.split(" "), { env: (await signInPage()).env })
  expect(stderr).toContain("answered with a web page")
})
