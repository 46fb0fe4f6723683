/** EmDash takes over a gigabyte, so it is installed and built only when a row first needs it. */
import { execSync } from "node:child_process"
import { existsSync } from "node:fs"
import { join } from "node:path"

export const siteFolder = join(import.meta.dirname, "site")

export const offline = {
  ASTRO_TELEMETRY_DISABLED: "1",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  WRANGLER_SEND_METRICS: "false",
}

const unlessThere = (path: string, command: string): void => {
  if (existsSync(join(siteFolder, path))) return
  execSync(command, { cwd: siteFolder, env: { ...process.env, ...offline }, stdio: ["ignore", 2, 2] })
}

/** Gives the folder of the production build. Remove site/dist to build it again. */
export const built = (): string => {
  unlessThere("node_modules/.package-lock.json", "npm install --no-audit --no-fund --no-package-lock")
  unlessThere("dist/server/wrangler.json", "npm exec astro build")
  return join(siteFolder, "dist/server")
}
