/** One operation on the largest site, with the smallest as its peer: a ratio of 0.5 is twice the cost. */
import { send } from "../load.ts"
import { medianOf, millisecondsOf } from "../measure.ts"
import { admin, pawl, type PawlSite } from "../pawl/site.ts"
import { largest, middling, type Size, smallest } from "../pawl/sizes.ts"
import { newPost, scattered } from "../posts.ts"
import type { Contender, Row } from "../Row.ts"
import { startShared } from "../sites.ts"

type Operation = (site: PawlSite, turn: number, paths: ReadonlyArray<string>) => Promise<unknown>

/** Each post says its own number, and the highest are part of no other. */
const rareWord = (turn: number, paths: ReadonlyArray<string>): number => paths.length - 1 - turn

const operations: Record<string, Operation> = {
  "create and publish": async (site) => (await (await site.createDraft(newPost())).publish())(),
  page: ({ url }, turn, paths) => send(url + scattered(turn, paths)),
  "admin list": ({ dev }) => admin(dev, "/documents?collection=posts"),
  "admin list, by title": ({ dev }, turn, paths) =>
    admin(dev, `/documents?collection=posts&search=${rareWord(turn, paths)}`),
  "rare-word search": ({ url }, turn, paths) => send(`${url}/api/search?q=${rareWord(turn, paths)}`),
}

const timing =
  (operation: Operation, size: Size): Contender =>
  async () => {
    const { site, paths } = await startShared(pawl, size)
    const once = () => medianOf(21, (turn) => millisecondsOf(() => operation(site, turn, paths)))
    await once()
    return once
  }

export const rows: ReadonlyArray<Row> = Object.entries(operations).map(([name, operation]) => ({
  name: `growth: ${name}`,
  unit: "ms",
  target: 0.5,
  ours: timing(operation, largest),
  peer: timing(operation, smallest),
  beside: { [middling.name]: timing(operation, middling) },
}))
