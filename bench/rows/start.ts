import { gzipSync } from "node:zlib"
import { pawl as command } from "../../test/support/cli.ts"
import { startDev } from "../../test/support/dev.ts"
import { emdash } from "../emdash/site.ts"
import { send } from "../load.ts"
import { medianOf, millisecondsOf } from "../measure.ts"
import { pawl } from "../pawl/site.ts"
import type { Contender, Row } from "../Row.ts"
import type { System } from "../Site.ts"
import { copyOfState, thePosts } from "../sites.ts"

const bundleSize =
  (system: System): Contender =>
  async () => {
    const { length } = gzipSync(await system.bundle())
    return async () => length / 1024
  }

/** A post that has been visited before, from a runtime that has answered nothing yet. */
const firstRequest =
  (system: System): Contender =>
  async (stack) => {
    const { folder, paths } = await copyOfState(stack, system, thePosts)
    const once = async () => {
      await using round = new AsyncDisposableStack()
      const url = await system.startCold(round, folder)
      const ms = await millisecondsOf(() => send(url + paths[0]))
      await send(url + paths[0])
      return ms
    }
    await once()
    return once
  }

const cliStartUp: Contender = async () => () =>
  medianOf(5, () => millisecondsOf(() => command(["site", "runs", "--help"])))

/** In a new folder, so it migrates the database and seeds the example site. */
const devReady: Contender = async () => async () => {
  await using round = new AsyncDisposableStack()
  const start = async () => round.adopt(await startDev({ empty: false, jobs: "example" }), (dev) => dev.stop())
  return await millisecondsOf(start)
}

/** A budget stands where the peer would. */
const budget =
  (ms: number): Contender =>
  async () =>
  async () =>
    ms

export const rows: ReadonlyArray<Row> = [
  { name: "start: bundle, gzipped", unit: "KiB", target: 5, ours: bundleSize(pawl), peer: bundleSize(emdash) },
  { name: "start: first request", unit: "ms", target: 2, ours: firstRequest(pawl), peer: firstRequest(emdash) },
  { name: "start: a command", unit: "ms", target: 1, ours: cliStartUp, peer: budget(300) },
  { name: "start: pawl dev", unit: "ms", target: 1, ours: devReady, peer: budget(5000) },
]
