/** Tokens, Access, keys and a receiver, through the CLI and on workerd. */
import { afterAll, expect, it } from "vitest"
import { accessTeam } from "../support/access.ts"
import { pawl } from "../support/cli.ts"
import { cronClient } from "../support/cronClient.ts"
import { startDev } from "../support/dev.ts"
import { startFencedApp } from "../support/fencedApp.ts"
import { listen, listenToFetch } from "../support/listen.ts"
import { pagerDuty, routingKey } from "../support/receivers.ts"

const pager = pagerDuty(Date.now)
const vendors = await listenToFetch((request) =>
  request.method === "GET" ? team.serve(request) : pager.serve(request),
)
const team = accessTeam(vendors.origin)
const app = await startFencedApp()
const yearly = (id: string, more = {}) => ({ id, path: `/api/cron/${id}`, schedule: "0 0 1 1 *", ...more })
const dev = await startDev({
  env: { ...app.env, ...team.env, CRON_CONTROL_ENABLED_JOBS: "*", PAGER_KEY: routingKey },
  jobs: {
    receivers: { pager: { type: "pagerduty", secret: "PAGER_KEY", url: `${vendors.origin}/v2/enqueue` } },
    jobs: [yearly("digest"), yearly("billing", { alerts: ["pager"], idempotent: true })],
  },
})
app.gateOrigin = dev.cronUrl
afterAll(async () => {
  await dev.stop()
  app.stop()
  vendors.stop()
})

const cron = cronClient(dev.cronUrl, dev.cronToken, fetch)
const cli = (token: string, words: string, url = dev.cronUrl) =>
  pawl(["cron", ...words.split(" ")], { env: { PAWL_CRON_URL: url, PAWL_CRON_TOKEN: token } })

it("makes a token that acts under its name and within its role, until it is revoked", async () => {
  const { token } = JSON.parse((await cli(dev.cronToken, "tokens create ada --role operator --app web --json")).stdout)
  expect((await cli(token, "stop billing --note Checking")).status).toBe(0)
  expect((await cron.get("/jobs/billing")).stops).toMatchObject([{ by: "ada", note: "Checking" }])
  await cron.post("/jobs/billing/resume?scope=all")
  expect(await cli(token, "tokens")).toMatchObject({ status: 1, stderr: expect.stringContaining("this takes admin") })
  expect((await cli(dev.cronToken, "tokens revoke ada")).status).toBe(0)
  expect(await cli(token, "status")).toMatchObject({ status: 1, stderr: expect.stringContaining("revoked") })
})

it("knows a person by Access's token, in requests that come together", async () => {
  expect((await cli(dev.cronToken, "people add *@example.com --role viewer")).status).toBe(0)
  const assertion = team.token({ email: "cy@example.com" }, Date.now())
  const cy = cron.with({ authorization: "", "cf-access-jwt-assertion": assertion })
  const replies = await Promise.all([1, 2, 3, 4].map(() => cy.get("/me")))
  expect(replies).toEqual(Array(4).fill({ http: 200, name: "cy@example.com", role: "viewer" }))
})

it("runs a job once although the CLI loses the reply, or is given the same key again", async () => {
  await cron.own("digest")
  const runs = () => app.runs.filter(({ job }) => job === "digest")
  let losses = 1
  const proxy = await listen(async ({ method, url, headers: { authorization, "idempotency-key": key } }, response) => {
    const reply = await fetch(dev.cronUrl + url, { method, headers: { authorization, "idempotency-key": key } })
    if (losses-- <= 0)
      return response.writeHead(reply.status, { "content-type": "application/json" }).end(await reply.text())
    await expect.poll(async () => (await cron.history("digest"))[0]?.outcome).toBe("ok")
    response.destroy()
  })
  expect((await cli(dev.cronToken, "run digest", proxy.origin)).status).toBe(0)
  proxy.stop()
  expect([losses < 0, runs().length]).toEqual([true, 1])
  for (const _ of [1, 2]) expect((await cli(dev.cronToken, "run digest --key deploy-7")).status).toBe(0)
  expect(runs()).toHaveLength(2)
})

it("opens and resolves an alert in PagerDuty", async () => {
  const byHand = async (id: string, kind: string) => {
    await cron.gate("billing", { kind: "acquire", owner: "vercel", id, unmarked: { method: "GET" } })
    await cron.gate("billing", { kind, id })
  }
  await byHand("first", "fail")
  await expect.poll(() => pager.open.size).toBe(1)
  await byHand("second", "complete")
  await expect.poll(() => pager.open.size).toBe(0)
})
