/** A Worker with no code of Pawl's, which makes only the calls to the platform that Pawl's promises need. */
import { send } from "./load.ts"
import { startWorker } from "./miniflare.ts"
import { scratchFolder } from "./sites.ts"

const script = `
  import { WorkflowEntrypoint } from "cloudflare:workers"

  const insert = (env, text) => env.DB.prepare("INSERT INTO posts (body) VALUES (?)").bind(text).run()
  const select = (env) => env.DB.prepare("SELECT length(body) FROM posts WHERE n = 1").all()

  export class Publish extends WorkflowEntrypoint {
    async run({ instanceId, payload }, step) {
      await step.do("render", async () => void (await this.env.BLOBS.put(instanceId, payload)))
      for (let n = 2; n <= 7; n++) await step.do("step " + n, async () => {})
      await insert(this.env, instanceId)
    }
  }

  const routes = {
    async "/set-up"(env, text) {
      await env.DB.exec("CREATE TABLE posts (n INTEGER PRIMARY KEY, body TEXT)")
      await insert(env, text)
      await env.BLOBS.put("page", text)
    },
    "/query": async (env) => JSON.stringify((await select(env)).results),
    "/page": async (env) => (await select(env), (await env.BLOBS.get("page")).bytes()),
    "/create": async (env, text) => void (await insert(env, text)),
    "/publish": async (env, text) => (await insert(env, ""), (await env.PUBLISH.create({ params: text })).id),
    "/status": async (env, text) => (await (await env.PUBLISH.get(JSON.parse(text))).status()).status,
  }

  export default {
    fetch: async (request, env) =>
      new Response(await routes[new URL(request.url).pathname](env, request.body && (await request.text()))),
  }`

/** Gives its address. `page` is the text of its one stored page. */
export const startFloor = async (stack: AsyncDisposableStack, page: string): Promise<string> => {
  const url = await startWorker(
    stack,
    { folder: scratchFolder(stack), port: 0 },
    {
      name: "floor",
      compatibilityDate: "2026-12-01",
      modules: true,
      script,
      d1Databases: ["DB"],
      r2Buckets: ["BLOBS"],
      workflows: { PUBLISH: { name: "publish", className: "Publish" } },
    },
  )
  await send(`${url}/set-up`, { json: page })
  return url
}
