import { execFileSync } from "node:child_process"
import { pawlBin } from "./cli.ts"

/** Has the CLI and the console built once, where each test file would otherwise find them stale and build them. */
export const setup = () =>
  void execFileSync(process.execPath, [pawlBin, "dev", "--help"], { stdio: ["ignore", "ignore", 2] })
