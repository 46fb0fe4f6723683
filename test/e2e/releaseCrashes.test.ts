/** SIGKILL while a release goes live and is undone, over and over. A seed picks the moment, but cannot replay it. */
import { setTimeout } from "node:timers/promises"
import { expect, onTestFinished, test, vi } from "vitest"
import { chanceOf } from "../faults/site/chance.ts"
import { adminJson } from "../support/bulkRuns.ts"
import { startDev } from "../support/dev.ts"
import { seeds } from "../support/seeds.ts"

const kills = seeds(3)
const size = 40

test(
  "a release is seen whole or not at all, before and after a kill",
  { timeout: 120_000 * kills.length },
  async () => {
    const dev = await startDev()
    onTestFinished(dev.stop)
    const put = async (path, body, method = "PUT") =>
      expect((await dev.site(`/api/admin${path}`, body, method)).ok).toBe(true)
    await put("/settings", { postsPerPage: 100 }, "PATCH")
    const { id } = await adminJson(dev, "/releases", { name: "Launch" })
    const documents = []
    for (let index = 0; index < size; index++) {
      const post = await adminJson(dev, "/documents", { collection: "posts", fields: { title: `w${index}w` } })
      documents.push({ id: post.id, action: "publish" })
    }
    await put(`/releases/${id}/documents`, { documents })
    await put(`/menus/main?release=${id}`, { items: [{ label: "Launched", url: "/posts/w0w" }] })

    /** Whether the home page has the release. */
    const visit = async () => {
      const text = await (await fetch(dev.siteUrl)).text()
      const seen = [new Set(text.match(/\bw\d+w\b/g)).size, text.includes("Launched")]
      expect([
        [0, false],
        [size, true],
      ]).toContainEqual(seen)
      return seen[1]
    }
    const isLive = async () => (await adminJson(dev, `/releases/${id}`)).status === "published"

    const runs = []
    for (const seed of kills) {
      const mayBe = new Set([await isLive()])
      const toggle = async () => {
        const next = !mayBe.has(true)
        mayBe.add(next)
        runs.push((await adminJson(dev, `/releases/${id}/${next ? "publish" : "undo"}`, {})).runId)
        mayBe.delete(!next)
      }
      let isKilled = false
      // Only a request that the kill cuts off may fail, which `fetch` reports as a TypeError.
      const repeat = async (work) => {
        while (!isKilled)
          await work().catch((error) => (isKilled && error instanceof TypeError) || Promise.reject(error))
      }
      const loops = Promise.all([toggle, visit, visit].map(repeat))
      const before = runs.length
      await Promise.race([loops, vi.waitUntil(() => runs.length > before + 2, { timeout: 60_000, interval: 10 })])
      await setTimeout(chanceOf(seed).below(200))
      isKilled = true
      await dev.kill()
      await loops
      await dev.restart()
      expect([...mayBe], "an acknowledged request was lost").toContain(await isLive())
      expect(await visit()).toBe(await isLive())
    }

    for (const run of runs) {
      await expect
        .poll(async () => (await adminJson(dev, `/runs/${run}`)).status, { timeout: 120_000 })
        .toBe("complete")
    }
    const { hits } = await (await fetch(`${dev.siteUrl}/api/search?q=w${size - 1}w`)).json()
    expect(hits).toHaveLength((await isLive()) ? 1 : 0)
  },
)
