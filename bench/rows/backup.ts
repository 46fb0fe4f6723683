/** BENCH_DOCUMENTS changes the size of the large site. */
import { isDeepStrictEqual } from "node:util"
import { backUpToFile, contentHashes, uploadFile } from "../../test/support/archives.ts"
import { importSmallPosts, runToEnd } from "../../test/support/bulkRuns.ts"
import type { Dev } from "../../test/support/dev.ts"
import { millisecondsOf } from "../measure.ts"
import { importPosts, startSite } from "../pawl/site.ts"
import { postsFolder } from "../posts.ts"
import type { Contender, Row } from "../Row.ts"

const largest = Number(process.env.BENCH_DOCUMENTS ?? 100_000)

interface Trial {
  readonly name: string
  readonly target: number
  readonly fill: (dev: Dev, stack: AsyncDisposableStack) => Promise<unknown>
  /** The server gets SIGKILL halfway, which adds the time to start it again. */
  readonly kill?: boolean
}

const requireSameContent = (archive: string, expected: Record<string, string>): void => {
  if (!isDeepStrictEqual(contentHashes(archive), expected)) throw new Error(`${archive} holds other content.`)
}

/** From starting the command until the archive is on disk. */
const backingUp =
  ({ fill, kill }: Trial): Contender =>
  async (stack) => {
    const dev = await startSite(stack)
    await fill(dev, stack)
    const expected = contentHashes(await backUpToFile(dev))
    return async () => {
      let archive = ""
      const ms = await millisecondsOf(async () => {
        const flags = kill ? ["--id", (await runToEnd(dev, "/backups", {}, "dump the tables")).id] : []
        archive = await backUpToFile(dev, ...flags)
      })
      requireSameContent(archive, expected)
      return ms
    }
  }

/** From starting the command until a new site is open and searchable. */
const restoring =
  ({ fill, kill }: Trial): Contender =>
  async (stack) => {
    const source = await startSite(stack)
    await fill(source, stack)
    const archive = await backUpToFile(source)
    return async () => {
      await using round = new AsyncDisposableStack()
      const dev = await startSite(round)
      const ms = await millisecondsOf(async () =>
        kill
          ? runToEnd(dev, "/restore", { source: await uploadFile(dev, archive) }, "insert the content")
          : (await dev.pawl("site", "restore", archive, "--json")).json(),
      )
      requireSameContent(await backUpToFile(dev), contentHashes(archive))
      return ms
    }
  }

const smallPosts = (count: number): Trial => ({
  name: `${count.toLocaleString("en")} documents`,
  target: 1,
  fill: (dev) => importSmallPosts(dev, count),
})

const trials: ReadonlyArray<Trial> = [
  { name: "the posts", target: 4, fill: (dev, stack) => importPosts(dev, postsFolder(stack)) },
  ...[1_000, 10_000, largest].map(smallPosts),
  { ...smallPosts(largest), name: `${smallPosts(largest).name}, SIGKILL halfway`, kill: true },
]

export const rows: ReadonlyArray<Row> = Object.entries({ backup: backingUp, restore: restoring }).flatMap(
  ([work, contender]) =>
    trials.map((trial) => ({
      name: `${work}: ${trial.name}`,
      unit: "ms",
      target: trial.target,
      ours: contender(trial),
    })),
)
