/** The app that every scheduler calls. It does no work, and if fenced makes the two gate calls and nothing else. */
import { once } from "node:events"
import { createServer, type IncomingHttpHeaders } from "node:http"
import type { AddressInfo } from "node:net"
import { callHeader, jobHeader, receiptHeader, writeReceipt } from "../../fence/src/protocol.ts"
import { secrets } from "../../test/support/cronClient.ts"
import { send } from "../load.ts"

export interface Load {
  readonly count: number
  readonly fenced: boolean
  readonly origin: string
}

/** `fire` makes every job fall due once, and says when that was or will be, by `performance.now`. */
export type Scheduler = (
  stack: AsyncDisposableStack,
  load: Load,
) => Promise<{ readonly gateUrl?: string; fire(): Promise<number> }>

export const askGate = (url: string, job: string, command: object): Promise<string> =>
  send(`${url}/web-crons/${job}`, { headers: { authorization: `Bearer ${secrets.gate}` }, json: command })

export const startApp = async (stack: AsyncDisposableStack) => {
  const app = { origin: "", gateUrl: "", runs: [] as Array<{ path: string; startedAt: number }> }

  const fenced = async (headers: IncomingHttpHeaders, handler: () => void) => {
    const [job, call, id] = [String(headers[jobHeader]), String(headers[callHeader]), crypto.randomUUID()]
    const acquire = { kind: "acquire", owner: "cloudflare", id, slot: Number(headers["x-cron-slot"]) }
    const { fencingToken } = JSON.parse(await askGate(app.gateUrl, job, acquire))
    handler()
    await askGate(app.gateUrl, job, { kind: "complete", id, fencingToken })
    return writeReceipt({ call, result: "ok", detail: id })
  }

  const server = createServer(async ({ url = "", headers }, response) => {
    const handler = () => void app.runs.push({ path: url, startedAt: performance.now() })
    if (app.gateUrl === "") handler()
    else response.setHeader(receiptHeader, await fenced(headers, handler))
    response.end("ok")
  }).listen(0, "127.0.0.1")
  stack.defer(() => server.close().closeAllConnections())
  await once(server, "listening")
  app.origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return Object.assign(app, { hangUp: () => server.closeIdleConnections() })
}
