/** A plugin's code in a Dynamic Worker. It is given no bindings, and all that it sends passes `PluginOutbound`. */
import { exports, WorkerEntrypoint } from "cloudflare:workers"
import { isSecureAddress } from "../../../lib/site/HostNames.ts"
import { type Job, sandboxLimits } from "../../../services/site/packages/Sandbox.ts"
import { harness, harnessName } from "../../site/packages/Harness.ts"

/** Plugins are written against it, so it does not move with Pawl's own. */
const compatibilityDate = "2026-12-01"

interface Allowed {
  readonly hosts: ReadonlyArray<string>
}

export class PluginOutbound extends WorkerEntrypoint<{ readonly PAWL_LOCAL?: string }, Allowed> {
  override async fetch(request: Request): Promise<Response> {
    const url = new URL(request.url)
    const cause = !this.ctx.props.hosts.includes(url.hostname)
      ? `The host ${url.hostname} is not granted`
      : isSecureAddress(url, this.env.PAWL_LOCAL === "1")
        ? undefined
        : "Only HTTPS to a public host is allowed"
    // A redirect goes back to the plugin, and so comes here again.
    const reply =
      cause === undefined
        ? await fetch(request, { redirect: "manual" })
        : new Response(cause, { status: 403, statusText: cause })
    // Workers Cache stands before every entrypoint, and its key has no host.
    const uncached = new Response(reply.body, reply)
    uncached.headers.set("cache-control", "no-store")
    for (const name of ["cdn-cache-control", "cloudflare-cdn-cache-control"]) uncached.headers.delete(name)
    return uncached
  }
}

interface Entrypoints {
  PluginOutbound(options: { props: Allowed }): Fetcher
}

/** The reply's body is an `Outcome`, unless the plugin has meddled with it. */
export const runJob = (loader: WorkerLoader, { digest, modules, main, hosts, call }: Job): Promise<Response> =>
  loader
    // An isolate keeps the hosts that it began with, so another grant needs another isolate.
    .get([digest, ...hosts].join(" "), () => ({
      compatibilityDate,
      mainModule: harnessName,
      modules: { ...modules, [harnessName]: harness(main) },
      globalOutbound:
        hosts.length === 0 ? null : (exports as unknown as Entrypoints).PluginOutbound({ props: { hosts } }),
      limits: { cpuMs: sandboxLimits.cpuMs, subRequests: sandboxLimits.requests },
    }))
    .getEntrypoint()
    .fetch("https://plugin.invalid/", { method: "POST", body: JSON.stringify(call ?? {}) })
