import { once } from "node:events"
import { createServer } from "node:http"

/** Serves a Node handler on a free port of loopback. */
export const listen = async (handler) => {
  const server = createServer(handler).listen(0, "127.0.0.1")
  await once(server, "listening")
  return { origin: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() }
}

/** Serves a function from `Request` to `Response`. */
export const listenToFetch = (handler) =>
  listen(async (request, response) => {
    const { url, method, headers } = request
    const init = { method, headers, duplex: "half", ...(method !== "GET" && { body: request }) }
    const reply = await handler(new Request(`http://${headers.host}${url}`, init))
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text())
  })
