/** The Next.js example as a user would have it: in a folder of its own, with the packed fence, built for production. */
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { cpSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { cleanEnvironment, pawlBin, repository } from "../support/cli.ts"

const environment = (env = {}) => cleanEnvironment({ NEXT_TELEMETRY_DISABLED: "1", ...env })

export const buildApp = (folder: string): void => {
  const npm = (cwd, ...args) =>
    execFileSync("npm", args, { cwd, env: environment(), encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] })
  cpSync(join(repository, "examples/nextjs"), folder, {
    recursive: true,
    filter: (path) => !/(?:node_modules|\.next)$/.test(path),
  })
  execFileSync(process.execPath, [pawlBin, "cron", "fence"], { cwd: folder })
  npm(folder, "install", "--no-audit", "--no-fund")
  try {
    npm(folder, "run", "build")
  } catch (error) {
    throw new Error(`next build failed:\n${error.stdout}`, { cause: error })
  }
}

/** `onRun` gets each line that a job's work logs. Gives the way to stop the server. */
export const serveApp = async (folder: string, port: number, env: object, onRun: (run) => void) => {
  const args = ["node_modules/next/dist/bin/next", "start", "--hostname", "127.0.0.1", "--port", String(port)]
  const child = spawn(process.execPath, args, {
    cwd: folder,
    env: environment(env),
    stdio: ["ignore", "pipe", "inherit"],
  })
  const closed = once(child, "close")
  await new Promise((resolve, reject) => {
    void closed.then(() => reject(new Error("next start ended")))
    createInterface(child.stdout).on("line", (line) => {
      if (line.includes("Ready")) resolve(undefined)
      if (line.startsWith('{"ran"')) onRun(JSON.parse(line))
    })
  })
  return async () => {
    child.kill()
    await closed
  }
}

/** Calls each of the `crons` as Vercel does, a little after each minute, and twice, as Vercel sometimes does. */
export const startVercel = (folder: string, origin: string, secret: string) => {
  const { crons } = JSON.parse(readFileSync(join(folder, "vercel.json"), "utf8"))
  const call = ({ path, schedule }) =>
    fetch(origin + path, {
      headers: {
        authorization: `Bearer ${secret}`,
        "user-agent": "vercel-cron/1.0",
        "x-vercel-cron-schedule": schedule,
      },
    }).then((reply) => reply.arrayBuffer(), console.error)
  let timer
  const arm = () => {
    timer = setTimeout(
      () => {
        for (const cron of [...crons, ...crons]) void call(cron)
        arm()
      },
      60_200 - (Date.now() % 60_000),
    )
  }
  arm()
  return () => clearTimeout(timer)
}
