/** Pawl's site under `pawl dev`, driven through its public API and CLI. */
import { setTimeout } from "node:timers/promises"
import { type Dev, startDev } from "../../test/support/dev.ts"
import { send } from "../load.ts"
import { madeUpPost } from "../posts.ts"

/** Whole-page caches are off, as on the peer: on Cloudflare the same edge cache stands before either. */
export const startSite = async (stack: AsyncDisposableStack): Promise<Dev> =>
  stack.adopt(await startDev({ env: { SITE_PAGE_MEMORY: "off" } }), (dev) => dev.stop())

/** Gives the addresses of what is now live. */
export const importPosts = async (dev: Dev, folder: string): Promise<Array<string>> => {
  const report: { documents: Array<{ url: string; status: string }> } = (
    await dev.pawl("site", "import", folder, "--no-media", "--json")
  ).json()
  const urls = report.documents.filter(({ status }) => status === "published").map(({ url }) => url)
  if (urls.length === 0) throw new Error(`Nothing in ${folder} was published.`)
  return urls
}

const admin = async (dev: Dev, path: string, json?: unknown) =>
  JSON.parse(
    await send(`${dev.siteUrl}/api/admin${path}`, { json, headers: { authorization: `Bearer ${dev.siteToken}` } }),
  )

let nextSeed = 1_000_000

export const createDraft = async (dev: Dev): Promise<{ id: string; url: string; title: string }> => {
  const fields = madeUpPost(nextSeed++)
  return { ...(await admin(dev, "/documents", { collection: "posts", fields })), title: fields.title }
}

/** Gives the run's id. */
export const publish = async (dev: Dev, id: string): Promise<string> =>
  (await admin(dev, `/documents/${id}/publish`, {})).runId

export const finishRun = async (dev: Dev, runId: string): Promise<void> => {
  for (;;) {
    const { status, error } = await admin(dev, `/runs/${runId}`)
    if (status === "complete") return
    if (status === "failed") throw new Error(`The run ${runId} failed: ${error}`)
    await setTimeout(10)
  }
}
