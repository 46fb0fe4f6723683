import { spawn } from "node:child_process"
import { once } from "node:events"

/** Runs vitest in a process of its own, and gives whether it passed and what it printed. */
export const runVitest = async (args: Array<string>, { env = {}, cwd = "." } = {}) => {
  const child = spawn(process.execPath, ["node_modules/vitest/vitest.mjs", "run", "--bail=1", ...args], {
    cwd,
    env: { ...process.env, NO_COLOR: "1", ...env },
    stdio: ["ignore", "pipe", "pipe"],
  })
  let output = ""
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (output += text))
  const [code] = await once(child, "close")
  return { passed: code === 0, output }
}
