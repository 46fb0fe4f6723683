/** Exports the Durable Object and Workflow classes that wrangler.toml binds. */
export default {}
