/**
 * A real `pawl dev` in a folder of its own:
 *
 *   const dev = await startDev({ jobs: { jobs: [...] }, env: { CRON_CONTROL_WEB_MODE: "active" } })
 *   afterAll(dev.stop)
 */
import { spawn } from "node:child_process"
import { once } from "node:events"
import { rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { cleanEnvironment, pawl, pawlBin, temporaryFolder } from "./cli.ts"

export interface DevOptions {
  /** A jobs file's path or its contents; none by default. "example" passes no `--jobs`, as `npm start` does. */
  jobs?: string | object
  /** True by default. False seeds the example site. */
  empty?: boolean
  /** False by default, so that only `tick` dispatches. True ticks at start and on each minute. */
  ticks?: boolean
  env?: Record<string, string>
  args?: ReadonlyArray<string>
  /** The current folder, which is removed at the end unless given here. */
  folder?: string
  bin?: string
  /** Its limit on file descriptors. */
  maxOpenFiles?: number
}

const jobsArguments = (folder: string, jobs: string | object) => {
  if (jobs === "example") return []
  if (typeof jobs === "string") return ["--jobs", jobs]
  writeFileSync(join(folder, "test-jobs.jsonc"), JSON.stringify(jobs))
  return ["--jobs", "test-jobs.jsonc"]
}

const launch = async (folder: string, options: DevOptions, onLog: (text: string) => void) => {
  const { jobs = { jobs: [] }, empty = true, ticks = false, args = [], bin = pawlBin } = options
  const flags = [...jobsArguments(folder, jobs), ...(empty ? ["--empty"] : []), ...(ticks ? [] : ["--manual-ticks"])]
  const limited = options.maxOpenFiles ? ["sh", "-c", `ulimit -n ${options.maxOpenFiles} && exec "$@"`, "sh"] : []
  const [program, ...words] = [...limited, process.execPath, bin, "dev", "--json", "--port", "0", ...flags, ...args]
  const child = spawn(program!, words, {
    cwd: folder,
    env: cleanEnvironment(options.env),
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  })
  let log = ""
  child.stderr.setEncoding("utf8").on("data", (text) => ((log += text), onLog(text)))
  const closed = once(child, "close")
  const signal = (name: NodeJS.Signals) => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid!, name)
  }
  const orphaned = () => signal("SIGKILL")
  process.once("exit", orphaned)
  void closed.then(() => process.off("exit", orphaned))

  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), closed.then(() => [])])
  if (line === undefined) throw new Error(`pawl dev did not start:\n${log}`)
  const endpoints: { cronUrl: string; cronToken: string; siteUrl: string; siteToken: string; signInUrl: string } =
    JSON.parse(line)
  const end = async (name: NodeJS.Signals) => {
    signal(name)
    await closed
  }
  return { endpoints, pid: child.pid!, end }
}

/** Sends `body` as JSON; with a body the method is POST unless named. */
const request = (url: string, token: string, body?: unknown, method = body === undefined ? "GET" : "POST") =>
  fetch(url, {
    method,
    headers: {
      authorization: `Bearer ${token}`,
      ...(body === undefined ? {} : { "content-type": "application/json" }),
    },
    ...(body === undefined ? {} : { body: JSON.stringify(body) }),
  })

export const startDev = async (options: DevOptions = {}) => {
  const folder = options.folder ?? temporaryFolder()
  let log = ""
  let running = await launch(folder, options, (text) => (log += text))

  const dev = {
    ...running.endpoints,
    folder,
    pid: () => running.pid,
    /** All that it has written to standard error, the Workers' logs included. */
    log: () => log,
    /** A request with the operator's token. */
    cron: (path: string, body?: unknown, method?: string) => request(dev.cronUrl + path, dev.cronToken, body, method),
    /** A request with the admin's token. */
    site: (path: string, body?: unknown, method?: string) => request(dev.siteUrl + path, dev.siteToken, body, method),
    /** Runs a CLI command against it, as in `(await dev.pawl("cron", "status", "--json")).json()`. */
    pawl: (...args: Array<string>) => pawl(args, { cwd: folder, bin: options.bin }),
    /** Fires the cron trigger for a scheduled time, and waits for the handler to return. */
    tick: async (time: number | Date = Date.now()) => {
      const reply = await fetch(`${dev.cronUrl}/cdn-cgi/local/scheduled?cron=*+*+*+*+*&time=${Number(time)}`)
      if (!reply.ok) throw new Error(`The tick failed: ${await reply.text()}\n${log}`)
      await reply.text()
    },
    /** SIGKILL for it and workerd. */
    kill: () => running.end("SIGKILL"),
    /** Kills it if it runs, and starts it on the same data, and on the same ports if they are still free. */
    restart: async (changes: DevOptions = {}) => {
      await dev.kill()
      running = await launch(folder, { ...options, ...changes }, (text) => (log += text))
      Object.assign(dev, running.endpoints)
    },
    stop: async () => {
      await running.end("SIGTERM")
      if (options.folder === undefined) rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
    },
  }
  return dev
}

export type Dev = Awaited<ReturnType<typeof startDev>>
