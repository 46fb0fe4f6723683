import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { root, whenStale } from "./fingerprint.ts"

/** Compiled here, since the installed package has no compiler. `pawl cron fence` and `pawl site client` pack the result. */
export const buildPackage = (name: "fence" | "client"): Promise<void> =>
  whenStale({ name, sources: [`${name}/src`, `${name}/tsconfig.json`] }, async () => {
    const tsc = join(root, "node_modules/typescript/bin/tsc")
    const args = [tsc, "--project", name, "--outDir", `dist/${name}`]
    execFileSync(process.execPath, args, { cwd: root, stdio: ["ignore", 2, 2] })
  })
