import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { pawl, pawlBin, temporaryFolder } from "../support/cli.ts"
import { type Dev, startDev } from "../support/dev.ts"

const patiently = { timeout: 90_000, interval: 250 }

const answers = (url) =>
  fetch(url).then(
    () => true,
    () => false,
  )

describe("with nothing given, as npm start runs it", () => {
  let dev: Dev
  beforeAll(async () => void (dev = await startDev({ jobs: "example", empty: false, ticks: true })))
  afterAll(() => dev.stop())

  it("runs a job of the example app at once", async () => {
    const history = async () => (await dev.pawl("cron", "history", "web-sample-activity", "--json")).json().runs
    await expect.poll(history, patiently).toContainEqual(expect.objectContaining({ outcome: "ok" }))
  })

  it("watches the site's health as one of those jobs", async () => {
    await dev.pawl("cron", "run", "site-health")
    const history = async () => (await dev.pawl("cron", "history", "site-health", "--json")).json().runs
    await expect.poll(history, patiently).toContainEqual(expect.objectContaining({ outcome: "ok" }))
  })

  it("seeds the example site", async () => {
    expect(await (await fetch(`${dev.siteUrl}/feed.xml`)).text()).toMatch(/<(entry|item)>/)
  })

  it("refuses a second start on its folder, and on its ports", async () => {
    expect(await dev.pawl("dev")).toMatchObject({ status: 1, stderr: expect.stringContaining("Another `pawl dev`") })
    const { port } = new URL(dev.cronUrl)
    const { status, stderr } = await dev.pawl("dev", "--state", "other", "--port", port)
    expect([status, stderr]).toEqual([1, expect.stringContaining(`Port ${port} is taken`)])
  })

  it("takes workerd with it when it alone is killed, and keeps data and tokens", async () => {
    const draft = { collection: "posts", fields: { title: "Kept", body: "Still here." } }
    const { id } = await (await dev.site("/api/admin/documents", draft)).json()
    const { cronToken, siteToken } = dev

    process.kill(dev.pid(), "SIGKILL")
    await expect.poll(async () => (await answers(dev.cronUrl)) || answers(dev.siteUrl), patiently).toBe(false)
    expect((await dev.pawl("site", "health")).stderr).toContain("No site Worker was found")

    await dev.restart()
    expect(dev).toMatchObject({ cronToken, siteToken })
    expect(await (await dev.site(`/api/admin/documents/${id}`)).json()).toMatchObject({ fields: draft.fields })
  })
})

const folderWith = (files) => {
  const folder = temporaryFolder()
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }))
  mkdirSync(join(folder, "migrations"))
  const write = (name, text) => writeFileSync(join(folder, name), text)
  for (const [name, text] of Object.entries(files)) write(name, text)
  return { folder, write }
}

it("names the line at fault in a jobs file", async () => {
  const { folder } = folderWith({ "j.jsonc": '{ "jobs": [\n{ "id": "a", "path": "/a", "schedule": "often" }\n] }' })
  const { status, stderr } = await pawl(["dev", "--jobs", "j.jsonc"], { cwd: folder })
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^j\.jsonc, line 2: jobs\[0\]\.schedule/)])
})

it("stops with the npm script that started it", async () => {
  const { folder } = folderWith({
    "package.json": JSON.stringify({ scripts: { start: "pawl dev --json --port 0" } }),
    "wrangler.toml": 'name = "probe"\nmain = "probe.js"\ncompatibility_date = "2026-12-01"',
    "probe.js": '// Stands in for "pawl/cron".\nexport default { fetch: () => new Response(), scheduled() {} }',
    "jobs.jsonc": '{ "jobs": [] }',
  })
  mkdirSync(join(folder, "node_modules/.bin"), { recursive: true })
  symlinkSync(pawlBin, join(folder, "node_modules/.bin/pawl"))
  const npm = spawn("npm", ["start", "--silent"], { cwd: folder, stdio: ["ignore", "pipe", "inherit"] })
  const { cronUrl } = JSON.parse((await once(createInterface(npm.stdout), "line"))[0])
  expect(await answers(cronUrl)).toBe(true)
  npm.kill("SIGTERM")
  await expect.poll(() => answers(cronUrl), patiently).toBe(false)
})

it("gives a project's Worker its settings, each migration once, and no way off the machine", async () => {
  const { folder, write } = folderWith({
    "jobs.jsonc": '{ "jobs": [] }',
    "wrangler.toml": `name = "probe"
      main = "probe.js"
      compatibility_date = "2026-12-01"
      vars = { CRON_A = "config", CRON_B = "config", CRON_C = "config" }
      d1_databases = [{ binding = "DB", database_name = "probe" }]`,
    ".dev.vars": "CRON_B=dev.vars\nCRON_C=dev.vars",
    "migrations/0001.sql": "CREATE TABLE t (n); INSERT INTO t VALUES (1);",
    "probe.js": `// Stands in for "pawl/cron".
      export default { fetch: async (request, env) => Response.json({
        env, rows: await env.DB.prepare("SELECT n FROM t").raw(),
        outside: await (await fetch("http://outside.invalid/")).text(),
      }) }`,
  })
  const dev = await startDev({ folder, jobs: "example", env: { CRON_C: "shell", UNRELATED_SECRET: "shell" } })
  onTestFinished(dev.stop)
  const { env, outside } = await (await dev.cron("/")).json()
  expect(env).toMatchObject({ CRON_A: "config", CRON_B: "dev.vars", CRON_C: "shell" })
  expect(Object.keys(env).filter((name) => /UNRELATED|SITE_/.test(name))).toEqual([])
  expect(outside).toContain("--allow-host outside.invalid")

  write("migrations/0002.sql", "INSERT INTO t VALUES (2); INSERT INTO absent VALUES (2);")
  await expect(dev.restart()).rejects.toThrow("The migration 0002.sql failed")
  write("migrations/0002.sql", "INSERT INTO t VALUES (2);")
  await dev.restart()
  expect((await (await dev.cron("/")).json()).rows).toEqual([[1], [2]])
})
