/** A theme as `pawl package new` makes it and one near both limits of a package, and publishing with plugins. */
import { randomBytes } from "node:crypto"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import type { Dev } from "../../test/support/dev.ts"
import { send } from "../load.ts"
import { medianOf, millisecondsOf } from "../measure.ts"
import { admin, type PawlSite } from "../pawl/site.ts"
import { cli, onSites, row, sharedSite, sizes, timed, upTo } from "../pawl/width.ts"
import { newPost } from "../posts.ts"
import type { Row } from "../Row.ts"
import { nothing } from "../sites.ts"

const trustOwnKey = async (dev: Dev): Promise<void> => {
  const { key } = await cli(dev, "package", "keygen")
  await admin(dev, "/package-keys", { key, name: "Benchmark" })
}

let themes = 0

/** With `assets` more files of 9 KB, which do not compress. */
const newTheme = async (assets: number) => {
  const { dev, url } = await sharedSite(nothing)
  const id = `theme-${themes++}`
  await trustOwnKey(dev)
  await cli(dev, "package", "new", "theme", id)
  for (const n of upTo(assets)) writeFileSync(join(dev.folder, id, `assets/${n}.woff2`), randomBytes(9_000))
  const pack = () => cli(dev, "package", "pack", id)
  const { file } = await pack()
  return { dev, url, id, file, pack, install: () => cli(dev, "site", "install", file) }
}

const onThemes = (name: string, once: (theme: Awaited<ReturnType<typeof newTheme>>) => () => Promise<number>) =>
  row(`packages, 9 MB in 990 files, ${name}`, [0, 970], (assets) => async () => once(await newTheme(assets)))

const largeThemes = [
  onThemes("pawl package pack", ({ pack }) => timed(pack)),
  onThemes("pawl package verify", ({ dev, file }) => timed(() => cli(dev, "package", "verify", file))),
  onThemes("pawl site install", ({ install }) => timed(install)),
  onThemes("activate and visit", ({ dev, url, id, install }) => () => {
    const activate = (theme: string) => admin(dev, `/themes/${theme}/activate`, undefined, "POST")
    return medianOf(3, async () => {
      await activate("default").then(install)
      return millisecondsOf(() => activate(id).then(() => send(url)))
    })
  }),
]

const withPlugins = sizes("plugins", [1, 10], async (dev, count) => {
  await trustOwnKey(dev)
  for (const n of upTo(count)) {
    await cli(dev, "package", "new", "plugin", `plugin-${n}`)
    await cli(dev, "site", "install", (await cli(dev, "package", "pack", `plugin-${n}`)).file, "--yes")
  }
})

const publish = async (site: PawlSite): Promise<void> => (await (await site.createDraft(newPost())).publish())()

const untilDelivered = async (dev: Dev): Promise<void> => {
  for (; ; await setTimeout(10)) {
    const listed: { packages: Array<{ events: { waiting: number; lastError: string | null } }> } = await admin(
      dev,
      "/packages",
    )
    const failure = listed.packages.find(({ events }) => events.lastError !== null)
    if (failure) throw new Error(`A plugin failed: ${failure.events.lastError}`)
    if (listed.packages.every(({ events }) => events.waiting === 0)) return
  }
}

const manyPlugins = onSites("packages, 10 plugins", withPlugins, {
  "publish until all have the event": (site) => () => publish(site).then(() => untilDelivered(site.dev)),
})

export const rows: ReadonlyArray<Row> = [...largeThemes, ...manyPlugins]
