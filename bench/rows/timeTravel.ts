/** No peer has these. BENCH_DOCUMENTS changes the size of the large site. */
import { adminJson, importSmallPosts, runToEnd } from "../../test/support/bulkRuns.ts"
import type { Dev } from "../../test/support/dev.ts"
import { millisecondsOf } from "../measure.ts"
import { startSite } from "../pawl/site.ts"
import type { Contender, Row } from "../Row.ts"

const largest = Number(process.env.BENCH_DOCUMENTS ?? 100_000)

const requireCount = (what: string, actual: number, expected: number): void => {
  if (actual !== expected) throw new Error(`${what}: expected ${expected}, not ${actual}.`)
}

const migrate = async (dev: Dev, count: number, kill: boolean): Promise<void> => {
  const path = "/collections/posts/fields/body/migrate"
  const { converted } = await runToEnd(dev, path, { to: "html" }, kill ? "convert values" : undefined)
  requireCount("Values converted", converted, count)
}

/** Back across the migration, which changed every document and their collection. */
const rewind = async (dev: Dev, count: number, kill: boolean, toCommit: number): Promise<void> => {
  const { changes } = await runToEnd(dev, "/rewind", { toCommit }, kill ? "commit in slices" : undefined)
  requireCount("Changes rewound", changes.count, count + 1)
}

/** From the request until the run is complete, search included. A kill adds the time to start again. */
const timing =
  (timed: "migration" | "rewind", count: number, kill: boolean): Contender =>
  async (stack) => {
    const dev = await startSite(stack)
    await importSmallPosts(dev, count)
    const { lastCommit: toCommit } = (await adminJson(dev, "/timeline?limit=1")).activity[0]
    return async () => {
      const times = {
        migration: await millisecondsOf(() => migrate(dev, count, kill && timed === "migration")),
        rewind: await millisecondsOf(() => rewind(dev, count, kill && timed === "rewind", toCommit)),
      }
      const left = await runToEnd(dev, "/rewind", { toCommit, dryRun: true })
      requireCount("Differences from the moment", left.changes.count, 0)
      return times[timed]
    }
  }

const sizes = [
  { count: 1_000, kill: false },
  { count: 10_000, kill: false },
  { count: largest, kill: false },
  { count: largest, kill: true },
]

export const rows: ReadonlyArray<Row> = (["migration", "rewind"] as const).flatMap((timed) =>
  sizes.map(({ count, kill }) => ({
    name: `${timed}: ${count.toLocaleString("en")} documents${kill ? ", SIGKILL halfway" : ""}`,
    unit: "ms",
    target: 1,
    ours: timing(timed, count, kill),
  })),
)
