import { cpSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import * as NodeServices from "@effect/platform-node/NodeServices"
import * as Clock from "effect/Clock"
import * as SecureRandom from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { parse } from "smol-toml"
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest"
import * as Confirmation from "../../src/layers/node/Confirmation.ts"
import * as Endpoints from "../../src/layers/node/Endpoints.ts"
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

const deploy = async ({ worker, domain, env, yes = false } = {}) => {
  let printed
  const notes = []
  const options = {
    worker: Option.fromUndefinedOr(worker),
    domain: Option.fromUndefinedOr(domain),
    env: Option.fromUndefinedOr(env),
    dryRun: false,
    yes,
  }
  const output = Layer.succeed(Output, {
    note: (text) => Effect.sync(() => notes.push(text)),
    result: (value, text) => Effect.sync(() => (printed = { ...value, text })),
    paint: (_, text) => text,
    table: (_, rows) => rows.map((row) => row.join(" ")).join("\n"),
  })
  const services = Layer.mergeAll(
    layer,
    output,
    Confirmation.layer,
    Layer.provideMerge(Endpoints.layer, Project.layer),
    SecureRandom.layerWebCrypto,
  )
  const program = runDeploy(options).pipe(
    Effect.provide(services.pipe(Layer.provide(Wrangler.layer), Layer.provideMerge(NodeServices.layer))),
    Effect.updateService(Clock.Clock, (clock) => Object.create(clock, { sleep: { value: () => Effect.yieldNow } })),
  )
  await Effect.runPromise(program)
  return { ...printed, notes }
}

const edit = (file, from, to) => writeFileSync(file, readFileSync(file, "utf8").replace(from, to))

it("names a job that has gone beside a new one with its path, unless that has its id among its former ids", async () => {
  const warningsFor = async (job) => {
    writeFileSync("jobs.jsonc", JSON.stringify({ jobs: [{ path: "/digest", schedule: "@daily", ...job }] }))
    return (await deploy({ worker: "cron" })).notes.filter((note) => note.includes("formerIds"))
  }
  expect([await warningsFor({ id: "a" }), await warningsFor({ id: "b", formerIds: ["a"] })]).toEqual([[], []])
  expect(await warningsFor({ id: "c" })).toEqual([expect.stringMatching(/^b left the jobs file as c came/)])
})

it("makes the resources, migrates before the code goes up, and checks both Workers", async () => {
  const { workers } = await deploy()
  expect(account).toMatchObject({ databases: ["acme-site"], buckets: ["acme-site"] })
  expect(account.calls.slice(-4)).toEqual(["d1 create", "d1 migrations apply", "deploy", "deploy"])
  expect(account.workers["acme-site"].vars.SITE_ORIGIN).toBe("https://acme-site.workers.test")
  expect(account.requests).toEqual(
    expect.arrayContaining([
      "https://acme-cron.workers.test/control/jobs",
      "https://acme-site.workers.test/api/health",
    ]),
  )
  expect(workers[0]).toMatchObject({ modes: { web: "off" }, unset: ["WEB_ORIGIN", "CRON_SECRET_WEB"] })
})

it("runs the quick checks with the token that it keeps, and shows a failure without failing", async () => {
  const far = { region: "WEUR", isPrimary: true, heartbeatAgeMs: null, medianMs: 240 }
  account.replies["/api/admin/check/database"] = { local: false, primary: far, nearest: far }
  const { workers, text } = await deploy({ worker: "site" })
  expect(workers[0].checks.map(({ name }) => name)).toEqual([
    "D1 distance",
    "D1 replication",
    "memory and time",
    "long sleeps",
  ])
  expect(text).toMatch(/failed D1 distance .* 240 ms away, in WEUR/)
  expect(text).toContain("With PAWL_SITE_URL and PAWL_SITE_TOKEN set, `pawl check`")

  rmSync(".pawl", { recursive: true })
  expect((await deploy({ worker: "site" })).workers[0].checks).toMatchObject([
    { status: "not-applicable", detail: expect.stringContaining("PAWL_SITE_TOKEN") },
  ])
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

const readConfig = (file) => readFileSync(file, "utf8")

const asInRelease010 = () => {
  for (const file of ["wrangler.toml", "wrangler.site.toml"]) edit(file, "workers_dev = true\n", "")
  edit("wrangler.site.toml", ', "global_fetch_strictly_public"', "")
}

describe.each([
  ["a new project", () => {}],
  ["a project made by 0.1.0", asInRelease010],
])("%s", (_, arrange) => {
  beforeEach(arrange)

  it.each(["cron", "site"])("keeps the workers.dev address of %s when it gets a domain", async (worker) => {
    await deploy({ worker, domain: "a.example.com", yes: true })
    await deploy({ worker })
    expect(account.workers[`acme-${worker}`]).toMatchObject({
      workersDev: true,
      routes: [{ pattern: "a.example.com" }],
    })
  })

  it("keeps its address, origin and configuration when a domain has DNS records", async () => {
    await deploy({ worker: "site" })
    const [config, worker] = [readConfig("wrangler.site.toml"), structuredClone(account.workers["acme-site"])]
    account.dnsRecords = ["blog.example.com"]
    const attach = () => deploy({ worker: "site", domain: "blog.example.com", yes: true })
    await expect(attach()).rejects.toThrow("Delete its A, AAAA and CNAME records")
    expect([readConfig("wrangler.site.toml"), account.workers["acme-site"]]).toEqual([config, worker])
    await deploy({ worker: "site" })
    account.dnsRecords = []
    await attach()
    expect(account.workers["acme-site"].vars.SITE_ORIGIN).toBe("https://blog.example.com")
  })

  it("lets neither Worker fetch past the firewall of its own zone", async () => {
    await deploy()
    await deploy()
    for (const { flags } of Object.values(account.workers)) {
      expect(flags.toSorted()).toEqual(["global_fetch_strictly_public", "nodejs_compat"])
    }
  })
})

it.each([
  ["switched off", (file) => edit(file, "workers_dev = true", "workers_dev = false")],
  [
    "lost to an earlier domain",
    (file) =>
      edit(file, /workers_dev = true(.*)/s, '$1\n[[routes]]\npattern = "a.example.com"\ncustom_domain = true\n'),
  ],
])("does not open a workers.dev address that was %s", async (_, arrange) => {
  arrange("wrangler.site.toml")
  await deploy({ worker: "site", domain: "b.example.com", yes: true })
  expect(account.workers["acme-site"].workersDev).toBe(false)
})

it.each([10195, 100328])(
  "names the plan when Cloudflare answers %i, and leaves the configuration alone",
  async (code) => {
    const before = readConfig("wrangler.site.toml")
    account.freePlanCode = code
    await expect(deploy({ worker: "site" })).rejects.toThrow("needs the Workers Paid plan")
    expect(readConfig("wrangler.site.toml")).toBe(before)
  },
)

describe("--env", () => {
  it("deploys a dormant cron Worker with tokens of its own, and leaves production its domain", async () => {
    edit("wrangler.toml", 'MODE = "off"', 'MODE = "active"')
    await deploy({ worker: "cron", domain: "cron.acme.test", yes: true })
    const production = structuredClone(account.workers["acme-cron"])
    const { workers } = await deploy({ worker: "cron", env: "staging" })
    expect(workers).toMatchObject([
      { name: "acme-cron-staging", url: "https://acme-cron-staging.workers.test", modes: { web: "off" } },
    ])
    const staging = account.workers["acme-cron-staging"]
    expect(staging.routes).toEqual([])
    expect(JSON.parse(readFileSync(".pawl/acme-cron-staging.secrets.json", "utf8"))).toEqual(staging.secrets)
    expect(staging.secrets.CRON_CONTROL_WEB_GATE_TOKEN).not.toBe(production.secrets.CRON_CONTROL_WEB_GATE_TOKEN)

    const again = await deploy({ worker: "cron", env: "staging", domain: "staging.acme.test", yes: true })
    expect(again.workers).toMatchObject([{ url: "https://staging.acme.test", generated: [] }])
    await deploy({ worker: "cron" })
    expect(account.workers["acme-cron"]).toEqual(production)
  })

  it("refuses an environment that would inherit production's domain, or lacks its bindings", async () => {
    writeFileSync("wrangler.toml", "\n[env.staging]\n", { flag: "a" })
    await expect(deploy({ env: "staging" })).rejects.toThrow(/\[env.staging\].*lacks the bindings LEDGER/)
    await deploy({ worker: "cron", domain: "cron.acme.test", yes: true })
    await expect(deploy({ env: "staging" })).rejects.toThrow("would take cron.acme.test")
  })

  it("deploys a site with its own database, bucket, Workflows, address and token", async () => {
    edit("wrangler.site.toml", 'binding = "DB"', 'binding = "DB"\ndatabase_id = "productions"')
    await deploy({ worker: "site", domain: "blog.acme.test", yes: true })
    const production = structuredClone(account.workers["acme-site"])
    const { workers } = await deploy({ env: "staging" })
    expect(workers.map(({ name }) => name)).toEqual(["acme-cron-staging", "acme-site-staging"])
    expect(account).toMatchObject({ databases: ["acme-site-staging"], buckets: ["acme-site", "acme-site-staging"] })
    const staging = account.workers["acme-site-staging"]
    expect(staging).toMatchObject({ routes: [], vars: { SITE_ORIGIN: "https://acme-site-staging.workers.test" } })
    expect(staging.secrets.SITE_ADMIN_TOKEN).not.toBe(production.secrets.SITE_ADMIN_TOKEN)

    const { env, ...top } = parse(readConfig("wrangler.site.toml"))
    expect(env.staging.workflows).toEqual(top.workflows.map((each) => ({ ...each, name: `${each.name}-staging` })))
    expect(env.staging).toMatchObject({ images: top.images, worker_loaders: top.worker_loaders })

    await deploy({ env: "staging", domain: "next.acme.test", yes: true })
    expect(account.workers["acme-site-staging"].vars.SITE_ORIGIN).toBe("https://next.acme.test")
    await deploy({ worker: "site" })
    expect(account.workers["acme-site"]).toEqual(production)
  })

  it.each([
    ['database_name = "acme-site-staging"', "the database acme-site"],
    ['bucket_name = "acme-site-staging"', "the bucket acme-site"],
    ['name = "acme-sweep-media-staging"', "the Workflow acme-sweep-media"],
  ])("refuses a site that lacks the suffix in %s", async (line, shared) => {
    await deploy({ worker: "site", env: "staging" })
    edit("wrangler.site.toml", line, line.replace("-staging", ""))
    account.calls.length = 0
    await expect(deploy({ env: "staging" })).rejects.toThrow(`would share ${shared} with production`)
    expect(account.calls).toEqual([])
  })
})
