/** Work on every document, which no peer has at these sizes. Each is checked, and timed until search is right again. */
import { isDeepStrictEqual } from "node:util"
import { backUpToFile, contentHashes, uploadFile } from "../../test/support/archives.ts"
import { adminJson, runToEnd } from "../../test/support/bulkRuns.ts"
import type { Dev } from "../../test/support/dev.ts"
import { millisecondsOf } from "../measure.ts"
import { pawlInHostedHeap } from "../pawl/site.ts"
import { largest, middling, type Size, smallest } from "../pawl/sizes.ts"
import { withUsage } from "../pawl/usage.ts"
import type { Row } from "../Row.ts"
import { nothing, startFilled } from "../sites.ts"

interface Trial {
  readonly dev: Dev
  readonly size: Size
  /** The server gets SIGKILL halfway, which adds the time to start it again. */
  readonly kill: boolean
}

const requireSame = (what: string, actual: unknown, expected: unknown): void => {
  if (!isDeepStrictEqual(actual, expected)) {
    throw new Error(`${what}: expected ${JSON.stringify(expected)}, not ${JSON.stringify(actual)}.`)
  }
}

const timing = (name: string, { dev, size, kill }: Trial, work: () => Promise<unknown>): Promise<number> =>
  kill ? millisecondsOf(work) : withUsage(`${name} of ${size.name}`, dev, work)

const backup = async ({ dev, size, kill }: Trial): Promise<number> => {
  let archive = ""
  const ms = await timing("backup", { dev, size, kill }, async () => {
    const flags = kill ? ["--id", (await runToEnd(dev, "/backups", {}, "dump the tables")).id] : []
    archive = await backUpToFile(dev, ...flags)
  })
  if (kill) requireSame(`The backup of ${size.name}`, contentHashes(archive), contentHashes(await backUpToFile(dev)))
  return ms
}

const restore = async ({ dev: source, size, kill }: Trial): Promise<number> => {
  const archive = await backUpToFile(source)
  await using stack = new AsyncDisposableStack()
  const { site } = await startFilled(stack, pawlInHostedHeap, nothing)
  const ms = await timing("restore", { dev: site.dev, size, kill }, async () =>
    kill
      ? runToEnd(site.dev, "/restore", { source: await uploadFile(site.dev, archive) }, "insert the content")
      : site.restore(archive),
  )
  requireSame("The restored content", contentHashes(await backUpToFile(site.dev)), contentHashes(archive))
  return ms
}

const migration = ({ dev, size, kill }: Trial): Promise<number> =>
  timing("migration", { dev, size, kill }, async () => {
    const path = "/collections/posts/fields/body/migrate"
    const { converted } = await runToEnd(dev, path, { to: "html" }, kill ? "convert values" : undefined)
    requireSame("Values converted", converted, size.count)
  })

/** Back across a migration, which changed every document and their collection. */
const rewind = async ({ dev, size, kill }: Trial): Promise<number> => {
  const { lastCommit: toCommit } = (await adminJson(dev, "/timeline?limit=1")).activity[0]
  await migration({ dev, size, kill: false })
  const ms = await timing("rewind", { dev, size, kill }, async () => {
    const { changes } = await runToEnd(dev, "/rewind", { toCommit }, kill ? "commit in slices" : undefined)
    requireSame("Changes rewound", changes.count, size.count + 1)
  })
  const left = await runToEnd(dev, "/rewind", { toCommit, dryRun: true })
  requireSame("Differences from the moment", left.changes.count, 0)
  return ms
}

const reindex = (trial: Trial): Promise<number> =>
  timing("reindex", trial, async () => (await trial.dev.pawl("site", "reindex", "--json")).json())

const row = (work: (trial: Trial) => Promise<number>, size: Size, kill = false): Row => ({
  name: `${kill ? "killed halfway" : "bulk"}: ${work.name} of ${size.name} documents`,
  unit: "ms",
  target: 1,
  once: true,
  ours: async () => async () => {
    await using round = new AsyncDisposableStack()
    return await work({ dev: (await startFilled(round, pawlInHostedHeap, size)).site.dev, size, kill })
  },
})

const killable = [backup, restore, migration, rewind]

export const rows: ReadonlyArray<Row> = [
  ...[...killable, reindex].flatMap((work) => [smallest, middling, largest].map((size) => row(work, size))),
  ...killable.map((work) => row(work, largest, true)),
]
