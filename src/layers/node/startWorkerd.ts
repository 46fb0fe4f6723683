import { type ChildProcess, spawn } from "node:child_process"
import { subscribe } from "node:diagnostics_channel"
import { basename } from "node:path"
import { convertV4MiniflareOptions, Miniflare } from "miniflare"
import { loopbackHost } from "../../services/cli/LocalRuntime.ts"

/** The shell waits on a pipe from this process, which the system closes however this process ends. */
const tether = (child: ChildProcess): void => {
  const watcher = spawn("sh", ["-c", `read _; kill -9 ${child.pid}`], { stdio: ["pipe", "ignore", "ignore"] })
  child.once("exit", () => watcher.kill("SIGKILL"))
}

// Miniflare stops workerd on the signals that it can catch. After SIGKILL, workerd would keep the ports and go on
// firing alarms beside its successor. Windows ends a process's children by itself.
if (process.platform !== "win32") {
  subscribe("child_process", (message) => {
    const { process: child } = message as { process: ChildProcess }
    child.once("spawn", () => basename(child.spawnfile) === "workerd" && tether(child))
  })
}

export const startWorkerd = (options: Parameters<typeof convertV4MiniflareOptions>[0]): Miniflare =>
  new Miniflare(
    convertV4MiniflareOptions({
      host: loopbackHost,
      cf: false,
      logRequests: false,
      handleStructuredLogs: ({ message }) => void process.stderr.write(`${message}\n`),
      ...options,
    }),
  )
