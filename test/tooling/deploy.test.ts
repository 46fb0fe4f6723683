import { cpSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import * as NodeServices from "@effect/platform-node/NodeServices"
import * as Clock from "effect/Clock"
import * as SecureRandom from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest"
import * as Confirmation from "../../src/layers/node/Confirmation.ts"
import * as Project from "../../src/layers/node/Project.ts"
import * as Wrangler from "../../src/layers/node/Wrangler.ts"
import { runDeploy } from "../../src/programs/cli/deploy/deploy.ts"
import { Output } from "../../src/services/cli/Output.ts"
import { pawl, repository, temporaryFolder } from "../support/cli.ts"
import { standInAccount } from "./standInAccount.ts"

const template = temporaryFolder()
let account, layer

beforeAll(async () => void (await pawl(["init", "--name", "acme", "--json"], { cwd: template })).json())
afterAll(() => rmSync(template, { recursive: true }))

beforeEach(() => {
  const folder = temporaryFolder()
  cpSync(template, folder, { recursive: true })
  process.chdir(folder)
  ;({ account, layer } = standInAccount())
  return () => (process.chdir(repository), rmSync(folder, { recursive: true }))
})

const deploy = async ({ worker, domain, yes = false } = {}) => {
  let printed
  const options = { worker: Option.fromUndefinedOr(worker), domain: Option.fromUndefinedOr(domain), dryRun: false, yes }
  const output = Layer.succeed(Output, {
    note: () => Effect.void,
    result: (value, text) => Effect.sync(() => (printed = { ...value, text })),
  })
  const services = Layer.mergeAll(layer, output, Confirmation.layer, Project.layer, SecureRandom.layerWebCrypto)
  const program = runDeploy(options).pipe(
    Effect.provide(services.pipe(Layer.provide(Wrangler.layer), Layer.provideMerge(NodeServices.layer))),
    Effect.updateService(Clock.Clock, (clock) => Object.create(clock, { sleep: { value: () => Effect.yieldNow } })),
  )
  await Effect.runPromise(program)
  return printed
}

const edit = (file, from, to) => writeFileSync(file, readFileSync(file, "utf8").replace(from, to))

it("makes the resources, migrates before the code goes up, and checks both Workers", async () => {
  const { workers } = await deploy()
  expect(account).toMatchObject({ databases: ["acme-site"], buckets: ["acme-site"] })
  expect(account.calls.slice(-4)).toEqual(["d1 create", "d1 migrations apply", "deploy", "deploy"])
  expect(account.workers["acme-site"].vars.SITE_ORIGIN).toBe("https://acme-site.workers.test")
  expect(account.requests).toEqual([
    "https://acme-cron.workers.test/control/jobs",
    "https://acme-site.workers.test/api/health",
  ])
  expect(workers[0]).toMatchObject({ modes: { web: "off" }, unset: ["WEB_ORIGIN", "CRON_SECRET_WEB"] })
})

it("keeps generated secrets in a private file, and never prints them", async () => {
  const printed = await deploy({ worker: "cron" })
  const { secrets } = account.workers["acme-cron"]
  expect(Object.keys(secrets)).toEqual(["CRON_CONTROL_OPERATOR_TOKEN", "CRON_CONTROL_WEB_GATE_TOKEN"])
  expect(JSON.parse(readFileSync(".pawl/acme-cron.secrets.json", "utf8"))).toEqual(secrets)
  expect(statSync(".pawl/acme-cron.secrets.json").mode & 0o777).toBe(0o600)
  for (const secret of Object.values(secrets)) expect(JSON.stringify(printed)).not.toContain(secret)
})

it("changes nothing when run again, even from a machine without the kept secrets", async () => {
  await deploy()
  const before = structuredClone(account.workers)
  rmSync(".pawl", { recursive: true })
  account.calls.length = 0
  await deploy()
  expect(account.workers).toEqual(before)
  expect(account.calls.filter((call) => call.endsWith("create"))).toEqual([])
})

it("adds only the secrets that are missing", async () => {
  account.workers["acme-cron"] = { secrets: { CRON_CONTROL_OPERATOR_TOKEN: "mine" } }
  await deploy({ worker: "cron" })
  expect(account.workers["acme-cron"].secrets).toEqual({
    CRON_CONTROL_OPERATOR_TOKEN: "mine",
    CRON_CONTROL_WEB_GATE_TOKEN: expect.stringMatching(/^[0-9a-f]{64}$/),
  })
})

it.each(["whoami", "secret list", "r2 bucket info", "d1 list", "d1 migrations apply"])(
  "uploads nothing when `wrangler %s` fails, and finishes on the next try",
  async (failing) => {
    account.failing = failing
    await expect(deploy({ worker: "site" })).rejects.toThrow(/wrangler login|Authentication error/)
    expect(account.workers).toEqual({})
    account.failing = ""
    await deploy({ worker: "site" })
    expect(Object.keys(account.workers["acme-site"].secrets)).toEqual(["SITE_ADMIN_TOKEN"])
  },
)

it("asks before it takes a domain, and keeps the domain in later deploys", async () => {
  await expect(deploy({ domain: "blog.example.com" })).rejects.toThrow("add --yes")
  expect(account.calls).toEqual(["whoami"])
  await deploy({ domain: "blog.example.com", yes: true })
  await deploy({ domain: "blog.example.com" })
  await deploy()
  expect(account.workers["acme-cron"].routes).toBeUndefined()
  expect(account.workers["acme-site"]).toMatchObject({
    routes: [{ pattern: "blog.example.com", custom_domain: true }],
    vars: { SITE_ORIGIN: "https://blog.example.com" },
  })
})

it("fails when the deployed Worker is not healthy", async () => {
  account.status = 503
  await expect(deploy({ worker: "site" })).rejects.toThrow(/is deployed, but .* fails its check: it answers 503/)
})

it("refuses a bad jobs file, or a configuration that lacks a binding, before any call", async () => {
  edit("jobs.jsonc", '"fenced"', '"fensed"')
  await expect(deploy()).rejects.toThrow("jobs.jsonc, line 3")
  edit("wrangler.site.toml", 'binding = "BLOBS"', 'binding = "FILES"')
  await expect(deploy({ worker: "site" })).rejects.toThrow("lacks the bindings BLOBS")
  expect(account.calls).toEqual([])
})

it("goes on without Dynamic Workers where the account has none, and only there", async () => {
  await deploy({ worker: "site" })
  expect(readFileSync("wrangler.site.toml", "utf8")).toMatch(/^\[\[worker_loaders\]\]/m)
  Object.assign(account, { withoutDynamicWorkers: true, workers: {} })
  await deploy({ worker: "site" })
  expect(account.workers["acme-site"].secrets).toHaveProperty("SITE_ADMIN_TOKEN")
  expect(readFileSync("wrangler.site.toml", "utf8")).toContain('# [[worker_loaders]]\n# binding = "LOADER"\n\n[[')
})
