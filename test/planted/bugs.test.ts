import { existsSync, readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { bugs } from "./bugs.ts"

test("each planted bug still has its place in the code, and its test", () => {
  const stale = bugs.filter(
    ({ file, replace, caughtBy }) => readFileSync(file, "utf8").split(replace).length !== 2 || !existsSync(caughtBy),
  )
  expect(stale).toEqual([])
})
