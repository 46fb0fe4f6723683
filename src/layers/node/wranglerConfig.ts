/** Reads a wrangler configuration with wrangler's own code, so that local runs and deploys agree on its meaning. */
import { createRequire } from "node:module"
import type { Json } from "miniflare"
import type * as Wrangler from "wrangler"

/** Required, since importing it would first scan all of its megabytes for exports. */
export const loadWrangler = (): typeof Wrangler => createRequire(import.meta.url)("wrangler")

/** wrangler logs to standard output, which belongs to the command's result. */
const quietly = <A>(read: () => A): A => {
  const before = process.env
  process.env = { ...before, WRANGLER_LOG: "error", WRANGLER_WRITE_LOGS: "false" }
  try {
    return read()
  } finally {
    process.env = before
  }
}

export const readWranglerConfig = (path: string, env?: string) =>
  quietly(() => {
    const wrangler = loadWrangler()
    const config = wrangler.unstable_readConfig({ config: path, env })
    const { workerOptions, externalWorkers } = wrangler.unstable_getMiniflareWorkerOptions(config)
    const variables = workerOptions.bindings as Record<string, Json> | undefined
    return { config, workerOptions, externalWorkers, variables }
  })
