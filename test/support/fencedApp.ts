import { once } from "node:events"
import { createServer } from "node:http"
import { fence } from "../../fence/src/fence.ts"
import { secrets, settingsFor } from "./cronClient.ts"

/** An app on loopback with the fence on every route. Point `gateOrigin` at the Worker once that runs. */
export const startFencedApp = async () => {
  const app = {
    gateOrigin: "",
    runs: [] as Array<{ job: string; slot: number; owner: string }>,
    gateCalls: [] as Array<string>,
    requests: [] as Array<string>,
    /** Whatever stands before the fence. If it throws, the connection is reset. */
    front: (request: Request, fenced) => fenced(request),
    handle: async (_run) => Response.json({ ok: true }),
  }
  const route = fence((_, run) => (app.runs.push(run), app.handle(run)), {
    env: () => ({
      CRON_SECRET: secrets.cron,
      CRON_CONTROL_WEB_GATE_TOKEN: secrets.gate,
      WEB_CRON_GATE_ORIGIN: app.gateOrigin,
    }),
    fetch: (url, init) => (app.gateCalls.push(JSON.parse(init.body).kind), fetch(url, init)),
  })
  const server = createServer(async ({ url, method, headers }, response) => {
    app.requests.push(url)
    try {
      const reply = await app.front(new Request(origin + url, { method, headers }), route)
      response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text())
    } catch {
      response.destroy()
    }
  }).listen(0, "127.0.0.1")
  await once(server, "listening")
  const origin = `http://127.0.0.1:${server.address().port}`

  return Object.assign(app, {
    env: settingsFor(origin),
    /** Calls a route as Vercel's scheduler does, and gives the status. */
    vercel: async ({ path, schedule }) => {
      const headers = { authorization: `Bearer ${secrets.cron}`, "x-vercel-cron-schedule": schedule }
      const reply = await fetch(origin + path, { headers })
      await reply.text()
      return reply.status
    },
    stop: () => server.close().closeAllConnections(),
  })
}
