/** EmDash's production build on the same runtime as Pawl, driven through its REST API and CLI. */
import { execFile } from "node:child_process"
import { existsSync, globSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { promisify } from "node:util"
import { bundleWorker } from "../../src/layers/node/bundleWorker.ts"
import { readWranglerConfig } from "../../src/layers/node/wranglerConfig.ts"
import { freePort } from "../../test/support/freePort.ts"
import { makerCount, makerOf, productOf } from "../catalogue.ts"
import { inParallel, send } from "../load.ts"
import { startWorker } from "../miniflare.ts"
import { readPosts } from "../posts.ts"
import type { Post, Site, System } from "../Site.ts"
import { built, offline, siteFolder, type Tuning } from "./build.ts"
import { type Admin, setUp } from "./setUp.ts"
import { importWordPress } from "./wordPress.ts"

const packageFile = (path: string): string => join(siteFolder, "node_modules/emdash/dist", path)

const siteOf = async (url: string, { token, cookies }: Admin, clients: number): Promise<Site> => {
  const { markdownToPortableText } = await import(pathToFileURL(packageFile("client/index.mjs")).href)
  const headers = { authorization: `Bearer ${token}` }
  const api = async (path: string, json: unknown, method?: string) =>
    JSON.parse(await send(`${url}/_emdash/api${path}`, { json, headers, method })).data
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
    const save = (edited: string) =>
      api(`/content/posts/${item.id}`, { data: { content: markdownToPortableText(edited) } }, "PUT")
    return { path: `/posts/${item.slug}`, editorPath: `/_emdash/admin/content/posts/${item.id}`, save, publish }
  }
  return {
    url,
    createDraft,
    retitle: (title) => api("/settings", { title }),
    signIn: (browser) =>
      browser.addCookies(
        cookies.map((cookie) => cookie.split("=")).map(([name = "", value = ""]) => ({ name, value, url })),
      ),
    // It has no importer for Markdown, so this is the script that its users would write.
    importPosts: (folder) =>
      inParallel(clients, readPosts(folder), async (post) => {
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

const delayModule = readFileSync(join(import.meta.dirname, "../delay.js"), "utf8")
const distantEntry = `import "./delay.js"; export { default } from "./entry.mjs"`

const starting =
  (tuning: Tuning, distanceMs?: number): System["start"] =>
  async (stack, folder) => {
    const root = built(tuning)
    const { workerOptions } = readWranglerConfig(join(root, "wrangler.json"))
    const moduleAt = (path: string, contents?: string) =>
      ({ type: "ESModule", path: join(root, path), contents }) as const
    const own = Array.from(new Set(["entry.mjs", ...globSync("**/*.mjs", { cwd: root })]), (path) => moduleAt(path))
    const isDistant = distanceMs !== undefined
    const port = await freePort()
    const url = `http://localhost:${port}`
    await startWorker(
      stack,
      { folder, port },
      {
        ...workerOptions,
        // As under `pawl dev`, Miniflare's assets router does not stand in front of the Worker. At a distance its
        // fifth of a millisecond is lost in the wait, and the console needs it.
        ...(!isDistant && { assets: undefined }),
        routeHostname: undefined,
        modulesRules: undefined,
        modulesRoot: root,
        modules: isDistant ? [moduleAt("distant.js", distantEntry), moduleAt("delay.js", delayModule), ...own] : own,
        bindings: { EMDASH_SITE_URL: url, DISTANCE_MS: distanceMs ?? 0 },
      },
    )
    const adminFile = join(folder, "admin.json")
    if (!existsSync(adminFile)) writeFileSync(adminFile, JSON.stringify(await setUp(url)))
    // Clients that mostly wait can be many.
    return siteOf(url, JSON.parse(readFileSync(adminFile, "utf8")), isDistant ? 64 : 8)
  }

export const emdash: System = {
  name: "emdash",
  start: starting("default"),
  startCold: async (stack, folder) => (await emdash.start(stack, folder)).url,
  bundle: () => bundleWorker({ entry: join(built(), "entry.mjs"), folder: siteFolder }),
}

export const emdashAt = (distanceMs: number, tuning: Tuning): System => ({
  ...emdash,
  filledBy: emdash,
  start: starting(tuning, distanceMs),
})
