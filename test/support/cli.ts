import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"

export const repository = resolve(import.meta.dirname, "../..")

export const pawlBin = join(repository, "bin/pawl.js")

export const temporaryFolder = (): string => mkdtempSync(join(tmpdir(), "pawl-"))

/** The developer's own settings must not reach a test, least of all the address of a deployed Worker. */
export const cleanEnvironment = (env: Record<string, string> = {}) => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(PAWL_|CRON_|SITE_|CLOUDFLARE_|FORCE_COLOR)|_ORIGIN$/.test(name)),
  ),
  ...env,
})

const longestCommandMs = 10 * 60_000

export interface RunOptions {
  /** An empty folder by default. */
  cwd?: string
  env?: Record<string, string>
  bin?: string
}

/** Runs the CLI to its end. It does not throw when the command fails: look at `status`. */
export const pawl = async (args: ReadonlyArray<string>, { cwd, env, bin = pawlBin }: RunOptions = {}) => {
  const folder = cwd ?? temporaryFolder()
  const child = spawn(process.execPath, [bin, ...args], {
    cwd: folder,
    timeout: longestCommandMs,
    env: cleanEnvironment(env),
    stdio: ["ignore", "pipe", "pipe"],
  })
  let [stdout, stderr] = ["", ""]
  child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text))
  child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text))
  const [status] = await once(child, "close")
  if (cwd === undefined) rmSync(folder, { recursive: true, force: true })
  const json = () => {
    if (status !== 0) throw new Error(`pawl ${args.join(" ")} ended with ${status}: ${stderr}`)
    return JSON.parse(stdout)
  }
  return { status, stdout, stderr, json }
}
