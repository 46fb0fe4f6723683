import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { parse, stringify } from "smol-toml"
import { afterAll, expect, test, vi } from "vitest"
import { runWorker } from "../../src/layers/node/runWorker.ts"
import { temporaryFolder } from "../support/cli.ts"

const token = "an-admin-token-for-this-test-0123456789"
const folder = temporaryFolder()
const config = parse(readFileSync("wrangler.site.toml", "utf8"))
config.main = join(import.meta.dirname, "fixtures/faultySite/worker.ts")
config.d1_databases[0].migrations_dir = resolve("migrations")
writeFileSync(join(folder, "wrangler.toml"), stringify(config))

const worker = await runWorker({
  config: join(folder, "wrangler.toml"),
  port: 0,
  stateDirectory: folder,
  variables: { PAWL_LOCAL: "1", SITE_ADMIN_TOKEN: token },
  allowedHosts: [],
})
const { origin } = await worker.ready
afterAll(async () => {
  await worker.dispose()
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
})

const admin = async (method, path, body?) => {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" }
  return (await fetch(`${origin}/api/admin${path}`, { method, headers, body: JSON.stringify(body) })).json()
}
const page = async (path) => (await fetch(origin + path)).text()
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 })

test("when the render step fails, a visitor still gets the new page", async () => {
  const { id, url } = await admin("POST", "/documents", { collection: "posts", fields: { title: "Tart" } })
  for (const body of ["first", "second"]) {
    await admin("PATCH", `/documents/${id}`, { fields: { body } })
    const { runId } = await admin("POST", `/documents/${id}/publish`)
    const error = 'The step "render the page" failed: forced'
    await eventually(async () =>
      expect(await admin("GET", `/runs/${runId}`)).toMatchObject({ status: "failed", error }),
    )
    expect(await page(url)).toContain(`<p>${body}</p>`)
    expect(await page("/")).toContain(`<p>${body}</p>`)
  }
})

test("with no origin set, links use the one that was asked", async () => {
  expect(await page("/robots.txt")).toContain(`Sitemap: ${origin}/sitemap.xml`)
})

test("the keeper purges through the entrypoint that serves pages", () =>
  eventually(async () => expect(JSON.parse(await page("/purges"))).toContainEqual({ purgeEverything: true })))
