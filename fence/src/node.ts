/** The fence for handlers that write to Node's response: Express, and the Pages Router of Next.js. */
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http"
import type { Incoming } from "./caller.ts"
import { type FenceOptions, guard, type Run } from "./guard.ts"

export { type Budget, BudgetExceeded } from "./budget.ts"
export type { FenceOptions, Run } from "./guard.ts"

/** What frameworks add: a router takes its prefix off `url`, and a body parser uses up the stream. */
type Extended = IncomingMessage & { readonly originalUrl?: string; readonly body?: unknown }

/** Reads the body and puts it back before the stream can end, so that the handler finds it unread. */
const peek = (request: IncomingMessage) =>
  new Promise<Uint8Array<ArrayBuffer>>((resolve, reject) => {
    const chunks: Array<Buffer> = []
    const read = () => {
      while (request.readableLength > 0) chunks.push(request.read() as Buffer)
      if (!request.complete) return
      request.off("readable", read).off("error", reject)
      const body = Buffer.concat(chunks)
      request.unshift(body)
      resolve(new Uint8Array(body))
    }
    if (request.complete) read()
    else request.on("readable", read).on("error", reject)
  })

const bodyOf = async (request: Extended): ReturnType<Incoming["body"]> => {
  const { headers, body } = request
  if (!Number(headers["content-length"]) && !headers["transfer-encoding"]) return ""
  if (!request.readableEnded) return peek(request)
  // Pawl wrote the body with JSON.stringify, so doing the same to the parsed value gives the same bytes.
  return typeof body === "string" ? body : body instanceof Uint8Array ? new Uint8Array(body) : JSON.stringify(body)
}

const incomingOf = (request: Extended): Incoming => ({
  method: request.method ?? "GET",
  path: request.originalUrl ?? request.url ?? "/",
  header: (name) => request.headers[name.toLowerCase()]?.toString(),
  body: () => bodyOf(request),
})

/** These describe the handler's body, which the fence may replace with its own. */
const bodyHeaders = ["content-type", "content-encoding", "content-length", "etag"]

/** Keeps back what the handler writes, since the receipt is a header and depends on how the run ends. */
const intercept = (response: ServerResponse) => {
  // oxlint-disable-next-line typescript/unbound-method -- They are only put back on the same object.
  const { write, end, writeHead, flushHeaders } = response
  const chunks: Array<Buffer> = []
  const take = (...[chunk, ...others]: Array<unknown>) => {
    if (typeof chunk === "string") {
      chunks.push(
        Buffer.from(
          chunk,
          others.find((each): each is BufferEncoding => typeof each === "string"),
        ),
      )
    } else if (chunk instanceof Uint8Array) chunks.push(Buffer.from(chunk))
    const callback = [chunk, ...others].find((each) => typeof each === "function")
    if (callback) process.nextTick(callback)
    return true
  }
  const written = new Promise<Response>((resolve) => {
    Object.assign(response, {
      write: take,
      flushHeaders: () => {},
      writeHead: (status: number, ...others: Array<string | OutgoingHttpHeaders | Array<string> | undefined>) => {
        const headers = others.find((each) => typeof each === "object") ?? {}
        const pairs = Array.isArray(headers)
          ? headers.flatMap((name, index) => (index % 2 === 0 ? [[name, headers[index + 1]] as const] : []))
          : Object.entries(headers)
        for (const [name, value] of pairs) if (value !== undefined) response.setHeader(name, value)
        return Object.assign(response, { statusCode: status })
      },
      end: (...args: Array<unknown>) => {
        take(...args)
        const { statusCode: status } = response
        const headers = bodyHeaders.flatMap((name): Array<[string, string]> =>
          response.hasHeader(name) ? [[name, String(response.getHeader(name))]] : [],
        )
        const body = [204, 205, 304].includes(status) ? null : new Uint8Array(Buffer.concat(chunks))
        resolve(new Response(body, { status, headers }))
        return response
      },
    })
  })
  return { written, restore: () => Object.assign(response, { write, end, writeHead, flushHeaders }) }
}

const send = async (response: ServerResponse, reply: Response): Promise<void> => {
  const body = Buffer.from(await reply.arrayBuffer())
  response.statusCode = reply.status
  for (const name of bodyHeaders) response.removeHeader(name)
  reply.headers.forEach((value, name) => response.setHeader(name, value))
  response.end(body)
}

/**
 * As `fence`, for a handler that answers through `res`. The run lasts until it has both answered and returned, so work
 * that it awaits after `res.json()` is part of the run. Arguments after `res`, such as Express's `next`, pass through.
 */
export const fenceNode =
  <
    Req extends IncomingMessage = IncomingMessage,
    Res extends ServerResponse = ServerResponse,
    Unit extends string = string,
    Rest extends Array<unknown> = [],
  >(
    handler: (req: Req, res: Res, run: Run<Unit>, ...rest: Rest) => unknown,
    options: FenceOptions<Unit, Rest> = {},
  ): ((req: Req, res: Res, ...rest: Rest) => Promise<void>) =>
  async (req, res, ...rest) => {
    let restore = (): unknown => undefined
    const work = async (run: Run<Unit>): Promise<Response> => {
      const intercepted = intercept(res)
      restore = intercepted.restore
      const returned = (async () => handler(req, res, run, ...rest))()
      const reply = await Promise.race([intercepted.written, returned.then(() => intercepted.written)])
      // A handler with nothing left to await returns within this turn of the event loop.
      const isWorking = new Promise<boolean>((resolve) => setImmediate(resolve, true))
      if (await Promise.race([returned.then(() => false), isWorking])) run.waitUntil(returned)
      return reply
    }
    // Without a gate a handler's throw comes through, and under Express 4 a rejection would end the process.
    const reply = await guard(incomingOf(req), work, options, rest).catch((error: unknown) => {
      console.error(error)
      return new Response(null, { status: 500 })
    })
    restore()
    await send(res, reply)
  }
