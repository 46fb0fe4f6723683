import { perSecond, send } from "../load.ts"
import { importPosts, startSite } from "../pawl/site.ts"
import { postsFolder, searchWords } from "../posts.ts"
import type { Contender, Row } from "../Row.ts"

const reading =
  (pathOf: (turn: number, posts: ReadonlyArray<string>) => string): Contender =>
  async (stack) => {
    const dev = await startSite(stack)
    const posts = await importPosts(dev, postsFolder(stack))
    const read = (seconds: number) =>
      perSecond({ clients: 16, seconds }, (turn) => send(dev.siteUrl + pathOf(turn, posts)))
    await read(2)
    return () => read(3)
  }

// A prime stride visits the posts out of order, and the same way on every run.
const anyPost = (turn: number, posts: ReadonlyArray<string>) => posts[(turn * 7919) % posts.length] ?? ""

const unit = "per second"

export const rows: ReadonlyArray<Row> = [
  { name: "read: post pages", unit, target: 5, ours: reading(anyPost) },
  { name: "read: home page", unit, target: 10, ours: reading(() => "/") },
  { name: "read: feed", unit, target: 10, ours: reading(() => "/feed.xml") },
  {
    name: "read: search",
    unit,
    target: 3,
    ours: reading((turn) => `/api/search?q=${searchWords[turn % searchWords.length]}`),
  },
]
