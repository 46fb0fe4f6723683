import { once } from "node:events"
import { createServer } from "node:http"

/** An unfenced app on loopback that answers every call at once, and the settings that send the app `web`'s jobs to it. */
export const startPlainApp = async () => {
  const calls: Array<{ path: string; slot: number; arrivedAt: number }> = []
  const server = createServer((request, response) => {
    calls.push({ path: request.url ?? "", slot: Number(request.headers["x-cron-slot"]), arrivedAt: performance.now() })
    response.end("ok")
  }).listen(0, "127.0.0.1")
  await once(server, "listening")
  const origin = `http://127.0.0.1:${(server.address() as { port: number }).port}`
  const env = {
    CRON_CONTROL_ENABLED_JOBS: "*",
    CRON_CONTROL_WEB_MODE: "active",
    CRON_SECRET_WEB: "the-apps-secret",
    WEB_ORIGIN: origin,
  }
  return { calls, origin, env, stop: () => server.close().closeAllConnections() }
}
