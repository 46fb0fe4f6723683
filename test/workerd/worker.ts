/** Exports the Durable Object and Workflow classes that wrangler.toml binds. */
export { Keeper, Probe } from "./probeWorker.ts"
export { PluginOutbound } from "../../src/layers/cloudflare/site/DynamicWorkers.ts"

export default {}
