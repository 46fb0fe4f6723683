import { spawnSync } from "node:child_process"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { breachesOf } from "../../scripts/layout.ts"

it.each([
  ["src/programs/site/a.ts", 'import * as D from "../../layers/sql/Database.ts"', "programs may import only"],
  ["src/layers/sql/A.ts", '} from "../../programs/platform/answer.ts"', "layers may import only"],
  ["src/services/cron/A.ts", 'export type { B } from "../../programs/cron/b.ts"', "services may import only"],
  ["src/lib/site/a.ts", 'import { b } from "../../layers/sql/Database.ts"', "lib may import only"],
  ["src/lib/cron/a.ts", "const now = Date.now()", "time comes from Clock"],
  ["src/programs/cli/a.ts", 'const b = await import("../../cli.ts")', "programs may import only"],
  ["src/programs/cron/a.ts", 'import { B } from "../../services/site/B.ts"', "cron may not import site"],
  ["src/site.ts", 'import * as B from "./layers/sql/cron/B.ts"', "site may not import cron"],
  ["src/services/platform/A.ts", 'import "../site/B.ts"', "platform may not import site"],
  ["console/src/a.tsx", 'import { b } from "../../src/programs/site/b.ts"', "the console may import only services"],
  ["console/src/cron/A.tsx", 'import { b } from "../site/b.ts"', "cron may not import site"],
  ["console/src/shell/A.tsx", 'import { B } from "../../../src/services/site/B.ts"', "shell may not import site"],
  ["fence/src/a.ts", 'import * as Effect from "effect/Effect"', "the fence has no dependencies"],
  [
    "client/src/a.ts",
    'import { limits } from "../../src/services/site/model/Limits.ts"',
    "the client has no dependencies",
  ],
  ["src/programs/site/a.ts", "await Effect.runPromise(b)", "only entries and layers run effects"],
  ["src/services/site/A.ts", "const now = Date.now()", "time comes from Clock"],
  ["src/programs/cron/a.ts", "const jitter = Math.random()", "randomness comes from"],
  ["src/programs/cron/a.ts", 'import { env } from "cloudflare:workers"', "touch the runtime"],
])("refuses in %s: %s", (path, line, reason) => {
  expect(breachesOf(path, line)).toEqual([expect.stringContaining(reason)])
})

it.each([
  ["src/programs/site/a.ts", 'import { Blobs } from "../../services/platform/Blobs.ts"'],
  ["src/programs/site/a.ts", "// Date.now() would differ on replay."],
  ["src/layers/cloudflare/A.ts", "await Effect.runPromise(b)"],
  ["src/cron.ts", 'import { tick } from "./programs/cron/tick.ts"'],
])("allows in %s: %s", (path, line) => {
  expect(breachesOf(path, line)).toEqual([])
})

it("fails the check, and names the file and line", () => {
  const cwd = mkdtempSync(join(tmpdir(), "pawl-layout-"))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  mkdirSync(join(cwd, "src/programs/cron"), { recursive: true })
  writeFileSync(join(cwd, "src/programs/cron/a.ts"), "\nexport const now = Date.now()\n")
  const check = spawnSync(process.execPath, [resolve("scripts/check-layout.ts")], { cwd, encoding: "utf8" })
  expect(check.status).toBe(1)
  expect(check.stderr).toContain("src/programs/cron/a.ts:2: Date.now")
})
