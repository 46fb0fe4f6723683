/**
 * The local workerd takes no notice of a Dynamic Worker's CPU limit, and has one thread: a plugin that loops would
 * freeze the site. So each plugin gets a workerd of its own, which is killed if it does not answer.
 */
import { dirname } from "node:path"
import { fileURLToPath } from "node:url"
import { type Miniflare, type Request, Response, type V4WorkerOptions } from "miniflare"
import { type Job, sandboxLimits } from "../../services/site/packages/Sandbox.ts"
import { bundleWorker } from "./bundleWorker.ts"
import { startWorkerd } from "./startWorkerd.ts"

const idleMs = 30_000

const bundle = (): Promise<string> => {
  const folder = dirname(fileURLToPath(import.meta.resolve("pawl/package.json")))
  return bundleWorker({ entry: "src/pluginProcess.ts", folder })
}

const start = (contents: string, outbound: V4WorkerOptions): Miniflare =>
  startWorkerd({
    port: 0,
    workers: [
      {
        name: "plugin",
        compatibilityDate: outbound.compatibilityDate,
        modules: [{ type: "ESModule", path: "worker.js", contents }],
        bindings: { PAWL_LOCAL: "1" },
        workerLoaders: { LOADER: {} },
        outboundService: outbound.name,
      },
      outbound,
    ],
  })

/** Gives what answers the site's binding PLUGIN_PROCESS. Nothing is started until a plugin is run. */
export const pluginProcesses = (outbound: V4WorkerOptions): ((request: Request) => Promise<Response>) => {
  const running = new Map<string, { readonly workerd: Miniflare; readonly idle: NodeJS.Timeout }>()
  let contents: Promise<string> | undefined

  const launch = (digest: string, code: string) => {
    const idle = setTimeout(() => stop(digest), idleMs).unref()
    running.set(digest, { workerd: start(code, outbound), idle })
    return running.get(digest)!
  }
  const stop = (digest: string): void => {
    clearTimeout(running.get(digest)?.idle)
    running.get(digest)?.workerd.dispose().catch(console.error)
    running.delete(digest)
  }

  return async (request) => {
    const [body, code] = [await request.text(), await (contents ??= bundle())]
    const { digest }: Job = JSON.parse(body)
    const { workerd, idle } = running.get(digest) ?? launch(digest, code)
    idle.refresh()
    try {
      const signal = AbortSignal.timeout(sandboxLimits.wallMs)
      const reply = await workerd.dispatchFetch("http://plugin.invalid/", { method: "POST", body, signal })
      return new Response(await reply.arrayBuffer())
    } catch (error) {
      stop(digest)
      return Response.json({ error: `Its process was stopped. ${String(error)}` })
    }
  }
}
