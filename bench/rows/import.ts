import { millisecondsOf } from "../measure.ts"
import { importPosts, startSite } from "../pawl/site.ts"
import { postsFolder } from "../posts.ts"
import type { Contender, Row } from "../Row.ts"

/** From starting the command to its return, into a new site each time. */
const importing: Contender = async (stack) => {
  const folder = postsFolder(stack)
  return async () => {
    await using round = new AsyncDisposableStack()
    const dev = await startSite(round)
    return await millisecondsOf(() => importPosts(dev, folder))
  }
}

export const rows: ReadonlyArray<Row> = [{ name: "import: Markdown posts", unit: "ms", target: 10, ours: importing }]
