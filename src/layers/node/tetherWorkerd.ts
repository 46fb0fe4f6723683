import { type ChildProcess, spawn } from "node:child_process"
import { subscribe } from "node:diagnostics_channel"
import { basename } from "node:path"

/** The shell waits on a pipe from this process, which the system closes however this process ends. */
const tether = (child: ChildProcess): void => {
  const watcher = spawn("sh", ["-c", `read _; kill -9 ${child.pid}`], { stdio: ["pipe", "ignore", "ignore"] })
  child.once("exit", () => watcher.kill("SIGKILL"))
}

/**
 * Miniflare stops workerd on the signals that it can catch. After SIGKILL, workerd would keep the ports and go on
 * firing alarms beside its successor. Windows ends a process's children by itself.
 */
export const tetherWorkerd = (): void => {
  if (process.platform === "win32") return
  subscribe("child_process", (message) => {
    const { process: child } = message as { process: ChildProcess }
    child.once("spawn", () => basename(child.spawnfile) === "workerd" && tether(child))
  })
}
