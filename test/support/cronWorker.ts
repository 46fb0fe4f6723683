/** The cron Worker's bundle on Miniflare, with the shipped configuration and a clock that ticks can move on. */
import { rmSync } from "node:fs"
import { join } from "node:path"
import { convertV4MiniflareOptions, Miniflare } from "miniflare"
import { bundleWorker } from "../../src/layers/node/bundleWorker.ts"
import { readWranglerConfig } from "../../src/layers/node/wranglerConfig.ts"
import { repository, temporaryFolder } from "./cli.ts"
import { cronClient, secrets } from "./cronClient.ts"

const minuteMs = 60_000

/** The objects share the Worker's isolate, and so this clock. */
const entry = `
  import worker from "./wrapper.js"
  export { CronLedger, CronSender } from "./wrapper.js"
  const realNow = Date.now
  let aheadMs = 0
  Date.now = () => realNow() + aheadMs
  export default {
    fetch: worker.fetch,
    scheduled: (tick, ...rest) => {
      if (tick.cron !== "now") aheadMs = tick.scheduledTime - realNow()
      return worker.scheduled(tick, ...rest)
    },
  }`

export const bundleCron = (jobsFile: object): Promise<string> =>
  bundleWorker({ entry: join(repository, "src/cron.ts"), folder: repository, jobsText: JSON.stringify(jobsFile) })

interface Options {
  readonly code: string
  readonly bindings: Record<string, string | number>
  /** A module that stands in for "./worker.js", to watch it. */
  readonly wrapper?: string
  readonly inspects?: boolean
}

const unwrapped = 'export { default, CronLedger, CronSender } from "./worker.js"'

export const startCronWorker = async ({ code, bindings, wrapper = unwrapped, inspects }: Options) => {
  const { workerOptions } = readWranglerConfig(join(repository, "wrangler.toml"))
  const { compatibilityDate, compatibilityFlags, durableObjects } = workerOptions
  const folder = temporaryFolder()
  const modules = Object.entries({ "entry.js": entry, "wrapper.js": wrapper, "worker.js": code })
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      name: "cron",
      host: "127.0.0.1",
      cf: false,
      ...(inspects && { inspectorPort: 0 }),
      logRequests: false,
      unsafeTriggerHandlers: true,
      stripCfConnectingIp: false,
      resourcePersistencePath: folder,
      handleStructuredLogs: ({ level, message }) => level === "error" && console.error(message),
      compatibilityDate,
      compatibilityFlags,
      durableObjects,
      bindings,
      modules: modules.map(([path, contents]) => ({ type: "ESModule", path, contents })),
    }),
  )
  const url = (await miniflare.ready).origin
  // A midnight to come, so that the same jobs are due in every run and no alarm rings.
  let minute = new Date().setUTCHours(48, 0, 0, 0)
  const fire = async (cron: string, time: number) => {
    const reply = await fetch(`${url}/cdn-cgi/local/scheduled?cron=${cron}&time=${time}`)
    const text = await reply.text()
    if (!reply.ok) throw new Error(`The tick failed: ${text}`)
  }
  return {
    url,
    client: cronClient(url, secrets.operator, fetch),
    /** Fires the trigger so many minutes after the last, and waits for the handler to return. */
    tick: (minutes = 1) => fire("*+*+*+*+*", (minute += minutes * minuteMs)),
    /** Fires it and leaves the clock alone, so that alarms ring. */
    tickNow: () => fire("now", Date.now()),
    inspectorUrl: () => miniflare.getInspectorURL(),
    /** Drops every object from memory, as the runtime does in the idle time between two ticks. */
    evict: async () => {
      for (const className of ["CronSender", "CronLedger"]) {
        for (const id of await miniflare.listDurableObjectIds(className)) {
          await miniflare.unsafeEvictDurableObject("cron", className, { id }).catch((error: Error) => {
            if (!error.message.includes("not currently running")) throw error
          })
        }
      }
    },
    stop: () => miniflare.dispose().then(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })),
  }
}
