/** pawl-fence as an app gets it: from `pawl cron fence`, and calling a real gate. */
import { readdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Miniflare, convertV4MiniflareOptions } from "miniflare"
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest"
import { bundleWorker } from "../../src/layers/node/bundleWorker.ts"
import { pawl, repository, temporaryFolder } from "../support/cli.ts"
import { type Dev, startDev } from "../support/dev.ts"
import { newProject, run } from "../support/npm.ts"

const apps = {
  hono: `import { type Context, Hono } from "hono"
    import { fence } from "pawl-fence"
    const job = fence((_, run, c: Context) => c.json({ ran: run.job }), { env: (c) => c.env })
    export default new Hono().get("/hono", (c) => job(c.req.raw, c))`,
  worker: `import { fence } from "pawl-fence"
    const job = fence((_, run, _env: object, _ctx: object) => {
      run.waitUntil(new Promise((resolve) => setTimeout(resolve, 200)))
      return Response.json({ ran: run.job }, { status: 202 })
    }, { env: (env) => env })
    export default { fetch: job }`,
}

const folder = temporaryFolder()
const project = join(folder, "app")
const env = { CRON_CONTROL_WEB_GATE_TOKEN: "g".repeat(32) }
let dev: Dev

beforeAll(async () => {
  const { file } = (await pawl(["cron", "fence", "--out", "vendor/fence.tgz", "--json"], { cwd: folder })).json()
  await newProject(project, file, "hono@5.0.7")
  for (const [name, source] of Object.entries(apps)) writeFileSync(join(project, `${name}.ts`), source)

  // Hourly and half an hour old, so that both calls of a test fall in one slot.
  const schedule = `${(new Date().getUTCMinutes() + 30) % 60} * * * *`
  dev = await startDev({ env, jobs: { jobs: Object.keys(apps).map((id) => ({ id, path: `/${id}`, schedule })) } })
})

afterAll(async () => {
  await dev?.stop()
  rmSync(folder, { recursive: true, force: true })
})

it("brings its types, and nothing else", async () => {
  expect(readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith("."))).toEqual([
    "hono",
    "pawl-fence",
  ])
  writeFileSync(
    join(project, "client.ts"),
    `import { jobsClient } from "pawl-fence/jobs"
    const jobs = jobsClient({ url: "https://cron.example", token: "t" })
    void jobs.put("a", { path: "/a", at: new Date() })
    // @ts-expect-error
    void jobs.put("a", { path: "/a", at: new Date(), schedule: "@daily" })`,
  )
  const tsc = join(repository, "node_modules/typescript/bin/tsc")
  await run(
    project,
    process.execPath,
    tsc,
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "hono.ts",
    "worker.ts",
    "client.ts",
  )
})

it("gives fenceNode to CommonJS too", async () => {
  const script = 'typeof require("pawl-fence/node").fenceNode'
  expect(await run(project, process.execPath, "--input-type=commonjs", "--print", script)).toBe("function\n")
})

it.each(Object.keys(apps))("runs a job once a slot in %s on workerd", async (name) => {
  const script = await bundleWorker({ entry: `${name}.ts`, folder: project })
  const bindings = { ...env, CRON_SECRET: "secret", WEB_CRON_GATE_ORIGIN: dev.cronUrl }
  const options = { modules: true, script, bindings, compatibilityDate: "2026-12-01", cf: false }
  const app = new Miniflare(convertV4MiniflareOptions(options))
  onTestFinished(() => app.dispose())

  const headers = { authorization: "Bearer secret", "user-agent": "vercel-cron/1.0" }
  const call = async () => (await app.dispatchFetch(`http://app.test/${name}`, { headers })).json()
  expect(await call()).toEqual({ ran: name })
  expect(await call()).toMatchObject({ ok: false, reason: "duplicate" })
})
