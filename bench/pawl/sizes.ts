/** Sites of many small posts. BENCH_DOCUMENTS changes the size of the largest. */
import { rmSync } from "node:fs"
import { join } from "node:path"
import { importSmallPosts } from "../../test/support/bulkRuns.ts"
import type { Filling } from "../sites.ts"
import type { PawlSite } from "./site.ts"

export interface Size extends Filling<PawlSite> {
  readonly count: number
}

export const sizeOf = (count: number): Size => ({
  count,
  name: count.toLocaleString("en"),
  fill: async ({ dev }) => {
    await importSmallPosts(dev, count)
    rmSync(join(dev.folder, "content"), { recursive: true })
    return Array.from({ length: count }, (_, index) => `/posts/post-${index}`)
  },
})

export const smallest = sizeOf(1_000)
export const middling = sizeOf(10_000)
export const largest = sizeOf(Number(process.env.BENCH_DOCUMENTS ?? 100_000))
