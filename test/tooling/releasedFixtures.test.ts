import { hash } from "node:crypto"
import { globSync, readdirSync, readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { fixtureFolders, unreleased } from "../support/fixtures.ts"

/** A release adds its line. No line ever changes. */
const digests = { "0.1.0": "cfc95a179217106bd2d2e94089956067b472058b63232d3788ef40a6c66a0a65" }

const digestOf = (version) => {
  const files = globSync(fixtureFolders.map((folder) => `${folder}/${version}/*`)).toSorted()
  return hash("sha256", files.map((file) => `${file} ${hash("sha256", readFileSync(file))}\n`).join(""))
}

test("the fixtures of each release are byte for byte what it left", () => {
  const versions = fixtureFolders.flatMap((folder) => readdirSync(folder)).filter((name) => name !== unreleased)
  expect(Object.fromEntries(versions.map((version) => [version, digestOf(version)]))).toEqual(digests)
})
