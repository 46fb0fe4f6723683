/** Releases, review and agents, with few and many edited posts. */
import { connect, transportTo } from "../../test/support/agent.ts"
import { importSmallPosts } from "../../test/support/bulkRuns.ts"
import type { Dev } from "../../test/support/dev.ts"
import { inParallel, send } from "../load.ts"
import { admin, finishRun } from "../pawl/site.ts"
import { allDocuments, command, get, inBrowser, type OnSite, onSites, screen, sizes } from "../pawl/width.ts"
import type { Row } from "../Row.ts"

const pinsPerRequest = 200

/** Every post is edited, waits for review, and is in the release. */
const relaunches = sizes("edits", [10, 2_000], async (dev, count) => {
  await importSmallPosts(dev, count)
  const ids = (await allDocuments(dev)).map(({ id }) => id)
  await inParallel(8, ids, async (id) => {
    await admin(dev, `/documents/${id}`, { fields: { body: "See [the first](/posts/post-0)." } }, "PATCH")
    await admin(dev, `/documents/${id}/submit`, { note: "Ready" })
  })
  const release = await admin(dev, "/releases", { name: "Relaunch" })
  for (let from = 0; from < count; from += pinsPerRequest) {
    const documents = ids.slice(from, from + pinsPerRequest).map((id) => ({ id, action: "publish" }))
    await admin(dev, `/releases/${release.id}/documents`, { documents }, "PUT")
  }
})

const releaseOf = async (dev: Dev): Promise<string> => (await admin(dev, "/releases")).releases[0].id

const withRelease =
  (operation: (id: string) => OnSite): OnSite =>
  async (site, size, stack) =>
    operation(await releaseOf(site.dev))(site, size, stack)

const tool =
  (name: string, input: object): OnSite =>
  async ({ dev, url }) => {
    const { token } = await admin(dev, "/tokens", { name: "Agent", permissions: ["read"] })
    const { call } = await connect(transportTo(url, { requestInit: { headers: { authorization: `Bearer ${token}` } } }))
    return async () => {
      const { error } = await call(name, input)
      if (error) throw new Error(error)
    }
  }

export const rows: ReadonlyArray<Row> = onSites("a release of 2,000", relaunches, {
  "read it": withRelease((id) => get(`/releases/${id}`)),
  "pawl site releases show": command("releases", "show", "Relaunch"),
  "an agent reads it": withRelease((release) => tool("get_release", { release })),
  "an agent searches": tool("search", { words: "butter" }),
  "add one again": withRelease((id) => async ({ dev }) => {
    const { documents } = await admin(dev, "/documents?limit=1")
    return () => admin(dev, `/releases/${id}/documents/${documents[0].id}`, { action: "publish" }, "PUT")
  }),
  "a page of its preview": withRelease((id) => async ({ dev }) => {
    const { url } = await admin(dev, `/releases/${id}/preview-links`, undefined, "POST")
    return () => send(new URL(url, dev.siteUrl).href)
  }),
  "a query of it": withRelease(
    (release) =>
      ({ dev }) =>
      () =>
        admin(dev, "/query", { collection: "posts", release }),
  ),
  "the review queue": get("/documents?review=submitted"),
  "pawl site review": command("review"),
  ...inBrowser({
    "console release": withRelease((id) => screen(`/releases/${id}`, "Post ")),
    "console review": screen("/review", "Post "),
  }),
  "approve it": withRelease(
    (id) =>
      ({ dev }) =>
      () =>
        admin(dev, `/releases/${id}/approve`, {}),
  ),
  "publish and undo it": withRelease((id) => ({ dev }) => async () => {
    for (const action of ["publish", "undo"]) {
      await finishRun(dev, (await admin(dev, `/releases/${id}/${action}`, {})).runId)
    }
  }),
})
