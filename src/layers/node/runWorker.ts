/** Runs one Worker on Miniflare directly, which starts and answers several times faster than `wrangler dev`. */
import { dirname, resolve } from "node:path"
import { convertV4MiniflareOptions, Miniflare, type V4WorkerOptions } from "miniflare"
import { type LocalWorker, loopbackHost } from "../../services/cli/LocalRuntime.ts"
import { bundleWorker } from "./bundleWorker.ts"
import { migrateLocally } from "./migrateLocally.ts"
import { tetherWorkerd } from "./tetherWorkerd.ts"
import { readWranglerConfig } from "./wranglerConfig.ts"

tetherWorkerd()

/** Every fetch of the Worker passes through this one. A redirect goes back to the caller, and so comes here again. */
const outbound = (allowedHosts: ReadonlyArray<string>, compatibilityDate: string | undefined): V4WorkerOptions => ({
  name: "outbound",
  compatibilityDate,
  bindings: { ALLOWED: ["localhost", "127.0.0.1", "[::1]", ...allowedHosts] },
  modules: true,
  script: `export default {
    fetch(request, { ALLOWED }) {
      const { hostname } = new URL(request.url)
      if (ALLOWED.includes(hostname) || ALLOWED.includes("*")) return fetch(request, { redirect: "manual" })
      const cause = "pawl dev keeps requests on this machine. To reach " + hostname + ", start it with --allow-host " + hostname
      console.warn(cause)
      return new Response(cause, { status: 403, statusText: "Blocked by pawl dev" })
    },
  }`,
})

export const runWorker = async (worker: LocalWorker): Promise<Miniflare> => {
  const { config, workerOptions, externalWorkers, variables } = readWranglerConfig(worker.config)
  if (config.main === undefined) throw new Error("It names no `main`.")
  const contents = await bundleWorker({
    entry: config.main,
    folder: dirname(resolve(worker.config)),
    alias: config.alias,
    jobsText: worker.jobsText,
  })

  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      host: loopbackHost,
      port: worker.port,
      cf: false,
      logRequests: false,
      unsafeTriggerHandlers: true,
      resourcePersistencePath: worker.stateDirectory,
      handleStructuredLogs: ({ message }) => void process.stderr.write(`${message}\n`),
      workers: [
        {
          ...workerOptions,
          name: config.name,
          routeHostname: undefined,
          modulesRules: undefined,
          modules: [{ type: "ESModule", path: "worker.js", contents }],
          bindings: { ...variables, ...worker.variables },
          outboundService: "outbound",
        },
        outbound(worker.allowedHosts, config.compatibility_date),
        ...externalWorkers,
      ],
    }),
  )
  try {
    await miniflare.ready
    for (const { binding, migrations_dir = "migrations" } of config.d1_databases) {
      await migrateLocally(await miniflare.getD1Database(binding), resolve(dirname(worker.config), migrations_dir))
    }
    return miniflare
  } catch (error) {
    await miniflare.dispose()
    throw error
  }
}
