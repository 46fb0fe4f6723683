/** Builds everything that the published package holds under dist/. */
import { buildCli } from "./build-cli.ts"
import { buildConsole } from "./build-console.ts"
import { buildFence } from "./build-fence.ts"
import { buildLibrary } from "./build-library.ts"

// npx prepares a checkout before every command, and bin/pawl.js builds what a command needs.
if (process.env.npm_command !== "exec") {
  await buildCli()
  await buildConsole()
  await buildFence()
  await buildLibrary()
}
