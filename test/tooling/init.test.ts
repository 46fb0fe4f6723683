import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { parse } from "smol-toml"
import { expect, it, onTestFinished } from "vitest"
import { withCompatibilityFlag, withVariable } from "../../src/lib/cli/ConfigEdits.ts"
import { pawl, temporaryFolder } from "../support/cli.ts"

const project = (files = {}) => {
  const parent = temporaryFolder()
  onTestFinished(() => rmSync(parent, { recursive: true }))
  const cwd = join(parent, "My Shop")
  mkdirSync(cwd)
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text)
  const init = (...args) => pawl(["init", ...args], { cwd })
  return { cwd, init, read: (name) => readFileSync(join(cwd, name), "utf8") }
}

it("names everything on the account after the folder, and fills the jobs file from vercel.json", async () => {
  const crons = [{ path: "/api/cron/digest", schedule: "0 7 * * *" }]
  const { init, read } = project({ "vercel.json": JSON.stringify({ crons }), ".gitignore": "/node_modules/\r\n.next" })
  expect((await init()).status).toBe(0)
  expect(JSON.parse(read("jobs.jsonc"))).toMatchObject({ $schema: expect.stringContaining("schema"), jobs: crons })
  expect(parse(read("wrangler.toml"))).toMatchObject({ name: "my-shop-cron", main: "workers/cron.js" })
  expect(parse(read("wrangler.site.toml")).d1_databases).toMatchObject([
    { database_name: "my-shop-site", migrations_dir: "node_modules/pawl/migrations" },
  ])
  expect(JSON.stringify([parse(read("wrangler.toml")), parse(read("wrangler.site.toml"))])).not.toContain('"pawl-')
  expect(read(".gitignore")).toBe("/node_modules/\r\n.next\n.pawl\n.wrangler\n.dev.vars\n")
})

it("adds the second Worker later, and keeps what is there", async () => {
  const { init, read } = project({ "jobs.jsonc": '{ "jobs": [] } // mine' })
  expect((await init("cron", "--json")).json().created).toEqual(["wrangler.toml", "workers/cron.js"])
  expect((await init("--json")).json().created).toEqual(["wrangler.site.toml", "workers/site.js"])
  expect(read("jobs.jsonc")).toContain("mine")
})

it.each([
  ["wrangler.toml", 'name = "another"', "already has wrangler.toml"],
  ["vercel.json", '{ "crons": [{ "path": "/a", "schedule": "61 * * * *" }] }', "vercel.json"],
])("writes nothing beside a %s that it cannot work with", async (file, text, cause) => {
  const { cwd, init } = project({ [file]: text })
  expect(await init()).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) })
  expect(readdirSync(cwd)).toEqual([file])
})

it.each([
  'name = "a"\n',
  '[vars]\nB = "b"\n\n[limits]\ncpu_ms = 1\n',
  '[vars] # Ours\r\n\r\n# A = "x"\r\nA="old"\r\n[env.staging.vars]\r\nA = "kept"\r\n',
  '[vars]\n[env.staging.vars]\nA = "kept"\n',
])("sets one variable in %j", (toml) => {
  const before = parse(toml)
  expect(parse(withVariable(toml, "A", "$&"))).toEqual({ ...before, vars: Object.assign({}, before.vars, { A: "$&" }) })
})

it.each([
  '# Ours\r\nname = "a"\r\n[env.staging]\r\ncompatibility_flags = ["kept"]\r\n',
  "compatibility_flags=[]\n",
  '# compatibility_flags = ["x"]\ncompatibility_flags = [\n  "b", # why\n]\n',
])("adds one compatibility flag to %j", (toml) => {
  const { compatibility_flags: flags = [], ...rest } = parse(toml)
  expect(parse(withCompatibilityFlag(toml, "a"))).toEqual({ ...rest, compatibility_flags: ["a"].concat(flags) })
})
