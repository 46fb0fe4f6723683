import { setTimeout } from "node:timers/promises"
import { emdash } from "../emdash/site.ts"
import { startFloor } from "../floor.ts"
import { perSecond, send } from "../load.ts"
import { medianOf, millisecondsOf } from "../measure.ts"
import { pawl } from "../pawl/site.ts"
import { newPost } from "../posts.ts"
import type { Contender, Row } from "../Row.ts"
import type { Site, System } from "../Site.ts"
import { startShared, thePosts } from "../sites.ts"

const untilVisible =
  (system: System): Contender =>
  async () => {
    const { site } = await startShared(system, thePosts)
    const publishOne = async () => {
      const post = newPost()
      const { path, publish } = await site.createDraft(post)
      const started = performance.now()
      const finish = await publish()
      const pages = await Promise.all([path, "/"].map((shown) => send(site.url + shown)))
      const ms = performance.now() - started
      if (!pages.every((page) => page.includes(post.title))) throw new Error(`${path} was not visible at once.`)
      await finish()
      return ms
    }
    await medianOf(21, publishOne)
    return () => medianOf(21, publishOne)
  }

/** A publish counts once its run has taken its last step, so the wait for the stragglers is part of the time. */
const publishing = async ({ createDraft }: Pick<Site, "createDraft">) => {
  const burst = async () => {
    const unfinished: Array<() => Promise<void>> = []
    const ms = await millisecondsOf(async () => {
      await perSecond({ clients: 8, seconds: 2 }, async () =>
        unfinished.push(await (await createDraft(newPost())).publish()),
      )
      for (const finish of unfinished) await finish()
    })
    return unfinished.length / (ms / 1000)
  }
  await burst()
  return burst
}

const throughput =
  (system: System): Contender =>
  async () =>
    publishing((await startShared(system, thePosts)).site)

/** Three inserts, one write to R2, and an instance of seven steps. */
const floor: Contender = async (stack) => {
  const url = await startFloor(stack, "")
  const finish = async (id: string) => {
    while ((await send(`${url}/status`, { json: id })) !== "complete") await setTimeout(10)
  }
  return publishing({
    createDraft: async ({ body: json }) => ({
      path: await send(`${url}/create`, { json }),
      publish: () => send(`${url}/publish`, { json }).then((id) => () => finish(id)),
    }),
  })
}

export const rows: ReadonlyArray<Row> = [
  { name: "publish: call to visible", unit: "ms", target: 2, ours: untilVisible(pawl), peer: untilVisible(emdash) },
  {
    name: "publish: create and publish, 8 clients",
    unit: "per second",
    target: 2,
    ours: throughput(pawl),
    peer: throughput(emdash),
    beside: { floor },
  },
]
