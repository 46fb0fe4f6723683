import { perSecond, send } from "../load.ts"
import { millisecondsOf, percentile } from "../measure.ts"
import { createDraft, finishRun, importPosts, publish, startSite } from "../pawl/site.ts"
import { postsFolder } from "../posts.ts"
import type { Contender, Row } from "../Row.ts"

const filledSite = async (stack: AsyncDisposableStack) => {
  const dev = await startSite(stack)
  await importPosts(dev, postsFolder(stack))
  return dev
}

const untilVisible: Contender = async (stack) => {
  const dev = await filledSite(stack)
  const publishOne = async () => {
    const { id, url, title } = await createDraft(dev)
    let runId = ""
    const ms = await millisecondsOf(async () => {
      runId = await publish(dev, id)
      const pages = await Promise.all([url, "/"].map((path) => send(dev.siteUrl + path)))
      if (!pages.every((page) => page.includes(title))) throw new Error(`${url} was not visible when publish returned.`)
    })
    await finishRun(dev, runId)
    return ms
  }
  return async () => {
    const samples: Array<number> = []
    while (samples.length < 21) samples.push(await publishOne())
    return percentile(samples, 50)
  }
}

/** A publish counts once its run has taken its last step, so the wait for the stragglers is part of the time. */
const throughput: Contender = async (stack) => {
  const dev = await filledSite(stack)
  return async () => {
    const runs: Array<string> = []
    const ms = await millisecondsOf(async () => {
      await perSecond({ clients: 8, seconds: 3 }, async () =>
        runs.push(await publish(dev, (await createDraft(dev)).id)),
      )
      for (const runId of runs) await finishRun(dev, runId)
    })
    return runs.length / (ms / 1000)
  }
}

export const rows: ReadonlyArray<Row> = [
  { name: "publish: call to visible", unit: "ms", target: 2, ours: untilVisible },
  { name: "publish: create and publish, 8 clients", unit: "per second", target: 2, ours: throughput },
]
