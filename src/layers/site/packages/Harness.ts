/** Calls a plugin inside its isolate. It is no security boundary: the plugin can change anything in there. */
import { sandboxLimits } from "../../../services/site/packages/Sandbox.ts"

/** A name that no package's own file can have. */
export const harnessName = "~pawl.js"

// What a plugin logs is handed to the site, which takes the secrets out of it.
export const harness = (main: string): string => `
let logs = []
const show = (value) => (typeof value === "string" || value instanceof Error ? String(value) : JSON.stringify(value))
for (const level of ["debug", "dir", "error", "info", "log", "table", "trace", "warn"]) {
  console[level] = (...values) => void (logs.length < ${sandboxLimits.logLines} && logs.push(values.map(show).join(" ")))
}

export default {
  async fetch(request) {
    const { event, settings, memory } = await request.json()
    logs = []
    try {
      const { default: plugin } = await import(${JSON.stringify(`./${main}`)})
      if (typeof plugin?.onEvent !== "function") throw new Error("Its default export has no function onEvent")
      if (event) await plugin.onEvent(event, { settings, memory })
      return Response.json({ memory, logs })
    } catch (error) {
      return Response.json({ error: show(error) ?? "It threw nothing", logs })
    }
  },
}
`
