/** For the soak: one publish for each seed. `durableRuns.test.ts` checks the same limit on a smaller scale. */
import { expect, onTestFinished, test, vi } from "vitest"
import { adminJson } from "../support/bulkRuns.ts"
import { startDev } from "../support/dev.ts"
import { makeTally, seeds } from "../support/seeds.ts"

const numbers = seeds(1)
const timeout = 180_000 + 1000 * numbers.length

test.runIf(numbers.length > 1)("publishes on one server fit in 1,024 file descriptors", { timeout }, async () => {
  const dev = await startDev({ maxOpenFiles: 1024 })
  onTestFinished(dev.stop)
  const waiting = numbers.values()
  const published: Array<{ url: string; number: number; runId: string }> = []
  const editor = async () => {
    for (const number of waiting) {
      const fields = { title: `Post ${number}`, body: `Number *${number}* of many.` }
      const { id, url } = await adminJson(dev, "/documents", { collection: "posts", fields })
      published.push({ url, number, ...(await adminJson(dev, `/documents/${id}/publish`, {})) })
    }
  }
  await Promise.all(Array.from({ length: 8 }, editor))

  for (const { url, number, runId } of published) {
    const hasEnded = async () => ["complete", "failed"].includes((await adminJson(dev, `/runs/${runId}`)).status)
    await vi.waitUntil(hasEnded, { timeout, interval: 200 })
    expect(await (await fetch(dev.siteUrl + url)).text()).toContain(`<em>${number}</em>`)
  }
  expect((await adminJson(dev, "/runs?status=failed")).runs).toEqual([])
  const tally = makeTally()
  tally.add("publishes", published.length)
  tally.report()
})
