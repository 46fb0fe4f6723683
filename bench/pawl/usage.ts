import { existsSync, readFileSync } from "node:fs"
import type { Dev } from "../../test/support/dev.ts"
import { millisecondsOf } from "../measure.ts"

const read = (pid: number | string, file: string): string => readFileSync(`/proc/${pid}/${file}`, "utf8")

const msPerTick = 10

/** Of the workerd processes under `pawl dev`: their CPU time together, and the most memory that one has held. */
const usageOf = (dev: Dev) => {
  const children = read(dev.pid(), `task/${dev.pid()}/children`).trim().split(" ")
  const runtimes = children.filter((pid) => read(pid, "comm").startsWith("workerd"))
  const ticks = runtimes.flatMap((pid) => read(pid, "stat").split(" ").slice(13, 15))
  const peaks = runtimes.map((pid) => Number(/VmHWM:\s*(\d+)/.exec(read(pid, "status"))?.[1]))
  return { cpuMs: ticks.reduce((sum, tick) => sum + Number(tick) * msPerTick, 0), peakMb: Math.max(...peaks) >> 10 }
}

/** Gives the milliseconds that `work` takes. On Linux it also prints CPU time and memory, which noise moves less. */
export const withUsage = async (name: string, dev: Dev, work: () => Promise<unknown>): Promise<number> => {
  if (!existsSync("/proc/self/stat")) return millisecondsOf(work)
  const before = usageOf(dev)
  const ms = await millisecondsOf(work)
  const { cpuMs, peakMb } = usageOf(dev)
  console.error(JSON.stringify({ name, cpuMs: cpuMs - before.cpuMs, peakMb }))
  return ms
}
