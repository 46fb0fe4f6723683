/** Under `pawl dev`, the Worker that loads a plugin's code, in a process of its own. It is never deployed. */
import { runJob } from "./layers/cloudflare/site/DynamicWorkers.ts"

export { PluginOutbound } from "./layers/cloudflare/site/DynamicWorkers.ts"

export default {
  fetch: async (request, { LOADER }) =>
    runJob(LOADER, await request.json()).catch((error: unknown) => Response.json({ error: String(error) })),
} satisfies ExportedHandler<{ readonly LOADER: WorkerLoader }>
