/** Builds everything that the published package holds under dist/. */
import { buildCli } from "./build-cli.ts"

await buildCli()
