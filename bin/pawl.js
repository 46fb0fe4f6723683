#!/usr/bin/env node
// Plain JavaScript that an old Node can parse, so that it gets as far as the message below.
import { existsSync } from "node:fs"

const root = new URL("../", import.meta.url)

// As wrangler needs. In `engines`, it would make npx warn at every command of a project that has its own newer Node.
const needed = "22.19.0"

if (process.versions.node.localeCompare(needed, "en", { numeric: true }) < 0) {
  console.error(`Pawl needs Node ${needed} or newer, and this is Node ${process.versions.node}.`)
  console.error("Upgrade Node, or give this project its own with `npm install --save-dev node@24` and use `npx pawl`.")
  process.exit(1)
}

// Only a checkout has scripts/. There, the build follows the source.
const build = new URL("scripts/build-cli.ts", root)
const built = existsSync(build) ? import(build.href).then(({ buildCli }) => buildCli()) : Promise.resolve()

void built.then(async () => {
  if (existsSync(build) && process.argv.some((word) => word === "dev" || word === "deploy")) {
    await (await import(new URL("scripts/build-console.ts", root).href)).buildConsole()
  }
  const packed = process.argv.find((word) => word === "fence" || word === "client")
  if (existsSync(build) && packed) {
    await (await import(new URL("scripts/build-package.ts", root).href)).buildPackage(packed)
  }
  const { enableCompileCache } = await import("node:module")
  enableCompileCache()
  await import(new URL("dist/cli/cli.js", root).href)
})
