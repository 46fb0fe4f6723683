import { execFile } from "node:child_process"
import { join } from "node:path"
import { promisify } from "node:util"
import { expect, it } from "vitest"

// A Worker has 128 MB, and the site's own code takes some of it.
const heapLimit = "--max-old-space-size=96"

it.for<[string, boolean]>([
  ["table", false],
  ["escaped table", false],
  ["table that fits a document", true],
  ["largest table that is converted", true],
  ["table of long cells", false],
  ["lines", false],
  ["comments", true],
])(
  "reads a WordPress item with a very large %s within a Worker's memory",
  { timeout: 120_000 },
  async ([shape, fits]) => {
    const { stdout } = await promisify(execFile)(process.execPath, [
      heapLimit,
      join(import.meta.dirname, "largeItem.ts"),
      shape,
    ])
    expect(JSON.parse(stdout)).toEqual([fits, true])
  },
)
