/** Builds everything that the published package holds under dist/. */
import { buildCli } from "./build-cli.ts"
import { buildConsole } from "./build-console.ts"
import { buildLibrary } from "./build-library.ts"
import { buildPackage } from "./build-package.ts"

// npx prepares a checkout before every command, and bin/pawl.js builds what a command needs.
if (process.env.npm_command !== "exec") {
  await buildCli()
  await buildConsole()
  await buildPackage("fence")
  await buildPackage("client")
  await buildLibrary()
}
