/** A Worker with no code of Pawl's, which makes only the calls to the platform that Pawl's promises need. */
import { send } from "./load.ts"
import { startWorker } from "./miniflare.ts"
import { scratchFolder } from "./sites.ts"

const script = `
  import { WorkflowEntrypoint } from "cloudflare:workers"
  import { gunzipSync, gzipSync } from "node:zlib"

  const insert = (env, text) => env.DB.prepare("INSERT INTO posts (body) VALUES (?)").bind(text).run()
  const search = \`
    SELECT title, substr(body, 1, 240) AS snippet FROM (
      SELECT rowid AS n, bm25(words, 10.0, 1.0) AS score FROM words WHERE words MATCH ? ORDER BY score LIMIT 20
    ) CROSS JOIN words ON rowid = n\`
  const cheapest = \`
    SELECT json_group_array(json_set(product, '$.maker', json(maker))) AS list FROM (
      SELECT product, maker FROM products CROSS JOIN makers ON n = product ->> 'maker' WHERE colour = ? ORDER BY price LIMIT 20)\`

  export class Publish extends WorkflowEntrypoint {
    async run({ instanceId }, step) {
      await step.do("render", async () => void (await insert(this.env, instanceId)))
      for (let n = 2; n <= 7; n++) await step.do("step " + n, async () => {})
      await insert(this.env, instanceId)
    }
  }

  const routes = {
    async "/set-up"(env, text) {
      await env.DB.exec("CREATE TABLE posts (n INTEGER PRIMARY KEY, body TEXT)")
      await env.DB.exec("CREATE VIRTUAL TABLE words USING fts5 (title, body)")
      await insert(env, gzipSync(text).toString("base64"))
    },
    "/index": async (env, text) =>
      void (await env.DB.prepare("INSERT INTO words VALUES (?1 ->> 'title', ?1 ->> 'body')").bind(text).run()),
    "/search": async (env, _, query) => JSON.stringify((await env.DB.prepare(search).bind(query.get("q")).all()).results),
    "/catalogue": async (env, text) => void (await env.DB.batch([
      env.DB.prepare("CREATE TABLE makers (n INTEGER PRIMARY KEY, maker TEXT)"),
      env.DB.prepare("CREATE TABLE products (colour TEXT, price INTEGER, product TEXT, PRIMARY KEY (colour, price))"),
      env.DB.prepare("INSERT INTO makers SELECT key, value FROM json_each(?, '$.makers')").bind(text),
      env.DB.prepare(\`INSERT INTO products SELECT value ->> 'colour', value ->> 'price', json_remove(value, '$.body')
                      FROM json_each(?, '$.products')\`).bind(text),
    ])),
    "/cheapest": (env, _, query) => env.DB.prepare(cheapest).bind(query.get("colour")).first("list"),
    "/": async (env) =>
      gunzipSync(Buffer.from(await env.DB.prepare("SELECT body FROM posts WHERE n = 1").first("body"), "base64")),
    "/create": async (env, text) => void (await insert(env, text)),
    "/publish": async (env) => (await insert(env, ""), (await env.PUBLISH.create()).id),
    "/status": async (env, text) => (await (await env.PUBLISH.get(JSON.parse(text))).status()).status,
  }

  export default {
    async fetch(request, env) {
      const { pathname, searchParams } = new URL(request.url)
      return new Response(await routes[pathname](env, request.body && (await request.text()), searchParams))
    },
  }`

/** Gives its address. `page` is the text of its one stored page. */
export const startFloor = async (stack: AsyncDisposableStack, page: string): Promise<string> => {
  const url = await startWorker(
    stack,
    { folder: scratchFolder(stack), port: 0 },
    {
      name: "floor",
      compatibilityDate: "2026-12-01",
      compatibilityFlags: ["nodejs_compat"],
      modules: true,
      script,
      d1Databases: ["DB"],
      workflows: { PUBLISH: { name: "publish", className: "Publish" } },
    },
  )
  await send(`${url}/set-up`, { json: page })
  return url
}
