import { execFileSync, spawnSync } from "node:child_process"
import { expect, it } from "vitest"
import { printable } from "../../src/services/cli/Printable.ts"
import { pawl, pawlBin } from "../support/cli.ts"

it.each([
  [["crn"], {}, /Did you mean[^]*cron[^]*pawl --help/],
  [["dev", "--port", "many"], {}, /--port[^]*pawl dev --help/],
  [["dev", "--jobs", "absent.jsonc"], {}, /^Cannot use absent.jsonc: there is no such file or folder.\n$/],
  [["deploy"], {}, /^This folder has no Pawl Worker/],
  [["site", "health"], {}, /^No site Worker was found. Run `pawl dev`/],
  [["site", "health"], { PAWL_SITE_URL: "https://site.invalid" }, /PAWL_SITE_TOKEN is not/],
  [["site", "health"], { PAWL_SITE_URL: "http://site.invalid", PAWL_SITE_TOKEN: "t" }, /must begin with https/],
])("pawl %j fails with its cause on standard error", async (args, env, cause) => {
  const { status, stdout, stderr } = await pawl(args, { env })
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" })
  expect(stderr).toMatch(cause)
  expect(stderr).not.toMatch(/\n\s+at /)
})

it("says which Node it needs", () => {
  const oldNode = 'data:text/javascript,Object.defineProperty(process.versions, "node", { value: "22.9.0" })'
  const { status, stderr } = spawnSync(process.execPath, ["--import", oldNode, pawlBin], { encoding: "utf8" })
  expect(status).toBe(1)
  expect(stderr).toContain("Pawl needs Node 22.19.0 or newer, and this is Node 22.9.0.")
})

it("loads every command for its help", () => {
  const completions = execFileSync(process.execPath, [pawlBin, "--completions", "bash"], { encoding: "utf8" })
  for (const word of ["deploy", "health", "import", "--allow-host"]) expect(completions).toContain(word)
})

it("lets colour through to the terminal, and no other control sequence", () => {
  expect(printable("\x1b[31mred\x1b[39m\n\x1b[2J\x1b]0;title\x07\r")).toBe("\x1b[31mred\x1b[39m\n [2J ]0;title  ")
})
