import { Agent, type OutgoingHttpHeaders, request } from "node:http"

const agent = new Agent({ keepAlive: true })

/** node:http, because `fetch` costs more than some of the handlers being timed. Anything but a 2xx spoils the run. */
export const send = (
  url: string,
  options: { headers?: OutgoingHttpHeaders; json?: unknown; bytes?: Uint8Array; method?: string } = {},
): Promise<string> =>
  new Promise((resolve, reject) => {
    const body = options.json === undefined ? options.bytes : JSON.stringify(options.json)
    const headers = {
      ...options.headers,
      ...(options.json === undefined ? {} : { "content-type": "application/json" }),
    }
    request(url, { agent, headers, method: options.method ?? (body === undefined ? "GET" : "POST") }, (response) => {
      const chunks: Array<Buffer> = []
      response.on("data", (chunk: Buffer) => chunks.push(chunk)).on("error", reject)
      response.on("end", () => {
        const [status = 0, text] = [response.statusCode, Buffer.concat(chunks).toString()]
        if (status >= 200 && status < 300) resolve(text)
        else reject(new Error(`${url} answered ${status}: ${text.slice(0, 300)}`))
      })
    })
      .on("error", reject)
      .end(body)
  })

/** Reads a file to its end, and keeps none of it. */
export const download = (url: string, headers: OutgoingHttpHeaders = {}): Promise<void> =>
  new Promise((resolve, reject) => {
    request(url, { agent, headers }, (response) => {
      if (response.statusCode !== (headers.range ? 206 : 200))
        reject(new Error(`${url} answered ${response.statusCode}`))
      response.on("error", reject).on("end", resolve).resume()
    })
      .on("error", reject)
      .end()
  })

/** Each client does `work` over and over, one at a time. `turn` counts up across them all. */
export const perSecond = async (
  options: { readonly clients: number; readonly seconds: number },
  work: (turn: number, client: number) => Promise<unknown>,
): Promise<number> => {
  const started = performance.now()
  let turns = 0
  await Promise.all(
    Array.from({ length: options.clients }, async (_, client) => {
      while (performance.now() - started < options.seconds * 1000) await work(turns++, client)
    }),
  )
  return turns / ((performance.now() - started) / 1000)
}

/** The clients share the items. Results are in the items' order. */
export const inParallel = async <A, B>(
  clients: number,
  items: ReadonlyArray<A>,
  work: (item: A) => Promise<B>,
): Promise<Array<B>> => {
  const results: Array<B> = []
  const queue = items.entries()
  await Promise.all(
    Array.from({ length: clients }, async () => {
      for (const [index, item] of queue) results[index] = await work(item)
    }),
  )
  return results
}
