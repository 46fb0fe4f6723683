import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { root, whenStale } from "./fingerprint.ts"

/** Compiled here, since the installed package has no compiler. `pawl cron fence` packs the result. */
export const buildFence = (): Promise<void> =>
  whenStale({ name: "fence", sources: ["fence/src", "fence/tsconfig.json"] }, async () => {
    const tsc = join(root, "node_modules/typescript/bin/tsc")
    const args = [tsc, "--project", "fence", "--outDir", "dist/fence"]
    execFileSync(process.execPath, args, { cwd: root, stdio: ["ignore", 2, 2] })
  })
