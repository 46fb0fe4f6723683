/** What `pawl dev` cannot show, since it makes an admin: a new deployment, before anyone has set it up. */
import { env } from "cloudflare:workers"
import { expect, test } from "vitest"
import { fetchHandler, oncePerIsolate } from "../../src/layers/cloudflare/Entrypoints.ts"
import { purgeOwnCache } from "../../src/layers/cloudflare/site/EdgeCache.ts"
import * as Site from "../../src/layers/cloudflare/site/Site.ts"
import { serveSite } from "../../src/programs/site/serve.ts"

const origin = "https://site.example"
const token = "the-deployment's-own-token-0123456789"
const bindings = { DB: env.DB, BLOBS: env.BUCKET, KEEPER: env.KEEPER, SITE_ADMIN_TOKEN: token }
const serve = fetchHandler(serveSite, oncePerIsolate(Site.layer(bindings, [])))

const post = (path, body, headers = {}) =>
  serve(
    new Request(origin + path, {
      method: "POST",
      headers: { origin, "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    }),
  )

test("only the holder of the admin token sets the site up, once, and can then sign in", async () => {
  const ada = { email: "ada@example.org", password: "seven turns of puff" }
  const setUp = (proof) => post("/api/auth/setup", { ...ada, name: "Ada", title: "Crumbs", token: proof })
  expect([(await setUp("guess")).status, (await setUp(token)).status, (await setUp(token)).status]).toEqual([
    401, 200, 409,
  ])

  const [cookie] = (await post("/api/auth/sign-in", ada)).headers.get("set-cookie").split(";")
  expect(cookie).toMatch(/^__Host-/)
  const settings = await serve(new Request(`${origin}/api/admin/settings`, { headers: { cookie } }))
  expect(await settings.json()).toMatchObject({ title: "Crumbs", origin })
  expect((await post("/api/admin/local-sign-in", {}, { authorization: `Bearer ${token}` })).status).toBe(404)
})

test("a Worker that has no cache does not report a purge", async () => {
  expect(await purgeOwnCache(undefined, { purgeEverything: true })).toMatchObject({
    success: false,
    errors: [{ message: expect.stringContaining("[cache]") }],
  })
})
