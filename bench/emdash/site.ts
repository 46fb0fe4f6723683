/** EmDash's production build on the same runtime as Pawl, driven through its REST API and CLI. */
import { execFile } from "node:child_process"
import { once } from "node:events"
import { existsSync, globSync, readFileSync, writeFileSync } from "node:fs"
import { type AddressInfo, createServer } from "node:net"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { promisify } from "node:util"
import { bundleWorker } from "../../src/layers/node/bundleWorker.ts"
import { readWranglerConfig } from "../../src/layers/node/wranglerConfig.ts"
import { makerCount, makerOf, productOf } from "../catalogue.ts"
import { inParallel, send } from "../load.ts"
import { startWorker } from "../miniflare.ts"
import { readPosts } from "../posts.ts"
import type { Post, Site, System } from "../Site.ts"
import { built, offline, siteFolder } from "./build.ts"
import { setUp } from "./setUp.ts"
import { importWordPress } from "./wordPress.ts"

const packageFile = (path: string): string => join(siteFolder, "node_modules/emdash/dist", path)

/** EmDash has to be told its address before it starts. */
const freePort = async (): Promise<number> => {
  await using server = createServer().listen(0, "127.0.0.1")
  await once(server, "listening")
  return (server.address() as AddressInfo).port
}

const siteOf = async (url: string, token: string): Promise<Site> => {
  const { markdownToPortableText } = await import(pathToFileURL(packageFile("client/index.mjs")).href)
  const headers = { authorization: `Bearer ${token}` }
  const api = async (path: string, json: unknown) =>
    JSON.parse(await send(`${url}/_emdash/api${path}`, { json, headers })).data
  const command = async (...words: Array<string>): Promise<string> => {
    const line = [packageFile("cli/index.mjs"), "site", ...words, "--url", url, "--json"]
    const env = { ...process.env, ...offline, EMDASH_TOKEN: token }
    return (await promisify(execFile)(process.execPath, line, { env })).stdout
  }
  const createDraft = async ({ title, body, slug, date }: Post & { slug?: string; date?: string }) => {
    const data = { title, content: markdownToPortableText(body), excerpt: body.slice(0, 240) }
    const { item } = await api("/content/posts", { slug, data })
    const publish = async () => {
      await api(`/content/posts/${item.id}/publish`, { publishedAt: date })
      return async () => {}
    }
    return { path: `/posts/${item.slug}`, publish }
  }
  return {
    url,
    createDraft,
    // It has no importer for Markdown, so this is the script that its users would write.
    importPosts: (folder) =>
      inParallel(8, readPosts(folder), async (post) => {
        const { path, publish } = await createDraft(post)
        await publish()
        return path
      }),
    importWordPress: (file) => importWordPress(`${url}/_emdash/api/import/wordpress`, headers, file),
    addProducts: async (count) => {
      const publish = async (collection: string, data: object): Promise<string> => {
        const { item } = await api(`/content/${collection}`, { data })
        await api(`/content/${collection}/${item.id}/publish`, {})
        return item.id
      }
      const makers = await inParallel(8, [...Array(makerCount).keys()], (index) => publish("makers", makerOf(index)))
      await inParallel(8, [...Array(count).keys()], (index) => {
        const { body, maker, ...values } = productOf(index)
        return publish("products", { ...values, content: markdownToPortableText(body), maker: makers[maker] })
      })
    },
    cheapestPath: (colour) => `/api/products?colour=${colour}`,
    backUp: (file) => command("export", "--output", file),
    restore: async (file) => {
      const { planDigest } = JSON.parse(await command("import", file, "--analyze"))
      await command("import", file, "--plan", planDigest, "--confirm")
    },
  }
}

export const emdash: System = {
  startCold: async (stack, folder) => (await emdash.start(stack, folder)).url,
  name: "emdash",
  start: async (stack, folder) => {
    const root = built()
    const { workerOptions } = readWranglerConfig(join(root, "wrangler.json"))
    const modules = new Set(["entry.mjs", ...globSync("**/*.mjs", { cwd: root })])
    const port = await freePort()
    const url = `http://localhost:${port}`
    await startWorker(
      stack,
      { folder, port },
      {
        ...workerOptions,
        // As under `pawl dev`, Miniflare's assets router does not stand in front of the Worker.
        assets: undefined,
        routeHostname: undefined,
        modulesRules: undefined,
        modulesRoot: root,
        modules: Array.from(modules, (path) => ({ type: "ESModule", path: join(root, path) })),
        bindings: { EMDASH_SITE_URL: url },
      },
    )
    const tokenFile = join(folder, "token")
    if (!existsSync(tokenFile)) writeFileSync(tokenFile, await setUp(url))
    return siteOf(url, readFileSync(tokenFile, "utf8"))
  },
  bundle: () => bundleWorker({ entry: join(built(), "entry.mjs"), folder: siteFolder }),
}
