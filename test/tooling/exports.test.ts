/** The package exports what its docs show, and nothing else. */
import { existsSync, globSync, readFileSync } from "node:fs"
import { expect, test } from "vitest"
import manifest from "../../package.json" with { type: "json" }

const { "./package.json": _, ...exported } = manifest.exports
const sourceOf = (name) => readFileSync(exported[`./${name}`].default.replace(/.*dist\/lib(.*)js$/, "src$1ts"), "utf8")

/** Every name that the docs and the example of 0.1.0 use. None may go. */
const released = {
  cron: "cronControl",
  site: "Keeper PluginOutbound PublishDocument",
  "services/Batch": "Batch",
  "services/Health": "HealthCheck",
  "services/Keeper": "Duty dutyList Keeper",
  "services/Locks": "Locks",
  "services/Runs": "Runs",
  "services/StepEngine": "StepFailed",
  "services/Steps": "CurrentRun Skipped step",
  "services/Workflow": "defineWorkflow",
  "programs/inChunks": "inChunks",
  "programs/keeperRound": "keeperRound",
  "programs/lock": "takeLock",
  "programs/sleepUntil": "sleepUntil",
  "programs/tendRuns": "forgetOldRuns tendRuns",
  "programs/workflow": "implementWorkflow",
  "layers/cloudflare/Background": "layer",
  "layers/cloudflare/Blobs": "layer",
  "layers/cloudflare/Database": "layer",
  "layers/cloudflare/Entrypoints": "oncePerIsolate workflowClass",
  "layers/cloudflare/Instances": "layer",
  "layers/cloudflare/Keeper": "armOnce keeperClass KeeperObject layer",
  "layers/memory/Engine": "Engine host",
  "layers/memory/Platform": "layer",
  "layers/memory/Seam": "Seam",
  "layers/sql/Platform": "layer",
}

test.each(Object.entries(released))("pawl/%s has %s", (module, names) => {
  for (const name of names.split(" "))
    expect(sourceOf(module)).toMatch(new RegExp(`^export (\\w+|\\{) ${name}\\b`, "m"))
})

test("the exports are the two Workers and the modules that the example's README lists", () => {
  const rows = readFileSync("examples/workflow/README.md", "utf8").matchAll(/^\| `pawl(\S+)` +\|(.*)/gm)
  const listed = [...rows].flatMap(([, folder, names]) => names.match(/\w+/g).map((name) => `.${folder}${name}`))
  expect(Object.keys(exported)).toEqual(["./cron", "./site", ...listed])
})

test("each export has its source and its types, and the example imports no other", () => {
  for (const { types, default: built } of Object.values(exported)) {
    const source = built.replace(/.*dist\/lib(.*)\.js$/, "src$1")
    expect([existsSync(`${source}.ts`), types]).toEqual([true, `./dist/types/${source}.d.ts`])
  }
  const example = globSync("examples/workflow/*.ts").map((file) => readFileSync(file, "utf8"))
  const imported = Array.from(example.join().matchAll(/from "pawl(\/.*)"/g), ([, path]) => `.${path}`)
  expect(Object.keys(exported)).toEqual(expect.arrayContaining(imported))
})
