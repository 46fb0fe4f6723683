/** A site of many small posts on workerd, and runs over it that are killed halfway. For tests and benchmarks. */
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import type { Dev } from "./dev.ts"

export const adminJson = async (dev: Dev, path: string, body?: unknown, method?: string) => {
  const reply = await dev.site(`/api/admin${path}`, body, method)
  const text = await reply.text()
  if (!reply.ok) throw new Error(`${path}: ${reply.status} ${text}`)
  return JSON.parse(text)
}

/** Post 7 is at /posts/post-7, and its body begins "Number *7*". */
export const importSmallPosts = async (dev: Dev, count: number): Promise<void> => {
  const folder = join(dev.folder, "content/posts")
  mkdirSync(folder, { recursive: true })
  for (let index = 0; index < count; index++) {
    const body = `Number *${index}* of many. ${"Butter, flour and a cold kitchen. ".repeat(10)}`
    writeFileSync(join(folder, `post-${index}.md`), `---\ntitle: Post ${index}\ndate: 2020-01-01\n---\n\n${body}\n`)
  }
  const { published } = (await dev.pawl("site", "import", "content", "--no-media", "--json")).json()
  if (published !== count) throw new Error(`${published} of ${count} posts were published.`)
}

const until = async (dev: Dev, runId: string, reached: (run) => boolean) => {
  for (;;) {
    const run = await adminJson(dev, `/runs/${runId}`)
    if (run.status === "failed") throw new Error(`${run.workflow} failed: ${run.error}`)
    if (run.status === "complete" || reached(run)) return run
    await setTimeout(10)
  }
}

/** Gives the run's result. With `killIn`, the server gets SIGKILL when that step is half done, and is started again. */
export const runToEnd = async (dev: Dev, path: string, request: unknown, killIn?: string) => {
  const { runId } = await adminJson(dev, path, request)
  if (killIn !== undefined) {
    const halfway = ({ name, progress }) => name === killIn && progress?.done * 2 >= progress?.total
    const { status } = await until(dev, runId, ({ steps }) => steps.some(halfway))
    if (status === "complete") throw new Error(`The run ended before it could be killed in "${killIn}".`)
    await dev.restart()
  }
  return { runId, ...(await until(dev, runId, () => false)).result }
}
